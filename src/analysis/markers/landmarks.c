/* Farthest-first traversal (Gonzalez 1985): each seed is the member farthest from the earlier ones.
 * A landmark is the weighted mean of the members that are nearest to its seed. */
#include "analysis/markers/landmarks.h"

#include <math.h>

static double squared_distance(ep_dense members, int64_t i, int64_t seed) {
    double sum = 0;
    for (int64_t a = 1; a < members.columns; a++) {
        double step = ep_dense_row(members, i)[a] - ep_dense_row(members, seed)[a];
        sum += step * step;
    }
    return sum;
}

/* Returns -1 if every member that weighs something is a seed. */
static int64_t farthest(const double *distance, int64_t count) {
    int64_t best = 0;
    for (int64_t i = 1; i < count; i++)
        best = distance[i] > distance[best] ? i : best;
    return distance[best] > 0 ? best : -1;
}

int ep_landmarks_choose(ep_dense members, ep_dense landmarks, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    double *distance = ep_alloc(&scratch, members.rows, sizeof *distance);
    int64_t *nearest = ep_alloc(&scratch, members.rows, sizeof *nearest);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0; i < members.rows; i++)
        distance[i] = ep_dense_row(members, i)[0] > 0 ? INFINITY : 0;
    for (int64_t l = 0; l < landmarks.rows; l++) {
        int64_t seed = farthest(distance, members.rows);
        for (int64_t i = 0; seed >= 0 && i < members.rows; i++) {
            double away = squared_distance(members, i, seed);
            nearest[i] = away < distance[i] ? l : nearest[i];
            distance[i] = fmin(distance[i], away);
        }
    }
    for (int64_t i = 0; i < members.rows; i++) {
        const double *member = ep_dense_row(members, i);
        double *landmark = ep_dense_row(landmarks, nearest[i]);
        landmark[0] += member[0];
        for (int64_t a = 1; member[0] > 0 && a < members.columns; a++)
            landmark[a] += (member[a] - landmark[a]) * member[0] / landmark[0];
    }
    return 0;
}
