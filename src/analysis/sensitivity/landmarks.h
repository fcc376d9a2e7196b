/* Where each group lies on any axis that the members make. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_LANDMARKS_H
#define EVENPCA_ANALYSIS_SENSITIVITY_LANDMARKS_H

#include "analysis/sensitivity/group_means.h"
#include "analysis/sensitivity/sensitivity.h"

/* Up to EP_MOST_TABLED groups, a table of landmarks saves two passes over the calls for each
 * replicate. It takes a word for every member and group. */
enum { EP_MOST_TABLED = 400 };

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
