/* An active-set method, as in Lawson and Hanson's non-negative least squares: corners join the mix
 * while that brings it nearer, and leave when their share would turn negative. */
#include "analysis/coordinates/simplex.h"

#include <lapacke.h>
#include <math.h>

/* A corner joins only for a gain above rounding, in the simplex's unit. */
static const double LEAST_GAIN = 1e-13;
/* The method ends by itself; this bounds it against rounding. */
enum { STEPS_PER_CORNER = 10 };

static double product(const ep_simplex *simplex, int corner, const double *point) {
    const double *origin = simplex->corner, *at = origin + (int64_t)corner * simplex->axes;
    double sum = 0;
    for (int k = 0; k < simplex->axes; k++)
        sum += (at[k] - origin[k]) * (point[k] - origin[k]);
    return sum / simplex->unit;
}

int ep_simplex_init(ep_simplex *simplex, const double *corner, int corners, int axes, ep_pool *pool,
                    ep_error *err) {
    int64_t n = corners;
    *simplex = (ep_simplex){.corners = corners,
                            .axes = axes,
                            .corner = corner,
                            .unit = 1,
                            .gram = ep_alloc(pool, n * n, sizeof(double)),
                            .active = ep_alloc(pool, n, sizeof(bool)),
                            .member = ep_alloc(pool, n, sizeof(int)),
                            .products = ep_alloc(pool, n, sizeof(double)),
                            .system = ep_alloc(pool, n * n, sizeof(double)),
                            .solution = ep_alloc(pool, 2 * n, sizeof(double)),
                            .trial = ep_alloc(pool, n, sizeof(double))};
    if (ep_pool_check(pool, err))
        return 1;
    double farthest = 0;
    for (int a = 0; a < n; a++)
        farthest = fmax(farthest, product(simplex, a, corner + (int64_t)a * axes));
    simplex->unit = farthest > 0 ? farthest : 1;
    /* Adding 1 changes nothing where shares sum to 1, and makes the matrix positive definite. */
    for (int a = 0; a < n; a++)
        for (int64_t b = 0; b < n; b++)
            simplex->gram[a * n + b] = product(simplex, a, corner + b * axes) + 1;
    return 0;
}

/* Sets `trial` to the best shares of the active corners that sum to 1, whatever their signs. */
static bool solve_active(ep_simplex *simplex) {
    int n = 0;
    for (int a = 0; a < simplex->corners; a++) {
        simplex->trial[a] = 0;
        if (simplex->active[a])
            simplex->member[n++] = a;
    }
    double *loose = simplex->solution, *tied = loose + n;
    for (int i = 0; i < n; i++) {
        const double *row = simplex->gram + (int64_t)simplex->member[i] * simplex->corners;
        for (int j = 0; j < n; j++)
            simplex->system[i * n + j] = row[simplex->member[j]];
        loose[i] = simplex->products[simplex->member[i]];
        tied[i] = 1;
    }
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', n, 2, simplex->system, n, loose, n) != 0)
        return false;
    double loose_sum = 0, tied_sum = 0;
    for (int i = 0; i < n; i++) {
        loose_sum += loose[i];
        tied_sum += tied[i];
    }
    for (int i = 0; i < n; i++)
        simplex->trial[simplex->member[i]] =
            n == 1 ? 1 : loose[i] + tied[i] * (1 - loose_sum) / tied_sum;
    return true;
}

static double mix_at(const ep_simplex *simplex, const double *share, int axis) {
    double sum = 0;
    for (int64_t a = 0; a < simplex->corners; a++)
        sum += share[a] * simplex->corner[a * simplex->axes + axis];
    return sum;
}

bool ep_simplex_height(ep_simplex *simplex, int corner, double *offset) {
    const double *point = simplex->corner + (int64_t)corner * simplex->axes;
    for (int a = 0; a < simplex->corners; a++) {
        simplex->active[a] = a != corner;
        simplex->products[a] = product(simplex, a, point);
    }
    if (!solve_active(simplex))
        return false;
    for (int k = 0; k < simplex->axes; k++)
        offset[k] = point[k] - mix_at(simplex, simplex->trial, k);
    return true;
}

/* The idle corner toward which the distance falls fastest, or -1. */
static int best_newcomer(const ep_simplex *simplex, const double *share) {
    int n = simplex->corners, best = -1;
    double along_mix = 0, steepest = INFINITY;
    for (int a = 0; a < n; a++) {
        double slope = -simplex->products[a];
        for (int b = 0; b < n; b++)
            slope += simplex->gram[a * n + b] * share[b];
        along_mix += share[a] * slope;
        if (!simplex->active[a] && slope < steepest) {
            steepest = slope;
            best = a;
        }
    }
    return steepest < along_mix - LEAST_GAIN ? best : -1;
}

/* Moves toward `trial` until a share reaches 0, and drops that corner. True if none did. */
static bool move_to_trial(ep_simplex *simplex, double *share) {
    double step = 1;
    int blocking = -1;
    for (int a = 0; a < simplex->corners; a++) {
        double trial = simplex->trial[a];
        if (trial < 0 && share[a] / (share[a] - trial) <= step) {
            step = share[a] / (share[a] - trial);
            blocking = a;
        }
    }
    for (int a = 0; a < simplex->corners; a++)
        share[a] = a == blocking ? 0 : fmax(0, share[a] + step * (simplex->trial[a] - share[a]));
    if (blocking >= 0)
        simplex->active[blocking] = false;
    return blocking < 0;
}

void ep_simplex_nearest(ep_simplex *simplex, const double *point, double *share) {
    for (int a = 0; a < simplex->corners; a++) {
        simplex->products[a] = product(simplex, a, point);
        simplex->active[a] = a == 0;
        share[a] = a == 0;
    }
    for (int steps = 0; steps < STEPS_PER_CORNER * simplex->corners; steps++) {
        int newcomer = best_newcomer(simplex, share);
        if (newcomer < 0)
            break;
        simplex->active[newcomer] = true;
        while (solve_active(simplex) && !move_to_trial(simplex, share))
            continue;
    }
}
