#include "report/sensitivity_tables.h"

#include "base/sizes.h"
#include "report/tsv.h"

#include <math.h>

const char *const ep_view_names[EP_VIEWS] = {"sampled", "target"};

typedef void row_writer(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_sensitivity *result);

static void put_axis_number(ep_tsv *tsv, int64_t axis) {
    ep_tsv_number(tsv, axis < 0 ? NAN : (double)axis + 1);
}

static void put_spread(ep_tsv *tsv, ep_spread spread, void put(ep_tsv *, double)) {
    put(tsv, spread.median);
    put(tsv, spread.low);
    put(tsv, spread.high);
}

static void put_sample(ep_tsv *tsv, const ep_cleaning *cleaning, int64_t sample) {
    ep_tsv_text(tsv, cleaning->dataset->samples.fid.at[sample]);
    ep_tsv_text(tsv, cleaning->dataset->samples.iid.at[sample]);
    ep_tsv_text(tsv, ep_group_name(cleaning->dataset, cleaning->dataset->group[sample]));
}

static const char STABILITY[] =
    "PC verdict angle control_angle strength target_PC matched_angle eigenvalue_sampled "
    "eigenvalue_target "
    "replicate_eigenvalue replicate_eigenvalue_low replicate_eigenvalue_high "
    "replicate_strength replicate_strength_low replicate_strength_high "
    "replicate_angle replicate_angle_low replicate_angle_high "
    "replicate_correlation replicate_correlation_low replicate_correlation_high views_agree "
    "angle_low angle_high strength_low strength_high "
    "subspace_first subspace_last subspace_angle leading_angle "
    "signal_sampled between_share_sampled low_group_sampled high_group_sampled "
    "signal_target between_share_target low_group_target high_group_target "
    "control_high small_groups";

static void put_verdict(ep_tsv *tsv, const ep_sensitivity *result, int64_t a) {
    const ep_stability *axis = &result->axis[a];
    put_axis_number(tsv, a);
    ep_tsv_text(tsv, ep_verdict_name(axis->verdict));
    ep_tsv_numbers(tsv, (double[]){axis->angle, axis->control_angle, axis->strength}, 3);
    put_axis_number(tsv, axis->target_axis);
    ep_tsv_number(tsv, axis->matched_angle);
    for (const ep_fit *fit = result->fit; fit < result->fit + EP_VIEWS; fit++)
        ep_tsv_precise(tsv, a < fit->axes ? fit->axis[a].eigenvalue : NAN);
}

static void put_replicates(ep_tsv *tsv, const ep_stability *axis) {
    put_spread(tsv, axis->replicate_eigenvalue, ep_tsv_precise);
    put_spread(tsv, axis->replicate_strength, ep_tsv_number);
    put_spread(tsv, axis->replicate_angle, ep_tsv_number);
    put_spread(tsv, axis->replicate_correlation, ep_tsv_number);
    ep_tsv_text(tsv, axis->views_agree ? "yes" : "no");
}

static void put_view(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_sensitivity *result,
                     int view, int64_t a) {
    const ep_stability *axis = &result->axis[a];
    const ep_fit *fit = &result->fit[view];
    bool has_ends = axis->low_group[view] >= 0;
    ep_tsv_precise(tsv, axis->signal[view]);
    ep_tsv_number(tsv, a < fit->axes ? fit->axis[a].between_share : NAN);
    ep_tsv_text(tsv, has_ends ? cleaning->dataset->groups.at[axis->low_group[view]] : "NA");
    ep_tsv_text(tsv, has_ends ? cleaning->dataset->groups.at[axis->high_group[view]] : "NA");
}

static void put_small_groups(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_stability *axis) {
    EP_SCOPED ep_pool scratch = {0};
    const char *list = NULL;
    for (int64_t i = 0; i < axis->small_group_count; i++) {
        const char *name = cleaning->dataset->groups.at[axis->small_group[i]];
        list = list ? ep_format(&scratch, "%s,%s", list, name) : name;
    }
    ep_tsv_text(tsv, list ? list : "NA");
}

static void stability_rows(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_sensitivity *result) {
    for (int64_t a = 0; a < result->axes; a++) {
        const ep_stability *axis = &result->axis[a];
        double intervals[] = {axis->angle_low, axis->angle_high, axis->strength_low,
                              axis->strength_high};
        put_verdict(tsv, result, a);
        put_replicates(tsv, axis);
        ep_tsv_numbers(tsv, intervals, EP_COUNT(intervals));
        put_axis_number(tsv, axis->subspace_first);
        put_axis_number(tsv, axis->subspace_last);
        ep_tsv_number(tsv, axis->subspace_angle);
        ep_tsv_number(tsv, axis->leading_angle);
        for (int view = 0; view < EP_VIEWS; view++)
            put_view(tsv, cleaning, result, view, a);
        ep_tsv_number(tsv, axis->control_high);
        put_small_groups(tsv, cleaning, axis);
        ep_tsv_end_row(tsv);
    }
}

