/* A relative shares twice its kinship of a member's own noise, and so of what the member's score
 * owes to its having built the axes. Left in, that puts relatives far out on weak axes. */
#ifndef EVENPCA_ANALYSIS_MAP_RELATIVES_H
#define EVENPCA_ANALYSIS_MAP_RELATIVES_H

#include "analysis/clean/kinship.h"
#include "base/dense.h"

static inline double ep_shared_noise_share(double kinship) {
    return kinship < 0.5 ? 2 * kinship : 1;
}

typedef struct {
    int32_t *place;      /* per sample of the dataset: its row below, or -1 */
    ep_dense correction; /* for a relative that has every call */
} ep_shared_noise;

/* Collective. `correction` is what is added to each of this rank's members' sums. */
EP_CHECKED int ep_shared_noise_find(ep_shared_noise *shared, const ep_panel *panel,
                                    const ep_kinship *kinship, ep_dense correction, ep_pool *pool,
                                    ep_error *err);

#endif
