#include "kernel/row_products.h"

#include "base/random.h"
#include "base/sizes.h"
#include "kernel/routines.h"

#include <assert.h>
#include <math.h>

#ifdef __x86_64__
#include <immintrin.h>

/* Only these functions use the instructions, and only once dispatch.c has found them. */
#define VNNI __attribute__((target("avx512f,avx512vnni")))

/* A 32-bit lane holds a row's values in a pair of columns, and a vector those of a block of rows. A
 * panel has the blocks one after the other, each with a vector for each pair. */
enum { LANES = 16, PAIRS = EP_PANEL_COLUMNS / 2, BLOCKS = EP_PANEL_ROWS / LANES, OTHERS = 8 };
/* The panel is larger than a core's own cache, so rows are fetched this many pairs early. */
enum { AHEAD = 40 };

typedef struct {
    _Alignas(64) uint32_t table[PAIRS][LANES]; /* a pair's values, for each pair of codes */
    ep_tiles tiles;
    __m512i *panel;
    ep_random random;
    /* Runs of pairs that have one step, and whose products 32 bits can sum. */
    int runs, run_end[PAIRS];
    float squared_step[PAIRS]; /* over that of the usual step */
} expansion;

/* Returns the sum of the squares of the two columns' largest entries. Many columns have the same
 * values, so each is rounded up from a point of its own, or their errors would add up. */
static int64_t round_pair(const double *values, int64_t columns, double step, ep_random *random,
                          uint32_t *table) {
    int16_t steps[2][EP_CODES] = {{0}};
    int64_t largest[2] = {0};
    for (int64_t side = 0; side < columns; side++) {
        double offset = ep_random_uniform(random);
        for (int code = 0; code < EP_CODES; code++) {
            int64_t whole = (int64_t)floor(values[side * EP_CODES + code] / step + offset);
            steps[side][code] = (int16_t)whole;
            largest[side] = ep_max(largest[side], whole * whole);
        }
    }
    for (int codes = 0; codes < LANES; codes++)
        table[codes] = (uint16_t)steps[0][codes % EP_CODES] |
                       (uint32_t)(uint16_t)steps[1][codes / EP_CODES] << 16;
    return largest[0] + largest[1];
}

static void round_values(expansion *self, double step) {
    int64_t room = -1;
    assert(self->tiles.values);
    self->runs = 0;
    for (int64_t pair = 0; 2 * pair < self->tiles.columns; pair++) {
        const double *values = self->tiles.values + 2 * pair * EP_CODES;
        int64_t columns = ep_min(2, self->tiles.columns - 2 * pair);
        double coarser = 1;
        for (int64_t i = 0; i < columns * EP_CODES; i++)
            coarser = fmax(coarser, fabs(values[i]) / ((INT16_MAX - 1) * step));
        int64_t most =
            round_pair(values, columns, coarser * step, &self->random, self->table[pair]);
        if (most > room || coarser > 1) {
            self->squared_step[self->runs++] = (float)(coarser * coarser);
            room = coarser > 1 ? -1 : INT32_MAX;
        }
        room -= most;
        self->run_end[self->runs - 1] = (int)pair + 1;
    }
}

/* Places past the last row repeat it. */
VNNI static void expand_block(const expansion *self, int64_t block) {
    const ep_tiles *tiles = &self->tiles;
    for (int64_t strip = 0, pair = 0; strip < ep_strips(tiles->columns); strip++) {
        uint32_t halves[2][LANES];
        for (int64_t i = 0; i < LANES; i++) {
            int32_t row = tiles->rows[ep_min(block * LANES + i, tiles->row_count - 1)];
            halves[0][i] = (uint32_t)tiles->words[strip * tiles->stride + row];
            halves[1][i] = (uint32_t)(tiles->words[strip * tiles->stride + row] >> 32);
        }
        for (int half = 0; half < 2; half++) {
            __m512i codes = _mm512_loadu_si512(halves[half]);
            for (int i = 0; i < EP_STRIP / 4; i++, pair++, codes = _mm512_srli_epi32(codes, 4))
                self->panel[block * PAIRS + pair] =
                    _mm512_permutexvar_epi32(codes, _mm512_load_si512(self->table[pair]));
        }
    }
}

