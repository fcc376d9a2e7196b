/* Sorts members into a few patterns by the markers that they lack. It never looks at labels. */
#ifndef EVENPCA_ANALYSIS_FIT_PATTERNS_H
#define EVENPCA_ANALYSIS_FIT_PATTERNS_H

#include "analysis/dataset/scaling.h"
#include "matrix/view.h"

/* Patterns are found on so many markers. */
enum { EP_PATTERN_MARKERS = 8192 };

/* Collective. Given the rates, sets the patterns if there are several, in the pool. */
EP_CHECKED int ep_patterns_find(ep_pairwise *pairwise, const ep_panel *panel, ep_pool *pool,
                                ep_error *err);

/* Values of 1 for a call and 0 for a missing one. NULL if the pool fails. */
ep_values *ep_called_values(const ep_panel *panel, ep_pool *pool);

#endif
