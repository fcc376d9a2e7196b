/* Sums over each sample's called markers, from which its least-squares position follows. They add
 * up over any split of the markers, so they can be made piece by piece and rank by rank. */
#ifndef EVENPCA_MATRIX_CALL_SUMS_H
#define EVENPCA_MATRIX_CALL_SUMS_H

#include "kernel/pairs.h"
#include "matrix/view.h"

/* A sample's row of sums. With x = z - centre: x'x, then x'v for each axis, and then the packed
 * triangle of B'B, where B is the loadings with the centre as one more column. */
enum { EP_SUM_CALLED, EP_SUM_HETEROZYGOUS, EP_SUM_SQUARES, EP_SUM_AXES };

static inline int64_t ep_sums_width(int64_t axes) {
    return EP_SUM_AXES + axes + ep_pair_at(axes + 1, 0);
}

/* The sum of centre times loading over the called markers, for each axis. */
static inline const double *ep_sums_centre(const double *sums, int64_t axes) {
    return sums + EP_SUM_AXES + axes + ep_pair_at(axes, 0);
}

/* Turns a row of sums that took each dosage for a call into that for calls at the rate of the
 * sample's information. Few reads show no heterozygote, but the sample is no haploid. */
void ep_sums_weigh(double *sums, int64_t axes, double information);

/* Makes the sums for one piece of up to EP_PAIR_COLUMNS columns at a time. */
typedef struct {
    const ep_kernel *kernel; /* borrowed */
    int64_t axes;
    ep_dense basis; /* B: the caller writes each column's loadings here */
    ep_values *values, *squares;
    double *ones;
    int64_t *counts;
    ep_pair_work pairs;
} ep_summer;

/* For tiles of up to `rows` rows. The caller checks the pool. */
ep_summer ep_summer_new(const ep_kernel *kernel, int64_t axes, int64_t rows, ep_pool *pool);
/* Completes a column. If it is `swapped`, its codes count the other allele. */
void ep_summer_set(const ep_summer *summer, int64_t column, double mean, double scale,
                   double centre, bool swapped);
/* Makes a column add nothing, provided that its bits are zero in every row. */
void ep_summer_skip(const ep_summer *summer, int64_t column);
/* Adds the counts and B'B. `markers` of the tiles' columns are not skipped. */
void ep_summer_add_calls(const ep_summer *summer, const ep_tiles *tiles, int64_t markers,
                         ep_dense sums);
/* Adds x'x and x'v. */
void ep_summer_add_dosages(const ep_summer *summer, ep_tiles tiles, ep_dense sums);

/* Marker-side arrays that define x = (dosage - mean) / scale - centre, and the axes. */
typedef struct {
    const double *mean, *scale, *centre;
    ep_dense loadings;
} ep_marker_axes;

/* Collective. Sets the sums of the view's rows, without x'x and x'v unless `dosages`. */
EP_CHECKED int ep_view_call_sums(const ep_view *view, const ep_summer *summer,
                                 const ep_marker_axes *axes, bool dosages, ep_dense sums,
                                 ep_error *err);

#endif
