/* Turns an input of genotype likelihoods into dosages; posterior.h says how. Each sample's prior
 * comes from the leading axes, as in PCAngsd (Meisner and Albrechtsen 2018). */
#ifndef EVENPCA_ANALYSIS_LIKELIHOOD_PRIORS_H
#define EVENPCA_ANALYSIS_LIKELIHOOD_PRIORS_H

#include "analysis/likelihood/posterior.h"
#include "matrix/likelihoods.h"

/* Collective. Replaces the likelihoods, and sets each sample's `information`, which is to count as
 * a factor of its call rate. `given` is NULL, or has a model's prior, with loadings on `axes` axes,
 * for every marker that this rank holds, in order. */
EP_CHECKED int ep_likelihoods_to_dosages(ep_likelihoods *likelihoods, ep_marker_prior *given,
                                         int axes, double *information, ep_error *err);

#endif