static void replicate_rows(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_sensitivity *result) {
    (void)cleaning;
    for (int64_t i = 0; i < result->replicates * result->axes; i++) {
        const ep_replicate_axis *axis = &result->replicate_axis[i];
        double figures[] = {axis->angle, axis->target_angle, axis->strength, axis->correlation};
        ep_tsv_integer(tsv, i / result->axes + 1);
        put_axis_number(tsv, i % result->axes);
        ep_tsv_precise(tsv, axis->eigenvalue);
        ep_tsv_numbers(tsv, figures, EP_COUNT(figures));
        ep_tsv_end_row(tsv);
    }
}

static void spread_rows(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_sensitivity *result) {
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        for (int64_t a = 0; a < result->axes; a++) {
            ep_tsv_text(tsv, cleaning->dataset->groups.at[g]);
            ep_tsv_integer(tsv, cleaning->selection.group_members[g]);
            ep_tsv_integer(tsv, result->draws.count[g]);
            put_axis_number(tsv, a);
            for (int view = 0; view < EP_VIEWS; view++)
                ep_tsv_number(tsv, ep_dense_row(result->centres[view], g)[a]);
            put_spread(tsv, result->centre_spread[g * result->axes + a], ep_tsv_number);
            ep_tsv_end_row(tsv);
        }
}

static void partition_rows(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_sensitivity *result) {
    (void)cleaning;
    for (int view = 0; view < EP_VIEWS; view++) {
        ep_partition part = result->partition[view];
        double figures[] = {part.total, part.within, part.between, part.between / part.total};
        ep_tsv_text(tsv, ep_view_names[view]);
        ep_tsv_numbers(tsv, figures, EP_COUNT(figures));
        ep_tsv_end_row(tsv);
    }
}

static void influence_rows(ep_tsv *tsv, const ep_cleaning *cleaning, const ep_sensitivity *result) {
    for (int view = 0; view < EP_VIEWS; view++)
        for (int64_t i = 0; i < result->axes * EP_INFLUENTIAL; i++) {
            const ep_influence *influence = &result->influence[view][i];
            if (influence->sample < 0)
                continue;
            ep_tsv_text(tsv, ep_view_names[view]);
            put_axis_number(tsv, i / EP_INFLUENTIAL);
            put_sample(tsv, cleaning, influence->sample);
            ep_tsv_number(tsv, influence->turn);
            ep_tsv_number(tsv, influence->share);
            ep_tsv_end_row(tsv);
        }
}

static int write_draws(ep_output *output, const ep_cleaning *cleaning, const ep_sensitivity *result,
                       ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t *samples = ep_alloc(&scratch, result->draws.size, sizeof *samples);
    ep_tsv tsv;
    if (ep_pool_check(&scratch, err) ||
        ep_tsv_open(&tsv, output, ".draws.tsv", "replicate FID IID group", err))
        return 1;
    ep_tsv_end_row(&tsv);
    for (int64_t r = 0; r < result->replicates; r++) {
        ep_draws_make(&result->draws, r, samples);
        for (int64_t i = 0; i < result->draws.size; i++) {
            ep_tsv_integer(&tsv, r + 1);
            put_sample(&tsv, cleaning, samples[i]);
            ep_tsv_end_row(&tsv);
        }
    }
    return 0;
}

int ep_write_sensitivity(ep_output *output, const ep_cleaning *cleaning,
                         const ep_sensitivity *result, ep_error *err) {
    static const struct {
        const char *suffix, *columns;
        row_writer *rows;
    } tables[] = {
        {".stability.tsv", STABILITY, stability_rows},
        {".replicates.tsv", "replicate PC eigenvalue angle target_angle strength correlation",
         replicate_rows},
        {".spread.tsv", "group members drawn PC sampled target median low high", spread_rows},
        {".partition.tsv", "view total within between between_share", partition_rows},
        {".influence.tsv", "view PC FID IID group turn share", influence_rows}};
    for (int64_t i = 0; i < EP_COUNT(tables); i++) {
        ep_tsv tsv;
        if (ep_tsv_open(&tsv, output, tables[i].suffix, tables[i].columns, err))
            return 1;
        ep_tsv_end_row(&tsv);
        tables[i].rows(&tsv, cleaning, result);
    }
    return write_draws(output, cleaning, result, err);
}
