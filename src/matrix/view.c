#include "matrix/view.h"

#include "base/sizes.h"
#include "kernel/dosages.h"
#include "matrix/information.h"

#include <string.h>

_Static_assert(EP_CODE_MISSING == 1 && EP_CODE_ONE == 2, "the kernel counts codes 1 and 2 by row");
_Static_assert((int)EP_DOSAGE_ONE == EP_BYTE_ONE && (int)EP_DOSAGE_MISSING == EP_BYTE_MISSING,
               "the kernel takes the readers' dosages as they are");

#define AT_CODE(type, field, code) (offsetof(type, field) == (code) * sizeof(double))
#define IN_CODE_ORDER(type)                                                                        \
    (AT_CODE(type, two, EP_CODE_TWO) && AT_CODE(type, missing, EP_CODE_MISSING) &&                 \
     AT_CODE(type, one, EP_CODE_ONE))
_Static_assert(IN_CODE_ORDER(ep_values) && IN_CODE_ORDER(ep_genotype_counts),
               "the kernel indexes both by code");

/* Kernels work on whole strips. */
static int64_t padded_columns(const ep_matrix *matrix) {
    return ep_strips(matrix->columns) * EP_STRIP;
}

ep_values *ep_view_new_values(const ep_matrix *matrix, ep_pool *pool) {
    return ep_alloc(pool, padded_columns(matrix), sizeof(ep_values));
}

/* The tiles from a strip on, as far as its slab and `most` columns go. */
static int read_tiles(const ep_view *view, int64_t first, int64_t most, ep_tiles *tiles,
                      ep_error *err) {
    ep_store *store = &view->matrix->store;
    int64_t slab = store->slab_strips * EP_STRIP;
    *tiles = (ep_tiles){
        .stride = store->rows,
        .columns = ep_min(ep_min(most, slab - first % slab), view->matrix->columns - first),
        .rows = view->rows,
        .row_count = view->row_count,
        .dosages = view->matrix->dosages,
        .values = view->values ? (const double *)(view->values + first) : NULL};
    if (ep_store_read(store, first / EP_STRIP, ep_strips(tiles->columns), &tiles->words, err))
        return 1;
    if (view->missing.start) {
        tiles->missing = view->missing;
        tiles->missing.start += first / EP_STRIP * ep_ceil_div(tiles->missing.row_count, EP_TILE);
        tiles->missing.words = tiles->words;
    }
    return 0;
}

bool ep_pass_next(ep_pass *pass) {
    pass->first += pass->tiles.columns;
    int64_t left = pass->view->matrix->columns - pass->skipped - pass->first;
    if (pass->failed || left <= 0)
        return false;
    pass->failed = read_tiles(pass->view, pass->first, left, &pass->tiles, pass->err);
    return !pass->failed;
}

int ep_pass_end(const ep_pass *pass) {
    return ep_comm_agree(&pass->view->matrix->grid->all, pass->failed, pass->err);
}

/* Past one missing call in this many calls, a second sweep is as quick as a list. */
enum { CALLS_PER_MISSING = 32 };

static int list_missing(ep_view *view, ep_pool *pool, ep_error *err) {
    ep_matrix *matrix = view->matrix;
    int64_t down = ep_ceil_div(view->row_count, EP_TILE), cells = down * ep_strips(matrix->columns);
    int64_t room =
        matrix->budget - ep_store_resident_bytes(&matrix->store) - cells * (int64_t)sizeof(int64_t);
    if (view->missing.start || ep_store_has_spilled(&matrix->store) || room < 0)
        return 0;
    int64_t *start = ep_alloc(pool, cells + 1, sizeof *start);
    if (ep_pool_check(pool, err))
        return 1;
    for (ep_pass pass = {.view = view, .err = err}; ep_pass_next(&pass);)
        ep_kernel_count_missing(&matrix->kernel, &pass.tiles,
                                start + 1 + pass.first / EP_STRIP * down);
    for (int64_t cell = 0; cell < cells; cell++)
        start[cell + 1] += start[cell];
    if (start[cells] > ep_min(view->row_count * matrix->columns / CALLS_PER_MISSING,
                              room / (int64_t)sizeof(uint16_t))) {
        ep_release(pool, start);
        return 0;
    }
    uint16_t *places = ep_alloc(pool, start[cells], sizeof *places);
    if (ep_pool_check(pool, err))
        return 1;
    for (ep_pass pass = {.view = view, .err = err}; ep_pass_next(&pass);)
        ep_kernel_list_missing(&matrix->kernel, &pass.tiles, start + pass.first / EP_STRIP * down,
                               places);
    view->missing = (ep_missing_list){start, places, NULL, view->rows, view->row_count};
    return 0;
}

int ep_view_list_missing(ep_view *view, ep_pool *pool, ep_error *err) {
    return ep_comm_agree(&view->matrix->grid->all, list_missing(view, pool, err), err);
}

