/* The products by digits on dosages. Compiled by each instruction set's file, which defines the two
 * routines declared first.
 *
 * The planes are those of hard calls: the dosage d, the missing calls, and d (2 - d). Each is a sum
 * of layers of bytes. The first layer is the stored bytes themselves, so the usual product copies
 * nothing, and the missing calls' plane takes away what their byte adds to it. */
#ifndef EVENPCA_KERNEL_LAYERS_H
#define EVENPCA_KERNEL_LAYERS_H

#include "kernel/sweeps.h"

/* Sets 32 sums for each line: those of 32 rows over that many strips. */
static void sum_byte_rows(word_block quarters, int64_t strips, const ep_digits *x, int32_t *sums);
/* Sets work->sums: 32 for each line, by slot, over those rows of one strip. Meanwhile it fetches
 * the rows of the strip `ahead`. */
static void sum_byte_columns(word_block quarters, int64_t rows, const ep_digits *x,
                             word_block ahead, ep_thread_work *work);

enum { STORED_BYTES, MISSING_BYTES, MIDDLE_HIGH_BYTES, MIDDLE_LOW_BYTES, LAYER_COUNT };

static const struct {
    ep_plane plane;
    double unit;
} LAYERS[LAYER_COUNT] = {{EP_PLANE_DOSAGE, 1.0 / EP_BYTE_ONE},
                         {EP_PLANE_MISSING, 1},
                         {EP_PLANE_MIDDLE, 256.0 / EP_BYTE_ONE / EP_BYTE_ONE},
                         {EP_PLANE_MIDDLE, 1.0 / EP_BYTE_ONE / EP_BYTE_ONE}};

/* Returns whether any byte is not zero. */
static inline bool fill_layer(int layer, const uint8_t *from, int64_t count, uint8_t *to) {
    uint8_t any = layer != MISSING_BYTES;
    if (layer == MISSING_BYTES) {
#pragma omp simd reduction(| : any)
        for (int64_t i = 0; i < count; i++)
            any |= to[i] = from[i] == EP_BYTE_MISSING;
        return any;
    }
    bool high = layer == MIDDLE_HIGH_BYTES;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        uint8_t byte = from[i] < 2 * EP_BYTE_ONE ? from[i] : 2 * EP_BYTE_ONE;
        uint16_t middle = (uint16_t)(byte * (uint8_t)(2 * EP_BYTE_ONE - byte));
        to[i] = high ? (uint8_t)(middle >> 8) : (uint8_t)middle;
    }
    return any;
}

/* A layer of whole blocks of rows, or no words if it is all zeros. */
static inline word_block make_layer(int layer, word_block quarters, int64_t strips, int64_t rows,
                                    ep_thread_work *work) {
    if (layer == STORED_BYTES)
        return quarters;
    bool any = false;
    for (int64_t q = 0; q < strips * EP_QUARTERS; q++)
        any |= fill_layer(layer, (const uint8_t *)(quarters.at + q * quarters.stride),
                          rows * (int64_t)sizeof(uint64_t), (uint8_t *)(work->layer + q * rows));
    return (word_block){any ? work->layer : NULL, rows};
}

/* The same words, with each quarter taken for a strip. */
static inline ep_tiles by_quarters(ep_tiles tiles) {
    tiles.stride /= EP_QUARTERS;
    tiles.columns = whole_blocks(tiles.columns) * EP_QUARTERS;
    return tiles;
}

static inline word_block fetch_quarters(const ep_tiles *tiles, ep_tiles part, uint64_t *buffer) {
    ep_tiles all = by_quarters(*tiles), some = by_quarters(part);
    return fetch_part(&all, &some, buffer);
}

/* As add_sums, for sums so large that two digits' worth would overflow. */
static inline void add_layer(const int32_t *sums, const ep_digits *of, int layer, ep_dense to) {
    for (int64_t v = 0; v < to.rows; v++) {
        double *result = ep_dense_row(to, v), unit = of->step[v] * LAYERS[layer].unit;
        for (int digit = 0; digit < of->digits; digit++, sums += EP_STRIP, unit *= 256)
#pragma omp simd
            for (int i = 0; i < EP_STRIP; i++)
                result[i] += unit * sums[i];
    }
}

/* Adds the products of up to 32 rows of a chunk to `to`, which has a row for each vector. */
static inline void add_dosage_rows(const ep_tiles *tiles, ep_tiles part, const ep_operand *chunk,
                                   ep_dense to, ep_thread_work *work) {
    int64_t strips = ep_strips(part.columns);
    word_block quarters = fetch_quarters(tiles, part, work->words);
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        const ep_digits *x = &chunk->planes[LAYERS[layer].plane];
        if (x->digits == 0)
            continue;
        word_block bytes = make_layer(layer, quarters, strips, EP_STRIP, work);
        if (!bytes.at)
            continue;
        sum_byte_rows(bytes, strips, x, work->sums[0]);
        add_layer(work->sums[0], x, layer, to);
    }
}

/* Adds the products of a band of one strip to the planes' sums, from that slot on. */
static inline void add_dosage_columns(const ep_digit_sweep *sweep, ep_tiles strip, int64_t slot,
                                      const ep_digits *x, const bool *used, ep_thread_work *work) {
    int64_t rows = whole_blocks(strip.row_count);
    word_block quarters = fetch_quarters(sweep->tiles, strip, work->words);
    word_block ahead = {strip.words + strip.stride + strip.rows[0], strip.stride / EP_QUARTERS};
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        ep_plane plane = LAYERS[layer].plane;
        if (!used[plane])
            continue;
        word_block bytes = make_layer(layer, quarters, 1, rows, work);
        if (!bytes.at)
            continue;
        sum_byte_columns(bytes, rows, x, ahead, work);
        add_layer(
            work->sums[0], x, layer,
            ep_dense_columns(plane_sums(work, plane, sweep->x.columns, EP_CHUNK), slot, EP_STRIP));
    }
}

#endif
