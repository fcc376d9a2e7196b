#include "analysis/fit/mixture.h"

#include <math.h>

static void fill_values(const ep_mixture *mixture, ep_values *values) {
    for (int64_t j = 0; j < mixture->panel->columns; j++)
        values[j] = ep_scaled_values(mixture->scaling, j, mixture->centre[j]);
}

/* A member of group g weighs r_g / n_g, so a rank's weighted sum is its part of the group means,
 * each times its share. The reduction inside the product adds those parts into the mean. */
static int centre_values(ep_mixture *mixture, ep_values *values, ep_error *err) {
    const ep_panel *panel = mixture->panel;
    fill_values(mixture, values);
    if (mixture->weights->even)
        return 0;
    if (ep_view_to_markers(&mixture->covariance.view, EP_DOUBLE,
                           ep_dense_of(mixture->weight, panel->rows, 1),
                           ep_dense_of(mixture->centre, panel->columns, 1), err))
        return 1;
    fill_values(mixture, values);
    return 0;
}

int ep_mixture_init(ep_mixture *mixture, const ep_panel *panel, const ep_scaling *scaling,
                    const ep_weights *weights, ep_error *err) {
    *mixture = (ep_mixture){.panel = panel, .scaling = scaling, .weights = weights};
    ep_pool *pool = &mixture->pool;
    ep_values *values = ep_view_new_values(panel->matrix, pool);
    double *root = ep_alloc(pool, panel->rows, sizeof *root);
    mixture->weight = ep_alloc(pool, panel->rows, sizeof(double));
    mixture->squared = ep_alloc(pool, panel->rows, sizeof(double));
    mixture->centre = ep_alloc(pool, panel->columns, sizeof(double));
    if (ep_comm_check(&panel->grid->all, pool, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++) {
        mixture->weight[i] = weights->of_sample[panel->sample[i]];
        root[i] = sqrt(mixture->weight[i]);
    }
    mixture->covariance = ep_covariance_of(ep_panel_view(panel, values), panel->member_count,
                                           panel->member, (ep_row_terms){.root = root});
    return centre_values(mixture, values, err) ||
           ep_view_squared_lengths(&mixture->covariance.view, mixture->squared, err);
}

void ep_mixture_free(ep_mixture *mixture) {
    ep_pool_free(&mixture->pool);
    *mixture = (ep_mixture){0};
}

double ep_mixture_trace(const ep_mixture *mixture, const double *diagonal) {
    double trace = 0;
    for (int64_t i = 0; i < mixture->panel->rows; i++) {
        double weight = mixture->weight[i];
        trace += weight * mixture->squared[i] - (diagonal ? diagonal[i] * (1 - weight) : 0);
    }
    ep_comm_sum(&mixture->panel->grid->column, &trace, 1);
    return trace;
}
