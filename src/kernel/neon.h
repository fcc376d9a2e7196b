/* NEON, compiled once with the dot-product instructions and once without. */
#ifndef EVENPCA_KERNEL_NEON_H
#define EVENPCA_KERNEL_NEON_H

#define VECTOR_BYTES 16

#include "kernel/marked.h"
#include "kernel/matmul.h"

#include <arm_neon.h>

#define INLINE static inline __attribute__((always_inline))

/* Adds the products of each lane's four bytes with the four digits in one lane of `digits`. */
#ifdef __ARM_FEATURE_DOTPROD
#define ADD_PRODUCTS vdotq_laneq_s32
#else
#define ADD_PRODUCTS(sum, plane, digits, lane)                                                     \
    add_products(sum, plane, (int8x16_t)vdupq_laneq_s32((int32x4_t)(digits), lane))

INLINE int32x4_t add_products(int32x4_t sum, int8x16_t plane, int8x16_t digits) {
    int16x8_t low = vmull_s8(vget_low_s8(plane), vget_low_s8(digits));
    return sum + vpaddq_s32(vpaddlq_s16(low), vpaddlq_s16(vmull_high_s8(plane, digits)));
}
#endif

/* A block of 32 digits takes eight steps. Each has two vectors, which make eight sums. */
typedef struct {
    int8x16_t at[8][2];
} unpacked;

/* The products are signed, so a byte of dosage takes part less this. */
enum { BYTE_BIAS = 128 };

INLINE int8x16_t biased(uint8x16_t bytes) {
    return (int8x16_t)(bytes ^ BYTE_BIAS);
}

INLINE int8x16_t look_up(const nibble_table *table, int64_t code, uint8x16_t nibbles) {
    return vqtbl1q_s8(vld1q_s8(table->code[code]), nibbles);
}

/* Adds to eight sums of each line. */
INLINE void add_block(const unpacked *plane, int bias, const int8_t *digits, int64_t lines,
                      int32_t *sums) {
    for (int64_t line = 0; line < lines; line++, digits += EP_STRIP, sums += EP_STRIP) {
        int8x16_t halves[] = {vld1q_s8(digits), vld1q_s8(digits + 16)};
        int32_t restored = bias * (vaddlvq_s8(halves[0]) + vaddlvq_s8(halves[1]));
#pragma GCC unroll 2
        for (int64_t side = 0; side < 2; side++) {
            int32x4_t sum = vld1q_s32(sums + 4 * side) + restored;
#pragma GCC unroll 2
            for (int64_t half = 0; half < 2; half++) {
                sum = ADD_PRODUCTS(sum, plane->at[4 * half][side], halves[half], 0);
                sum = ADD_PRODUCTS(sum, plane->at[4 * half + 1][side], halves[half], 1);
                sum = ADD_PRODUCTS(sum, plane->at[4 * half + 2][side], halves[half], 2);
                sum = ADD_PRODUCTS(sum, plane->at[4 * half + 3][side], halves[half], 3);
            }
            vst1q_s32(sums + 4 * side, sum);
        }
    }
}

/* The low or high halves of four rows' words. */
INLINE uint8x16_t load_halves(const uint64_t *words, bool high) {
    uint32x4_t a = (uint32x4_t)vld1q_u64(words), b = (uint32x4_t)vld1q_u64(words + 2);
    return (uint8x16_t)(high ? vuzp2q_u32(a, b) : vuzp1q_u32(a, b));
}

static void sum_rows(word_block words, int64_t strips, const nibble_table *table,
                     const ep_digits *x, listed_work *meanwhile, int32_t *sums) {
    (void)meanwhile;
    memset(sums, 0, sizeof *sums * x->lines * EP_STRIP);
    for (int64_t strip = 0; strip < strips; strip++, words.at += words.stride)
        for (int64_t row = 0; row < EP_STRIP; row += 8) {
            unpacked plane;
#pragma GCC unroll 16
            for (int64_t i = 0; i < 16; i++) {
                int64_t step = i / 2, side = i % 2;
                uint8x16_t bytes = load_halves(words.at + row + 4 * side, step % 2);
                plane.at[step][side] =
                    look_up(table, step / 2 % 2, step < 4 ? bytes & 15 : bytes >> 4);
            }
            add_block(&plane, 0, x->bytes + strip * x->lines * EP_STRIP, x->lines, sums + row);
        }
}

