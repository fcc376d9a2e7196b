/* A row with few missing columns starts from the whole x'x and takes theirs away. One with many
 * adds up the others, which is both less work and less rounding. */
#include "base/dense.h"
#include "base/sizes.h"
#include "kernel/routines.h"

#include <omp.h>

enum { TWO_STRIPS = 2 * EP_STRIP, THREADED_FROM_CALLS = 1 << 18 };

/* The entries of the triangle that one pass over the tiles sums. */
typedef struct {
    const ep_tiles *tiles;
    const int64_t *counts;
    bool complete; /* no call is missing, so no column's own products are needed */
    int64_t lanes;
    int32_t a[EP_PAIR_LANES], b[EP_PAIR_LANES];
    double whole[EP_PAIR_LANES];
    ep_dense y;
} sweep;

ep_pair_work ep_pair_work_new(const ep_kernel *kernel, int64_t width, ep_pool *pool) {
    return (ep_pair_work){
        ep_alloc(pool, EP_PAIR_COLUMNS, sizeof(ep_pair_lanes)),
        ep_alloc(pool, (int64_t)kernel->threads * EP_PAIR_ROWS, sizeof(ep_pair_lanes)),
        ep_dense_new(pool, width, width)};
}

static void fill_products(const sweep *self, ep_dense x, int64_t column, ep_pair_lanes *products) {
    int64_t within = column % TWO_STRIPS;
    ep_pair_lanes *to = products + (column - within) + within % EP_STRIP * 2 + within / EP_STRIP;
    *to = (ep_pair_lanes){0};
    if (column >= x.rows)
        return;
    const double *row = ep_dense_row(x, column);
    for (int64_t lane = 0; lane < self->lanes; lane++)
        to->lane[lane] = (float)(row[self->a[lane]] * row[self->b[lane]]);
}

static void add_rows(const ep_kernel *kernel, const sweep *self, const ep_pair_work *work,
                     int64_t first, int64_t count) {
    ep_pair_lanes *sums = work->sums + (int64_t)omp_get_thread_num() * EP_PAIR_ROWS;
    uint64_t invert[EP_PAIR_ROWS] = {0}; /* read in whole batches */
    ep_tiles part = *self->tiles;
    part.rows += first;
    part.row_count = count;
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        int64_t missing = self->counts[2 * (first + i)];
        invert[i] = 2 * missing > part.columns ? UINT64_MAX : 0;
        any |= missing > 0;
    }
    memset(sums, 0, count * sizeof *sums);
    if (any)
        kernel->routines->add_marked(&part, invert, work->products, sums);
    for (int64_t i = 0; i < count; i++) {
        double *to = ep_dense_row(self->y, first + i);
        double start = invert[i] ? 0 : 1, sign = invert[i] ? 1 : -1;
#pragma omp simd
        for (int64_t lane = 0; lane < self->lanes; lane++)
            to[lane] += start * self->whole[lane] + sign * sums[i].lane[lane];
    }
}

static void run_sweep(const ep_kernel *kernel, const sweep *self, ep_dense x,
                      const ep_pair_work *work) {
    int64_t rows = self->tiles->row_count;
    int64_t padded = self->complete ? 0 : ep_ceil_div(x.rows, TWO_STRIPS) * TWO_STRIPS;
    int threads = rows * x.rows < THREADED_FROM_CALLS ? 1 : kernel->threads;
    int64_t tasks = ep_ceil_div(rows, (int64_t)threads * EP_PAIR_ROWS) * threads;
    int64_t height = ep_ceil_div(rows, tasks * EP_BATCH) * EP_BATCH;
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(static)
        for (int64_t column = 0; column < padded; column++)
            fill_products(self, x, column, work->products);
#pragma omp for schedule(dynamic) nowait
        for (int64_t first = 0; first < rows; first += height)
            add_rows(kernel, self, work, first, ep_min(height, rows - first));
    }
}

void ep_kernel_add_pairs(const ep_kernel *kernel, const ep_tiles *tiles, const int64_t *counts,
                         ep_dense x, const ep_pair_work *work, ep_dense y) {
    assert(x.rows == tiles->columns && x.rows <= EP_PAIR_COLUMNS && y.rows == tiles->row_count &&
           y.columns == ep_pair_at(x.columns, 0));
    if (y.rows == 0)
        return;
    ep_dense_multiply(1, ep_dense_t(x), x, 0, work->whole);
    sweep self = {.tiles = tiles, .counts = counts, .complete = true};
    for (int64_t i = 0; i < y.rows; i++)
        self.complete &= counts[2 * i] == 0;
    int32_t a = 0, b = 0;
    for (int64_t first = 0; first < y.columns; first += EP_PAIR_LANES) {
        self.lanes = ep_min(EP_PAIR_LANES, y.columns - first);
        self.y = ep_dense_columns(y, first, self.lanes);
        for (int64_t lane = 0; lane < self.lanes; lane++) {
            self.a[lane] = a;
            self.b[lane] = b;
            self.whole[lane] = ep_dense_row(work->whole, a)[b];
            b = b < a ? b + 1 : 0;
            a += b == 0;
        }
        run_sweep(kernel, &self, x, work);
    }
}
