/* What listed missing calls add to a product. This needs other parts of a core than the digits do,
 * so it costs little if it is done a few calls at a time between their steps. */
#ifndef EVENPCA_KERNEL_LISTED_H
#define EVENPCA_KERNEL_LISTED_H

#include "kernel/digits.h"

/* The places that are still to do, for four vectors. */
typedef struct {
    const uint16_t *at, *end;
    const ep_quad *from;
    ep_quad *to;
} listed_work;

/* Those of some rows in the strip of that column. */
static inline listed_work listed_in(const ep_digit_sweep *sweep, int64_t column, int64_t row,
                                    int64_t rows, const ep_quad *from, ep_quad *to) {
    const ep_tiles *tiles = sweep->tiles;
    if (!sweep->listed || column >= tiles->columns)
        return (listed_work){0};
    const int64_t *start =
        tiles->missing.start + column / EP_STRIP * ep_ceil_div(tiles->row_count, EP_TILE);
    return (listed_work){tiles->missing.places + start[row / EP_TILE],
                         tiles->missing.places + start[ep_ceil_div(row + rows, EP_TILE)], from, to};
}

/* Fetches the places of the next strip, and where those of the one after it lie. */
static inline void prefetch_listed(const ep_digit_sweep *sweep, int64_t column, int64_t row,
                                   int64_t rows) {
    const ep_tiles *tiles = sweep->tiles;
    listed_work next = listed_in(sweep, column + EP_STRIP, row, rows, NULL, NULL);
    for (; next.at < next.end; next.at += 32)
        __builtin_prefetch(next.at);
    if (!sweep->listed || column + 2L * EP_STRIP >= tiles->columns)
        return;
    const int64_t *start =
        tiles->missing.start + (column / EP_STRIP + 2) * ep_ceil_div(tiles->row_count, EP_TILE);
    __builtin_prefetch(start + row / EP_TILE);
    __builtin_prefetch(start + ep_ceil_div(row + rows, EP_TILE));
}

/* Does that many places, if there are as many: into sums by row for A x, or by slot for A' x. */
static inline __attribute__((always_inline)) bool add_listed(listed_work *work, int count,
                                                             bool by_row) {
    if (work->end - work->at < count)
        return false;
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        size_t row = work->at[i] / EP_STRIP, slot = work->at[i] % EP_STRIP;
        if (by_row)
            work->to[row] += work->from[slot];
        else
            work->to[slot] += work->from[row % EP_BAND];
    }
    work->at += count;
    return true;
}

static inline void finish_listed(listed_work work, bool by_row) {
    while (add_listed(&work, 4, by_row))
        continue;
    while (add_listed(&work, 1, by_row))
        continue;
}

#endif
