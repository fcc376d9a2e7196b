/* AVX2. kernel.mk gives this file its flags. */
#include "kernel/routines.h"

#ifdef __x86_64__
#define VECTOR_BYTES 32

#include "kernel/marked.h"
#include "kernel/matmul.h"

#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))

/* Sums are 16 bits wide, and a step of codes adds -512 to 508 to one. */
enum { MOST_STEPS = 64, AT_ONCE = 4 };

/* Two vectors of a plane for each step, unpacked once for all lines. */
typedef struct {
    __m256i at[MOST_STEPS][2];
} unpacked;

INLINE __m256i look_up(const nibble_table *table, int64_t code, __m256i nibbles) {
    return _mm256_shuffle_epi8(
        _mm256_broadcastsi128_si256(_mm_load_si128((void *)table->code[code])), nibbles);
}

INLINE __m256i nibbles_of(__m256i bytes, bool high) {
    return _mm256_and_si256(high ? _mm256_srli_epi16(bytes, 4) : bytes, _mm256_set1_epi8(15));
}

/* In assembly, since gcc would otherwise regroup the sums and run out of registers. */
INLINE __m256i add_products(__m256i sum, __m256i plane, __m256i digits) {
    __asm__("vpaddw %1, %0, %0" : "+x"(sum) : "x"(_mm256_maddubs_epi16(plane, digits)));
    return sum;
}

/* Adds `weight` times the products to 16 sums of each line. A block of 32 digits takes eight steps.
 */
INLINE void add_blocks(const unpacked *plane, int64_t blocks, int16_t weight, const int8_t *digits,
                       int64_t lines, int32_t *sums) {
    for (int64_t first = 0; first < lines; first += AT_ONCE) {
        __m256i sum[AT_ONCE][2] = {{{0}}};
        for (int64_t block = 0; block < blocks; block++) {
            const int8_t *at = digits + (block * lines + first) * EP_STRIP;
#pragma GCC unroll 8
            for (int64_t step = 0; step < 8; step++) {
                __m256i a = plane->at[8 * block + step][0], b = plane->at[8 * block + step][1];
#pragma GCC unroll 4
                for (int64_t line = 0; line < AT_ONCE; line++) {
                    int32_t four;
                    memcpy(&four, at + line * EP_STRIP + 4 * step, sizeof four);
                    sum[line][0] = add_products(sum[line][0], a, _mm256_set1_epi32(four));
                    sum[line][1] = add_products(sum[line][1], b, _mm256_set1_epi32(four));
                }
            }
        }
#pragma GCC unroll 8
        for (int64_t i = 0; i < 2L * AT_ONCE; i++) {
            __m256i *to = (__m256i *)(sums + (first + i / 2) * EP_STRIP) + i % 2;
            *to = _mm256_add_epi32(*to,
                                   _mm256_madd_epi16(sum[i / 2][i % 2], _mm256_set1_epi16(weight)));
        }
    }
}

/* One block of whole bytes, whose products would overflow, so their nibbles take turns. */
INLINE void add_byte_block(__m256i bytes[8][2], const int8_t *digits, int64_t lines,
                           int32_t *sums) {
    for (int high = 0; high < 2; high++) {
        unpacked plane;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            plane.at[i / 2][i % 2] = nibbles_of(bytes[i / 2][i % 2], high);
        add_blocks(&plane, 1, high ? 16 : 1, digits, lines, sums);
    }
}

/* The low or high halves of eight rows' words. */
INLINE __m256i load_halves(const uint64_t *words, bool high) {
    __m256 a = _mm256_loadu2_m128((const void *)(words + 4), (const void *)words);
    __m256 b = _mm256_loadu2_m128((const void *)(words + 6), (const void *)(words + 2));
    return (__m256i)(high ? _mm256_shuffle_ps(a, b, 0xdd) : _mm256_shuffle_ps(a, b, 0x88));
}

/* Eight rows of a strip become vector `side` of its eight steps. */
INLINE void unpack_rows(const uint64_t *words, const nibble_table *table, __m256i (*steps)[2],
                        int64_t side) {
    __m256i halves[] = {load_halves(words, false), load_halves(words, true)};
#pragma GCC unroll 8
    for (int64_t step = 0; step < 8; step++)
        steps[step][side] = look_up(table, step / 2 % 2, nibbles_of(halves[step % 2], step / 4));
}