/* Sets the products of EP_PANEL_ROWS rows from `first` on with OTHERS rows from `other` on. Given
 * the intrinsic, gcc 12 copies every sum to another register and back. */
VNNI static void multiply_tile(const expansion *self, int64_t first, int64_t other,
                               float products[OTHERS][EP_PANEL_ROWS]) {
    const __m512i *rows = self->panel + first / LANES * PAIRS;
    const int32_t *others = (const int32_t *)(self->panel + other / LANES * PAIRS) + other % LANES;
    for (int64_t run = 0, pair = 0; run < self->runs; run++) {
        __m512i sum[OTHERS][BLOCKS];
#pragma GCC unroll 24
        for (int i = 0; i < OTHERS * BLOCKS; i++)
            sum[i / BLOCKS][i % BLOCKS] = _mm512_setzero_si512();
        for (; pair < self->run_end[run]; pair++) {
            __builtin_prefetch(others + (pair + AHEAD) * LANES);
#pragma GCC unroll 8
            for (int64_t o = 0; o < OTHERS; o++) {
                __m512i repeated = _mm512_set1_epi32(others[pair * LANES + o]);
#pragma GCC unroll 3
                for (int64_t b = 0; b < BLOCKS; b++)
                    __asm__("vpdpwssd %2, %1, %0"
                            : "+v"(sum[o][b])
                            : "v"(rows[b * PAIRS + pair]), "v"(repeated));
            }
        }
#pragma GCC unroll 24
        for (int64_t i = 0; i < (int64_t)OTHERS * BLOCKS; i++) {
            float *to = products[i / BLOCKS] + i % BLOCKS * LANES;
            _mm512_storeu_ps(to, _mm512_loadu_ps(to) +
                                     self->squared_step[run] *
                                         _mm512_cvtepi32_ps(sum[i / BLOCKS][i % BLOCKS]));
        }
    }
}

VNNI static void add_band(const expansion *self, int64_t first, double step, double *lower) {
    int64_t count = self->tiles.row_count;
    for (int64_t other = first; other < count; other += OTHERS) {
        float products[OTHERS][EP_PANEL_ROWS] = {{0}};
        for (int64_t i = other; i < ep_min(other + OTHERS, count); i++)
            for (int64_t j = 0; j <= EP_PANEL_ROWS; j += 8)
                __builtin_prefetch(lower + i * (i + 1) / 2 + first + j, 1, 2);
        multiply_tile(self, first, other, products);
        for (int64_t i = other; i < ep_min(other + OTHERS, count); i++) {
            double *to = lower + i * (i + 1) / 2 + first;
            int64_t width = ep_min(EP_PANEL_ROWS, i + 1 - first);
#pragma omp simd
            for (int64_t j = 0; j < width; j++)
                to[j] += step * step * products[i - other][j];
        }
    }
}

bool ep_kernel_has_row_products(const ep_kernel *kernel) {
    return kernel->routines == &ep_routines_avx512;
}

void ep_kernel_row_products(const ep_kernel *kernel, const ep_tiles *tiles, double step,
                            uint64_t seed, void *work, double *lower) {
    expansion self = {.random = ep_random_stream(seed, 0),
                      .panel = (void *)((char *)work + -(uintptr_t)work % sizeof(__m512i))};
    int64_t bands = ep_ceil_div(tiles->row_count, EP_PANEL_ROWS);
    for (int64_t column = 0; column < tiles->columns; column += EP_PANEL_COLUMNS) {
        self.tiles = ep_tiles_part(tiles, 0, tiles->row_count, column, EP_PANEL_COLUMNS);
        round_values(&self, step);
#pragma omp parallel num_threads(kernel->threads)
        {
#pragma omp for schedule(static)
            for (int64_t block = 0; block < bands * BLOCKS; block++)
                expand_block(&self, block);
#pragma omp for schedule(dynamic) nowait
            for (int64_t band = 0; band < bands; band++)
                add_band(&self, band * EP_PANEL_ROWS, step, lower);
        }
    }
}
#else
bool ep_kernel_has_row_products(const ep_kernel *kernel) {
    (void)kernel;
    return false;
}

void ep_kernel_row_products(const ep_kernel *kernel, const ep_tiles *tiles, double step,
                            uint64_t seed, void *work, double *lower) {
    (void)kernel, (void)tiles, (void)step, (void)seed, (void)work, (void)lower;
}
#endif
