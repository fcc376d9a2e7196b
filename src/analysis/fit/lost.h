/* The axes as sampled whose contrast another mixture no longer has. */
#ifndef EVENPCA_ANALYSIS_FIT_LOST_H
#define EVENPCA_ANALYSIS_FIT_LOST_H

#include "analysis/fit/baseline.h"

/* Collective. Sets the list of the mixture's fit. It reads no genotypes. */
EP_CHECKED int ep_lost_axes_find(ep_fit *fit, const ep_baseline *baseline,
                                 const ep_mixture *mixture, ep_error *err);

#endif
