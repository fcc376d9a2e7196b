/* Any little-endian processor: 16-byte vectors are SSE2, NEON or VSX. */
#define VECTOR_BYTES 16

#include "kernel/marked.h"

#include <omp.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

enum {
    TABLES = 8, /* one per byte of a word */
    /* 256 entries and some padding, without which equal bytes of all tables share a cache set. */
    TABLE_SIZE = 258,
    /* More rows spread the cost of a table further; fewer columns leave less rounding in a sum. */
    TASK_ROWS = 8192,
    TASK_COLUMNS = 32 * EP_STRIP
};

#define REAL float
#define NAMED(name) name##_single
#include "kernel/tables.h"

#define REAL double
#define NAMED(name) name##_double
#include "kernel/tables.h"

/* Products with as many columns as one vector has lanes. */
typedef struct {
    int count;
    void (*pack)(ep_dense x, int64_t vectors, void *packed);
    void (*add)(const void *packed, ep_dense y);
    void (*matmul)(const ep_tiles *tiles, const void *x, void *y, void *tables);
    void (*matmul_t)(const ep_tiles *tiles, const void *x, void *y, void *tables);
} lane_routines;

typedef struct {
    char tables[TABLES * TABLE_SIZE][VECTOR_BYTES];
    char row_side[TASK_ROWS][VECTOR_BYTES];
    char column_side[TASK_COLUMNS][VECTOR_BYTES];
} work_space;

static void multiply_dosages(const ep_tiles *tiles, bool matmul, ep_dense x, ep_dense y) {
    assert(tiles->values);
    for (int64_t j = 0; j < tiles->columns; j++) {
        const uint8_t *bytes = ep_dosage_column(tiles, j);
        for (int64_t i = 0; i < tiles->row_count; i++) {
            double value =
                ep_dosage_value(tiles->values + j * EP_CODES, bytes[8L * tiles->rows[i]]);
            const double *from = ep_dense_row(x, matmul ? j : i);
            double *to = ep_dense_row(y, matmul ? i : j);
#pragma omp simd
            for (int64_t v = 0; v < x.columns; v++)
                to[v] += value * from[v];
        }
    }
}

static void multiply_part(const ep_kernel *kernel, const ep_tiles *part, ep_precision precision,
                          bool matmul, ep_dense x, ep_dense y) {
    static const lane_routines singles = {4, pack_single, add_single, matmul_single,
                                          matmul_t_single},
                               doubles = {2, pack_double, add_double, matmul_double,
                                          matmul_t_double};
    if (part->dosages) {
        multiply_dosages(part, matmul, x, y);
        return;
    }
    const lane_routines *lanes = precision >= EP_SINGLE ? &singles : &doubles;
    work_space *work = (work_space *)kernel->work + omp_get_thread_num();
    void *from = matmul ? work->column_side : work->row_side;
    void *to = matmul ? work->row_side : work->column_side;
    for (int64_t first = 0; first < x.columns; first += lanes->count) {
        int64_t width = ep_min(lanes->count, x.columns - first);
        lanes->pack(ep_dense_columns(x, first, width), ep_strips(x.rows) * EP_STRIP, from);
        (matmul ? lanes->matmul : lanes->matmul_t)(part, from, to, work->tables);
        lanes->add(to, ep_dense_columns(y, first, width));
    }
}

static void matmul(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                   ep_dense x, ep_dense y) {
    int threads = ep_threads_for(kernel, tiles);
    int64_t tasks = ep_max(1, ep_ceil_div(y.rows, (int64_t)TASK_ROWS * threads)) * threads;
    int64_t height = ep_max(1, ep_ceil_div(y.rows, tasks * EP_BATCH)) * EP_BATCH;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t row = 0; row < y.rows; row += height)
        for (int64_t column = 0; column < x.rows; column += TASK_COLUMNS) {
            ep_tiles part = ep_tiles_part(tiles, row, height, column, TASK_COLUMNS);
            multiply_part(kernel, &part, precision, true, ep_dense_rows(x, column, part.columns),
                          ep_dense_rows(y, row, part.row_count));
        }
}

static void matmul_t(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                     ep_dense x, ep_dense y) {
#pragma omp parallel for schedule(dynamic) num_threads(ep_threads_for(kernel, tiles))
    for (int64_t column = 0; column < y.rows; column += TASK_COLUMNS)
        for (int64_t row = 0; row < x.rows; row += TASK_ROWS) {
            ep_tiles part = ep_tiles_part(tiles, row, TASK_ROWS, column, TASK_COLUMNS);
            multiply_part(kernel, &part, precision, false, ep_dense_rows(x, row, part.row_count),
                          ep_dense_rows(y, column, part.columns));
        }
}

const ep_routines ep_routines_portable = {matmul, matmul_t, NULL, SHARED_ROUTINES};
