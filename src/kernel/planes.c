#include "base/sizes.h"
#include "kernel/plane_routines.h"
#include "kernel/routines.h"

/* Pairs times blocks. Less work than this is done before other threads would have woken. */
enum { THREADED_FROM = 1 << 16 };

/* The first processors with AVX-512 cannot count bits with it. */
static const ep_plane_routines *routines_of(const ep_kernel *kernel) {
#ifdef __x86_64__
    if (kernel->routines == &ep_routines_avx512 && __builtin_cpu_supports("avx512vpopcntdq"))
        return &ep_planes_avx512;
    if (kernel->routines != &ep_routines_portable)
        return &ep_planes_avx2;
#endif
    (void)kernel;
    return &ep_planes_portable;
}

void ep_planes_split(const ep_kernel *kernel, const uint64_t *strip, const int32_t *rows,
                     int64_t count, uint64_t *blocks) {
    if (count == EP_BLOCK_BITS && rows[count - 1] - rows[0] == count - 1) {
        routines_of(kernel)->split(strip + rows[0], blocks);
        return;
    }
    uint64_t words[EP_BLOCK_BITS];
    for (int64_t i = 0; i < EP_BLOCK_BITS; i++)
        words[i] = i < count ? strip[rows[i]] : 0x5555555555555555;
    routines_of(kernel)->split(words, blocks);
}

void ep_planes_fill(ep_plane_lines lines, int64_t line, const uint64_t *low, const uint64_t *high,
                    bool threes) {
    int64_t plane = lines.blocks * EP_BLOCK_WORDS;
    uint64_t *words = ep_line(lines, line), flip = threes ? 0 : UINT64_MAX;
#pragma omp simd
    for (int64_t i = 0; i < plane; i++) {
        words[EP_ONES * plane + i] = high[i] & ~low[i];
        words[EP_TWOS * plane + i] = (high[i] ^ flip) & (low[i] ^ flip);
        words[EP_MISSING * plane + i] = low[i] & ~high[i];
    }
}

void ep_planes_distances(const ep_kernel *kernel, ep_plane_lines lines, int64_t first, int64_t end,
                         int64_t batch, uint32_t *distances) {
    const ep_plane_routines *routines = routines_of(kernel);
    int64_t pairs = (end - first) * EP_LINE_BATCH;
    memset(distances, 0, pairs * sizeof *distances);
    /* A tile of the batch stays in cache while the other lines go by. A static schedule gives a
     * thread the same lines in every tile, so threads need not wait for each other. */
#pragma omp parallel num_threads(pairs *lines.blocks < THREADED_FROM ? 1 : kernel->threads)
    for (int64_t block = 0; block < lines.blocks; block += EP_TILE_BLOCKS) {
        ep_plane_lines tile = {lines.words + block * EP_BLOCK_WORDS, lines.blocks};
#pragma omp for schedule(static, 1) nowait
        for (int64_t a = first; a < end; a++) {
            int64_t skipped = ep_max(0, a - batch) / EP_LINES_AT_ONCE * EP_LINES_AT_ONCE;
            routines->add_distances(ep_line(tile, a), ep_line(tile, batch + skipped),
                                    EP_LINE_BATCH - skipped, lines.blocks * EP_BLOCK_WORDS,
                                    ep_min(EP_TILE_BLOCKS, lines.blocks - block),
                                    distances + (a - first) * EP_LINE_BATCH + skipped);
        }
    }
}

ep_hidden_calls ep_planes_hidden(const ep_kernel *kernel, ep_plane_lines lines, int64_t a,
                                 int64_t b) {
    return routines_of(kernel)->hidden(ep_line(lines, a), ep_line(lines, b),
                                       lines.blocks * EP_BLOCK_WORDS);
}

void ep_pairs_compare(const ep_kernel *kernel, const uint64_t *a, const uint64_t *b, int64_t blocks,
                      ep_stretch_counts *counts) {
    routines_of(kernel)->compare(a, b, blocks, counts);
}

void ep_pairs_set_guest(const ep_guests *guests, int64_t guest, const uint64_t *line) {
    int64_t words = guests->blocks * EP_BLOCK_WORDS, place = guest % EP_GUEST_GROUP;
    uint64_t *to = guests->words + (guest - place) * EP_GUEST_PLANES * words + place;
    for (int64_t word = 0; word < words; word++, to += EP_GUEST_STEP) {
        const uint64_t *from = line + word + (word & -EP_BLOCK_WORDS);
        uint64_t homozygous = from[0], high = from[EP_BLOCK_WORDS];
        to[EP_GUEST_COUNTED] = guests->homozygous ? homozygous : high & ~homozygous;
        to[EP_GUEST_HOMOZYGOUS] = homozygous;
        to[EP_GUEST_HIGH] = high;
    }
}

void ep_pairs_tile(const ep_kernel *kernel, const uint64_t *const hosts[EP_TILE_HOSTS],
                   const ep_guests *guests, int64_t count, ep_tile_counts *counts) {
    assert(guests->blocks <= EP_MOST_PAIR_BLOCKS && count <= EP_TILE_GUESTS);
    routines_of(kernel)->tile(hosts, guests, count, counts);
}

void ep_pairs_take_column(const ep_kernel *kernel, const uint64_t *strip, int64_t rows, int column,
                          int bit, uint64_t *homozygous, uint64_t *high) {
    routines_of(kernel)->take_column(strip, rows, column, bit, homozygous, high);
}
