/* What each instruction set provides for bit planes. Its routines run on one thread. */
#ifndef EVENPCA_KERNEL_PLANE_ROUTINES_H
#define EVENPCA_KERNEL_PLANE_ROUTINES_H

#include "kernel/plane_pairs.h"

/* Four lines are met at once, and their sums over a tile share one word. */
enum { EP_LINES_AT_ONCE = 4, EP_TILE_BLOCKS = 24 };
_Static_assert(4 * EP_TILE_BLOCKS * EP_BLOCK_BITS <= UINT16_MAX, "a tile's sum needs over 16 bits");

typedef struct {
    void (*split)(const uint64_t *words, uint64_t *blocks);
    /* Adds the distances over `blocks` blocks from `line` to `count` lines from `others` on.
     * `plane` is the number of words in a whole plane. */
    void (*add_distances)(const uint64_t *line, const uint64_t *others, int64_t count,
                          int64_t plane, int64_t blocks, uint32_t *distances);
    ep_hidden_calls (*hidden)(const uint64_t *a, const uint64_t *b, int64_t plane);
    void (*compare)(const uint64_t *a, const uint64_t *b, int64_t blocks,
                    ep_stretch_counts *counts);
    void (*tile)(const uint64_t *const *hosts, const ep_guests *guests, int64_t count,
                 ep_tile_counts *counts);
    void (*take_column)(const uint64_t *strip, int64_t rows, int column, int bit,
                        uint64_t *homozygous, uint64_t *high);
} ep_plane_routines;

extern const ep_plane_routines ep_planes_portable, ep_planes_avx2, ep_planes_avx512;

#endif
