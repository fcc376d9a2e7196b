/* Shares the products by digits among threads. Each result has one writer. */
#include "kernel/digits.h"

#include <omp.h>

static ep_thread_work *my_work(const ep_kernel *kernel) {
    return ((ep_digit_work *)kernel->work)->threads + omp_get_thread_num();
}

static void matmul_window(const ep_kernel *kernel, const ep_digit_sweep *sweep) {
    const ep_digit_tasks *tasks = kernel->routines->tasks;
    int threads = ep_threads_for(kernel, sweep->tiles);
    int64_t rows = sweep->y.rows, tiles = ep_ceil_div(rows, EP_TILE);
    int64_t parts = ep_min(tiles, ep_ceil_div(rows, (int64_t)EP_SPAN * threads) * threads);
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(dynamic)
        for (int64_t column = sweep->first; column < sweep->end; column += EP_CHUNK)
            tasks->round_chunk(sweep, column, my_work(kernel));
#pragma omp for schedule(dynamic) nowait
        for (int64_t part = 0; part < parts; part++) {
            int64_t row = tiles * part / parts * EP_TILE;
            int64_t end = ep_min(rows, tiles * (part + 1) / parts * EP_TILE);
            tasks->matmul_rows(sweep, row, end - row, my_work(kernel));
        }
    }
}

static void matmul_t_window(const ep_kernel *kernel, const ep_digit_sweep *sweep) {
    const ep_digit_tasks *tasks = kernel->routines->tasks;
#pragma omp parallel num_threads(ep_threads_for(kernel, sweep->tiles))
    {
#pragma omp for schedule(dynamic)
        for (int64_t row = sweep->first; row < sweep->end; row += EP_BAND)
            tasks->round_band(sweep, row, my_work(kernel));
#pragma omp for schedule(dynamic) nowait
        for (int64_t column = 0; column < sweep->y.rows; column += EP_CHUNK)
            tasks->matmul_t_chunk(sweep, column, my_work(kernel));
    }
}

static ep_digit_sweep start_sweep(const ep_kernel *kernel, const ep_tiles *tiles,
                                  ep_precision precision) {
    const ep_missing_list *missing = &tiles->missing;
    return (ep_digit_sweep){.tiles = tiles,
                            .precision = precision,
                            .listed = precision >= EP_SINGLE && missing->words == tiles->words &&
                                      missing->rows == tiles->rows &&
                                      missing->row_count == tiles->row_count,
                            .operands = ((ep_digit_work *)kernel->work)->operands};
}

static void multiply(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                     bool matmul, ep_dense x, ep_dense y) {
    ep_digit_sweep sweep = start_sweep(kernel, tiles, precision);
    int64_t window = (int64_t)EP_WINDOW * (matmul ? EP_CHUNK : EP_BAND);
    for (int64_t vector = 0; y.rows > 0 && vector < x.columns; vector += EP_WIDTH) {
        sweep.x = ep_dense_columns(x, vector, ep_min(EP_WIDTH, x.columns - vector));
        sweep.y = ep_dense_columns(y, vector, sweep.x.columns);
        for (sweep.first = 0; sweep.first < x.rows; sweep.first = sweep.end) {
            sweep.end = ep_min(x.rows, sweep.first + window);
            (matmul ? matmul_window : matmul_t_window)(kernel, &sweep);
        }
    }
}

void ep_digits_matmul(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                      ep_dense x, ep_dense y) {
    multiply(kernel, tiles, precision, true, x, y);
}

void ep_digits_matmul_t(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                        ep_dense x, ep_dense y) {
    multiply(kernel, tiles, precision, false, x, y);
}

bool ep_kernel_has_round_trip(const ep_kernel *kernel, int64_t rows, int64_t width) {
    return kernel->routines->tasks && rows > 0 && rows <= EP_TRIP_ROWS && width <= EP_TRIP_WIDTH;
}

/* Parts shrink towards the end, so that threads finish together. */
static int64_t part_start(int64_t chunks, int64_t parts, int64_t part) {
    return (chunks - chunks * (parts - part) * (parts - part) / (parts * parts)) * EP_CHUNK;
}

/* Threads take parts as they come, and the parts' results are added in a fixed order. */
void ep_kernel_round_trip(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision there,
                          ep_precision back, ep_dense x, ep_dense y) {
    const ep_digit_tasks *tasks = kernel->routines->tasks;
    double *results = ((ep_digit_work *)kernel->work)->parts;
    int64_t chunks = ep_ceil_div(tiles->columns, EP_CHUNK), size = y.rows * y.columns;
    int64_t parts = ep_min(EP_TRIP_PARTS, ep_ceil_div(chunks, 2));
    ep_digit_sweep sweep = start_sweep(kernel, tiles, there);
    sweep.x = x;
    sweep.end = x.rows;
    assert(ep_kernel_has_round_trip(kernel, x.rows, x.columns) && y.stride == y.columns);
    for (int64_t row = 0; row < x.rows; row += EP_BAND)
        tasks->round_band(&sweep, row, my_work(kernel));
#pragma omp parallel for schedule(dynamic) num_threads(ep_threads_for(kernel, tiles))
    for (int64_t part = 0; part < parts; part++)
        tasks->round_trip(&sweep, back, part_start(chunks, parts, part),
                          part_start(chunks, parts, part + 1),
                          ep_dense_of(results + part * size, y.rows, y.columns), my_work(kernel));
    for (int64_t part = 0; part < parts; part++)
#pragma omp simd
        for (int64_t i = 0; i < size; i++)
            y.at[i] += results[part * size + i];
}
