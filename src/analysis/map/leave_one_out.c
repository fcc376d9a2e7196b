#include "analysis/map/leave_one_out.h"

#include "analysis/cohort/markers.h"

#include <math.h>

/* The effect on an axis is a little below its mean of 1 / minor allele count, weighted by squared
 * loadings. Less than this is not worth two more passes over the genotypes. */
static const double LEAST_EFFECT = 0.01;

static double calls_at(const ep_cohort *cohort, int64_t j) {
    return round((double)cohort->member_count * (1 - cohort->marker_missing[j]));
}

/* Collective. Returns the number of axes up to the last on which the effect counts. */
static int64_t find_effects(const ep_cohort *cohort, const ep_fit *fit, double *effect) {
    for (int64_t j = 0; j < cohort->columns; j++) {
        const double *loading = ep_dense_row(fit->loadings, j);
        double mean = cohort->mean[j];
        double rarity = 1 / (calls_at(cohort, j) * (mean < 1 ? mean : 2 - mean));
        for (int64_t a = 0; a < fit->axes; a++)
            effect[a] += loading[a] * loading[a] * rarity;
    }
    ep_comm_sum(&cohort->grid.row, effect, fit->axes);
    ep_comm_bcast(&cohort->grid.all, effect, fit->axes * (int64_t)sizeof *effect);
    int64_t axes = fit->axes;
    while (axes > 0 && effect[axes - 1] < LEAST_EFFECT)
        axes--;
    return axes;
}

/* A marker's squared divisor over what it would be without one member of this dosage, less 1. If
 * the others do not vary, they would drop the marker. */
static double extra_weight(const ep_cohort *cohort, int64_t j, double dosage) {
    double members = (double)cohort->member_count, calls = calls_at(cohort, j);
    double squared = cohort->scale[j] * cohort->scale[j], away = dosage - cohort->mean[j];
    double mean = cohort->mean[j] - away / (calls - 1);
    double without = cohort->settings.scale == EP_SCALE_BINOMIAL
                         ? mean * (1 - mean / 2)
                         : (squared * (members - 1) - away * (dosage - mean)) / (members - 2);
    /* One differing call would give at least 1 / (2 members). */
    return without * members > 0.1 ? squared / without - 1 : -1;
}

/* Sets x times its extra weight, and x squared times it. */
static void fill_values(const ep_cohort *cohort, const ep_fit *fit, double *values,
                        double *squares) {
    static const int codes[] = {EP_CODE_ZERO, EP_CODE_ONE, EP_CODE_TWO};
    ep_cohort_fill_values(cohort, fit->centre, values);
    for (int64_t j = 0; j < cohort->columns; j++, values += EP_CODES, squares += EP_CODES) {
        values[EP_CODE_MISSING] = 0;
        for (int dosage = 0; dosage <= 2; dosage++) {
            double x = values[codes[dosage]], extra = extra_weight(cohort, j, dosage);
            values[codes[dosage]] = extra * x;
            squares[codes[dosage]] = extra * x * x;
        }
    }
}

int ep_leave_one_out_scale(const ep_cohort *cohort, const ep_fit *fit, ep_dense scores,
                           ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    if (cohort->settings.scale == EP_SCALE_NONE || cohort->member_count < 3)
        return 0;
    double *effect = ep_alloc(&scratch, fit->axes, sizeof *effect);
    if (ep_comm_check(&cohort->grid.all, &scratch, err))
        return 1;
    int64_t axes = find_effects(cohort, fit, effect);
    if (axes == 0)
        return 0;
    double *values = ep_view_new_values(cohort->matrix, &scratch);
    double *squares = ep_view_new_values(cohort->matrix, &scratch);
    ep_dense ones = ep_dense_new(&scratch, cohort->columns, 1);
    ep_dense gained = ep_dense_new(&scratch, cohort->rows, axes);
    ep_dense own = ep_dense_new(&scratch, cohort->rows, 1);
    if (ep_comm_check(&cohort->grid.all, &scratch, err))
        return 1;
    fill_values(cohort, fit, values, squares);
    for (int64_t j = 0; j < cohort->columns; j++)
        ones.at[j] = 1;
    ep_view linear = ep_cohort_view(cohort, values), squared = ep_cohort_view(cohort, squares);
    if (ep_view_to_samples(&linear, EP_SINGLE, ep_dense_columns(fit->loadings, 0, axes), gained,
                           err) ||
        ep_view_to_samples(&squared, EP_SINGLE, ones, own, err))
        return 1;
    for (int64_t i = 0; i < cohort->rows; i++)
        for (int64_t a = 0; a < axes; a++)
            if (effect[a] >= LEAST_EFFECT)
                ep_dense_row(scores, i)[a] +=
                    ep_dense_row(gained, i)[a] - own.at[i] * ep_dense_row(fit->mix, i)[a];
    return 0;
}
