#include "matrix/ranges.h"

#include <assert.h>
#include <string.h>

static ep_pass pass_over(const ep_view *view, int64_t first, int64_t columns, ep_error *err) {
    assert(first % EP_STRIP == 0);
    return (ep_pass){.view = view,
                     .err = err,
                     .first = first,
                     .skipped = view->matrix->columns - first - columns};
}

int ep_view_range_to_markers(const ep_view *view, ep_precision precision, int64_t first, ep_dense x,
                             ep_dense y, ep_error *err) {
    memset(y.at, 0, y.rows * y.columns * sizeof *y.at);
    ep_pass pass = pass_over(view, first, y.rows, err);
    while (ep_pass_next(&pass))
        ep_kernel_matmul_t(&view->matrix->kernel, &pass.tiles, precision, x,
                           ep_dense_rows(y, pass.first - first, pass.tiles.columns));
    ep_comm_sum(&view->matrix->grid->column, y.at, y.rows * y.columns);
    return pass.failed;
}

/* In whole numbers, which add up alike on any grid: dosages are still in their bytes. */
static void count_group(const ep_kernel *kernel, const ep_tiles *tiles, int64_t stride,
                        ep_moments *moments) {
    ep_genotype_counts counts[EP_MOMENTS_RANGE];
    int64_t bytes[2 * EP_MOMENTS_RANGE];
    ep_kernel_count_columns(kernel, tiles, (int64_t *)counts);
    if (tiles->dosages)
        ep_kernel_sum_bytes(kernel, tiles, bytes);
    for (int64_t j = 0; j < tiles->columns; j++) {
        int64_t ones = counts[j].one, twos = counts[j].two;
        moments[j * stride] =
            (ep_moments){(double)(counts[j].zero + ones + twos),
                         (double)(tiles->dosages ? bytes[2 * j] : ones + 2 * twos),
                         (double)(tiles->dosages ? bytes[2 * j + 1] : ones + 4 * twos)};
    }
}

int ep_matrix_group_moments(ep_matrix *matrix, ep_row_groups groups, int64_t first, int64_t columns,
                            ep_moments *moments, ep_error *err) {
    assert(columns <= EP_MOMENTS_RANGE);
    int64_t cells = columns * groups.count;
    memset(moments, 0, cells * sizeof *moments);
    ep_view everyone = ep_view_all(matrix, NULL);
    ep_pass pass = pass_over(&everyone, first, columns, err);
    while (ep_pass_next(&pass))
        for (int64_t g = 0; g < groups.count; g++) {
            ep_tiles tiles = pass.tiles;
            tiles.rows = groups.row + groups.start[g];
            tiles.row_count = groups.start[g + 1] - groups.start[g];
            if (tiles.row_count > 0)
                count_group(&matrix->kernel, &tiles, groups.count,
                            moments + (pass.first - first) * groups.count + g);
        }
    ep_comm_sum(&matrix->grid->column, (double *)moments, 3 * cells);
    for (int64_t cell = 0; matrix->dosages && cell < cells; cell++) {
        moments[cell].sum /= EP_BYTE_ONE;
        moments[cell].squares /= EP_BYTE_ONE * EP_BYTE_ONE;
    }
    return pass.failed;
}
