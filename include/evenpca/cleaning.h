/* Cleaning decides who builds the axes and from which markers, once, before any mixture is fitted.
 * docs/selection.md gives the steps and their order. */
#ifndef EVENPCA_CLEANING_H
#define EVENPCA_CLEANING_H

#include "evenpca/scaling.h"
#include "evenpca/weights.h"

typedef struct {
    bool set;
    double value;
} ep_limit;

typedef struct {
    ep_limit r2;
    int64_t window; /* in markers or in base pairs */
    bool window_in_bases;
} ep_pruning;

typedef struct {
    ep_limit mind, geno, maf;
    ep_pruning prune;
    ep_scale scale;
    /* Those whom the target gives no weight stay members, since another mixture will need them. */
    bool keeps_weightless;
} ep_cleaning_settings;

typedef struct {
    ep_cleaning_settings settings;
    const ep_dataset *dataset; /* borrowed */
    ep_selection selection;
    ep_panel panel;
    ep_scaling scaling;
    ep_weights weights; /* the target's */
    double *missing;    /* per sample: its share of missing calls, after --geno */
    ep_pool pool;
} ep_cleaning;

/* Collective. Compacts the loaded dataset to the markers that are left. The cleaning must not move,
 * and starts zeroed. */
EP_CHECKED int ep_clean(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
                        const ep_cleaning_settings *settings, ep_error *err);
void ep_cleaning_free(ep_cleaning *self);

#endif
