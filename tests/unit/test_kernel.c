/* Every instruction set against plain loops, on shapes that straddle its blocks. */
#include "base/random.h"
#include "base/sizes.h"
#include "kernel/dosages.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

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

static const int BYTE_OF_CODE[] = {254, 255, 127, 0};

static int byte_at(const ep_tiles *tiles, int64_t i, int64_t j) {
    const uint64_t *word = tiles->words + j / 32 * tiles->stride + tiles->rows[i];
    return tiles->dosages ? (int)(word[j % 4 * tiles->stride / 4] >> 8 * (j % 32 / 4) & 255)
                          : BYTE_OF_CODE[*word >> 2 * (j % 32) & 3];
}

static int code_at(const ep_tiles *tiles, int64_t i, int64_t j) {
    int byte = byte_at(tiles, i, j);
    return byte == 255 ? 1 : byte < 63 ? 3 : byte > 191 ? 0 : 2;
}

/* Lagrange's form of the parabola. */
static double value_at(const ep_tiles *tiles, int64_t i, int64_t j) {
    const double *value = tiles->values + 4 * j;
    double d = byte_at(tiles, i, j) / 127.0;
    return d > 2 ? value[1]
                 : value[3] * (d - 1) * (d - 2) / 2 + value[2] * d * (2 - d) +
                       value[0] * d * (d - 1) / 2;
}

/* Through the kernel's transposition, which must give back each call. */
static void fill_strip(const ep_kernel *kernel, shape of, const ep_tiles *strip,
                       ep_random *random) {
    EP_SCOPED ep_pool pool = {0};
    uint8_t *records[32], *bytes = ep_alloc(&pool, 32 * of.stored, 1);
    for (int64_t j = 0; j < 32; j++) {
        records[j] = ep_alloc(&pool, of.stored + EP_COLUMN_SLACK, 1);
        for (int64_t i = 0; j < strip->columns && i < of.stored; i++) {
            int code = of.only_code >= 0 ? of.only_code : (int)ep_random_below(random, 4);
            /* Every third strip of dosages has no missing call. */
            bool fraction =
                strip->dosages && of.only_code < 0 && (code > 1 || strip->columns % 3 == 0);
            uint8_t byte = (uint8_t)(fraction ? ep_random_below(random, 255) : BYTE_OF_CODE[code]);
            bytes[j * of.stored + i] = byte;
            records[j][strip->dosages ? i : i / 4] |=
                (uint8_t)(strip->dosages ? byte : code << 2 * (i % 4));
        }
    }
    ep_kernel_transpose(kernel, (const uint8_t **)records, of.stored, strip->dosages,
                        (uint64_t *)strip->words);
    int64_t wrong = 0;
    for (int64_t j = 0; j < ep_min(32, strip->columns); j++)
        for (int64_t i = 0; i < strip->row_count; i++)
            wrong += byte_at(strip, i, j) != bytes[j * of.stored + strip->rows[i]];
    assert_int_equal(wrong, 0);
}

static ep_tiles make_tiles(const ep_kernel *kernel, shape of, bool dosages, ep_random *random,
                           ep_pool *pool) {
    int64_t stride = of.stored * ep_strip_depth(dosages);
    uint64_t *words = ep_alloc(pool, ep_strips(of.columns) * stride, sizeof *words);
    int32_t *rows = ep_alloc(pool, of.stored, sizeof *rows);
    double *values = ep_alloc(pool, ep_strips(of.columns) * EP_STRIP * EP_CODES, sizeof *values);
    ep_tiles tiles = {words, stride, of.columns, rows, 0, values, {0}, dosages};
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
    }
    for (ep_tiles rest = tiles; rest.columns > 0; rest.columns -= 32, rest.words += stride)
        fill_strip(kernel, of, &rest, random);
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

/* A product by plain loops, for the first and last vector: the sums, and the size of their terms.
 */
typedef struct {
    bool matmul;
    ep_dense x, sums;
    double size[2];
} plain_product;

/* Where all codes are equal, so is x, which drives the integer sums to their limits. */
static plain_product multiply_plainly(const ep_tiles *tiles, shape of, bool matmul, ep_pool *pool) {
    ep_random random = {7};
    plain_product plain = {matmul,
                           ep_dense_new(pool, matmul ? of.columns : tiles->row_count, of.width),
                           ep_dense_new(pool, matmul ? tiles->row_count : of.columns, 2),
                           {0}};
    for (int64_t i = 0; i < plain.x.rows * of.width; i++)
        plain.x.at[i] =
            of.only_code >= 0 ? (double)(i % 2) - 0.5 : ep_random_uniform(&random) - 0.5;
    for (int64_t i = 0; i < 2 * plain.sums.rows; i++) {
        long double sum = 0;
        double squares = 0;
        for (int64_t a = i / 2, b = 0; b < plain.x.rows; b++) {
            double term = value_at(tiles, matmul ? a : b, matmul ? b : a) *
                          ep_dense_row(plain.x, b)[i % 2 * (of.width - 1)];
            sum += term;
            squares += term * term;
        }
        plain.sums.at[i] = (double)sum;
        plain.size[i % 2] += fmax(squares, (double)(sum * sum));
    }
    return plain;
}

