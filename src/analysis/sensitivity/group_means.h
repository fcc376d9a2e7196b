/* What rests on the groups' mean genotypes: the variance between groups, and where each group lies
 * on any axis that the members make. The means are formed a few at a time, and none is kept. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_GROUP_MEANS_H
#define EVENPCA_ANALYSIS_SENSITIVITY_GROUP_MEANS_H

#include "analysis/fit/baseline.h"
#include "evenpca/sensitivity.h"

/* Up to EP_MOST_TABLED groups, a table of landmarks saves two passes over the calls for each
 * replicate. It takes a word for every member and group. */
enum { EP_GROUPS_AT_ONCE = 16, EP_MOST_TABLED = 400 };

/* Collective. Members without a label count as one more group. */
EP_CHECKED int ep_partition_variance(const ep_mixture *mixture, ep_partition *partition,
                                     ep_error *err);

/* Sample side. A group's mean is of its members, or of those placed if it has none. */
typedef struct {
    const ep_panel *panel;
    const ep_baseline *baseline; /* borrowed */
    const double *target_centre; /* borrowed */
    /* Each member's product with each group's mean, less its own noise where it is part of that
     * mean; and in a last column, with the target's centre. Empty if there are too many groups. */
    ep_dense products;
    double *factor; /* per row of the matrix: its part in its group's mean */
    double *calls;  /* per group */
    double *called; /* each member's share of the markers */
    ep_pool pool;
} ep_landmarks;

/* Collective. */
EP_CHECKED int ep_landmarks_find(ep_landmarks *self, const ep_baseline *baseline,
                                 const double *target_centre, ep_error *err);
void ep_landmarks_free(ep_landmarks *self);
/* Collective. For the axes Z' mix, sets a row of scores for each group and then one for the
 * target's centre. A group without calls gets NAN. `scores` is contiguous. */
EP_CHECKED int ep_landmarks_place(const ep_landmarks *self, ep_dense mix, ep_dense scores,
                                  ep_error *err);

#endif
