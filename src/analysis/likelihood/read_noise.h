/* A marker's loading is a sum over members, so it holds the noise of their reads. That would widen
 * or narrow the angle between two fits with the depth of each group. These take it out again. */
#ifndef EVENPCA_ANALYSIS_LIKELIHOOD_READ_NOISE_H
#define EVENPCA_ANALYSIS_LIKELIHOOD_READ_NOISE_H

#include "analysis/fit/baseline.h"

/* The part of a member's own noise that its genotypes would not have; 0 without likelihoods. */
double ep_read_noise(const ep_baseline *baseline, int64_t row);

/* Collective. Turns the cosines between two fits' loadings into those that the members' genotypes
 * would give. A mix holds each member's part in each axis. */
EP_CHECKED int ep_cosines_without_read_noise(const ep_baseline *baseline, ep_dense first_mix,
                                             ep_dense second_mix, ep_dense cosines, ep_error *err);

#endif
