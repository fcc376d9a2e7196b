#ifndef EVENPCA_ANALYSIS_FIT_START_H
#define EVENPCA_ANALYSIS_FIT_START_H

#include "analysis/fit/mixture.h"
#include "analysis/fit/pca.h"

/* Collective. As ep_start_from, for the scores of a panel's members. */
EP_CHECKED int ep_start_keep(ep_start *start, const ep_panel *panel, ep_dense scores,
                             ep_error *err);

/* The vectors that a solve of the mixture starts from. Member i has the scores in row[i], or in row
 * i if that is NULL. The caller checks the pool. */
ep_dense ep_start_vectors(const ep_mixture *mixture, ep_dense scores, const int32_t *row,
                          ep_pool *pool);

#endif
