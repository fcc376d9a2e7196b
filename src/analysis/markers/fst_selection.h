/* The samples and markers that Fst uses. They are more than those that build the axes. */
#ifndef EVENPCA_ANALYSIS_MARKERS_FST_SELECTION_H
#define EVENPCA_ANALYSIS_MARKERS_FST_SELECTION_H

#include "analysis/clean/cleaning.h"

/* Collective. `moments` are the members', at each column of the dataset's matrix. The selection
 * starts zeroed. */
EP_CHECKED int ep_fst_select(ep_selection *selection, const ep_cleaning *cleaning,
                             const ep_moments *moments, ep_error *err);

#endif
