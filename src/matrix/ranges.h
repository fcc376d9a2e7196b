/* Sums over the samples for a range of a rank's columns, for results that are too wide to hold for
 * all markers at once. The ranks of a process column call these together, with the same range. It
 * starts where ep_range_start allows. A failure is the rank's own, and the caller agrees on it. */
#ifndef EVENPCA_MATRIX_RANGES_H
#define EVENPCA_MATRIX_RANGES_H

#include "matrix/view.h"

enum { EP_MOMENTS_RANGE = 256 };

/* The last column, up to this one, at which a range may start. */
static inline int64_t ep_range_start(int64_t column) {
    return column - column % EP_STRIP;
}

/* The length that a view's values and counts have for so many columns. */
static inline int64_t ep_range_padded(int64_t columns) {
    return ep_strips(columns) * EP_STRIP;
}

/* y = Z' x for the y.rows columns from `first`. y is contiguous. */
EP_CHECKED int ep_view_range_to_markers(const ep_view *view, ep_precision precision, int64_t first,
                                        ep_dense x, ep_dense y, ep_error *err);

/* Group g has the rows row[start[g] .. start[g + 1]), ascending. */
typedef struct {
    const int32_t *row;
    const int64_t *start;
    int64_t count;
} ep_row_groups;

/* Sets moments[j * groups.count + g] for up to EP_MOMENTS_RANGE columns from `first`. */
EP_CHECKED int ep_matrix_group_moments(ep_matrix *matrix, ep_row_groups groups, int64_t first,
                                       int64_t columns, ep_moments *moments, ep_error *err);

#endif
