/* Pairs the axes of one analysis with those of another. */
#ifndef EVENPCA_ANALYSIS_FIT_PAIRING_H
#define EVENPCA_ANALYSIS_FIT_PAIRING_H

#include "base/dense.h"

/* Axes are judged in tiers, 1 to 10, 11 to 20, 21 to 40 and so on, so that a verdict does not
 * depend on how many are wanted. This is the end of the tier that holds the last of that many. */
static inline int64_t ep_tier_end(int64_t axes) {
    int64_t end = 10;
    while (end < axes)
        end *= 2;
    return end;
}

/* Gives each row a column of its own, so that the sum of their squared cosines is largest. A row
 * that is left without one gets -1. */
EP_CHECKED int ep_pair_axes(ep_dense cosines, int64_t *column_of, ep_error *err);

#endif
