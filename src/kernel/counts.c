/* Shares counting among threads. */
#include "kernel/routines.h"

void ep_kernel_count_columns(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *counts) {
#pragma omp parallel for schedule(static) num_threads(ep_threads_for(kernel, tiles))
    for (int64_t column = 0; column < tiles->columns; column += EP_STRIP) {
        ep_tiles strip = ep_tiles_part(tiles, 0, tiles->row_count, column, EP_STRIP);
        kernel->routines->count_columns(&strip, counts + column * EP_CODES);
    }
}

void ep_kernel_sum_bytes(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *sums) {
#pragma omp parallel for schedule(static) num_threads(ep_threads_for(kernel, tiles))
    for (int64_t column = 0; column < tiles->columns; column += EP_STRIP) {
        ep_tiles strip = ep_tiles_part(tiles, 0, tiles->row_count, column, EP_STRIP);
        kernel->routines->sum_bytes(&strip, sums + 2 * column);
    }
}

void ep_kernel_count_rows(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *counts) {
    int64_t tasks = ep_ceil_div(tiles->row_count, (int64_t)EP_SPAN * kernel->threads);
    int64_t height = ep_max(1, ep_ceil_div(tiles->row_count, ep_max(1, tasks) * kernel->threads));
#pragma omp parallel for schedule(dynamic) num_threads(ep_threads_for(kernel, tiles))
    for (int64_t row = 0; row < tiles->row_count; row += height) {
        ep_tiles part = ep_tiles_part(tiles, row, height, 0, tiles->columns);
        kernel->routines->count_rows(&part, counts + 2 * row);
    }
}

void ep_kernel_count_missing(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *counts) {
    int64_t cells = ep_ceil_div(tiles->row_count, EP_TILE);
#pragma omp parallel for schedule(static) num_threads(ep_threads_for(kernel, tiles))
    for (int64_t s = 0; s < ep_strips(tiles->columns); s++) {
        ep_tiles strip = ep_tiles_part(tiles, 0, tiles->row_count, s * EP_STRIP, EP_STRIP);
        kernel->routines->count_missing(&strip, counts + s * cells);
    }
}

void ep_kernel_list_missing(const ep_kernel *kernel, const ep_tiles *tiles, const int64_t *start,
                            uint16_t *places) {
    int64_t cells = ep_ceil_div(tiles->row_count, EP_TILE);
#pragma omp parallel for schedule(static) num_threads(ep_threads_for(kernel, tiles))
    for (int64_t s = 0; s < ep_strips(tiles->columns); s++) {
        ep_tiles strip = ep_tiles_part(tiles, 0, tiles->row_count, s * EP_STRIP, EP_STRIP);
        if (start[(s + 1) * cells] > start[s * cells])
            kernel->routines->list_missing(&strip, places + start[s * cells]);
    }
}
