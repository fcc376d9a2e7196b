/* The largest eigenvalue that noise alone would give. docs/methods.md has the equations. */
#ifndef EVENPCA_ANALYSIS_FIT_EDGE_H
#define EVENPCA_ANALYSIS_FIT_EDGE_H

#include "solver/covariance.h"

/* Collective. For an operator whose rows are independent, with these expected entries on its
 * diagonal before its own diagonal is taken off, over that many independent markers. Noise passes
 * it about once in a thousand times. */
double ep_noise_edge(const ep_covariance *covariance, const double *variance, double markers);

#endif
