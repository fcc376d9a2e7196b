/* AVX-512 with VNNI. kernel.mk gives this file its flags. */
#include "kernel/routines.h"

#ifdef __x86_64__
#define VECTOR_BYTES 64

#include "kernel/marked.h"
#include "kernel/matmul.h"

#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))

/* Two sums for each line, and what they are made from, fill the 32 registers. */
enum { MOST_AT_ONCE = 12 };
/* For each 512 calls: the usual share of missing ones. */
enum { LISTED_AT_ONCE = 3 };

/* Adds the products of four bytes to each 32-bit lane. Given the intrinsic, gcc 12 copies every sum
 * to another register and back. */
INLINE __m512i add_products(__m512i sum, __m512i plane, __m512i digits) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(plane), "v"(digits));
    return sum;
}

INLINE __m512i look_up(const nibble_table *table, int64_t code, __m512i nibbles) {
    return _mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_load_si128((void *)table->code[code])),
                               nibbles);
}

INLINE __m512i nibbles_of(__m512i bytes, bool high) {
    return _mm512_and_si512(high ? _mm512_srli_epi16(bytes, 4) : bytes, _mm512_set1_epi8(15));
}

/* The even 32-bit lanes of two vectors, or the odd. */
INLINE __m512i every_other(__m512i a, __m512i b, int odd) {
    __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_epi32(a, _mm512_add_epi32(even, _mm512_set1_epi32(odd)), b);
}

static int lines_at_once(int left) {
    return left == 16 ? 8 : left < MOST_AT_ONCE ? left : MOST_AT_ONCE;
}

typedef __m512i line_sums[MOST_AT_ONCE][2];

INLINE void clear_sums(int count, line_sums sum) {
#pragma GCC unroll 12
    for (int line = 0; line < count; line++)
        sum[line][0] = sum[line][1] = _mm512_setzero_si512();
}

/* Multiplies two vectors with `size` digits of each line: 4 or 8. */
INLINE void add_to_lines(int count, __m512i a, __m512i b, const int8_t *digits, size_t size,
                         line_sums sum) {
#pragma GCC unroll 12
    for (int64_t line = 0; line < count; line++) {
        int32_t four;
        int64_t eight;
        memcpy(size == 4 ? (void *)&four : (void *)&eight, digits + line * EP_STRIP, size);
        __m512i repeated = size == 4 ? _mm512_set1_epi32(four) : _mm512_set1_epi64(eight);
        sum[line][0] = add_products(sum[line][0], a, repeated);
        sum[line][1] = add_products(sum[line][1], b, repeated);
    }
}

/* Sets the low or high halves of 32 rows' words, and fetches half of the next rows. */
INLINE void load_halves(const uint64_t *words, int64_t half, __m512i *upper, __m512i *lower) {
    const __m512i *at = (const void *)words;
    __builtin_prefetch(at + 4 + 2 * half);
    __builtin_prefetch(at + 5 + 2 * half);
    *upper = every_other(_mm512_loadu_si512(at), _mm512_loadu_si512(at + 1), (int)half);
    *lower = every_other(_mm512_loadu_si512(at + 2), _mm512_loadu_si512(at + 3), (int)half);
}

/* For codes, or for quarters of `bytes`, which need no table. */
INLINE void sum_some_rows(int count, bool bytes, word_block words, int64_t strips,
                          const nibble_table *table, const int8_t *digits, int64_t lines,
                          listed_work *meanwhile, int32_t *sums) {
    listed_work listed = *meanwhile;
    line_sums sum;
    clear_sums(count, sum);
    for (int64_t strip = 0; strip < strips; strip++, digits += lines * EP_STRIP) {
#pragma GCC unroll 2
        for (int64_t half = 0; half < 2; half++) {
            __m512i upper, lower;
            if (!bytes)
                add_listed(&listed, LISTED_AT_ONCE, true);
            if (!bytes)
                load_halves(words.at + strip * words.stride, half, &upper, &lower);
#pragma GCC unroll 4
            for (int64_t code = 0; code < 4; code++) {
                __m512i a, b;
                if (bytes) {
                    load_halves(words.at + (4 * strip + code) * words.stride, half, &a, &b);
                } else {
                    a = look_up(table, code % 2, nibbles_of(upper, code / 2));
                    b = look_up(table, code % 2, nibbles_of(lower, code / 2));
                }
                add_to_lines(count, a, b, digits + 8 * code + 4 * half, 4, sum);
            }
        }
    }
    meanwhile->at = listed.at;
#pragma GCC unroll 12
    for (int64_t line = 0; line < count; line++) {
        _mm512_store_si512(sums + line * EP_STRIP, sum[line][0]);
        _mm512_store_si512(sums + line * EP_STRIP + 16, sum[line][1]);
    }
}

INLINE void sum_all_rows(bool bytes, word_block words, int64_t strips, const nibble_table *table,
                         const ep_digits *x, listed_work *meanwhile, int32_t *sums) {
    for (int64_t line = 0, count; line < x->lines; line += count, sums += count * EP_STRIP) {
        const int8_t *digits = x->bytes + line * EP_STRIP;
        count = lines_at_once(x->lines - (int)line);
        if (count == 12)
            sum_some_rows(12, bytes, words, strips, table, digits, x->lines, meanwhile, sums);
        else if (count == 8)
            sum_some_rows(8, bytes, words, strips, table, digits, x->lines, meanwhile, sums);
        else
            sum_some_rows(4, bytes, words, strips, table, digits, x->lines, meanwhile, sums);
    }
}

