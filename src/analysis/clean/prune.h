/* LD pruning: in genome order, a marker is kept unless its r-squared with a kept one in its window
 * is above the limit. */
#ifndef EVENPCA_ANALYSIS_CLEAN_PRUNE_H
#define EVENPCA_ANALYSIS_CLEAN_PRUNE_H

#include "evenpca/cleaning.h"

/* Collective. Drops from the selection the panel's markers that are pruned. */
EP_CHECKED int ep_prune(ep_selection *selection, const ep_panel *panel, const ep_pruning *settings,
                        ep_error *err);

#endif
