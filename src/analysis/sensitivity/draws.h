/* How many people a replicate takes from each group, and which. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_DRAWS_H
#define EVENPCA_ANALYSIS_SENSITIVITY_DRAWS_H

#include "analysis/sensitivity/sensitivity.h"

/* Collective. Refuses a target that leaves nothing to compare, and a draw
 * that the groups cannot fill. `per_group` is 0 for the largest draw. */
EP_CHECKED int ep_draws_init(ep_draws *draws, const ep_dataset *dataset, const ep_weights *weights,
                             int64_t per_group, uint64_t seed, ep_error *err);
void ep_draws_free(ep_draws *draws);

#endif
