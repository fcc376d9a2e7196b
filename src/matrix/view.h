/* A view gives numbers to the packed matrix: it chooses rows, and has a value for each code of each
 * column. Its sample-side arrays have one row for each chosen row. */
#ifndef EVENPCA_MATRIX_VIEW_H
#define EVENPCA_MATRIX_VIEW_H

#include "matrix/matrix.h"

/* All borrowed. */
typedef struct {
    ep_matrix *matrix;
    const int32_t *rows; /* ascending */
    int64_t row_count;
    const double *values; /* from ep_view_new_values; counting needs none */
} ep_view;

/* EP_CODES zeros for each column, padded to whole strips. */
double *ep_view_new_values(const ep_matrix *matrix, ep_pool *pool);

/* Collective. Nearly doubles the speed of later products on the view's rows, by listing their
 * missing calls, if those are few and fit the budget. A matrix keeps its first list, so the rows
 * must last as long as it does, and no more columns may be dropped. */
EP_CHECKED int ep_view_list_missing(const ep_view *view, ep_error *err);

/* Collective. y = Z x, from the marker side to the sample side. y is contiguous. */
EP_CHECKED int ep_view_to_samples(const ep_view *view, ep_precision precision, ep_dense x,
                                  ep_dense y, ep_error *err);
/* Collective. y = Z' x, likewise. */
EP_CHECKED int ep_view_to_markers(const ep_view *view, ep_precision precision, ep_dense x,
                                  ep_dense y, ep_error *err);
/* Collective. y = Z Z' x, with a precision for each factor. `image` is work space for Z' x, which
 * it may never fill. */
EP_CHECKED int ep_view_round_trip(const ep_view *view, ep_precision there, ep_precision back,
                                  ep_dense x, ep_dense image, ep_dense y, ep_error *err);
/* Collective. The squared length of each row of Z. */
EP_CHECKED int ep_view_squared_lengths(const ep_view *view, double *squared, ep_error *err);

/* Collective. Sets *counts to EP_CODES counts per column: the chosen samples with each code. */
EP_CHECKED int ep_view_count_codes(const ep_view *view, ep_pool *pool, int64_t **counts,
                                   ep_error *err);

typedef struct {
    int64_t missing, heterozygous;
} ep_call_counts;

/* Collective. One for each chosen row, over all markers. */
EP_CHECKED int ep_view_count_calls(const ep_view *view, ep_call_counts *counts, ep_error *err);

/* Writes Z' for `out.rows` columns from `first_column`, a multiple of EP_STRIP, and `out.columns`
 * chosen rows from `first_row`, each times its factor. What lies past the view is zero. */
EP_CHECKED int ep_view_expand(const ep_view *view, int64_t first_column, int64_t first_row,
                              const double *row_factor, ep_dense out, ep_error *err);

/* The one way to this rank's tiles, from memory or from the scratch file:
 *
 *     ep_pass pass = {.view = view, .err = err};
 *     while (ep_pass_next(&pass))
 *         ... pass.tiles, which begin at column pass.first ...
 *     return ep_pass_end(&pass);
 *
 * Ranks differ in their number of steps, so the body holds no collective. */
typedef struct {
    const ep_view *view;
    ep_error *err;
    ep_tiles tiles;
    int64_t first;
    int failed;
} ep_pass;

bool ep_pass_next(ep_pass *pass);
/* Collective. */
EP_CHECKED int ep_pass_end(const ep_pass *pass);

#endif
