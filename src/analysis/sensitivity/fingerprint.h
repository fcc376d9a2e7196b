/* Hashes that tell whether saved replicates belong to this run. They do not depend on the grid. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_FINGERPRINT_H
#define EVENPCA_ANALYSIS_SENSITIVITY_FINGERPRINT_H

#include "analysis/sensitivity/sensitivity.h"

/* Collective. Covers every call of every member, the markers' means and scales, all that decides
 * the draws, and the settings that a replicate's solution depends on. */
EP_CHECKED int ep_fingerprint_run(const ep_panel *panel, const ep_scaling *scaling,
                                  const ep_draws *draws, const ep_pca_settings *settings,
                                  uint64_t *fingerprint, ep_error *err);
uint64_t ep_fingerprint_draw(const int64_t *samples, int64_t count);

#endif
