#include "report/page/thinning.h"

#include "base/random.h"
#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>

enum {
    KINDS = 3,
    CELLS = 40,      /* along each axis of a map */
    LONELY = 5,      /* the most samples in a cell that are all outliers */
    OUTLIER_PART = 5 /* outliers take at most one part in so many of the room */
};
static const double FAR = 4.5; /* standard deviations from the group's mean */
/* The oddness of a sample that the page names: only the starkest outliers go before it. */
static const double NAMED = 8;

/* Placed samples, and those on the third map, must not vanish among their group's others. */
static int64_t stratum_of(const ep_dot *dot) {
    return (int64_t)dot->group * KINDS + (dot->placed ? 1 : dot->position[2] ? 2 : 0);
}

typedef struct {
    double count, mean, squares;
} moments;

/* Raises each dot's oddness to its largest distance from its group's mean on an axis. */
static void judge_by_group(const ep_points *plotted, int map, moments *all, double *oddness) {
    for (int64_t i = 0; i < plotted->count; i++) {
        const double *row = plotted->dot[i].position[map];
        moments *own = all + plotted->dot[i].group * plotted->axes;
        for (int64_t a = 0; row && a < plotted->axes; a++) {
            double off = row[a] - own[a].mean;
            own[a].mean += off / ++own[a].count;
            own[a].squares += off * (row[a] - own[a].mean);
        }
    }
    for (int64_t i = 0; i < plotted->count; i++) {
        const double *row = plotted->dot[i].position[map];
        const moments *own = all + plotted->dot[i].group * plotted->axes;
        for (int64_t a = 0; row && a < plotted->axes; a++) {
            double off = fabs(row[a] - own[a].mean);
            if (off * off * own[a].count > FAR * FAR * own[a].squares && own[a].squares > 0)
                oddness[i] = fmax(oddness[i], off * sqrt(own[a].count / own[a].squares));
        }
    }
}

static int cell_of(const double *row, const int64_t *axis, const double *low, const double *high) {
    int cell = 0;
    for (int d = 0; d < 2; d++) {
        double share = high[d] > low[d] ? (row[axis[d]] - low[d]) / (high[d] - low[d]) : 0;
        cell = cell * CELLS + (share < 1 ? (int)(share * CELLS) : CELLS - 1);
    }
    return cell;
}

/* A sample between the clusters is near its group's mean if the group has several, or if there are
 * no groups. It is found by the emptiness around it, which counts most on the leading axes. */
static void judge_by_cell(const ep_points *plotted, int map, int64_t first, double *oddness) {
    const int64_t axis[2] = {first, ep_min(first + 1, plotted->axes - 1)};
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    int32_t held[CELLS * CELLS] = {0};
    for (int64_t i = 0; i < plotted->count; i++)
        for (int d = 0; d < 2 && plotted->dot[i].position[map]; d++) {
            double value = plotted->dot[i].position[map][axis[d]];
            low[d] = value < low[d] ? value : low[d];
            high[d] = value > high[d] ? value : high[d];
        }
    for (int64_t i = 0; i < plotted->count; i++)
        if (plotted->dot[i].position[map])
            held[cell_of(plotted->dot[i].position[map], axis, low, high)]++;
    for (int64_t i = 0; i < plotted->count; i++) {
        const double *row = plotted->dot[i].position[map];
        int32_t company = row ? held[cell_of(row, axis, low, high)] : INT32_MAX;
        if (company <= LONELY)
            oddness[i] = fmax(oddness[i], FAR * (1 + 1.0 / company / (double)(first + 1)));
    }
}

static int odder_first(const void *left, const void *right, void *oddness) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    const double *of = oddness;
    if (of[a] != of[b])
        return of[a] > of[b] ? -1 : 1;
    return a < b ? -1 : 1;
}

/* Marks the oddest dots, and lowers *room by their number. */
static int mark_outliers(ep_points *plotted, int64_t *room, const ep_names *named, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t cells = (plotted->listed + 2) * plotted->axes, count = 0;
    moments *all = ep_alloc(&scratch, plotted->distinct_maps * cells, sizeof *all);
    double *oddness = ep_alloc(&scratch, plotted->count, sizeof *oddness);
    int64_t *odd = ep_alloc(&scratch, plotted->count, sizeof *odd);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int map = 0; map < plotted->distinct_maps; map++) {
        judge_by_group(plotted, map, all + map * cells, oddness);
        for (int64_t a = 0; a < plotted->axes; a += 2)
            judge_by_cell(plotted, map, a, oddness);
    }
    for (int64_t i = 0; i < plotted->count; i++) {
        if (named->count > 0 && ep_names_find(named, plotted->dot[i].iid) >= 0)
            oddness[i] = NAMED;
        if (oddness[i] > 0)
            odd[count++] = i;
    }
    qsort_r(odd, count, sizeof *odd, odder_first, oddness);
    count = ep_min(count, *room / OUTLIER_PART);
    for (int64_t i = 0; i < count; i++)
        plotted->dot[odd[i]].outlier = true;
    *room -= count;
    return 0;
}

/* The most that every stratum may keep, and at least 1. */
static int64_t common_limit(const int64_t *size, int64_t strata, int64_t room) {
    int64_t fits = 1, too_many = room + 1;
    while (too_many - fits > 1) {
        int64_t limit = (fits + too_many) / 2, kept = 0;
        for (int64_t s = 0; s < strata; s++)
            kept += ep_min(size[s], limit);
        *(kept <= room ? &fits : &too_many) = limit;
    }
    return fits;
}

int ep_points_thin(ep_points *plotted, int64_t room, const ep_names *named, ep_error *err) {
    if (plotted->count <= room)
        return 0;
    EP_SCOPED ep_pool scratch = {0};
    int64_t strata = (plotted->listed + 2) * KINDS, kept = 0;
    int64_t *left = ep_alloc(&scratch, strata, sizeof *left);
    int64_t *taken = ep_alloc(&scratch, strata, sizeof *taken);
    if (ep_pool_check(&scratch, err) || mark_outliers(plotted, &room, named, err))
        return 1;
    for (int64_t i = 0; i < plotted->count; i++)
        left[stratum_of(&plotted->dot[i])]++;
    int64_t limit = common_limit(left, strata, room);

    /* Selection sampling: each is taken with the chance still wanted / still left. */
    ep_random random = ep_random_stream(1, 0);
    for (int64_t i = 0; i < plotted->count; i++) {
        ep_dot dot = plotted->dot[i];
        int64_t s = stratum_of(&dot);
        bool drawn = ep_random_below(&random, left[s]--) < limit - taken[s];
        taken[s] += drawn;
        dot.outlier &= !drawn;
        if (drawn || dot.outlier)
            plotted->dot[kept++] = dot;
    }
    plotted->count = kept;
    return 0;
}