int ep_view_to_samples(const ep_view *view, ep_precision precision, ep_dense x, ep_dense y,
                       ep_error *err) {
    return ep_view_range_to_samples(view, precision, 0, view->matrix->columns, x, y, err);
}

int ep_view_range_to_samples(const ep_view *view, ep_precision precision, int64_t first,
                             int64_t end, ep_dense x, ep_dense y, ep_error *err) {
    assert(y.stride == y.columns);
    memset(y.at, 0, y.rows * y.columns * sizeof *y.at);
    ep_pass pass = {.view = view,
                    .err = err,
                    .first = first - first % EP_STRIP,
                    .skipped = ep_max(0, view->matrix->columns - ep_strips(end) * EP_STRIP)};
    while (ep_pass_next(&pass))
        ep_kernel_matmul(&view->matrix->kernel, &pass.tiles, precision,
                         ep_dense_rows(x, pass.first, pass.tiles.columns), y);
    ep_information_to_samples(view, first, ep_min(end, view->matrix->columns), x, y);
    ep_comm_sum(&view->matrix->grid->row, y.at, y.rows * y.columns);
    return ep_pass_end(&pass);
}

int ep_view_to_markers(const ep_view *view, ep_precision precision, ep_dense x, ep_dense y,
                       ep_error *err) {
    assert(y.stride == y.columns);
    memset(y.at, 0, y.rows * y.columns * sizeof *y.at);
    ep_pass pass = {.view = view, .err = err};
    while (ep_pass_next(&pass))
        ep_kernel_matmul_t(&view->matrix->kernel, &pass.tiles, precision, x,
                           ep_dense_rows(y, pass.first, pass.tiles.columns));
    ep_information_to_markers(view, x, y);
    ep_comm_sum(&view->matrix->grid->column, y.at, y.rows * y.columns);
    return ep_pass_end(&pass);
}

/* Within one process row, Z' x needs no reduction, so it need not leave the cache. Whether it does
 * is each rank's own choice, so both ways have the same collectives. */
int ep_view_round_trip(const ep_view *view, ep_precision there, ep_precision back, ep_dense x,
                       ep_dense image, ep_dense y, ep_error *err) {
    const ep_matrix *matrix = view->matrix;
    const ep_kernel *kernel = &matrix->kernel;
    if (matrix->grid->rows > 1 || matrix->information)
        return ep_view_to_markers(view, there, x, image, err) ||
               ep_view_to_samples(view, back, image, y, err);
    memset(y.at, 0, y.rows * y.columns * sizeof *y.at);
    ep_pass pass = {.view = view, .err = err};
    while (ep_pass_next(&pass)) {
        if (ep_kernel_has_round_trip(kernel, x.rows, x.columns)) {
            ep_kernel_round_trip(kernel, &pass.tiles, there, back, x, y);
            continue;
        }
        ep_dense part = ep_dense_of(image.at, pass.tiles.columns, x.columns);
        memset(part.at, 0, part.rows * part.columns * sizeof *part.at);
        ep_kernel_matmul_t(kernel, &pass.tiles, there, x, part);
        ep_kernel_matmul(kernel, &pass.tiles, back, part, y);
    }
    ep_comm_sum(&matrix->grid->row, y.at, y.rows * y.columns);
    return ep_pass_end(&pass);
}

int ep_view_squared_lengths(const ep_view *view, double *squared, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_matrix *matrix = view->matrix;
    ep_values *values = ep_view_new_values(matrix, &scratch);
    ep_dense ones = ep_dense_new(&scratch, matrix->columns, 1);
    if (ep_comm_check(&matrix->grid->all, &scratch, err))
        return 1;
    for (int64_t j = 0; j < matrix->columns; j++) {
        values[j] = ep_values_squared(view->values[j]);
        ones.at[j] = 1;
    }
    ep_view squares = *view;
    squares.values = values;
    /* Each square is rounded on its own, so among very many the errors cancel to nine digits. */
    ep_precision precision = matrix->markers < 50000 ? EP_DOUBLE : EP_SINGLE;
    return ep_view_to_samples(&squares, precision, ones, ep_dense_of(squared, view->row_count, 1),
                              err) ||
           ep_information_lengths(view, squared, err);
}

int ep_view_count_genotypes(const ep_view *view, ep_pool *pool, ep_genotype_counts **counts,
                            ep_error *err) {
    const ep_matrix *matrix = view->matrix;
    *counts = ep_alloc(pool, padded_columns(matrix), sizeof **counts);
    if (ep_comm_check(&matrix->grid->all, pool, err))
        return 1;
    ep_pass pass = {.view = view, .err = err};
    while (ep_pass_next(&pass))
        ep_kernel_count_columns(&matrix->kernel, &pass.tiles, (int64_t *)(*counts + pass.first));
    ep_comm_reduce(&matrix->grid->column, *counts, matrix->columns * EP_CODES, EP_INT64, EP_SUM);
    return ep_pass_end(&pass);
}

