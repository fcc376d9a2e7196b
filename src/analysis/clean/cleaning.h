/* Cleaning decides who builds the axes and from which markers, once, before any mixture is fitted.
 * docs/cleaning.md gives the steps and their order. */
#ifndef EVENPCA_ANALYSIS_CLEAN_CLEANING_H
#define EVENPCA_ANALYSIS_CLEAN_CLEANING_H

#include "analysis/fit/pca.h"
#include "analysis/fit/region.h"

/* A step that is not given follows `automatic`. */
typedef enum { EP_STEP_DEFAULT, EP_STEP_ON, EP_STEP_OFF } ep_step;

typedef struct {
    bool set;
    double value;
    bool off; /* the user has turned its default off */
} ep_limit;

typedef struct {
    ep_limit r2;
    int64_t window; /* in markers or in base pairs */
    bool window_in_bases;
} ep_pruning;

/* What the user asks for; {0} is the plain PCA. */
typedef struct {
    bool automatic;
    ep_limit mind, geno, maf, mac, hwe, kinship, outliers;
    ep_pruning prune;
    ep_step local_axes, pairwise;
    ep_scale scale;
    /* Those whom the target gives no weight then stay members, since another mixture needs them. */
    bool compares_mixtures;
    bool pairwise_fst, scan; /* will follow the fit */
} ep_cleaning_settings;

/* Whether the calls of the markers that cleaning drops are still needed. */
static inline bool ep_cleaning_keeps_markers(const ep_cleaning_settings *settings) {
    return settings->pairwise_fst || settings->scan;
}

/* The steps that act, once the defaults and their guards are settled. */
typedef struct {
    ep_limit maf, mac, kinship;
    ep_pruning prune;
    bool drops_local_axes, pairwise;
    bool few_markers; /* so the defaults treat only missing calls */
    bool families;    /* are the structure, so only duplicates were set aside */
} ep_cleaning_steps;

typedef struct {
    ep_cleaning_settings settings;
    ep_cleaning_steps applied;
    const ep_dataset *dataset; /* borrowed */
    ep_selection selection;
    ep_panel panel;
    ep_scaling scaling;
    ep_weights weights;         /* the target's */
    int64_t *group_candidates;  /* per group, and then for the samples without a label */
    double *missing;            /* per sample: its share of missing calls, after --geno */
    double missing_rate;        /* of the members, at the used markers */
    struct ep_kinship *kinship; /* NULL unless that step acted */
    ep_region *region;          /* those left out; only rank 0 has them */
    int64_t region_count;
    ep_start start;               /* from the last fit that was given up */
    struct ep_baseline *baseline; /* the analysis as sampled, for ep_pca_on */
    ep_pool pool;
} ep_cleaning;

/* Collective. The steps that need no fit of all members. It compacts the loaded dataset to the
 * markers that are left, unless it keeps the others. The cleaning must not move, and starts zeroed.
 */
EP_CHECKED int ep_clean(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
                        const ep_cleaning_settings *settings, ep_error *err);
/* Collective. The other steps: fits, narrows and fits again until the axes stand, and sets the
 * baseline. */
EP_CHECKED int ep_clean_axes(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
                             const ep_pca_settings *settings, ep_error *err);
void ep_cleaning_free(ep_cleaning *self);

/* Whether the options ask for a step, by themselves or through `automatic`. */
static inline bool ep_step_is_asked(const ep_cleaning_settings *settings, ep_limit limit) {
    return limit.set || (settings->automatic && !limit.off);
}

#endif
