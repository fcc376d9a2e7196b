/* A PCA of who is called where. Its axes beyond chance span the patterns, and k-means parts them.
 */
#include "analysis/fit/patterns.h"

#include "analysis/fit/mixture.h"
#include "base/sizes.h"
#include "solver/solve.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 30 };
/* Members that miss less cannot differ by enough in what they share. */
static const double LEAST_MISSING = 0.05;
/* An axis counts at so many times the edge of chance. The axes that do are then solved so finely
 * that no member's pattern depends on rounding. */
static const double LEAST_STRENGTH = 2, ROUGH = 0.02, FINE = 1e-8;
/* Where call rates vary by degrees, a pattern's members still differ in what they share. That error
 * copies each strong axis at this share of its strength, and more patterns are made until it is
 * met. */
static const double MOST_MISFIT = 0.001;

ep_values *ep_called_values(const ep_panel *panel, ep_pool *pool) {
    ep_values *values = ep_view_new_values(panel->matrix, pool);
    for (int64_t j = 0; values && j < panel->columns; j++)
        values[j] = (ep_values){.zero = 1, .one = 1, .two = 1};
    return values;
}

/* Collective. Leaves `eigen` without axes if there is one pattern. */
static int find_axes(ep_eigen *eigen, const ep_panel *panel, const double *rate, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_eigen_free) ep_eigen rough = {0};
    ep_values *values = ep_called_values(panel, &scratch);
    double *root = ep_alloc(&scratch, panel->rows, sizeof *root), total = 0;
    double *factor = ep_alloc(&scratch, panel->rows, sizeof *factor);
    double *diagonal = ep_alloc(&scratch, panel->rows, sizeof *diagonal);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->dataset->sample_count; i++)
        total += panel->selection.standing[i] == EP_MEMBER ? rate[i] : 0;
    double markers = (double)panel->marker_count, chance = markers / total;
    for (int64_t i = 0; i < panel->rows; i++) {
        root[i] = sqrt(rate[panel->sample[i]] / total);
        factor[i] = 1 / rate[panel->sample[i]];
        /* Chance gives a member (1 - rate) of this. Making it even keeps the matrix positive. */
        diagonal[i] = -chance * rate[panel->sample[i]];
    }
    ep_covariance called =
        ep_covariance_of(ep_panel_view(panel, values), panel->member_count, panel->member,
                         (ep_row_terms){.root = root, .diagonal = diagonal, .factor = factor});
    ep_solver_settings solver = {
        .solver = EP_SOLVER_ITERATIVE, .tolerance = ROUGH, .memory = INT64_MAX, .threads = 1};
    if (ep_solve(&rough, &called.op, ep_min(EP_MOST_PATTERNS - 1, panel->member_count / 2),
                 (ep_dense){0}, &solver, err))
        return 1;
    double edge = chance * pow(1 + sqrt((double)panel->member_count / markers), 2);
    int64_t axes = 0;
    while (axes < rough.count && rough.values[axes] > LEAST_STRENGTH * edge)
        axes++;
    solver.tolerance = FINE;
    if (axes > 0 && ep_solve(eigen, &called.op, axes, rough.vectors, &solver, err))
        return 1;
    for (int64_t i = 0; i < eigen->vectors.rows; i++)
        for (int64_t a = 0; a < eigen->count; a++)
            ep_dense_row(eigen->vectors, i)[a] *= sqrt(eigen->values[a]) / root[i];
    return 0;
}

/* The members as points, each as sure as its call rate. */
typedef struct {
    ep_dense points;
    double *rate;
    uint8_t *pattern;
    double centre[EP_MOST_PATTERNS][EP_MOST_PATTERNS];
} clusters;

/* Gives a member the nearest of the first `count` centres, and returns its squared distance. */
static double join_nearest(const clusters *self, int64_t i, int count) {
    double least = INFINITY;
    for (int p = 0; p < count; p++) {
        double squared = 0;
        for (int64_t a = 0; a < self->points.columns; a++)
            squared += pow(ep_dense_row(self->points, i)[a] - self->centre[p][a], 2);
        if (squared < least) {
            least = squared;
            self->pattern[i] = (uint8_t)p;
        }
    }
    return least;
}

