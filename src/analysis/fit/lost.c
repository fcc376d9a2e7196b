/* The members' positions on the sampled axes are weighted anew. The directions through them that
 * still pass the mixture's noise edge are paired with the axes, and an axis that gets none has
 * nothing left to turn into. The edge also rises when weights amount to fewer people, so the axis
 * must have lost its variance as well. */
#include "analysis/fit/lost.h"

#include "analysis/fit/edge.h"
#include "analysis/fit/fit.h"
#include "analysis/fit/pairing.h"
#include "analysis/thresholds.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "solver/exact.h"

#include <math.h>

typedef struct {
    const ep_baseline *baseline;
    const ep_mixture *mixture;
    int64_t count, *axis; /* the sampled axes above the noise */
    double *signal;       /* their eigenvalues without own noise */
    ep_dense position;    /* sample side; its variances as sampled are the signals */
    ep_dense covariance;  /* of the positions under the mixture */
    double edge;
    ep_pool pool;
} contrasts;

static void contrasts_free(contrasts *self) {
    ep_pool_free(&self->pool);
}

/* Collective. */
static void place_members(const contrasts *self) {
    const ep_baseline *baseline = self->baseline;
    const double *root = baseline->mixture.covariance.terms.root;
    bool keeps_noise = ep_mixture_has_few_markers(self->mixture);
    for (int64_t i = 0; i < self->position.rows; i++)
        for (int64_t c = 0; c < self->count; c++) {
            double mix = root[i] * ep_dense_row(baseline->eigen.vectors, i)[self->axis[c]];
            double score = ep_dense_row(baseline->eigen.scores, i)[self->axis[c]] -
                           (keeps_noise ? 0 : baseline->own_noise[i] * mix);
            ep_dense_row(self->position, i)[c] = score;
            self->signal[c] += mix * score;
        }
    ep_comm_sum(&self->mixture->panel->grid->column, self->signal, self->count);
    for (int64_t i = 0; i < self->position.rows; i++)
        for (int64_t c = 0; c < self->count; c++)
            ep_dense_row(self->position, i)[c] /=
                self->signal[c] > 0 ? sqrt(self->signal[c]) : INFINITY;
}

/* Collective. */
static int weigh_positions(contrasts *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_mixture *mixture = self->mixture;
    const ep_operator *op = &mixture->covariance.op;
    ep_dense weighted = ep_dense_new(&scratch, op->rows, self->count);
    ep_dense mean = ep_dense_new(&scratch, 1, self->count);
    double *diagonal = ep_alloc(&scratch, op->rows, sizeof *diagonal);
    double *variance = ep_alloc(&scratch, op->rows, sizeof *variance);
    if (ep_comm_check(&op->grid->all, &scratch, err))
        return 1;
    ep_dense_scale_rows(mixture->weight, self->position, weighted);
    ep_operator_dot(op, ep_dense_of(mixture->weight, op->rows, 1), self->position, mean);
    ep_operator_dot(op, weighted, self->position, self->covariance);
    ep_dense_multiply(-1, ep_dense_t(mean), mean, 1, self->covariance);
    ep_noise_diagonal(self->baseline, mixture, EP_NOISE_NONE, diagonal, variance);
    ep_covariance bare = ep_covariance_with(&mixture->covariance,
                                            ep_mixture_has_few_markers(mixture) ? NULL : diagonal);
    self->edge = fmax(ep_noise_edge(&bare, variance, self->baseline->effective_markers),
                      EP_NULL_SHARE * self->baseline->eigen.values[0]);
    return 0;
}

/* The mean variance of the directions from `first` on, each counted as far as it follows axis c. */
static double variance_left(ep_dense directions, const double *values, int64_t first, int64_t c) {
    double variance = 0, share = 0;
    for (int64_t d = first; d < directions.columns; d++) {
        share += pow(ep_dense_row(directions, c)[d], 2);
        variance += pow(ep_dense_row(directions, c)[d], 2) * values[d];
    }
    return variance / share;
}

