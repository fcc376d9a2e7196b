/* Stretches of the genome that carry an axis. No MPI. */
#ifndef EVENPCA_ANALYSIS_FIT_REGIONS_H
#define EVENPCA_ANALYSIS_FIT_REGIONS_H

#include "analysis/dataset/dataset.h"
#include "analysis/dataset/genome.h"
#include "analysis/fit/region.h"
#include "base/dense.h"

/* Each needs a tenth of the axis. */
enum { EP_MOST_REGIONS = 10 };

typedef struct {
    const ep_dataset *dataset;
    const int64_t *marker; /* per row of the loadings: its number in the input */
    ep_dense loadings;     /* of any length */
    ep_locus *loci;
    float *loads;   /* of a few axes, in genome order */
    int64_t loaded; /* the first of those */
} ep_region_search;

/* Rank 0. Borrows the arguments. */
EP_CHECKED int ep_region_search_start(ep_region_search *search, const ep_dataset *dataset,
                                      const int64_t *marker, ep_dense loadings, ep_pool *pool,
                                      ep_error *err);

typedef struct {
    double proportion;  /* the axis's part of the trace */
    double least_share; /* of the squared loadings */
    double least_r2;    /* of the region's markers with the axis, on average */
} ep_region_rule;

/* Sets the axis's regions, at most one a chromosome, and returns their number. */
int ep_regions_find(ep_region_search *search, int64_t axis, ep_region_rule rule, ep_region *found);
/* Widens `region` to hold the other, and returns true, if the two meet. */
bool ep_region_join(const ep_region_search *search, ep_region *region, const ep_region *other);
/* Sets the loci from *first up to *end that lie in a region. */
void ep_region_loci(const ep_region_search *search, const ep_region *region, int64_t *first,
                    int64_t *end);

#endif
