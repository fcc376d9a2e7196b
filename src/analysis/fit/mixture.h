/* The members under one set of weights, centred on their weighted mean. */
#ifndef EVENPCA_ANALYSIS_FIT_MIXTURE_H
#define EVENPCA_ANALYSIS_FIT_MIXTURE_H

#include "analysis/dataset/scaling.h"
#include "analysis/dataset/weights.h"
#include "solver/covariance.h"

typedef struct {
    /* Borrowed. */
    const ep_panel *panel;
    const ep_scaling *scaling;
    const ep_weights *weights;

    /* Sample side. Under pairwise comparison a weight also follows the member's call rate. */
    double *weight;
    double *squared; /* the diagonal of the covariance's K: without missing calls, |z - centre|^2 */
    /* Marker side. */
    double *centre;
    double *
        coverage; /* the weighted share of members with a call, over the usual; NULL for the mean */
    ep_covariance covariance; /* without a diagonal */
    ep_pool pool;
} ep_mixture;

/* Collective. */
EP_CHECKED int ep_mixture_init(ep_mixture *mixture, const ep_panel *panel,
                               const ep_scaling *scaling, const ep_weights *weights, ep_error *err);
void ep_mixture_free(ep_mixture *mixture);

/* Collective. The trace of the covariance if it had this diagonal, which may be NULL. */
double ep_mixture_trace(const ep_mixture *mixture, const double *diagonal);

/* Whether the weights give the mixture that was sampled. Precision weights would move a group's
 * share. */
static inline bool ep_weights_are_as_sampled(const ep_weights *weights, const ep_scaling *scaling) {
    return weights->even && !(scaling->pairwise.rate && !scaling->pairwise.keeps_shares &&
                              ep_target_is_by_group(weights->target.rule));
}

/* With no more markers than people, own noise makes no axis of its own and is left alone. */
static inline bool ep_mixture_has_few_markers(const ep_mixture *mixture) {
    return (double)mixture->panel->marker_count <= mixture->weights->people * (1 + 1e-12);
}

/* The members' rows, with these values. */
static inline ep_view ep_panel_view(const ep_panel *panel, const ep_values *values) {
    ep_view view = *panel->members;
    view.values = values;
    return view;
}

/* z - centre at one marker, where z is 0 for a missing call. */
static inline ep_values ep_scaled_values(const ep_scaling *scaling, int64_t column, double centre) {
    return ep_values_line(scaling->mean[column], 1 / scaling->scale[column], -centre, -centre);
}

#endif