static void sum_rows(word_block words, int64_t strips, const nibble_table *table,
                     const ep_digits *x, listed_work *meanwhile, int32_t *sums) {
    (void)meanwhile;
    memset(sums, 0, sizeof *sums * x->lines * EP_STRIP);
    for (int64_t first = 0; first < strips; first += MOST_STEPS / 8)
        for (int64_t row = 0; row < EP_STRIP; row += 16) {
            int64_t blocks = ep_min(MOST_STEPS / 8, strips - first);
            unpacked plane;
            for (int64_t block = 0; block < blocks; block++)
                for (int64_t side = 0; side < 2; side++) {
                    const uint64_t *at = words.at + (first + block) * words.stride + row + 8 * side;
                    __builtin_prefetch(at + EP_STRIP);
                    unpack_rows(at, table, plane.at + 8 * block, side);
                }
            add_blocks(&plane, blocks, 1, x->bytes + first * x->lines * EP_STRIP, x->lines,
                       sums + row);
        }
}

static void sum_byte_rows(word_block quarters, int64_t strips, const ep_digits *x, int32_t *sums) {
    memset(sums, 0, sizeof *sums * x->lines * EP_STRIP);
    for (int64_t strip = 0; strip < strips; strip++)
        for (int64_t row = 0; row < EP_STRIP; row += 16) {
            __m256i bytes[8][2];
#pragma GCC unroll 8
            for (int64_t i = 0; i < 2L * EP_QUARTERS; i++) {
                int64_t q = i / 2, side = i % 2;
                const uint64_t *at =
                    quarters.at + (4 * strip + q) * quarters.stride + row + 8 * side;
                __builtin_prefetch(at + EP_STRIP);
                bytes[2 * q][side] = load_halves(at, false);
                bytes[2 * q + 1][side] = load_halves(at, true);
            }
            add_byte_block(bytes, x->bytes + strip * x->lines * EP_STRIP, x->lines, sums + row);
        }
}

/* Lane b holds byte b of four rows. */
INLINE __m256i interleave(const uint64_t *words) {
    const __m256i halves = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    const __m256i fours = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
    __m256i bytes = _mm256_loadu_si256((const void *)words);
    return _mm256_shuffle_epi8(_mm256_permutevar8x32_epi32(bytes, halves), fours);
}

static void interleave_rows(const uint64_t *words, int64_t rows, ep_thread_work *work) {
    for (int64_t i = 0; i < rows; i += 4) {
        __m256i bytes = interleave(words + i);
        _mm256_store_si256((void *)(work->interleaved[0] + 8 * i), nibbles_of(bytes, false));
        _mm256_store_si256((void *)(work->interleaved[1] + 8 * i), nibbles_of(bytes, true));
    }
}

static void sum_columns(ep_thread_work *work, int64_t rows, const nibble_table *table,
                        const ep_digits *x, const uint64_t *ahead, listed_work *meanwhile) {
    (void)meanwhile;
    memset(work->sums, 0, sizeof *work->sums * x->lines);
    for (int64_t first = 0; first < rows; first += 4L * MOST_STEPS)
        for (int64_t high = 0; high < 2; high++) {
            const __m256i *nibbles = (const void *)(work->interleaved[high] + 8 * first);
            int64_t steps = ep_min(MOST_STEPS, (rows - first) / 4);
            unpacked plane;
            for (int64_t step = 0; step < steps; step++) {
                __builtin_prefetch(ahead + first + 2 * (high * steps + step), 0, 2);
                plane.at[step][0] = look_up(table, 0, nibbles[step]);
                plane.at[step][1] = look_up(table, 1, nibbles[step]);
            }
            add_blocks(&plane, steps / 8, 1, x->bytes + first * x->lines, x->lines,
                       work->sums[0] + 16 * high);
        }
}

static void sum_byte_columns(word_block quarters, int64_t rows, const ep_digits *x,
                             word_block ahead, ep_thread_work *work) {
    memset(work->sums, 0, sizeof *work->sums * x->lines);
    for (int64_t half = 0; half < 2; half++)
        for (int64_t first = 0; first < rows; first += EP_STRIP) {
            __m256i bytes[8][2];
#pragma GCC unroll 16
            for (int64_t i = 0; i < 16; i++) {
                int64_t q = 2 * half + i % 2, row = first + i / 2 * 4;
                if (row % 8 == 0)
                    __builtin_prefetch(ahead.at + q * ahead.stride + row, 0, 2);
                bytes[i / 2][i % 2] = interleave(quarters.at + q * quarters.stride + row);
            }
            add_byte_block(bytes, x->bytes + first * x->lines, x->lines, work->sums[0] + 16 * half);
        }
}

const ep_routines ep_routines_avx2 = {ep_digits_matmul, ep_digits_matmul_t, &DIGIT_TASKS,
                                      SHARED_ROUTINES};
#endif
