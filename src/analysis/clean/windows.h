/* Markers in genome order, and the windows that pruning looks back over. Rank 0 only. */
#ifndef EVENPCA_ANALYSIS_CLEAN_WINDOWS_H
#define EVENPCA_ANALYSIS_CLEAN_WINDOWS_H

#include "analysis/clean/cleaning.h"

/* For each of the selection's markers, in genome order: sets its number in the input, and the place
 * in that order of the first marker within its window. */
EP_CHECKED int ep_windows_find(const ep_selection *selection, const ep_pruning *settings,
                               int64_t *marker, int64_t *reach, ep_error *err);

#endif