/* Collective. Whole numbers are added, so the result does not depend on the grid. */
static int sum_dosages(const ep_view *view, ep_moments *moments, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_matrix *matrix = view->matrix;
    int64_t *sums = ep_alloc(&scratch, 2 * padded_columns(matrix), sizeof *sums);
    if (ep_comm_check(&matrix->grid->all, &scratch, err))
        return 1;
    ep_pass pass = {.view = view, .err = err};
    while (ep_pass_next(&pass))
        ep_kernel_sum_bytes(&matrix->kernel, &pass.tiles, sums + 2 * pass.first);
    ep_comm_reduce(&matrix->grid->column, sums, 2 * matrix->columns, EP_INT64, EP_SUM);
    for (int64_t j = 0; j < matrix->columns; j++) {
        moments[j].sum = (double)sums[2 * j] / EP_BYTE_ONE;
        moments[j].squares = (double)sums[2 * j + 1] / (EP_BYTE_ONE * EP_BYTE_ONE);
    }
    return ep_pass_end(&pass);
}

int ep_view_moments(const ep_view *view, ep_pool *pool, ep_moments **moments, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_genotype_counts *counts;
    *moments = ep_alloc(pool, view->matrix->columns, sizeof **moments);
    if (ep_comm_check(&view->matrix->grid->all, pool, err) ||
        ep_view_count_genotypes(view, &scratch, &counts, err))
        return 1;
    for (int64_t j = 0; j < view->matrix->columns; j++) {
        double ones = (double)counts[j].one, twos = (double)counts[j].two;
        (*moments)[j] =
            (ep_moments){(double)counts[j].zero + ones + twos, ones + 2 * twos, ones + 4 * twos};
    }
    ep_pool_free(&scratch);
    if (view->matrix->dosages && sum_dosages(view, *moments, err))
        return 1;
    ep_information_moments(view, *moments);
    return 0;
}

int ep_view_count_calls(const ep_view *view, ep_call_counts *counts, ep_error *err) {
    memset(counts, 0, view->row_count * sizeof *counts);
    ep_pass pass = {.view = view, .err = err};
    while (ep_pass_next(&pass))
        ep_kernel_count_rows(&view->matrix->kernel, &pass.tiles, (int64_t *)counts);
    ep_comm_reduce(&view->matrix->grid->row, counts, 2 * view->row_count, EP_INT64, EP_SUM);
    ep_information_counts(view, counts);
    return ep_pass_end(&pass);
}

static void expand_column(const ep_tiles *tiles, int64_t j, const int32_t *rows, int64_t count,
                          const double *factor, double *to) {
    const double *value = tiles->values + j * EP_CODES;
    if (tiles->dosages) {
        const uint8_t *bytes = ep_dosage_column(tiles, j);
        for (int64_t i = 0; i < count; i++)
            to[i] = factor[i] * ep_dosage_value(value, bytes[8L * rows[i]]);
        return;
    }
    const uint64_t *strip = tiles->words + j / EP_STRIP * tiles->stride;
    for (int64_t i = 0; i < count; i++)
        to[i] = factor[i] * value[strip[rows[i]] >> 2 * (j % EP_STRIP) & 3];
}

int ep_view_expand(const ep_view *view, int64_t first_column, int64_t first_row,
                   const double *row_factor, ep_dense out, ep_error *err) {
    int64_t rows = ep_max(0, ep_min(out.columns, view->row_count - first_row));
    int64_t columns = ep_max(0, ep_min(out.rows, view->matrix->columns - first_column));
    for (int64_t j = 0; j < out.rows; j++) {
        int64_t filled = j < columns ? rows : 0;
        memset(ep_dense_row(out, j) + filled, 0, (out.columns - filled) * sizeof *out.at);
    }
    for (int64_t done = 0; done < columns;) {
        ep_tiles tiles;
        if (read_tiles(view, first_column + done, columns - done, &tiles, err))
            return 1;
#pragma omp parallel for schedule(static) if (rows * tiles.columns > 1 << 16)
        for (int64_t j = 0; j < tiles.columns; j++)
            expand_column(&tiles, j, tiles.rows + first_row, rows, row_factor + first_row,
                          ep_dense_row(out, done + j));
        done += tiles.columns;
    }
    for (int64_t j = 0; view->matrix->information && j < columns; j++) {
        double gap = ep_view_gap(view, first_column + j);
        for (int64_t i = first_row; i < first_row + rows; i++)
            ep_dense_row(out, j)[i - first_row] += row_factor[i] * ep_view_lack(view, i) * gap;
    }
    return 0;
}