static void sum_byte_rows(word_block quarters, int64_t strips, const ep_digits *x, int32_t *sums) {
    memset(sums, 0, sizeof *sums * x->lines * EP_STRIP);
    for (int64_t strip = 0; strip < strips; strip++, quarters.at += EP_QUARTERS * quarters.stride)
        for (int64_t row = 0; row < EP_STRIP; row += 8) {
            unpacked plane;
#pragma GCC unroll 16
            for (int64_t i = 0; i < 16; i++) {
                int64_t step = i / 2, side = i % 2;
                const uint64_t *words = quarters.at + step / 2 * quarters.stride + row + 4 * side;
                plane.at[step][side] = biased(load_halves(words, step % 2));
            }
            add_block(&plane, BYTE_BIAS, x->bytes + strip * x->lines * EP_STRIP, x->lines,
                      sums + row);
        }
}

/* Lane b holds byte 4 side + b of four rows. */
INLINE uint8x16_t interleave(const uint64_t *words, int64_t side) {
    const uint8x16_t places = {0, 8, 16, 24, 1, 9, 17, 25, 2, 10, 18, 26, 3, 11, 19, 27};
    return vqtbl2q_u8(vld1q_u8_x2((const uint8_t *)words), places + (uint8_t)(4 * side));
}

static void interleave_rows(const uint64_t *words, int64_t rows, ep_thread_work *work) {
    for (int64_t i = 0; i < rows / 2; i++) {
        uint8x16_t bytes = interleave(words + i / 2 * 4, i % 2);
        vst1q_u8(work->interleaved[0] + 16 * i, bytes & 15);
        vst1q_u8(work->interleaved[1] + 16 * i, bytes >> 4);
    }
}

static void sum_columns(ep_thread_work *work, int64_t rows, const nibble_table *table,
                        const ep_digits *x, const uint64_t *ahead, listed_work *meanwhile) {
    (void)meanwhile;
    memset(work->sums, 0, sizeof *work->sums * x->lines);
    for (int64_t first = 0; first < rows; first += EP_STRIP)
        for (int64_t code = 0; code < 4; code++) {
            const uint8_t *nibbles = work->interleaved[code / 2] + 8 * first;
            unpacked plane;
            __builtin_prefetch(ahead + first + 8 * code, 0, 2);
#pragma GCC unroll 16
            for (int64_t i = 0; i < 16; i++)
                plane.at[i / 2][i % 2] = look_up(table, code % 2, vld1q_u8(nibbles + 16 * i));
            add_block(&plane, 0, x->bytes + first * x->lines, x->lines, work->sums[0] + 8 * code);
        }
}

static void sum_byte_columns(word_block quarters, int64_t rows, const ep_digits *x,
                             word_block ahead, ep_thread_work *work) {
    memset(work->sums, 0, sizeof *work->sums * x->lines);
    for (int64_t q = 0; q < EP_QUARTERS; q++)
        for (int64_t first = 0; first < rows; first += EP_STRIP) {
            const uint64_t *words = quarters.at + q * quarters.stride + first;
            unpacked plane;
            for (int64_t row = first; row < first + EP_STRIP; row += 8)
                __builtin_prefetch(ahead.at + q * ahead.stride + row, 0, 2);
#pragma GCC unroll 16
            for (int64_t i = 0; i < 16; i++)
                plane.at[i / 2][i % 2] = biased(interleave(words + i / 2 * 4, i % 2));
            add_block(&plane, BYTE_BIAS, x->bytes + first * x->lines, x->lines,
                      work->sums[0] + 8 * q);
        }
}

#endif
