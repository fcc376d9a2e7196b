#include "analysis/map/leave_one_out.h"

#include "analysis/fit/mixture.h"

#include <math.h>

/* The effect on an axis is a little below its mean of 1 / minor allele count, weighted by squared
 * loadings. Less than this is not worth two more passes over the genotypes. */
static const double LEAST_EFFECT = 0.01;

/* Collective. Returns the number of axes up to the last on which the effect counts. */
static int64_t find_effects(const ep_fit *fit, double *effect) {
    const ep_panel *panel = fit->panel;
    for (int64_t j = 0; j < panel->columns; j++) {
        const double *loading = ep_dense_row(fit->loadings, j);
        double mean = fit->scaling->mean[j];
        double rarity = 1 / (fit->scaling->moments[j].called * (mean < 1 ? mean : 2 - mean));
        for (int64_t a = 0; a < fit->axes; a++)
            effect[a] += loading[a] * loading[a] * rarity;
    }
    ep_comm_sum(&panel->grid->row, effect, fit->axes);
    ep_comm_bcast(&panel->grid->all, effect, fit->axes * (int64_t)sizeof *effect);
    int64_t axes = fit->axes;
    while (axes > 0 && effect[axes - 1] < LEAST_EFFECT)
        axes--;
    return axes;
}

/* A marker's squared divisor over what it would be without one member of this dosage, less 1. If
 * the others do not vary, they would drop the marker. */
static double extra_weight(const ep_scaling *scaling, int64_t j, double dosage) {
    double members = (double)scaling->member_count, calls = scaling->moments[j].called;
    double squared = scaling->scale[j] * scaling->scale[j], away = dosage - scaling->mean[j];
    double mean = scaling->mean[j] - away / (calls - 1);
    double without = scaling->rule == EP_SCALE_BINOMIAL
                         ? mean * (1 - mean / 2)
                         : (squared * (members - 1) - away * (dosage - mean)) / (members - 2);
    /* One differing call would give at least 1 / (2 members). */
    return without * members > 0.1 ? squared / without - 1 : -1;
}

/* Sets x times its extra weight, and x squared times it. */
static void fill_values(const ep_fit *fit, ep_values *values, ep_values *squares) {
    const ep_scaling *scaling = fit->scaling;
    for (int64_t j = 0; j < scaling->columns; j++) {
        ep_values x = ep_values_line(fit->mean[j], 1 / fit->scale[j], -fit->centre[j], 0);
        double own = pow(fit->scale[j] / scaling->scale[j], 2);
        ep_values y = values[j] = (ep_values){.zero = x.zero * extra_weight(scaling, j, 0),
                                              .one = x.one * extra_weight(scaling, j, 1),
                                              .two = x.two * extra_weight(scaling, j, 2)};
        squares[j] = (ep_values){
            .zero = own * x.zero * y.zero, .one = own * x.one * y.one, .two = own * x.two * y.two};
    }
}

int ep_leave_one_out_scale(const ep_fit *fit, ep_dense scores, ep_error *err) {
    const ep_panel *panel = fit->panel;
    EP_SCOPED ep_pool scratch = {0};
    if (fit->scaling->rule == EP_SCALE_NONE || panel->member_count < 3)
        return 0;
    double *effect = ep_alloc(&scratch, fit->axes, sizeof *effect);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    int64_t axes = find_effects(fit, effect);
    if (axes == 0)
        return 0;
    ep_values *values = ep_view_new_values(panel->matrix, &scratch);
    ep_values *squares = ep_view_new_values(panel->matrix, &scratch);
    ep_dense ones = ep_dense_new(&scratch, panel->columns, 1);
    ep_dense gained = ep_dense_new(&scratch, panel->rows, axes);
    ep_dense own = ep_dense_new(&scratch, panel->rows, 1);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    fill_values(fit, values, squares);
    for (int64_t j = 0; j < panel->columns; j++)
        ones.at[j] = 1;
    ep_view linear = ep_panel_view(panel, values), squared = ep_panel_view(panel, squares);
    if (ep_view_to_samples(&linear, EP_SINGLE, ep_dense_columns(fit->loadings, 0, axes), gained,
                           err) ||
        ep_view_to_samples(&squared, EP_SINGLE, ones, own, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < axes; a++)
            if (effect[a] >= LEAST_EFFECT)
                ep_dense_row(scores, i)[a] +=
                    ep_dense_row(gained, i)[a] -
                    own.at[i] * fit->factor[i] * ep_dense_row(fit->mix, i)[a];
    return 0;
}
