#include "analysis/sensitivity/verdicts.h"

#include "analysis/fit/pairing.h"
#include "analysis/sensitivity/controls.h"
#include "analysis/sensitivity/spread.h"
#include "base/dense.h"
#include "base/sizes.h"

/* An eigenvalue above this share of the one before, in either view, is nearly equal to it. */
static const double NEARLY_EQUAL = 0.9;

const char *ep_verdict_name(ep_verdict verdict) {
    return (const char *[]){"noise", "stable", "unclear", "reordered", "rotated", "lost"}[verdict];
}

static ep_verdict verdict_of(const ep_sensitivity *result, int64_t a) {
    const ep_stability *axis = &result->axis[a];
    const ep_fit *target = &result->fit[EP_VIEW_TARGET];
    if (!result->fit[EP_VIEW_SAMPLED].axis[a].above_noise)
        return EP_VERDICT_NOISE;
    for (int64_t l = 0; l < target->lost_count; l++)
        if (target->lost[l].axis == a)
            return EP_VERDICT_LOST;
    if (axis->angle <= ep_threshold.stable_degrees)
        return EP_VERDICT_STABLE;
    if (axis->angle <= axis->control_high)
        return EP_VERDICT_UNCLEAR;
    return axis->matched_angle <= ep_threshold.stable_degrees ? EP_VERDICT_REORDERED
                                                              : EP_VERDICT_ROTATED;
}

/* Rough neighbours have moved a control by up to 0.3 degrees. */
static bool is_near(double angle, double limit) {
    return fabs(angle - limit) < 1;
}

bool ep_verdicts_are_close(const ep_sensitivity *result, const ep_comm *all) {
    bool close = false;
    for (int64_t a = 0; all->rank == 0 && a < result->axes; a++) {
        const ep_stability *axis = &result->axis[a];
        if (axis->verdict == EP_VERDICT_NOISE || axis->verdict == EP_VERDICT_STABLE ||
            axis->verdict == EP_VERDICT_LOST)
            continue;
        bool rough_partner = axis->target_axis >= ep_tier_end(a + 1);
        close = close || (axis->control_high < 90 && is_near(axis->angle, axis->control_high)) ||
                (rough_partner && is_near(axis->matched_angle, ep_threshold.stable_degrees));
    }
    ep_comm_bcast(all, &close, sizeof close);
    return close;
}

/* A later tier that is all noise has no verdict for controls to decide, and would cost the most. */
static bool needs_controls(const ep_fit *sampled, ep_tier tier) {
    bool needed = tier.first == 0;
    for (int64_t a = tier.first; a < tier.end; a++)
        needed = needed || sampled->axis[a].above_noise;
    return needed;
}

static int find_controls(ep_controls *controls, ep_sensitivity *result, const ep_spans *spans,
                         ep_error *err) {
    const ep_grid *grid = spans->panel->grid;
    int64_t axes = result->axes;
    ep_dense all = ep_dense_new(&result->pool, 3L * EP_CONTROLS, axes);
    if (ep_comm_check(&grid->all, &result->pool, err))
        return 1;
    *controls = (ep_controls){ep_dense_rows(all, 0, EP_CONTROLS),
                              ep_dense_rows(all, EP_CONTROLS, EP_CONTROLS),
                              ep_dense_rows(all, 2L * EP_CONTROLS, EP_CONTROLS)};
    for (int64_t first = 0; first < axes; first = ep_tier_end(first + 1)) {
        ep_tier tier = ep_spans_tier(spans, first, axes);
        bool needed = needs_controls(&result->fit[EP_VIEW_SAMPLED], tier);
        if (needed && ep_controls_add(controls, spans, tier, err))
            return 1;
        for (int64_t i = 0; !needed && i < all.rows; i++)
            for (int64_t a = first; a < tier.end; a++)
                ep_dense_row(all, i)[a] = NAN;
    }
    ep_comm_sum(&grid->row, all.at, all.rows * axes);
    result->control_angles = controls->turn;
    return 0;
}

static double angle_between(const ep_spans *spans, int64_t sampled, int64_t target) {
    bool exist = sampled < spans->cosines.rows && target >= 0 && target < spans->cosines.columns;
    return exist ? ep_degrees(ep_dense_row(spans->cosines, sampled)[target]) : NAN;
}

/* An interval is widened to hold its estimate, since resampling can only raise an angle of zero. */
static void measure(ep_stability *axis, int64_t a, const ep_spans *spans,
                    const ep_controls *controls) {
    double work[EP_CONTROLS];
    for (int view = 0; view < EP_VIEWS; view++)
        axis->signal[view] = a < spans->view[view].count ? spans->view[view].values[a] : NAN;
    axis->angle = angle_between(spans, a, a);
    axis->strength = axis->signal[EP_VIEW_TARGET] / axis->signal[EP_VIEW_SAMPLED];
    axis->control_angle =
        ep_percentile(controls->turn, a, ep_threshold.control_percentile / 100, work);
    axis->control_high =
        fmax(ep_percentile(controls->turn, a, ep_threshold.control_high_percentile / 100, work),
             axis->control_angle * (1 + ep_threshold.control_least_error));
    axis->control_high = axis->control_high > 90 ? 90 : axis->control_high;
    ep_spread angles = ep_spread_of(controls->angle, a, work);
    ep_spread strengths = ep_spread_of(controls->strength, a, work);
    axis->angle_low = axis->angle < angles.low ? axis->angle : angles.low;
    axis->angle_high = axis->angle > angles.high ? axis->angle : angles.high;
    axis->strength_low = axis->strength < strengths.low ? axis->strength : strengths.low;
    axis->strength_high = axis->strength > strengths.high ? axis->strength : strengths.high;
}

