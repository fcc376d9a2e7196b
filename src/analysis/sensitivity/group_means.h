/* The groups' mean genotypes. They are formed a few at a time, and none is kept. Products of rows
 * are those of the covariance's K, so they make up for missing calls as it does. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_GROUP_MEANS_H
#define EVENPCA_ANALYSIS_SENSITIVITY_GROUP_MEANS_H

#include "analysis/fit/baseline.h"

enum { EP_GROUPS_AT_ONCE = 16 };

/* Weighted means of the matrix's rows: one for each group, and then some over all groups. Each is
 * formed once for each call pattern. All have a row for each row of the matrix. */
typedef struct {
    int64_t groups;
    double *share;    /* of the row in its group's mean */
    ep_dense overall; /* its shares in the further means */
    ep_dense stretch; /* what it is multiplied by, for each pattern */
} ep_means;

/* Zeroed, in the pool, which the caller checks. */
ep_means ep_means_new(const ep_mixture *mixture, int64_t groups, int64_t overall, ep_pool *pool);
/* How many means are formed at a time. */
int64_t ep_means_at_once(const ep_means *means);
/* Collective. Fills `sums` with the means from `first` on, each with a column for each pattern. */
EP_CHECKED int ep_means_form(const ep_mixture *mixture, const ep_means *means, int64_t first,
                             ep_dense sums, ep_error *err);

#endif
