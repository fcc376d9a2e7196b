/* The routines on bit planes, compiled once by each instruction set's file. */
#ifndef EVENPCA_KERNEL_PLANE_BITS_H
#define EVENPCA_KERNEL_PLANE_BITS_H

#include "kernel/plane_routines.h"

#include <string.h>

#if defined(__AVX512VPOPCNTDQ__)
#include <immintrin.h>
typedef uint64_t lanes __attribute__((vector_size(64)));

static inline lanes count_bits(lanes bits) {
    return (lanes)_mm512_popcnt_epi64((__m512i)bits);
}
#elif defined(__AVX2__)
#include <immintrin.h>
typedef uint64_t lanes __attribute__((vector_size(32)));

static inline lanes count_bits(lanes bits) {
    const uint64_t nibbles = 0x0f0f0f0f0f0f0f0f, of_0_to_7 = 0x0302020102010100,
                   of_8_to_15 = 0x0403030203020201;
    __m256i table = (__m256i)(lanes){of_0_to_7, of_8_to_15, of_0_to_7, of_8_to_15};
    lanes bytes = (lanes)_mm256_shuffle_epi8(table, (__m256i)(bits & nibbles)) +
                  (lanes)_mm256_shuffle_epi8(table, (__m256i)(bits >> 4 & nibbles));
    return (lanes)_mm256_sad_epu8((__m256i)bytes, _mm256_setzero_si256());
}
#elif defined(__aarch64__)
#include <arm_neon.h>
typedef uint64_t lanes __attribute__((vector_size(16)));

static inline lanes count_bits(lanes bits) {
    return (lanes)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8((uint8x16_t)bits))));
}
#else
typedef uint64_t lanes __attribute__((vector_size(16)));

static inline lanes count_bits(lanes bits) {
    return (lanes){__builtin_popcountll(bits[0]), __builtin_popcountll(bits[1])};
}
#endif

enum { LANES = sizeof(lanes) / sizeof(uint64_t) };

static inline lanes load(const uint64_t *words) {
    lanes value;
    memcpy(&value, words, sizeof value);
    return value;
}

static inline uint64_t total(lanes counts) {
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        sum += counts[lane];
    return sum;
}

/* Each lane is a square of 64 x 64 bits, from every eighth word. */
static inline void split(const uint64_t *words, uint64_t *blocks) {
    for (int lane = 0; lane < EP_BLOCK_WORDS; lane += LANES) {
        lanes square[64];
        for (int64_t i = 0; i < 64; i++)
            square[i] = load(words + i * EP_BLOCK_WORDS + lane);
        uint64_t keep = UINT32_MAX;
        for (int side = 32; side > 0; side /= 2, keep ^= keep << side)
            for (int i = 0; i < 64; i = (i + side + 1) & ~side) {
                lanes differ = (square[i] >> side ^ square[i + side]) & keep;
                square[i] ^= differ << side;
                square[i + side] ^= differ;
            }
        for (int64_t i = 0; i < 64; i++)
            memcpy(blocks + i * EP_BLOCK_WORDS + lane, &square[i], sizeof *square);
    }
}

static inline void add_distances(const uint64_t *line, const uint64_t *others, int64_t count,
                                 int64_t plane, int64_t blocks, uint32_t *distances) {
    for (int64_t first = 0; first < count; first += EP_LINES_AT_ONCE) {
        lanes one_apart[EP_LINES_AT_ONCE] = {{0}}, two_apart[EP_LINES_AT_ONCE] = {{0}}, sums = {0};
        for (int64_t at = 0; at < blocks * EP_BLOCK_WORDS; at += LANES) {
            lanes ones = load(line + at), twos = load(line + plane + at);
#pragma GCC unroll 4
            for (int i = 0; i < EP_LINES_AT_ONCE; i++) {
                const uint64_t *other = others + (first + i) * EP_LINE_PLANES * plane + at;
                lanes one_differs = ones ^ load(other);
                one_apart[i] += count_bits(one_differs);
                two_apart[i] += count_bits((twos ^ load(other + plane)) & ~one_differs);
            }
        }
#pragma GCC unroll 4
        for (int i = 0; i < EP_LINES_AT_ONCE; i++)
            sums += (one_apart[i] + (two_apart[i] << 2)) << 16 * i;
        uint64_t packed = total(sums);
#pragma GCC unroll 4
        for (int i = 0; i < EP_LINES_AT_ONCE; i++)
            distances[first + i] += (uint16_t)(packed >> 16 * i);
    }
}

static inline ep_hidden_calls hidden(const uint64_t *a, const uint64_t *b, int64_t plane) {
    lanes ones_a = {0}, twos_a = {0}, ones_b = {0}, twos_b = {0}, missing = {0};
    for (int64_t at = 0; at < plane; at += LANES) {
        lanes missing_a = load(a + EP_MISSING * plane + at),
              missing_b = load(b + EP_MISSING * plane + at);
        ones_a += count_bits(load(a + at) & missing_b);
        twos_a += count_bits(load(a + plane + at) & missing_b);
        ones_b += count_bits(load(b + at) & missing_a);
        twos_b += count_bits(load(b + plane + at) & missing_a);
        missing += count_bits(missing_a & missing_b);
    }
    return (ep_hidden_calls){{(uint32_t)total(ones_a), (uint32_t)total(ones_b)},
                             {(uint32_t)total(twos_a), (uint32_t)total(twos_b)},
                             (uint32_t)total(missing)};
}

#endif