/* Among the target's axes that earlier tiers left free. */
static int match_tier(ep_stability *axis, const ep_spans *spans, ep_tier tier, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t rows = ep_max(0, tier.reach[EP_VIEW_SAMPLED] - tier.first);
    int64_t reach = tier.partners, free_count = 0;
    bool *taken = ep_alloc(&scratch, reach, sizeof *taken);
    int64_t *free_axis = ep_alloc(&scratch, reach, sizeof *free_axis);
    int64_t *choice = ep_alloc(&scratch, rows, sizeof *choice);
    ep_dense cosines = ep_dense_new(&scratch, rows, reach);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t a = 0; a < tier.first; a++)
        if (axis[a].target_axis >= 0)
            taken[axis[a].target_axis] = true;
    for (int64_t t = 0; t < reach; t++)
        if (!taken[t])
            free_axis[free_count++] = t;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < free_count; j++)
            ep_dense_row(cosines, i)[j] =
                ep_dense_row(spans->cosines, tier.first + i)[free_axis[j]];
    if (ep_pair_axes(ep_dense_columns(cosines, 0, free_count), choice, err))
        return 1;
    for (int64_t i = 0, a = tier.first; a < tier.end; i++, a++) {
        axis[a].target_axis = i < rows && choice[i] >= 0 ? free_axis[choice[i]] : -1;
        axis[a].matched_angle = angle_between(spans, a, axis[a].target_axis);
    }
    return 0;
}

/* The largest principal angle between the two views' spaces of these axes. */
static int subspace_angle(const ep_spans *spans, int64_t first, int64_t last, double *angle,
                          ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t count = last + 1 - first;
    *angle = NAN;
    if (last >= ep_min(spans->cosines.rows, spans->cosines.columns))
        return 0;
    ep_dense block = ep_dense_columns(ep_dense_rows(spans->cosines, first, count), first, count);
    ep_dense square = ep_dense_new(&scratch, count, count);
    double *values = ep_alloc(&scratch, count, sizeof *values);
    if (ep_pool_check(&scratch, err))
        return 1;
    ep_dense_multiply(1, ep_dense_t(block), block, 0, square);
    if (ep_dense_eigen(square.at, count, values, err))
        return 1;
    *angle = ep_degrees(sqrt(fmax(0, values[count - 1])));
    return 0;
}

static bool follows_closely(const ep_spans *spans, ep_tier tier, int64_t a) {
    if (a == 0 || a >= ep_min(tier.reach[EP_VIEW_SAMPLED], tier.reach[EP_VIEW_TARGET]))
        return false;
    bool close = false;
    for (int view = 0; view < EP_VIEWS; view++)
        close =
            close || spans->view[view].values[a] > NEARLY_EQUAL * spans->view[view].values[a - 1];
    return close;
}

static int compare_spaces(ep_stability *axis, int64_t a, const ep_spans *spans, ep_tier tier,
                          ep_error *err) {
    axis->subspace_first = axis->subspace_last = a;
    while (follows_closely(spans, tier, axis->subspace_first))
        axis->subspace_first--;
    while (follows_closely(spans, tier, axis->subspace_last + 1))
        axis->subspace_last++;
    axis->subspace_angle = axis->leading_angle = NAN;
    return axis->verdict != EP_VERDICT_NOISE &&
           (subspace_angle(spans, axis->subspace_first, axis->subspace_last, &axis->subspace_angle,
                           err) ||
            subspace_angle(spans, 0, a, &axis->leading_angle, err));
}

static int judge(ep_sensitivity *result, const ep_spans *spans, const ep_controls *controls,
                 ep_error *err) {
    for (int64_t first = 0; first < result->axes; first = ep_tier_end(first + 1)) {
        ep_tier tier = ep_spans_tier(spans, first, result->axes);
        if (match_tier(result->axis, spans, tier, err))
            return 1;
        for (int64_t a = first; a < tier.end; a++) {
            ep_stability *axis = &result->axis[a];
            measure(axis, a, spans, controls);
            axis->verdict = verdict_of(result, a);
            if (compare_spaces(axis, a, spans, tier, err))
                return 1;
        }
    }
    return 0;
}

int ep_verdicts_find(ep_sensitivity *result, const ep_spans *spans, ep_error *err) {
    const ep_grid *grid = spans->panel->grid;
    ep_controls controls;
    return find_controls(&controls, result, spans, err) ||
           ep_comm_agree(&grid->all, ep_grid_is_root(grid) && judge(result, spans, &controls, err),
                         err);
}