static void check_product(const ep_kernel *kernel, const ep_tiles *tiles,
                          const plain_product *plain, ep_precision precision) {
    EP_SCOPED ep_pool pool = {0};
    ep_dense y = ep_dense_new(&pool, plain->sums.rows, plain->x.columns);
    (plain->matmul ? ep_kernel_matmul : ep_kernel_matmul_t)(kernel, tiles, precision, plain->x, y);
    for (int64_t last = 0; last < 2; last++) {
        double errors = 0;
        for (int64_t a = 0; a < y.rows; a++)
            errors += pow(
                ep_dense_row(y, a)[last * (y.columns - 1)] - ep_dense_row(plain->sums, a)[last], 2);
        assert_true(sqrt(errors) <= 8 * fmax(precision, 1e-14) * sqrt(plain->size[last]));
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

static void check_byte_sums(const ep_kernel *kernel, const ep_tiles *tiles, ep_pool *pool) {
    int64_t *sums = ep_alloc(pool, ep_strips(tiles->columns) * 64, sizeof *sums);
    ep_kernel_sum_bytes(kernel, tiles, sums);
    for (int64_t j = 0; j < tiles->columns; j++) {
        for (int64_t i = 0; i < tiles->row_count; i++) {
            int64_t byte = byte_at(tiles, i, j) % 255;
            sums[2 * j] -= byte;
            sums[2 * j + 1] -= byte * byte;
        }
        assert_true(sums[2 * j] == 0 && sums[2 * j + 1] == 0);
    }
}

static void calls_come_back_from_dosages(void **state) {
    (void)state;
    enum { ROWS = 37 };
    ep_random random = {3};
    uint64_t calls[ROWS], quarters[4 * ROWS], back[ROWS];
    for (int i = 0; i < ROWS; i++)
        calls[i] = ep_random_bits(&random);
    ep_widen_calls(calls, ROWS, quarters);
    ep_round_dosages(quarters, ROWS, ROWS, back);
    assert_memory_equal(calls, back, sizeof calls);
}

static void test_instruction_set(void **name) {
    static const ep_precision precisions[] = {0.02, 6e-5, EP_SINGLE, EP_DOUBLE};
    ep_random random = {1};
    for (int turn = 0; turn < 2 * EP_COUNT(SHAPES); turn++) {
        int s = turn / 2;
        EP_SCOPED ep_pool pool = {0};
        ep_kernel kernel;
        ep_error err;
        if (ep_kernel_init(&kernel, *name, 1 + s % 3, &pool, &err)) {
            skip();
            return;
        }
        ep_tiles tiles = make_tiles(&kernel, SHAPES[s], turn % 2, &random, &pool);
        if (tiles.dosages)
            check_byte_sums(&kernel, &tiles, &pool);
        check_counts(&kernel, &tiles, &pool);
        plain_product plain[] = {multiply_plainly(&tiles, SHAPES[s], false, &pool),
                                 multiply_plainly(&tiles, SHAPES[s], true, &pool)};
        for (int listed = 0; listed < 2; listed++) {
            for (int i = 0; i < 2 * EP_COUNT(precisions); i++)
                check_product(&kernel, &tiles, &plain[i % 2], precisions[i / 2]);
            if (SHAPES[s].only_code < 0 &&
                ep_kernel_has_round_trip(&kernel, tiles.row_count, 1 + s % 4))
                check_round_trip(&kernel, &tiles, 1 + s % 4);
            list_missing(&kernel, &tiles, &pool);
        }
    }
}

/* An argument names the instruction set that must be chosen by default; only it is tested then. */
int main(int count, char **arguments) {
    if (count > 1) {
        EP_SCOPED ep_pool pool = {0};
        ep_kernel kernel;
        ep_error err;
        const struct CMUnitTest only[] = {
            {arguments[1], test_instruction_set, .initial_state = arguments[1]}};
        return ep_kernel_init(&kernel, NULL, 1, &pool, &err) ||
               strcmp(kernel.name, arguments[1]) != 0 || cmocka_run_group_tests(only, NULL, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_come_back_from_dosages),
        {"portable", test_instruction_set, .initial_state = (void *)"portable"},
        {"avx2", test_instruction_set, .initial_state = (void *)"avx2"},
        {"avx512", test_instruction_set, .initial_state = (void *)"avx512"},
        {"neon", test_instruction_set, .initial_state = (void *)"neon"},
        {"neon-dot", test_instruction_set, .initial_state = (void *)"neon-dot"}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
