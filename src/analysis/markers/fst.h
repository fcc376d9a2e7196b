/* Hudson's Fst between each two groups, with block-jackknife errors. docs/markers.md says which
 * samples and markers it uses, and docs/methods-markers.md gives the method. */
#ifndef EVENPCA_ANALYSIS_MARKERS_FST_H
#define EVENPCA_ANALYSIS_MARKERS_FST_H

#include "analysis/clean/cleaning.h"

enum { EP_FST_BLOCKS = 40 };

typedef struct {
    const char *group_a, *group_b; /* borrowed from the dataset */
    double fst, se;                /* NAN if the calls do not tell */
} ep_fst_pair;

typedef struct {
    int64_t samples, markers, blocks;
    bool by_individual; /* sampling noise is measured between individuals, not between alleles */
    int64_t pair_count;
    ep_fst_pair *pair; /* only on rank 0; in the order of the groups */
    ep_pool pool;
} ep_fst;

/* Collective. The cleaning's settings have asked for it. The result starts zeroed. */
EP_CHECKED int ep_fst_find(ep_fst *fst, const ep_cleaning *cleaning, ep_error *err);
void ep_fst_free(ep_fst *fst);

#endif