/* Judges the contrasts from `first` up to `end`, among those before `end`. */
static int judge(const contrasts *self, int64_t first, int64_t end, ep_fit *fit, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_dense directions = ep_dense_new(&scratch, end, end);
    double *values = ep_alloc(&scratch, end, sizeof *values);
    int64_t *partner = ep_alloc(&scratch, end, sizeof *partner), kept = 0;
    if (ep_pool_check(&scratch, err))
        return 1;
    ep_dense_copy(ep_dense_columns(ep_dense_rows(self->covariance, 0, end), 0, end), directions);
    if (ep_dense_eigen(directions.at, end, values, err))
        return 1;
    while (kept < end && values[kept] > self->edge)
        kept++;
    if (ep_pair_axes(ep_dense_columns(directions, 0, kept), partner, err))
        return 1;
    for (int64_t c = first; c < end; c++)
        if (partner[c] < 0 && variance_left(directions, values, kept, c) <
                                  ep_threshold.lost_variance_share * self->signal[c])
            fit->lost[fit->lost_count++] = (ep_lost_axis){.axis = self->axis[c]};
    return 0;
}

static int judge_tiers(const contrasts *self, ep_fit *fit, ep_error *err) {
    for (int64_t first = 0, end = 0; first < self->count; first = end) {
        while (end < self->count && self->axis[end] < ep_tier_end(self->axis[first] + 1))
            end++;
        if (judge(self, first, end, fit, err))
            return 1;
    }
    return 0;
}

/* Collective. */
static int find_ends(const contrasts *self, ep_fit *fit, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = fit->panel;
    const ep_mixture *sampled = &self->baseline->mixture;
    int64_t groups = panel->dataset->group_count;
    ep_dense sums = ep_dense_new(&scratch, groups + 1, 2);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t c = 0, l = 0; l < fit->lost_count; c++) {
        if (self->axis[c] != fit->lost[l].axis)
            continue;
        for (int64_t i = 0; i < 2 * sums.rows; i++)
            sums.at[i] = 0;
        for (int64_t i = 0; i < panel->rows; i++) {
            double *sum = ep_dense_row(sums, panel->dataset->group[panel->sample[i]]);
            sum[0] += sampled->weight[i];
            sum[1] += sampled->weight[i] * ep_dense_row(self->position, i)[c];
        }
        ep_comm_sum(&panel->grid->column, sums.at, 2 * sums.rows);
        int64_t low = -1, high = -1;
        for (int64_t g = 0; g < groups; g++) {
            double *sum = ep_dense_row(sums, g);
            if (sum[0] == 0)
                continue;
            sum[1] /= sum[0];
            low = low < 0 || sum[1] < ep_dense_row(sums, low)[1] ? g : low;
            high = high < 0 || sum[1] > ep_dense_row(sums, high)[1] ? g : high;
        }
        fit->lost[l].end_group[0] = low == high ? -1 : ep_min(low, high);
        fit->lost[l++].end_group[1] = low == high ? -1 : ep_max(low, high);
    }
    return 0;
}

int ep_lost_axes_find(ep_fit *fit, const ep_baseline *baseline, const ep_mixture *mixture,
                      ep_error *err) {
    EP_CLEANUP(contrasts_free) contrasts self = {.baseline = baseline, .mixture = mixture};
    const ep_comm *all = &fit->panel->grid->all;
    for (int64_t a = 0; a < baseline->eigen.count; a++)
        self.count += baseline->test[a].above_noise;
    if (self.count == 0 || mixture->weights->even)
        return 0;
    self.axis = ep_alloc(&self.pool, self.count, sizeof *self.axis);
    self.signal = ep_alloc(&self.pool, self.count, sizeof *self.signal);
    self.position = ep_dense_new(&self.pool, fit->panel->rows, self.count);
    self.covariance = ep_dense_new(&self.pool, self.count, self.count);
    fit->lost = ep_alloc(&fit->pool, self.count, sizeof *fit->lost);
    if (ep_comm_check(all, &self.pool, err) || ep_comm_check(all, &fit->pool, err))
        return 1;
    for (int64_t a = 0, c = 0; c < self.count; a++)
        if (baseline->test[a].above_noise)
            self.axis[c++] = a;
    place_members(&self);
    if (weigh_positions(&self, err) ||
        ep_comm_agree(all, all->rank == 0 && judge_tiers(&self, fit, err), err))
        return 1;
    ep_comm_bcast(all, &fit->lost_count, sizeof fit->lost_count);
    ep_comm_bcast(all, fit->lost, fit->lost_count * (int64_t)sizeof *fit->lost);
    return find_ends(&self, fit, err);
}
