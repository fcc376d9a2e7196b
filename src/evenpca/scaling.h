/* Each marker's mean and divisor, from the members of a panel. They are the same for every mixture.
 */
#ifndef EVENPCA_SCALING_H
#define EVENPCA_SCALING_H

#include "evenpca/moments.h"
#include "evenpca/panel.h"

typedef enum { EP_SCALE_BINOMIAL, EP_SCALE_SD, EP_SCALE_NONE } ep_scale;

enum { EP_MOST_PATTERNS = 8 };

/* What compares each pair of members over the markers where both are called. Samples i and j share
 * close to rate_i rate_j / weight[p_i][p_j] of the markers, for a few call patterns p. The arrays
 * have an entry for each sample of the dataset, and are the same on every rank. */
typedef struct {
    double *rate;     /* the share of the markers that it has; NULL if a missing call is the mean */
    double *factor;   /* 1 / rate, times the root of the weight if there is only one pattern */
    uint8_t *pattern; /* NULL if there is only one */
    int patterns;
    bool keeps_shares; /* even as sampled, call rates move no weight from one group to another */
    double weight[EP_MOST_PATTERNS][EP_MOST_PATTERNS];
} ep_pairwise;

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
