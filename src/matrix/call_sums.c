#include "matrix/call_sums.h"

#include "base/dense.h"
#include "base/sizes.h"
#include "matrix/information.h"

#include <math.h>
#include <string.h>

/* As fine as the digits that a table shows. */
static const ep_precision SUM_PRECISION = 1e-9;

ep_summer ep_summer_new(const ep_kernel *kernel, int64_t axes, int64_t rows, ep_pool *pool) {
    return (ep_summer){.kernel = kernel,
                       .axes = axes,
                       .basis = ep_dense_new(pool, EP_PAIR_COLUMNS, axes + 1),
                       .values = ep_alloc(pool, EP_PAIR_COLUMNS, sizeof(ep_values)),
                       .squares = ep_alloc(pool, EP_PAIR_COLUMNS, sizeof(ep_values)),
                       .ones = ep_alloc(pool, EP_PAIR_COLUMNS, sizeof(double)),
                       .counts = ep_alloc(pool, 2 * rows, sizeof(int64_t)),
                       .pairs = ep_pair_work_new(kernel, axes + 1, pool)};
}

void ep_summer_set(const ep_summer *summer, int64_t column, double mean, double scale,
                   double centre, bool swapped) {
    ep_values x = ep_values_line(mean, 1 / scale, -centre, 0);
    summer->values[column] = swapped ? (ep_values){.two = x.zero, .one = x.one, .zero = x.two} : x;
    ep_dense_row(summer->basis, column)[summer->axes] = centre;
    summer->ones[column] = 1;
}

void ep_summer_skip(const ep_summer *summer, int64_t column) {
    memset(ep_dense_row(summer->basis, column), 0, summer->basis.columns * sizeof(double));
    summer->ones[column] = 0;
}

void ep_summer_add_calls(const ep_summer *summer, const ep_tiles *tiles, int64_t markers,
                         ep_dense sums) {
    int64_t triangle = EP_SUM_AXES + summer->axes;
    memset(summer->counts, 0, 2 * sums.rows * sizeof *summer->counts);
    ep_kernel_count_rows(summer->kernel, tiles, summer->counts);
    for (int64_t i = 0; i < sums.rows; i++) {
        ep_dense_row(sums, i)[EP_SUM_CALLED] += (double)(markers - summer->counts[2 * i]);
        ep_dense_row(sums, i)[EP_SUM_HETEROZYGOUS] += (double)summer->counts[2 * i + 1];
    }
    ep_kernel_add_pairs(summer->kernel, tiles, summer->counts,
                        ep_dense_rows(summer->basis, 0, tiles->columns), &summer->pairs,
                        ep_dense_columns(sums, triangle, sums.columns - triangle));
}

void ep_summer_add_dosages(const ep_summer *summer, ep_tiles tiles, ep_dense sums) {
    ep_dense basis = ep_dense_rows(summer->basis, 0, tiles.columns);
    tiles.values = (const double *)summer->values;
    ep_kernel_matmul(summer->kernel, &tiles, SUM_PRECISION,
                     ep_dense_columns(basis, 0, summer->axes),
                     ep_dense_columns(sums, EP_SUM_AXES, summer->axes));
    for (int64_t i = 0; i < tiles.columns; i++)
        summer->squares[i] = ep_values_squared(summer->values[i]);
    tiles.values = (const double *)summer->squares;
    ep_kernel_matmul(summer->kernel, &tiles, EP_SINGLE, ep_dense_of(summer->ones, tiles.columns, 1),
                     ep_dense_columns(sums, EP_SUM_SQUARES, 1));
}

static void add_piece(const ep_summer *summer, const ep_marker_axes *axes, const ep_tiles *piece,
                      int64_t first, bool dosages, ep_dense sums) {
    ep_dense_copy(
        ep_dense_rows(axes->loadings, first, piece->columns),
        ep_dense_columns(ep_dense_rows(summer->basis, 0, piece->columns), 0, summer->axes));
    for (int64_t j = first; j < first + piece->columns; j++)
        ep_summer_set(summer, j - first, axes->mean[j], axes->scale[j], axes->centre[j], false);
    ep_summer_add_calls(summer, piece, piece->columns, sums);
    if (dosages)
        ep_summer_add_dosages(summer, *piece, sums);
}

void ep_sums_weigh(double *sums, int64_t axes, double information) {
    sums[EP_SUM_CALLED] *= information;
    sums[EP_SUM_HETEROZYGOUS] = fmax(sums[EP_SUM_HETEROZYGOUS], 1);
    for (int64_t k = EP_SUM_AXES + axes; k < ep_sums_width(axes); k++)
        sums[k] *= information;
}

/* See information.h. A missing call adds nothing to these sums. */
static void add_information(const ep_view *view, const ep_marker_axes *axes, ep_dense sums) {
    const ep_matrix *matrix = view->matrix;
    for (int64_t a = -1; a < axes->loadings.columns; a++) {
        double sum = 0;
        for (int64_t j = 0; j < matrix->columns; j++) {
            double x = (matrix->origin[matrix->marker[j]] - axes->mean[j]) / axes->scale[j] -
                       axes->centre[j];
            sum += x * (a < 0 ? x : ep_dense_row(axes->loadings, j)[a]);
        }
        for (int64_t i = 0; i < sums.rows; i++)
            ep_dense_row(sums, i)[a < 0 ? EP_SUM_SQUARES : EP_SUM_AXES + a] -=
                ep_view_lack(view, i) * sum;
    }
    for (int64_t i = 0; i < sums.rows; i++)
        ep_sums_weigh(ep_dense_row(sums, i), axes->loadings.columns, 1 - ep_view_lack(view, i));
}

int ep_view_call_sums(const ep_view *view, const ep_summer *summer, const ep_marker_axes *axes,
                      bool dosages, ep_dense sums, ep_error *err) {
    memset(sums.at, 0, sums.rows * sums.columns * sizeof *sums.at);
    ep_pass pass = {.view = view, .err = err};
    while (view->row_count > 0 && ep_pass_next(&pass))
        for (int64_t done = 0; done < pass.tiles.columns; done += EP_PAIR_COLUMNS) {
            ep_tiles piece = pass.tiles;
            piece.words += done / EP_STRIP * piece.stride;
            piece.columns = ep_min(EP_PAIR_COLUMNS, piece.columns - done);
            add_piece(summer, axes, &piece, pass.first + done, dosages, sums);
        }
    if (view->matrix->information)
        add_information(view, axes, sums);
    ep_comm_sum(&view->matrix->grid->row, sums.at, sums.rows * sums.columns);
    return ep_pass_end(&pass);
}
