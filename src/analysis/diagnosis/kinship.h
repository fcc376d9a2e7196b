/* Kinship among a few members, by the KING-robust estimator for pairs from different families. It
 * needs no allele frequencies, so unrelated people of one drifted population come out near 0. */
#ifndef EVENPCA_ANALYSIS_DIAGNOSIS_KINSHIP_H
#define EVENPCA_ANALYSIS_DIAGNOSIS_KINSHIP_H

#include "evenpca/scaling.h"

/* Collective. `sample` is the same on every rank. Fills the square `kinship` above its diagonal,
 * with 0 for a pair that has too few calls to tell its value from 0. */
EP_CHECKED int ep_kinship_among(const ep_panel *panel, const ep_scaling *scaling,
                                const int64_t *sample, ep_dense kinship, ep_error *err);

#endif
