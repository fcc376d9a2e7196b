/* As in PLINK, a value that equals its limit passes, however the two were rounded. */
#ifndef EVENPCA_ANALYSIS_CLEAN_LIMITS_H
#define EVENPCA_ANALYSIS_CLEAN_LIMITS_H

#include "analysis/clean/cleaning.h"

static const double EP_TIE = 0x1p-44;

static inline bool ep_limit_exceeded(ep_limit limit, double value) {
    return limit.set && value > limit.value * (1 + EP_TIE);
}

static inline bool ep_limit_missed(ep_limit limit, double value) {
    return limit.set && value < limit.value * (1 - EP_TIE);
}

#endif
