/* Chooses whom to place, so that no related pair is left among the members. */
#ifndef EVENPCA_ANALYSIS_CLEAN_RELATIVES_H
#define EVENPCA_ANALYSIS_CLEAN_RELATIVES_H

#include "analysis/clean/kinship.h"

typedef struct {
    bool *placed; /* per sample of the dataset */
    int64_t count;
    /* Over a third of the candidates would have gone, so families are the structure,
     * and only duplicates are placed. `avoided` is the count that would have been. */
    bool families;
    int64_t avoided;
} ep_relatives;

/* Not collective, but the same on every rank. Places as few as it can, and among equal choices the
 * worse called, and then the later. `placed` is from the pool. */
EP_CHECKED int ep_relatives_choose(ep_relatives *choice, const ep_kinship *kinship, ep_pool *pool,
                                   ep_error *err);

#endif
