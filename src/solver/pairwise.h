/* What turns products over all markers into products over those that a pair shares. */
#ifndef EVENPCA_SOLVER_PAIRWISE_H
#define EVENPCA_SOLVER_PAIRWISE_H

#include <stdbool.h>
#include <stdint.h>

enum { EP_MOST_PATTERNS = 8 };

/* What compares each pair of members over the markers where both are called. Samples i and j share
 * close to rate_i rate_j / weight[p_i][p_j] of the markers, for a few call patterns p. The arrays
 * have an entry for each sample of the dataset, and are the same on every rank. */
typedef struct {
    double *rate;     /* the share of the markers that it has; NULL if a missing call is the mean */
    double *factor;   /* 1 / rate, times the root of the weight if there is only one pattern */
    uint8_t *pattern; /* NULL if there is only one */
    int patterns;
    bool keeps_shares; /* even as sampled, call rates move no weight from one group to another */
    double weight[EP_MOST_PATTERNS][EP_MOST_PATTERNS];
} ep_pairwise;

#endif
