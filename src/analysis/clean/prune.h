/* LD pruning: in genome order, a marker is kept unless its r-squared with a kept one in its window
 * is above the limit. */
#ifndef EVENPCA_ANALYSIS_CLEAN_PRUNE_H
#define EVENPCA_ANALYSIS_CLEAN_PRUNE_H

#include "analysis/clean/cleaning.h"
#include "analysis/clean/structure.h"

/* Both are collective, and drop the pruned markers from the selection, whose calls the panel has.
 * This one takes r-squared as PLINK does, over all members that have both calls. */
EP_CHECKED int ep_prune(ep_selection *selection, const ep_panel *panel, const ep_pruning *settings,
                        ep_error *err);

/* This one takes it beyond the structure, and beyond what chance gives so few people. */
EP_CHECKED int ep_prune_beyond(ep_selection *selection, const ep_panel *panel,
                               const ep_structure *structure, const ep_pruning *settings,
                               ep_error *err);

#endif
