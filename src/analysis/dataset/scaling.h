/* Each marker's mean and divisor, from the members of a panel. They are the same for every mixture.
 */
#ifndef EVENPCA_ANALYSIS_DATASET_SCALING_H
#define EVENPCA_ANALYSIS_DATASET_SCALING_H

#include "analysis/dataset/panel.h"
#include "matrix/moments.h"
#include "solver/pairwise.h"

typedef enum { EP_SCALE_BINOMIAL, EP_SCALE_SD, EP_SCALE_NONE } ep_scale;

/* Arrays are on the marker side. */
typedef struct {
    ep_scale rule;
    int64_t member_count, columns;
    int64_t *marker; /* number in the input */
    ep_moments *moments;
    double *mean;
    double *scale; /* infinite for a marker that does not vary, so that it adds nothing */
    ep_pairwise pairwise;
    ep_pool pool;
} ep_scaling;

/* Collective. The scaling starts zeroed or, if the panel was narrowed from another, as that one's.
 * With the same members, that saves a pass over the calls. */
EP_CHECKED int ep_scaling_make(ep_scaling *scaling, const ep_panel *panel, ep_scale rule,
                               ep_error *err);
/* Collective. Makes fits compare the panel's members pairwise, until the scaling is made again. */
EP_CHECKED int ep_scaling_make_pairwise(ep_scaling *scaling, const ep_panel *panel, ep_error *err);
void ep_scaling_free(ep_scaling *scaling);

static inline bool ep_marker_varies(ep_moments moments) {
    return moments.called * moments.squares > moments.sum * moments.sum * (1 + 1e-14);
}

/* The share of the members without a call. */
static inline double ep_marker_missing(const ep_scaling *scaling, int64_t column) {
    double members = (double)scaling->member_count;
    return (members - scaling->moments[column].called) / members;
}

#endif
