/* Counts between pairs of samples, from bit planes.
 *
 * A sample's line is a series of blocks. A block has EP_BLOCK_WORDS words with a bit set for each
 * homozygous call, and then as many with the codes' high bits. So zeros are missing calls. Word w
 * of every block belongs to stretch w, whose counts can be had apart. Nothing here is threaded. */
#ifndef EVENPCA_KERNEL_PLANE_PAIRS_H
#define EVENPCA_KERNEL_PLANE_PAIRS_H

#include "kernel/planes.h"

enum { EP_STRETCHES = EP_BLOCK_WORDS, EP_PAIR_BLOCK_WORDS = 2 * EP_BLOCK_WORDS };
enum { EP_MOST_PAIR_BLOCKS = 48 };

/* Per stretch, over the markers that are called in both. */
typedef struct {
    uint64_t called[EP_STRETCHES];
    uint64_t heterozygous[2][EP_STRETCHES], both_heterozygous[EP_STRETCHES];
    uint64_t opposite[EP_STRETCHES]; /* homozygous for different alleles: IBS0 */
} ep_stretch_counts;

void ep_pairs_compare(const ep_kernel *kernel, const uint64_t *a, const uint64_t *b, int64_t blocks,
                      ep_stretch_counts *counts);

/* A tile is a few host lines against many guest lines, which are interleaved in groups. */
enum { EP_TILE_HOSTS = 4, EP_TILE_GUESTS = 256, EP_GUEST_GROUP = 16, EP_GUEST_PLANES = 3 };
/* For each word of the lines, a group has these three planes, with a word for each guest. */
enum {
    EP_GUEST_COUNTED = 0,
    EP_GUEST_HOMOZYGOUS = EP_GUEST_GROUP,
    EP_GUEST_HIGH = 2 * EP_GUEST_GROUP,
    EP_GUEST_STEP = EP_GUEST_PLANES * EP_GUEST_GROUP
};

typedef struct {
    uint64_t *words; /* ep_guest_words of them, aligned to 64 bytes */
    int64_t blocks;
    bool homozygous; /* which calls a tile counts as `both`: these, or the heterozygous ones */
} ep_guests;

static inline int64_t ep_guest_words(int64_t blocks) {
    return blocks * EP_BLOCK_WORDS * EP_GUEST_PLANES * EP_TILE_GUESTS;
}

typedef struct {
    uint64_t both[EP_TILE_HOSTS][EP_TILE_GUESTS], opposite[EP_TILE_HOSTS][EP_TILE_GUESTS];
} ep_tile_counts;

void ep_pairs_set_guest(const ep_guests *guests, int64_t guest, const uint64_t *line);
/* Counts for the first `count` guests, and the rest of their last group. */
void ep_pairs_tile(const ep_kernel *kernel, const uint64_t *const hosts[EP_TILE_HOSTS],
                   const ep_guests *guests, int64_t count, ep_tile_counts *counts);

/* Copies one column of a strip into bit `bit` of two words for each of its `rows` rows. */
void ep_pairs_take_column(const ep_kernel *kernel, const uint64_t *strip, int64_t rows, int column,
                          int bit, uint64_t *homozygous, uint64_t *high);

#endif