static void sum_rows(word_block words, int64_t strips, const nibble_table *table,
                     const ep_digits *x, listed_work *meanwhile, int32_t *sums) {
    sum_all_rows(false, words, strips, table, x, meanwhile, sums);
}

static void sum_byte_rows(word_block quarters, int64_t strips, const ep_digits *x, int32_t *sums) {
    sum_all_rows(true, quarters, strips, NULL, x, &(listed_work){0}, sums);
}

/* Of eight rows: lane 2b holds byte b of four, and lane 2b + 1 that of the next four. */
INLINE __m512i interleave(const uint64_t *words) {
    const __m512i pairs =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
    const __m512i spread = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    const __m512i fours =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    __m512i bytes = _mm512_shuffle_epi8(_mm512_loadu_si512(words), pairs);
    return _mm512_shuffle_epi8(_mm512_permutexvar_epi32(spread, bytes), fours);
}

static void interleave_rows(const uint64_t *words, int64_t rows, ep_thread_work *work) {
    for (int64_t i = 0; i < rows; i += 8) {
        __m512i bytes = interleave(words + i);
        _mm512_store_si512(work->interleaved[0] + 8 * i, nibbles_of(bytes, false));
        _mm512_store_si512(work->interleaved[1] + 8 * i, nibbles_of(bytes, true));
    }
}

/* Sets 16 sums for each line, from one array of interleaved nibbles or from two of `bytes`. */
INLINE void sum_some_columns(int count, bool bytes, const uint8_t *from, int64_t rows,
                             const nibble_table *table, const int8_t *digits, int64_t lines,
                             word_block ahead, listed_work *meanwhile, int32_t *sums) {
    listed_work listed = *meanwhile;
    line_sums sum;
    clear_sums(count, sum);
    for (int64_t row = 0; row < rows; row += EP_STRIP, digits += lines * EP_STRIP) {
        if (!bytes)
            add_listed(&listed, LISTED_AT_ONCE, false);
#pragma GCC unroll 4
        for (int64_t i = 0; i < EP_STRIP; i += 8) {
            __m512i a = _mm512_load_si512(from + 8 * (row + i)), b;
            if (bytes) {
                __builtin_prefetch(ahead.at + row + i, 0, 2);
                __builtin_prefetch(ahead.at + ahead.stride + row + i, 0, 2);
                b = _mm512_load_si512(from + 8 * (EP_BAND + row + i));
            } else {
                if (i < 16)
                    __builtin_prefetch(ahead.at + row / 2 + i);
                b = look_up(table, 1, a);
                a = look_up(table, 0, a);
            }
            add_to_lines(count, a, b, digits + i, 8, sum);
        }
    }
    meanwhile->at = listed.at;
#pragma GCC unroll 12
    for (int64_t line = 0; line < count; line++)
        _mm512_store_si512(sums + line * EP_STRIP,
                           _mm512_add_epi32(every_other(sum[line][0], sum[line][1], 0),
                                            every_other(sum[line][0], sum[line][1], 1)));
}

INLINE void sum_half_columns(bool bytes, const uint8_t *from, int64_t rows,
                             const nibble_table *table, const ep_digits *x, word_block ahead,
                             listed_work *meanwhile, int32_t *sums) {
    for (int64_t line = 0, count; line < x->lines; line += count, sums += count * EP_STRIP) {
        const int8_t *digits = x->bytes + line * EP_STRIP;
        count = lines_at_once(x->lines - (int)line);
        if (count == 12)
            sum_some_columns(12, bytes, from, rows, table, digits, x->lines, ahead, meanwhile,
                             sums);
        else if (count == 8)
            sum_some_columns(8, bytes, from, rows, table, digits, x->lines, ahead, meanwhile, sums);
        else
            sum_some_columns(4, bytes, from, rows, table, digits, x->lines, ahead, meanwhile, sums);
    }
}

static void sum_columns(ep_thread_work *work, int64_t rows, const nibble_table *table,
                        const ep_digits *x, const uint64_t *ahead, listed_work *meanwhile) {
    for (int64_t high = 0; high < 2; high++)
        sum_half_columns(false, work->interleaved[high], rows, table, x,
                         (word_block){ahead + high * rows / 2, 0}, meanwhile,
                         work->sums[0] + 16 * high);
}

static void sum_byte_columns(word_block quarters, int64_t rows, const ep_digits *x,
                             word_block ahead, ep_thread_work *work) {
    for (int64_t half = 0; half < 2; half++, ahead.at += 2 * ahead.stride) {
        for (int64_t q = 0; q < 2; q++)
            for (int64_t i = 0; i < rows; i += 8)
                _mm512_store_si512(work->interleaved[q] + 8 * i,
                                   interleave(quarters.at + (2 * half + q) * quarters.stride + i));
        sum_half_columns(true, (const uint8_t *)work->interleaved, rows, NULL, x, ahead,
                         &(listed_work){0}, work->sums[0] + 16 * half);
    }
}

const ep_routines ep_routines_avx512 = {ep_digits_matmul, ep_digits_matmul_t, &DIGIT_TASKS,
                                        SHARED_ROUTINES};
#endif
