/* Sums over the columns in which a row holds code 1, compiled once by each instruction set's file
 * after it has defined VECTOR_BYTES. The cost follows the number of such codes. */
#ifndef EVENPCA_KERNEL_MARKED_H
#define EVENPCA_KERNEL_MARKED_H

#include "kernel/bits.h"
#include "kernel/pairs.h"

typedef float pair_vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

enum { PAIR_VECTORS = sizeof(ep_pair_lanes) / VECTOR_BYTES };

/* A sum of its own, before it joins the large one in y, loses less to rounding. */
static inline void add_set_bits(uint64_t bits, const ep_pair_lanes *x, ep_pair_lanes *y) {
    pair_vector sum[PAIR_VECTORS] = {{0}};
    for (; bits; bits &= bits - 1) {
        const pair_vector *term = (const pair_vector *)&x[__builtin_ctzll(bits)];
#pragma GCC unroll 20
        for (int v = 0; v < PAIR_VECTORS; v++)
            sum[v] += term[v];
    }
#pragma GCC unroll 20
    for (int v = 0; v < PAIR_VECTORS; v++)
        ((pair_vector *)y)[v] += sum[v];
}

/* The marks of two strips fill one word for each row of a batch. */
static inline void find_marks(const ep_tiles *tiles, int64_t strip, int64_t first,
                              const uint64_t *invert, uint64_t marks[EP_BATCH]) {
    uint64_t buffers[2][EP_BATCH];
    const uint64_t *a = ep_fetch_calls(tiles, strip, first, buffers[0]);
    const uint64_t *b = (strip + 1) * EP_STRIP < tiles->columns
                            ? ep_fetch_calls(tiles, strip + 1, first, buffers[1])
                            : a;
#pragma omp simd
    for (int i = 0; i < EP_BATCH; i++)
        marks[i] = ((a[i] & ~a[i] >> 1 & EVERY_2ND) | (b[i] << 1 & ~b[i] & ~EVERY_2ND)) ^
                   invert[first + i];
}

/* Two strips at a time, so that their part of x fits the first cache. The rows with any mark are
 * gathered into one word first, since a branch on each could not be predicted. */
static inline void add_marked(const ep_tiles *tiles, const uint64_t *invert, const ep_pair_lanes *x,
                              ep_pair_lanes *y) {
    for (int64_t strip = 0; strip < ep_strips(tiles->columns); strip += 2)
        for (int64_t first = 0; first < tiles->row_count; first += EP_BATCH) {
            uint64_t marks[EP_BATCH], marked = 0;
            find_marks(tiles, strip, first, invert, marks);
#pragma omp simd reduction(| : marked)
            for (uint64_t i = 0; i < EP_BATCH; i++)
                marked |= (uint64_t)(marks[i] != 0) << i;
            for (; marked; marked &= marked - 1) {
                int i = __builtin_ctzll(marked);
                add_set_bits(marks[i], x + strip * EP_STRIP, y + first + i);
            }
        }
}

/* The part of an ep_routines that every instruction set compiles from the same source. */
#define SHARED_ROUTINES                                                                            \
    count_columns, sum_bytes, count_rows, count_missing, list_missing, transpose, transpose_bytes, \
        ep_round_dosages, add_marked

#endif
