/* How much each marker's frequency changes along each axis above noise, on a scale where drift and
 * sampling move a rare allele no further than a common one. */
#ifndef EVENPCA_ANALYSIS_MARKERS_EFFECTS_H
#define EVENPCA_ANALYSIS_MARKERS_EFFECTS_H

#include "analysis/fit/pca.h"

/* The columns that are worked on at once. */
enum { EP_EFFECTS_RANGE = 1024 };

/* For each column of the dataset's matrix. */
typedef struct {
    double *minor; /* the minor allele's frequency in the mixture; 0 if the marker does not vary */
    ep_dense effect;
} ep_effects;

/* Collective. `axes` of the fit's are above noise. The arrays are from the pool. */
EP_CHECKED int ep_effects_find(ep_effects *effects, const ep_fit *fit, int64_t axes, ep_pool *pool,
                               ep_error *err);

#endif
