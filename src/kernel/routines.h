/* What each instruction set provides. */
#ifndef EVENPCA_KERNEL_ROUTINES_H
#define EVENPCA_KERNEL_ROUTINES_H

#include "base/sizes.h"
#include "kernel/dosages.h"
#include "kernel/pairs.h"

#include <string.h>

enum {
    EP_BATCH = 64, /* rows whose words are fetched together */
    EP_SPAN =
        2048 /* a missing call's place is its row modulo this, times EP_STRIP, plus its slot */
};

typedef void ep_product_routine(const ep_kernel *kernel, const ep_tiles *tiles,
                                ep_precision precision, ep_dense x, ep_dense y);

typedef struct ep_routines {
    ep_product_routine *matmul, *matmul_t;
    const struct ep_digit_tasks *tasks; /* if those two are the products by digits */
    /* These do one task, on one thread. */
    void (*count_columns)(const ep_tiles *tiles, int64_t *counts);
    void (*sum_bytes)(const ep_tiles *strip, int64_t *sums);
    void (*count_rows)(const ep_tiles *tiles, int64_t *counts);
    void (*count_missing)(const ep_tiles *strip, int64_t *counts);
    void (*list_missing)(const ep_tiles *strip, uint16_t *places);
    void (*transpose)(const uint8_t *const *columns, int64_t rows, uint64_t *words);
    void (*transpose_bytes)(const uint8_t *const *columns, int64_t rows, uint64_t *words);
    void (*round_dosages)(const uint64_t *quarters, int64_t stride, int64_t rows, uint64_t *calls);
    /* Adds to y[i] the x of each column in which row i holds code 1, or of each other column if
     * invert[i] is all ones. x is padded with zeros to pairs of strips, whose columns alternate. */
    void (*add_marked)(const ep_tiles *tiles, const uint64_t *invert, const ep_pair_lanes *x,
                       ep_pair_lanes *y);
} ep_routines;

extern const ep_routines ep_routines_portable, ep_routines_avx2, ep_routines_avx512,
    ep_routines_neon, ep_routines_neon_dot;

/* Unpacking a word yields the first code of each of its bytes, then the second of each, and so on.
 * A column's slot is its place in that order, within its strip. */
static inline int64_t ep_slot(int64_t column) {
    return (column & ~31) | (column & 3) << 3 | (column >> 2 & 7);
}

static inline int ep_threads_for(const ep_kernel *kernel, const ep_tiles *tiles) {
    enum { THREADED_FROM_CALLS = 1 << 21 };
    return tiles->row_count * tiles->columns < THREADED_FROM_CALLS ? 1 : kernel->threads;
}

/* At most that many rows and columns, from a first column that is a multiple of EP_STRIP. */
static inline ep_tiles ep_tiles_part(const ep_tiles *tiles, int64_t first_row, int64_t rows,
                                     int64_t first_column, int64_t columns) {
    return (ep_tiles){.words = tiles->words + first_column / EP_STRIP * tiles->stride,
                      .stride = tiles->stride,
                      .columns = ep_min(columns, tiles->columns - first_column),
                      .rows = tiles->rows + first_row,
                      .row_count = ep_min(rows, tiles->row_count - first_row),
                      .values = tiles->values ? tiles->values + first_column * EP_CODES : NULL,
                      .dosages = tiles->dosages};
}

/* The words of `count` chosen rows, then zeros up to EP_BATCH: in place if they lie together. */
static inline const uint64_t *ep_fetch_words(const uint64_t *strip, const int32_t *rows,
                                             int64_t count, uint64_t *buffer) {
    if (count == EP_BATCH && rows[EP_BATCH - 1] - rows[0] == EP_BATCH - 1)
        return strip + rows[0];
    for (int64_t i = 0; i < count; i++)
        buffer[i] = strip[rows[i]];
    memset(buffer + count, 0, (EP_BATCH - count) * sizeof *buffer);
    return buffer;
}

/* Likewise the hard calls of a strip, from the chosen row `first` on. */
static inline const uint64_t *ep_fetch_calls(const ep_tiles *tiles, int64_t strip, int64_t first,
                                             uint64_t *buffer) {
    const uint64_t *words = tiles->words + strip * tiles->stride;
    const int32_t *rows = tiles->rows + first;
    int64_t count = ep_min(EP_BATCH, tiles->row_count - first), apart = tiles->stride / EP_QUARTERS;
    if (!tiles->dosages)
        return ep_fetch_words(words, rows, count, buffer);
    if (rows[count - 1] - rows[0] == count - 1) {
        ep_round_dosages(words + rows[0], apart, count, buffer);
    } else {
        uint64_t quarters[EP_QUARTERS * EP_BATCH];
        for (int64_t q = 0; q < EP_QUARTERS; q++)
            ep_fetch_words(words + q * apart, rows, count, quarters + q * EP_BATCH);
        ep_round_dosages(quarters, EP_BATCH, count, buffer);
    }
    memset(buffer + count, 0, (EP_BATCH - count) * sizeof *buffer);
    return buffer;
}

#endif
