/* Every instruction set against plain loops, on shapes that straddle its blocks. */
#include "base/random.h"
#include "base/sizes.h"
#include "kernel/kernel.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    int64_t stored, columns, width;
    int every; /* rows are chosen but for one in this many; 0 for all */
    bool linear;
    int only_code; /* -1 for random codes */
} shape;

static const shape SHAPES[] = {{1, 1, 1, 0, true, -1},       {5, 70, 3, 0, false, -1},
                               {33, 31, 8, 4, true, -1},     {300, 545, 10, 0, true, -1},
                               {1030, 100, 17, 0, true, -1}, {4400, 530, 6, 7, false, -1},
                               {3, 33000, 2, 0, true, -1},   {66000, 5, 4, 0, true, -1},
                               {1100, 520, 2, 0, true, 0},   {1100, 520, 2, 0, true, 1}};

static int code_at(const ep_tiles *tiles, int64_t i, int64_t j) {
    return (int)(tiles->words[j / 32 * tiles->stride + tiles->rows[i]] >> 2 * (j % 32) & 3);
}

static ep_tiles make_tiles(shape of, ep_random *random, ep_pool *pool) {
    uint64_t *words = ep_alloc(pool, ep_strips(of.columns) * of.stored, sizeof *words);
    int32_t *rows = ep_alloc(pool, of.stored, sizeof *rows);
    double *values = ep_alloc(pool, ep_strips(of.columns) * EP_STRIP * EP_CODES, sizeof *values);
    ep_tiles tiles = {words, of.stored, of.columns, rows, 0, values, {0}};
    for (int32_t i = 0; i < of.stored; i++)
        if (!of.every || i % of.every != 1)
            rows[tiles.row_count++] = i;
    for (int64_t j = 0; j < of.columns; j++) {
        double mean = 0.5 + ep_random_uniform(random), scale = exp(3 * ep_random_uniform(random));
        for (int code = 0; code < EP_CODES; code++)
            values[j * EP_CODES + code] = of.only_code >= 0 ? (double[]){1, 0.5, 0, -1}[code]
                                          : of.linear
                                              ? ((double[]){2, mean, 1, 0}[code] - mean) * scale
                                              : ep_random_uniform(random) - 0.5;
        for (int64_t i = 0; i < of.stored; i++)
            words[j / 32 * of.stored + i] |=
                (uint64_t)(of.only_code >= 0 ? of.only_code : ep_random_below(random, 4))
                << 2 * (j % 32);
    }
    return tiles;
}

static void list_missing(const ep_kernel *kernel, ep_tiles *tiles, ep_pool *pool) {
    int64_t cells = ep_strips(tiles->columns) * ep_ceil_div(tiles->row_count, EP_TILE);
    int64_t *start = ep_alloc(pool, cells + 1, sizeof *start);
    ep_kernel_count_missing(kernel, tiles, start + 1);
    for (int64_t cell = 0; cell < cells; cell++)
        start[cell + 1] += start[cell];
    uint16_t *places = ep_alloc(pool, start[cells], sizeof *places);
    ep_kernel_list_missing(kernel, tiles, start, places);
    tiles->missing = (ep_missing_list){start, places, tiles->words, tiles->rows, tiles->row_count};
}

/* Where all codes are equal, so is x, which drives the integer sums to their limits. */
static void check_product(const ep_kernel *kernel, const ep_tiles *tiles, shape of, bool matmul,
                          ep_precision precision) {
    EP_SCOPED ep_pool pool = {0};
    ep_random random = {7};
    ep_dense x = ep_dense_new(&pool, matmul ? of.columns : tiles->row_count, of.width);
    ep_dense y = ep_dense_new(&pool, matmul ? tiles->row_count : of.columns, of.width);
    for (int64_t i = 0; i < x.rows * of.width; i++)
        x.at[i] = of.only_code >= 0 ? (double)(i % 2) - 0.5 : ep_random_uniform(&random) - 0.5;
    (matmul ? ep_kernel_matmul : ep_kernel_matmul_t)(kernel, tiles, precision, x, y);
    for (int64_t v = 0; v < of.width; v += ep_max(1, of.width - 1)) {
        long double errors = 0, size = 0;
        for (int64_t a = 0; a < y.rows; a++) {
            long double sum = 0, squares = 0;
            for (int64_t b = 0; b < x.rows; b++) {
                int64_t i = matmul ? a : b, j = matmul ? b : a;
                double term = tiles->values[4 * j + code_at(tiles, i, j)] * ep_dense_row(x, b)[v];
                sum += term;
                squares += term * term;
            }
            errors += (ep_dense_row(y, a)[v] - sum) * (ep_dense_row(y, a)[v] - sum);
            size += fmaxl(squares, sum * sum);
        }
        assert_true(sqrtl(errors) <= 8 * fmax(precision, 1e-14) * sqrtl(size));
    }
}

