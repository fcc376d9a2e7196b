/* Axes that a region carries, or a few scattered markers, rather than the genome. */
#ifndef EVENPCA_ANALYSIS_CLEAN_LOCAL_AXES_H
#define EVENPCA_ANALYSIS_CLEAN_LOCAL_AXES_H

#include "analysis/clean/cleaning.h"
#include "analysis/clean/structure.h"

/* Whether an axis of unpruned markers is further above the noise than ordinary LD puts one. */
bool ep_axis_may_be_strong_region(const ep_baseline *baseline, int64_t axis);

/* Both are collective. They drop those markers from the cleaning's selection, and record the
 * regions. Before pruning, any block of LD makes an axis in the noise, so only the strongest
 * regions count; and pruning would hide those. */
EP_CHECKED int ep_drop_strong_regions(ep_cleaning *cleaning, const ep_structure *structure,
                                      ep_error *err);
EP_CHECKED int ep_drop_local_axes(ep_cleaning *cleaning, ep_error *err);

#endif
