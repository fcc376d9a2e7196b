/* A selection says which samples and markers of a dataset an analysis uses, and why not the others.
 * It is the same on every rank, and holds no calls. A filter narrows it. */
#ifndef EVENPCA_ANALYSIS_DATASET_SELECTION_H
#define EVENPCA_ANALYSIS_DATASET_SELECTION_H

#include "analysis/dataset/dataset.h"

typedef struct {
    const ep_dataset *dataset; /* borrowed */
    uint8_t *standing;         /* per sample: an ep_standing */
    uint8_t *fate;             /* per marker of the input: an ep_marker_fate */

    /* Set by ep_selection_count. */
    int64_t member_count, marker_count;
    int64_t standings[EP_STANDINGS], marker_fates[EP_MARKER_FATES];
    int64_t *group_members; /* per group, and then for the samples without a label */

    ep_pool pool;
} ep_selection;

/* Collective. Every sample, and every marker that names and places allow. */
EP_CHECKED int ep_selection_init(ep_selection *selection, const ep_dataset *dataset, ep_error *err);
/* Collective. */
EP_CHECKED int ep_selection_copy(ep_selection *copy, const ep_selection *selection, ep_error *err);
void ep_selection_free(ep_selection *selection);

/* Follows any change to the standings or the fates. */
void ep_selection_count(ep_selection *selection);
/* Collective. The same, after each rank has ruled out markers among its own columns. */
void ep_selection_merge(ep_selection *selection);
/* Fails, with the reasons, unless two members and a marker are left. */
EP_CHECKED int ep_selection_check(const ep_selection *selection, ep_error *err);

#endif
