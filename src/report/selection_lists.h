/* Lists that a later run takes as --extract, --exclude-regions and --remove. Rank 0 only. */
#ifndef EVENPCA_REPORT_SELECTION_LISTS_H
#define EVENPCA_REPORT_SELECTION_LISTS_H

#include "analysis/diagnosis/diagnosis.h"
#include "report/output.h"

#define EP_KINSHIP_TABLE ".kinship.tsv"
#define EP_PRUNE_IN ".prune.in"
#define EP_FLAGGED_REGIONS ".flagged-regions.txt"
#define EP_FLAGGED_SAMPLES ".flagged-samples.txt"

/* The related pairs, if the options look for them. */
EP_CHECKED int ep_write_kinship(ep_output *output, const ep_cleaning *cleaning, ep_error *err);
/* The markers that pruning kept, if --prune was given. */
EP_CHECKED int ep_write_pruned(ep_output *output, const ep_cleaning *cleaning, ep_error *err);
/* Both lists, empty if there is nothing to put in them. */
EP_CHECKED int ep_write_flagged(ep_output *output, const ep_cleaning *cleaning,
                                const ep_diagnosis *diagnosis, ep_error *err);

/* The samples in the second of those. */
EP_CHECKED int ep_count_flagged(const ep_diagnosis *diagnosis, int64_t samples, int64_t *count,
                                ep_error *err);

#endif
