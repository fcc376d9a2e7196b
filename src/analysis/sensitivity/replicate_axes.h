/* Compares a solved replicate with the two views. Its axes are sums of members, so their cosines
 * with other axes, and the groups' places on them, need no genotypes. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_REPLICATE_AXES_H
#define EVENPCA_ANALYSIS_SENSITIVITY_REPLICATE_AXES_H

#include "analysis/sensitivity/landmarks.h"
#include "analysis/sensitivity/spans.h"

typedef struct {
    ep_sensitivity *result;
    const ep_spans *spans;
    const ep_landmarks *landmarks;
    const ep_baseline *baseline;
} ep_reference_axes;

/* Collective. Adds the replicate to the result; the solution is as ep_teams_share gives it. */
EP_CHECKED int ep_replicate_measure(const ep_reference_axes *reference, int64_t replicate,
                                    const int64_t *samples, ep_dense solution, ep_error *err);

#endif