static void check_round_trip(const ep_kernel *kernel, const ep_tiles *tiles, int64_t width) {
    EP_SCOPED ep_pool pool = {0};
    ep_random random = {8};
    int64_t rows = tiles->row_count;
    ep_dense x = ep_dense_new(&pool, rows, width),
             image = ep_dense_new(&pool, tiles->columns, width);
    ep_dense once = ep_dense_new(&pool, rows, width), twice = ep_dense_new(&pool, rows, width);
    for (int64_t i = 0; i < rows * width; i++)
        x.at[i] = ep_random_uniform(&random) - 0.5;
    ep_kernel_round_trip(kernel, tiles, EP_SINGLE, EP_SINGLE, x, once);
    ep_kernel_matmul_t(kernel, tiles, EP_DOUBLE, x, image);
    ep_kernel_matmul(kernel, tiles, EP_DOUBLE, image, twice);
    double errors = 0, size = 0;
    for (int64_t i = 0; i < rows * width; i++) {
        errors += pow(once.at[i] - twice.at[i], 2);
        size += pow(twice.at[i], 2);
    }
    assert_true(sqrt(errors) <= 1e-5 * sqrt(size));
}

static void check_counts(const ep_kernel *kernel, const ep_tiles *tiles, ep_pool *pool) {
    int64_t *by_column = ep_alloc(pool, ep_strips(tiles->columns) * 128, sizeof *by_column);
    int64_t *by_row = ep_alloc(pool, 2 * tiles->row_count, sizeof *by_row);
    ep_kernel_count_columns(kernel, tiles, by_column);
    ep_kernel_count_rows(kernel, tiles, by_row);
    for (int64_t j = 0; j < tiles->columns; j++)
        for (int64_t i = 0; i < tiles->row_count; i++) {
            int code = code_at(tiles, i, j);
            by_column[4 * j + code]--;
            by_row[2 * i + (code == 2)] -= code == 1 || code == 2;
        }
    for (int64_t i = 0; i < 4 * tiles->columns; i++)
        assert_int_equal(by_column[i], 0);
    for (int64_t i = 0; i < 2 * tiles->row_count; i++)
        assert_int_equal(by_row[i], 0);
}

static void test_instruction_set(void **name) {
    static const ep_precision precisions[] = {0.02, 6e-5, EP_SINGLE, EP_DOUBLE};
    ep_random random = {1};
    for (int s = 0; s < EP_COUNT(SHAPES); s++) {
        EP_SCOPED ep_pool pool = {0};
        ep_kernel kernel;
        ep_error err;
        if (ep_kernel_init(&kernel, *name, 1 + s % 3, &pool, &err)) {
            skip();
            return;
        }
        ep_tiles tiles = make_tiles(SHAPES[s], &random, &pool);
        check_counts(&kernel, &tiles, &pool);
        for (int listed = 0; listed < 2; listed++) {
            for (int i = 0; i < 2 * EP_COUNT(precisions); i++)
                check_product(&kernel, &tiles, SHAPES[s], i % 2, precisions[i / 2]);
            if (SHAPES[s].only_code < 0 &&
                ep_kernel_has_round_trip(&kernel, tiles.row_count, 1 + s % 4))
                check_round_trip(&kernel, &tiles, 1 + s % 4);
            list_missing(&kernel, &tiles, &pool);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"portable", test_instruction_set, .initial_state = (void *)"portable"},
        {"avx2", test_instruction_set, .initial_state = (void *)"avx2"},
        {"avx512", test_instruction_set, .initial_state = (void *)"avx512"}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
