/* What rests on the groups' mean genotypes: the variance between groups, and where each group lies
 * on any axis that the members make. The means are formed a few at a time, and none is kept.
 *
 * Products of rows are those of the covariance's K, so they make up for missing calls as it does.
 */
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

/* Weighted means of the matrix's rows: one for each group, and then some over all groups. Each is
 * formed once for each call pattern. All have a row for each row of the matrix. */
typedef struct {
    int64_t groups;
    double *share;    /* of the row in its group's mean */
    ep_dense overall; /* its shares in the further means */
    ep_dense stretch; /* what it is multiplied by, for each pattern */
} ep_means;

/* The landmarks are each group's mean, and then each view's centre. A group's mean is of its
 * members, or of those placed if it has none. */
typedef struct {
    const ep_panel *panel;
    const ep_baseline *baseline;      /* borrowed */
    const struct ep_kinship *kinship; /* borrowed; NULL unless a relative is in a mean */
    ep_means means;
    ep_dense products; /* of each member with each landmark; empty if there are too many groups */
    double *rate;      /* per sample of the dataset: its call rate */
    double *rates;     /* per group: their sum over those in its mean */
    ep_pool pool;
} ep_landmarks;

/* Collective, for the fits of the two views. The kinship may be NULL. */
EP_CHECKED int ep_landmarks_find(ep_landmarks *self, const ep_baseline *baseline,
                                 const struct ep_kinship *kinship, const ep_fit *fits,
                                 ep_error *err);
void ep_landmarks_free(ep_landmarks *self);
/* Collective. For the axes that are this mix of the members, sets a row of scores for each
 * landmark. A group's is without own noise, and NAN if it has no calls. `scores` is contiguous. */
EP_CHECKED int ep_landmarks_place(const ep_landmarks *self, ep_dense mix, ep_dense scores,
                                  ep_error *err);

#endif
