/* How a mixture's variance divides into that within groups and that between them. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_PARTITION_H
#define EVENPCA_ANALYSIS_SENSITIVITY_PARTITION_H

#include "analysis/fit/baseline.h"
#include "analysis/sensitivity/sensitivity.h"

/* Collective. Members without a label count as one more group. */
EP_CHECKED int ep_partition_variance(const ep_mixture *mixture, ep_partition *partition,
                                     ep_error *err);

#endif
