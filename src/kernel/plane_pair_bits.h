/* The routines on pairs of samples, compiled once by each instruction set's file. */
#ifndef EVENPCA_KERNEL_PLANE_PAIR_BITS_H
#define EVENPCA_KERNEL_PLANE_PAIR_BITS_H

#include "kernel/plane_bits.h"

static inline void store(uint64_t *words, lanes value) {
    memcpy(words, &value, sizeof value);
}

static inline void compare(const uint64_t *a, const uint64_t *b, int64_t blocks,
                           ep_stretch_counts *counts) {
    for (int lane = 0; lane < EP_STRETCHES; lane += LANES) {
        lanes called = {0}, het_in_a = {0}, het_in_b = {0}, both = {0}, opposite = {0};
        for (int64_t at = lane; at < blocks * EP_PAIR_BLOCK_WORDS; at += EP_PAIR_BLOCK_WORDS) {
            lanes hom_a = load(a + at), high_a = load(a + at + EP_BLOCK_WORDS);
            lanes hom_b = load(b + at), high_b = load(b + at + EP_BLOCK_WORDS);
            lanes shared = (hom_a | high_a) & (hom_b | high_b);
            called += count_bits(shared);
            het_in_a += count_bits(shared & ~hom_a);
            het_in_b += count_bits(shared & ~hom_b);
            both += count_bits(shared & ~hom_a & ~hom_b);
            opposite += count_bits((high_a ^ high_b) & hom_a & hom_b);
        }
        store(counts->called + lane, called);
        store(counts->heterozygous[0] + lane, het_in_a);
        store(counts->heterozygous[1] + lane, het_in_b);
        store(counts->both_heterozygous + lane, both);
        store(counts->opposite + lane, opposite);
    }
}

typedef struct {
    const uint64_t *const *line;
    uint64_t counted[EP_TILE_HOSTS][EP_MOST_PAIR_BLOCKS * EP_BLOCK_WORDS];
} tile_hosts;

/* A lane is a guest, so no sum crosses lanes. With AVX-512 all the sums stay in registers. */
static inline void meet_two_vectors(const tile_hosts *hosts, const uint64_t *guest, int64_t words,
                                    int64_t first, ep_tile_counts *counts) {
    lanes both[EP_TILE_HOSTS][2] = {{{0}}}, opposite[EP_TILE_HOSTS][2] = {{{0}}};
    for (int64_t word = 0; word < words; word++, guest += EP_GUEST_STEP) {
        int64_t at = word + (word & -EP_BLOCK_WORDS);
#pragma GCC unroll 4
        for (int h = 0; h < EP_TILE_HOSTS; h++) {
            uint64_t hom = hosts->line[h][at], high = hosts->line[h][at + EP_BLOCK_WORDS];
#pragma GCC unroll 2
            for (int64_t v = 0; v < 2; v++) {
                const uint64_t *planes = guest + v * LANES;
                both[h][v] += count_bits(load(planes + EP_GUEST_COUNTED) & hosts->counted[h][word]);
                opposite[h][v] += count_bits((load(planes + EP_GUEST_HIGH) ^ high) &
                                             load(planes + EP_GUEST_HOMOZYGOUS) & hom);
            }
        }
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < INT64_C(2) * EP_TILE_HOSTS; i++) {
        store(counts->both[i / 2] + first + i % 2 * LANES, both[i / 2][i % 2]);
        store(counts->opposite[i / 2] + first + i % 2 * LANES, opposite[i / 2][i % 2]);
    }
}

static inline void tile(const uint64_t *const *lines, const ep_guests *guests, int64_t count,
                        ep_tile_counts *counts) {
    int64_t words = guests->blocks * EP_BLOCK_WORDS;
    tile_hosts hosts;
    hosts.line = lines;
    for (int h = 0; h < EP_TILE_HOSTS; h++)
        for (int64_t word = 0; word < words; word += LANES) {
            const uint64_t *hom = lines[h] + word + (word & -EP_BLOCK_WORDS);
            store(hosts.counted[h] + word,
                  guests->homozygous ? load(hom) : load(hom + EP_BLOCK_WORDS) & ~load(hom));
        }
    for (int64_t first = 0; first < count; first += LANES + LANES) {
        int64_t place = first % EP_GUEST_GROUP;
        meet_two_vectors(&hosts, guests->words + (first - place) * EP_GUEST_PLANES * words + place,
                         words, first, counts);
    }
}

static inline void take_column(const uint64_t *strip, int64_t rows, int column, int bit,
                               uint64_t *homozygous, uint64_t *high) {
#pragma omp simd
    for (int64_t i = 0; i < rows; i++) {
        uint64_t code = strip[i] >> 2 * column;
        homozygous[i] |= (~(code ^ code >> 1) & 1) << bit;
        high[i] |= (code >> 1 & 1) << bit;
    }
}

#endif
