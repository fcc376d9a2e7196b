/* Lists that a later run takes as --extract, --exclude-regions and --remove. Rank 0 only. */
#ifndef EVENPCA_REPORT_SELECTION_LISTS_H
#define EVENPCA_REPORT_SELECTION_LISTS_H

#include "evenpca/diagnosis.h"
#include "report/output.h"

#define EP_PRUNE_IN ".prune.in"
#define EP_FLAGGED_REGIONS ".flagged-regions.txt"
#define EP_FLAGGED_SAMPLES ".flagged-samples.txt"

/* The markers that pruning kept, if it was asked for. */
EP_CHECKED int ep_write_pruned(ep_output *output, const ep_cleaning *cleaning, ep_error *err);
/* Each of the two lists, if there is anything to put in it. */
EP_CHECKED int ep_write_flagged(ep_output *output, const ep_cleaning *cleaning,
                                const ep_diagnosis *diagnosis, ep_error *err);

#endif
