/* A member's rare alleles raise their markers' divisors, and a newcomer's do not. Where axes rest
 * on rare alleles, that leaves members too near the origin. See docs/methods-map.md. */
#ifndef EVENPCA_ANALYSIS_MAP_LEAVE_ONE_OUT_H
#define EVENPCA_ANALYSIS_MAP_LEAVE_ONE_OUT_H

#include "analysis/fit/pca.h"

/* Collective. Adds to each of this rank's members' scores what they would gain if the divisors came
 * from the other members alone. */
EP_CHECKED int ep_leave_one_out_scale(const ep_fit *fit, ep_dense scores, ep_error *err);

#endif
