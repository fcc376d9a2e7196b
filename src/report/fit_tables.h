/* The tables of a fit. */
#ifndef EVENPCA_REPORT_FIT_TABLES_H
#define EVENPCA_REPORT_FIT_TABLES_H

#include "analysis/map/map.h"
#include "report/table.h"

ep_table ep_variance_table(const ep_axis *axis, int64_t count);
/* Rank 0. */
ep_table ep_scores_table(const ep_whole_fit *whole);
ep_table ep_loadings_table(const ep_whole_fit *whole);

/* Rank 0. Each writes PREFIX + suffix. */
EP_CHECKED int ep_write_variance(ep_output *output, const char *suffix, const ep_fit *fit,
                                 ep_error *err);
EP_CHECKED int ep_write_scores(ep_output *output, const char *suffix, const ep_whole_fit *whole,
                               ep_error *err);
EP_CHECKED int ep_write_loadings(ep_output *output, const char *suffix, const ep_whole_fit *whole,
                                 ep_error *err);
/* Rank 0. PREFIX.covar, and PREFIX.eigenvec and .eigenval in PLINK 2's layout and scale. If the PCA
 * is `plain` and nobody is placed, those are PLINK's own. */
EP_CHECKED int ep_write_plink(ep_output *output, const ep_whole_fit *whole, const ep_map *map,
                              bool plain, ep_error *err);

#endif
