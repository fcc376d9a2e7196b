#include "analysis/fit/mixture.h"

#include "analysis/fit/patterns.h"

#include <math.h>

/* A marker that those who weigh something hardly have adds nothing, whatever it is divided by. */
static const double LEAST_COVERAGE = 1e-6;

static void fill_values(const ep_mixture *mixture, ep_values *values) {
    for (int64_t j = 0; j < mixture->panel->columns; j++) {
        values[j] = ep_scaled_values(mixture->scaling, j, mixture->centre[j]);
        if (mixture->coverage)
            values[j].missing = 0;
    }
}

/* Collective. Sets each marker's sum of the members' values, each times its weight and factor. A
 * member of group g weighs r_g / n_g, so a rank's part is its part of the group means, each times
 * its share. */
static int sum_members(const ep_mixture *mixture, const ep_values *values, double *sums,
                       ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    const double *factor = mixture->covariance.terms.factor;
    ep_view view = ep_panel_view(panel, values);
    ep_dense x = ep_dense_new(&scratch, panel->rows, 1);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        x.at[i] = mixture->weight[i] * (factor ? factor[i] : 1);
    return ep_view_to_markers(&view, EP_DOUBLE, x, ep_dense_of(sums, panel->columns, 1), err);
}

/* Collective. The centre becomes the weighted mean of the calls that there are. */
static int find_coverage(ep_mixture *mixture, bool as_sampled, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    double *coverage = mixture->coverage, total = 0;
    const ep_values *called = as_sampled ? NULL : ep_called_values(panel, &scratch);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        (called && sum_members(mixture, called, coverage, err)))
        return 1;
    for (int64_t j = 0; j < panel->columns; j++) {
        coverage[j] = as_sampled ? mixture->scaling->moments[j].called : coverage[j];
        total += coverage[j];
    }
    ep_comm_sum(&panel->grid->row, &total, 1);
    double usual = total / (double)panel->marker_count;
    for (int64_t j = 0; j < panel->columns; j++) {
        mixture->centre[j] =
            coverage[j] > LEAST_COVERAGE * usual ? mixture->centre[j] / coverage[j] : 0;
        coverage[j] = fmax(coverage[j] / usual, LEAST_COVERAGE);
    }
    return 0;
}

/* Collective. */
static int centre_values(ep_mixture *mixture, ep_values *values, ep_error *err) {
    bool as_sampled = ep_weights_are_as_sampled(mixture->weights, mixture->scaling) &&
                      !mixture->scaling->pairwise.keeps_shares;
    fill_values(mixture, values);
    if ((!as_sampled && sum_members(mixture, values, mixture->centre, err)) ||
        (mixture->coverage && find_coverage(mixture, as_sampled, err)))
        return 1;
    if (!as_sampled)
        fill_values(mixture, values);
    return 0;
}

/* Collective. A sparse member tells less, so it weighs in proportion to its call rate. Under a
 * target by group, each group keeps its share. */
static int weigh_members(ep_mixture *mixture, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    const ep_dataset *dataset = panel->dataset;
    const ep_weights *weights = mixture->weights;
    const double *rate = mixture->scaling->pairwise.rate;
    bool by_group =
        ep_target_is_by_group(weights->target.rule) || mixture->scaling->pairwise.keeps_shares;
    double *total = ep_alloc(&scratch, dataset->group_count + 1, sizeof *total);
    double *share = ep_alloc(&scratch, dataset->group_count + 1, sizeof *share);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; rate && i < dataset->sample_count; i++) {
        total[by_group ? dataset->group[i] : 0] += weights->of_sample[i] * rate[i];
        share[by_group ? dataset->group[i] : 0] += weights->of_sample[i];
    }
    for (int64_t i = 0; i < panel->rows; i++) {
        int64_t sample = panel->sample[i], group = by_group ? dataset->group[sample] : 0;
        mixture->weight[i] = weights->of_sample[sample];
        if (rate && mixture->weight[i] > 0)
            mixture->weight[i] *= rate[sample] * share[group] / total[group];
    }
    return 0;
}

/* Collective. */
static int make_terms(ep_mixture *mixture, ep_row_terms *terms, ep_error *err) {
    const ep_panel *panel = mixture->panel;
    const ep_pairwise *pairwise = &mixture->scaling->pairwise;
    double *root = ep_alloc(&mixture->pool, panel->rows, sizeof *root);
    *terms = ep_pairwise_terms(pairwise, panel->sample, panel->rows, &mixture->pool);
    if (ep_comm_check(&panel->grid->all, &mixture->pool, err) || weigh_members(mixture, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        root[i] = sqrt(mixture->weight[i]);
    terms->root = root;
    return 0;
}

int ep_mixture_init(ep_mixture *mixture, const ep_panel *panel, const ep_scaling *scaling,
                    const ep_weights *weights, ep_error *err) {
    *mixture = (ep_mixture){.panel = panel, .scaling = scaling, .weights = weights};
    ep_pool *pool = &mixture->pool;
    ep_values *values = ep_view_new_values(panel->matrix, pool);
    mixture->weight = ep_alloc(pool, panel->rows, sizeof(double));
    mixture->squared = ep_alloc(pool, panel->rows, sizeof(double));
    mixture->centre = ep_alloc(pool, panel->columns, sizeof(double));
    mixture->coverage =
        scaling->pairwise.rate ? ep_alloc(pool, panel->columns, sizeof(double)) : NULL;
    ep_row_terms terms;
    if (make_terms(mixture, &terms, err))
        return 1;
    mixture->covariance =
        ep_covariance_of(ep_panel_view(panel, values), panel->member_count, panel->member, terms);
    if (centre_values(mixture, values, err) ||
        ep_view_squared_lengths(&mixture->covariance.view, mixture->squared, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        mixture->squared[i] *= ep_row_stretch(&terms, i);
    return 0;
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
