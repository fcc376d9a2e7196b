/* The mixture that the user asks for, and the weights that it gives a selection's members. Both are
 * the same on every rank. */
#ifndef EVENPCA_ANALYSIS_DATASET_WEIGHTS_H
#define EVENPCA_ANALYSIS_DATASET_WEIGHTS_H

#include "analysis/dataset/selection.h"

typedef enum {
    EP_TARGET_SAMPLED,
    EP_TARGET_EQUAL,
    EP_TARGET_SHARES,
    EP_TARGET_WEIGHTS
} ep_target_rule;

static inline bool ep_target_is_by_group(ep_target_rule rule) {
    return rule == EP_TARGET_EQUAL || rule == EP_TARGET_SHARES;
}

/* All borrowed. */
typedef struct {
    ep_target_rule rule;
    const char *file;      /* of the shares or the weights */
    const char *reference; /* GROUP,GROUP or a file; NULL for everyone */
    int64_t min_group;     /* under a target by group, smaller groups weigh nothing */
} ep_target_settings;

typedef struct {
    ep_target_settings settings;
    bool *candidate; /* per sample: it is in the reference */
    double *given;   /* the file's share per group or weight per sample; NAN where it has none */
    ep_pool pool;
} ep_target;

/* Collective, for an opened dataset. The target starts zeroed. */
EP_CHECKED int ep_target_open(ep_target *target, const ep_dataset *dataset,
                              const ep_target_settings *settings, ep_error *err);
void ep_target_free(ep_target *target);
/* Sets aside the samples that are outside the reference. */
void ep_selection_keep_candidates(ep_selection *selection, const ep_target *target);

typedef struct {
    ep_target_settings target;
    double *of_sample; /* 1 in all; 0 unless a member, and for some members */
    uint8_t *standing; /* per sample: the selection's, or else why it weighs nothing */
    int64_t count;     /* of those who weigh something */
    double people;     /* 1 / sum of squared weights */
    bool even;         /* all members weigh the same */
    /* Per group, and then for the samples without a label. */
    int64_t *group_count; /* of those who weigh something */
    double *group_share;
    ep_pool pool;
} ep_weights;

/* Collective. Without a target, the mixture is as sampled. The weights start zeroed. */
EP_CHECKED int ep_weights_make(ep_weights *weights, const ep_selection *selection,
                               const ep_target *target, ep_error *err);
void ep_weights_free(ep_weights *weights);

#endif