static void move_centres(clusters *self, int count) {
    double weight[EP_MOST_PATTERNS] = {0}, sum[EP_MOST_PATTERNS][EP_MOST_PATTERNS] = {{0}};
    for (int64_t i = 0; i < self->points.rows; i++) {
        join_nearest(self, i, count);
        weight[self->pattern[i]] += self->rate[i];
        for (int64_t a = 0; a < self->points.columns; a++)
            sum[self->pattern[i]][a] += self->rate[i] * ep_dense_row(self->points, i)[a];
    }
    for (int p = 0; p < count; p++)
        for (int64_t a = 0; weight[p] > 0 && a < self->points.columns; a++)
            self->centre[p][a] = sum[p][a] / weight[p];
}

/* Starts one more centre at the member that the others fit worst. Returns the misfit of all, beyond
 * twice what chance puts into their points, for each call. */
static double start_centre(clusters *self, int count, double markers) {
    double worst = -1, excess = 0, calls = 0;
    for (int64_t i = 0; i < self->points.rows; i++) {
        double misfit = self->rate[i] * join_nearest(self, i, count);
        excess += misfit - 2 * (double)self->points.columns * (1 - self->rate[i]);
        calls += self->rate[i] * markers;
        if (misfit > worst * (1 + 1e-6)) {
            worst = misfit;
            memcpy(self->centre[count], ep_dense_row(self->points, i),
                   self->points.columns * sizeof(double));
        }
    }
    return excess / calls;
}

/* Returns the number of patterns, which is at least one more than that of the axes. */
static int part(clusters *self, double markers) {
    int count = 1;
    while (count < EP_MOST_PATTERNS &&
           (start_centre(self, count, markers) > MOST_MISFIT || count <= self->points.columns)) {
        count++;
        for (int round = 0; round < (count <= self->points.columns ? 2 : ROUNDS); round++)
            move_centres(self, count);
    }
    return count;
}

/* Rank 0. */
static int sort_members(ep_pairwise *pairwise, const ep_panel *panel, ep_dense points,
                        ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const uint8_t *standing = panel->selection.standing;
    clusters self = {.points = points};
    self.rate = ep_alloc(&scratch, points.rows, sizeof *self.rate);
    self.pattern = ep_alloc(&scratch, points.rows, sizeof *self.pattern);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0, member = 0; member < points.rows; i++)
        if (standing[i] == EP_MEMBER)
            self.rate[member++] = pairwise->rate[i];
    pairwise->patterns = part(&self, (double)panel->marker_count);
    for (int64_t i = 0, member = 0; member < points.rows; i++)
        if (standing[i] == EP_MEMBER)
            pairwise->pattern[i] = self.pattern[member++];
    return 0;
}

int ep_patterns_find(ep_pairwise *pairwise, const ep_panel *panel, ep_pool *pool, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_panel_free) ep_panel thinned = {0};
    EP_CLEANUP(ep_eigen_free) ep_eigen eigen = {0};
    const ep_comm *all = &panel->grid->all;
    int64_t samples = panel->dataset->sample_count, lacking = 0;
    for (int64_t i = 0; i < samples; i++)
        lacking +=
            panel->selection.standing[i] == EP_MEMBER && pairwise->rate[i] < 1 - LEAST_MISSING;
    if (lacking < 2)
        return 0;
    if (ep_panel_thin(&thinned, panel, &panel->selection, INT64_MAX, EP_PATTERN_MARKERS, err) ||
        find_axes(&eigen, &thinned, pairwise->rate, err))
        return 1;
    if (eigen.count == 0)
        return 0;
    ep_dense points;
    pairwise->pattern = ep_alloc(pool, samples, sizeof *pairwise->pattern);
    if (ep_comm_check(all, pool, err) ||
        ep_panel_gather_members(panel, eigen.vectors, &scratch, &points, err) ||
        ep_comm_agree(all, all->rank == 0 && sort_members(pairwise, &thinned, points, err), err))
        return 1;
    ep_comm_bcast(all, &pairwise->patterns, sizeof pairwise->patterns);
    ep_comm_bcast(all, pairwise->pattern, samples);
    return 0;
}
