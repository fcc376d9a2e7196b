/* Pairs the axes of one analysis with those of another. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_PAIRING_H
#define EVENPCA_ANALYSIS_SENSITIVITY_PAIRING_H

#include "evenpca/dense.h"

/* Gives each row a column of its own, so that the sum of their squared cosines is largest. A row
 * that is left without one gets -1. */
EP_CHECKED int ep_pair_axes(ep_dense cosines, int64_t *column_of, ep_error *err);

#endif
