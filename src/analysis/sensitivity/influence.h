/* The members that each axis leans on most. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_INFLUENCE_H
#define EVENPCA_ANALYSIS_SENSITIVITY_INFLUENCE_H

#include "analysis/sensitivity/spans.h"

/* Collective. Sets result->influence, and the groups that leave an axis unclear. */
EP_CHECKED int ep_influence_find(ep_sensitivity *result, const ep_spans *spans, ep_error *err);

#endif
