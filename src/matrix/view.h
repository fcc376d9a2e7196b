/* A view gives numbers to the stored calls: it chooses rows, and says what each column's calls are
 * worth. Its sample-side arrays have one row for each chosen row. */
#ifndef EVENPCA_MATRIX_VIEW_H
#define EVENPCA_MATRIX_VIEW_H

#include "matrix/matrix.h"
#include "matrix/moments.h"

/* What a column holds for so many copies of the counted allele, and for a missing call. A dosage in
 * between lies on the parabola through the three. Products are quickest if that is a line. */
typedef struct ep_values {
    double two, missing, one, zero;
} ep_values;

/* A line: (dosage - mean) * step + shift, and `missing`. */
static inline ep_values ep_values_line(double mean, double step, double shift, double missing) {
    return (ep_values){.zero = shift - mean * step,
                       .one = shift + (1 - mean) * step,
                       .two = shift + (2 - mean) * step,
                       .missing = missing};
}

static inline ep_values ep_values_squared(ep_values x) {
    return (ep_values){x.two * x.two, x.missing * x.missing, x.one * x.one, x.zero * x.zero};
}

/* All borrowed. */
typedef struct ep_view {
    ep_matrix *matrix;
    const int32_t *rows; /* ascending */
    int64_t row_count;
    const ep_values *values; /* from ep_view_new_values; counting needs none */
    ep_missing_list missing; /* of these rows, once they have been listed */
} ep_view;

/* Every row. */
static inline ep_view ep_view_all(ep_matrix *matrix, const ep_values *values) {
    return (ep_view){
        .matrix = matrix, .rows = matrix->every_row, .row_count = matrix->rows, .values = values};
}

/* Zeros for each column. */
ep_values *ep_view_new_values(const ep_matrix *matrix, ep_pool *pool);

/* Collective. Nearly doubles the speed of the view's products, by listing its missing calls in the
 * pool, if those are few and fit the matrix's budget. Compacting the matrix outdates the list. */
EP_CHECKED int ep_view_list_missing(ep_view *view, ep_pool *pool, ep_error *err);

/* Collective. y = Z x, from the marker side to the sample side. y is contiguous. */
EP_CHECKED int ep_view_to_samples(const ep_view *view, ep_precision precision, ep_dense x,
                                  ep_dense y, ep_error *err);
/* Collective. The same for an x that is zero outside this rank's columns from `first` up to `end`,
 * in the time that those take. */
EP_CHECKED int ep_view_range_to_samples(const ep_view *view, ep_precision precision, int64_t first,
                                        int64_t end, ep_dense x, ep_dense y, ep_error *err);
/* Collective. y = Z' x, likewise. */
EP_CHECKED int ep_view_to_markers(const ep_view *view, ep_precision precision, ep_dense x,
                                  ep_dense y, ep_error *err);
/* Collective. y = Z Z' x, with a precision for each factor. `image` is work space for Z' x, which
 * it may never fill. */
EP_CHECKED int ep_view_round_trip(const ep_view *view, ep_precision there, ep_precision back,
                                  ep_dense x, ep_dense image, ep_dense y, ep_error *err);
/* Collective. The squared length of each row of Z. */
EP_CHECKED int ep_view_squared_lengths(const ep_view *view, double *squared, ep_error *err);

/* Collective. Sets *moments to those of each column, over the chosen samples of all ranks. */
EP_CHECKED int ep_view_moments(const ep_view *view, ep_pool *pool, ep_moments **moments,
                               ep_error *err);

/* How many samples have each hard call at a marker. */
typedef struct {
    int64_t two, missing, one, zero;
} ep_genotype_counts;

/* Collective. Likewise. */
EP_CHECKED int ep_view_count_genotypes(const ep_view *view, ep_pool *pool,
                                       ep_genotype_counts **counts, ep_error *err);

typedef struct {
    int64_t missing, heterozygous;
} ep_call_counts;

/* Collective. One for each chosen row, over all markers. */
EP_CHECKED int ep_view_count_calls(const ep_view *view, ep_call_counts *counts, ep_error *err);

/* Collective. A hash of every call of the view that does not depend on the grid, given a number
 * for each chosen row and one for each column that do not. Saved replicates hold it. */
EP_CHECKED int ep_view_hash(const ep_view *view, const uint64_t *row_key,
                            const uint64_t *column_key, uint64_t *hash, ep_error *err);

/* Writes Z' for `out.rows` columns from `first_column`, a multiple of EP_STRIP, and `out.columns`
 * chosen rows from `first_row`, each times its factor. What lies past the view is zero. */
EP_CHECKED int ep_view_expand(const ep_view *view, int64_t first_column, int64_t first_row,
                              const double *row_factor, ep_dense out, ep_error *err);

/* Within `matrix`, the one way to this rank's tiles, from memory or from the scratch file:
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
    int64_t first;   /* may start at a multiple of EP_STRIP */
    int64_t skipped; /* columns at the end that the pass leaves out */
    int failed;
} ep_pass;

bool ep_pass_next(ep_pass *pass);
/* Collective. */
EP_CHECKED int ep_pass_end(const ep_pass *pass);

#endif
