/* Counting and transposing codes, compiled once by each instruction set's file after it has
 * defined VECTOR_BYTES. */
#ifndef EVENPCA_KERNEL_BITS_H
#define EVENPCA_KERNEL_BITS_H

#include "base/sizes.h"
#include "kernel/routines.h"

typedef uint64_t four_words __attribute__((vector_size(32)));

static const uint64_t EVERY_2ND = 0x5555555555555555, EVERY_4TH = 0x1111111111111111,
                      LOW_NIBBLES = 0x0f0f0f0f0f0f0f0f;

/* Three properties of a code are counted for all 32 columns at once, first in the nibbles and then
 * in the bytes of a word: its low bit, its high bit, and both. Each has a counter for the even and
 * one for the odd columns. */
enum { PROPERTIES = 3, COUNTERS = 2 * PROPERTIES, BATCHES_PER_BYTE = 255 / (EP_BATCH / 4) };

static inline void count_batch(const uint64_t *words, four_words bytes[COUNTERS][2]) {
    for (int first = 0; first < EP_BATCH; first += 32) {
        four_words nibbles[COUNTERS] = {{0}};
        for (int i = first; i < first + 32; i += 4) {
            four_words low;
            memcpy(&low, words + i, sizeof low);
            four_words property[PROPERTIES] = {low, low >> 1, low & low >> 1};
#pragma GCC unroll 6
            for (int c = 0; c < COUNTERS; c++)
                nibbles[c] += property[c / 2] >> 2 * (c % 2) & EVERY_4TH;
        }
#pragma GCC unroll 6
        for (int c = 0; c < COUNTERS; c++) {
            bytes[c][0] += nibbles[c] & LOW_NIBBLES;
            bytes[c][1] += nibbles[c] >> 4 & LOW_NIBBLES;
        }
    }
}

static inline void add_bytes(four_words bytes[COUNTERS][2], int64_t *counts) {
    for (int c = 0; c < COUNTERS; c++)
        for (int half = 0; half < 2; half++) {
            uint8_t lanes[4][8];
            memcpy(lanes, &bytes[c][half], sizeof lanes);
            for (int byte = 0; byte < 8; byte++)
                counts[(4 * byte + 2 * half + c % 2) * EP_CODES + 1 + c / 2] +=
                    lanes[0][byte] + lanes[1][byte] + lanes[2][byte] + lanes[3][byte];
        }
}

static inline void count_columns(const ep_tiles *tiles, int64_t *counts) {
    for (int64_t strip = 0; strip < ep_strips(tiles->columns); strip++) {
        int64_t *count = counts + strip * EP_STRIP * EP_CODES;
        memset(count, 0, sizeof *count * EP_STRIP * EP_CODES);
        for (int64_t first = 0; first < tiles->row_count;) {
            four_words bytes[COUNTERS][2] = {{{0}}};
            for (int b = 0; b < BATCHES_PER_BYTE && first < tiles->row_count;
                 b++, first += EP_BATCH) {
                uint64_t buffer[EP_BATCH];
                count_batch(ep_fetch_calls(tiles, strip, first, buffer), bytes);
            }
            add_bytes(bytes, count);
        }
        for (int column = 0; column < EP_STRIP; column++, count += EP_CODES) {
            count[1] -= count[3];
            count[2] -= count[3];
            count[0] = tiles->row_count - count[1] - count[2] - count[3];
        }
    }
}

typedef uint64_t words_vector __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(8)));
enum { BATCH_VECTORS = EP_BATCH * sizeof(uint64_t) / VECTOR_BYTES };

/* The number of set low bits of codes in each byte: up to 4. */
static inline words_vector count_in_bytes(words_vector low_bits) {
    words_vector nibbles = (low_bits + (low_bits >> 2)) & 0x3333333333333333;
    return (nibbles + (nibbles >> 4)) & LOW_NIBBLES;
}

static inline words_vector sum_of_bytes(words_vector bytes) {
    words_vector sums = (bytes & 0x00ff00ff00ff00ff) + (bytes >> 8 & 0x00ff00ff00ff00ff);
    sums += sums >> 16;
    return (sums + (sums >> 32)) & 0xffff;
}

static inline void count_rows(const ep_tiles *tiles, int64_t *counts) {
    enum { STRIPS_AT_ONCE = 16, LANES = EP_BATCH / BATCH_VECTORS };
    int64_t strips = ep_strips(tiles->columns);
    for (int64_t first = 0; first < strips; first += STRIPS_AT_ONCE)
        for (int64_t row = 0; row < tiles->row_count; row += EP_BATCH) {
            int64_t rows = ep_min(EP_BATCH, tiles->row_count - row);
            words_vector bytes[2][BATCH_VECTORS] = {{{0}}};
            for (int64_t strip = first; strip < ep_min(strips, first + STRIPS_AT_ONCE); strip++) {
                uint64_t buffer[EP_BATCH];
                const words_vector *words =
                    (const words_vector *)ep_fetch_calls(tiles, strip, row, buffer);
#pragma GCC unroll 8
                for (int v = 0; v < BATCH_VECTORS; v++) {
                    words_vector unlike = (words[v] ^ words[v] >> 1) & EVERY_2ND;
                    bytes[0][v] += count_in_bytes(unlike & words[v]);
                    bytes[1][v] += count_in_bytes(unlike & ~words[v]);
                }
            }
            for (int v = 0; v < BATCH_VECTORS; v++) {
                bytes[0][v] = sum_of_bytes(bytes[0][v]);
                bytes[1][v] = sum_of_bytes(bytes[1][v]);
            }
            for (int64_t i = 0; i < rows; i++) {
                counts[2 * (row + i)] += (int64_t)bytes[0][i / LANES][i % LANES];
                counts[2 * (row + i) + 1] += (int64_t)bytes[1][i / LANES][i % LANES];
            }
        }
}

typedef uint8_t bytes_vector __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(8)));
typedef uint32_t halves_vector __attribute__((vector_size(VECTOR_BYTES)));

/* Adds to the sums of a quarter's eight columns, over so few rows that a lane holds their squares.
 */
static inline void sum_quarter(const uint64_t *words, const int32_t *rows, int64_t count,
                               int64_t *sums) {
    halves_vector sum[4] = {{0}}, squares[4] = {{0}};
    for (int64_t first = 0; first < count; first += EP_BATCH) {
        uint64_t buffer[EP_BATCH];
        const bytes_vector *bytes = (const bytes_vector *)ep_fetch_words(
            words, rows + first, ep_min(EP_BATCH, count - first), buffer);
        for (int v = 0; v < BATCH_VECTORS; v++) {
            halves_vector called =
                (halves_vector)(bytes[v] & (bytes_vector)(bytes[v] != EP_BYTE_MISSING));
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                halves_vector byte = called >> 8 * k & 255;
                sum[k] += byte;
                squares[k] += byte * byte;
            }
        }
    }
    for (int64_t k = 0; k < 4; k++)
        for (int64_t lane = 0; lane < VECTOR_BYTES / 4; lane++) {
            int64_t *column = sums + (lane % 2 * 4 + k) * 2 * EP_QUARTERS;
            column[0] += sum[k][lane];
            column[1] += squares[k][lane];
        }
}

static inline void sum_bytes(const ep_tiles *strip, int64_t *sums) {
    enum { BAND = 1 << 16 };
    memset(sums, 0, sizeof *sums * 2 * EP_STRIP);
    for (int64_t q = 0; q < EP_QUARTERS; q++)
        for (int64_t first = 0; first < strip->row_count; first += BAND)
            sum_quarter(strip->words + q * (strip->stride / EP_QUARTERS), strip->rows + first,
                        ep_min(BAND, strip->row_count - first), sums + 2 * q);
}

/* The low bit of each code 1. */
static inline uint64_t missing_bits(uint64_t word) {
    return word & ~(word >> 1) & EVERY_2ND;
}

static inline void count_missing(const ep_tiles *strip, int64_t *counts) {
    for (int64_t first = 0; first < strip->row_count; first += EP_BATCH) {
        uint64_t buffer[EP_BATCH];
        const words_vector *words = (const words_vector *)ep_fetch_calls(strip, 0, first, buffer);
        words_vector bytes = {0};
        for (int v = 0; v < BATCH_VECTORS; v++)
            bytes += count_in_bytes(words[v] & ~(words[v] >> 1) & EVERY_2ND);
        bytes = sum_of_bytes(bytes);
        int64_t count = first % EP_TILE ? counts[first / EP_TILE] : 0;
        for (int lane = 0; lane < EP_BATCH / BATCH_VECTORS; lane++)
            count += (int64_t)bytes[lane];
        counts[first / EP_TILE] = count;
    }
}

/* Which words have a missing call cannot be predicted, so they are first noted without branching.
 */
static inline void list_missing(const ep_tiles *strip, uint16_t *places) {
    for (int64_t first = 0; first < strip->row_count; first += EP_TILE) {
        uint64_t bits[EP_TILE + 1];
        uint16_t row[EP_TILE + 1];
        int found = 0;
        for (int64_t at = first; at < ep_min(first + EP_TILE, strip->row_count); at += EP_BATCH) {
            uint64_t buffer[EP_BATCH];
            const uint64_t *words = ep_fetch_calls(strip, 0, at, buffer);
            for (int64_t i = 0; i < EP_BATCH; i++) {
                bits[found] = missing_bits(words[i]);
                row[found] = (uint16_t)((at + i) % EP_SPAN * EP_STRIP);
                found += bits[found] != 0;
            }
        }
        for (int left = 0; found > 0; found = left, left = 0)
            for (int i = 0; i < found; i++) {
                *places++ = (uint16_t)(row[i] + ep_slot(__builtin_ctzll(bits[i]) / 2));
                bits[left] = bits[i] & (bits[i] - 1);
                row[left] = row[i];
                left += bits[left] != 0;
            }
    }
}

/* Transposes squares of `size` x `size` items, four side by side, by swapping ever smaller corners.
 * A square's columns are `apart` places apart in `columns`. */
static inline __attribute__((always_inline)) void transpose_squares(int size,
                                                                    const uint8_t *const *columns,
                                                                    int apart, int64_t rows,
                                                                    uint64_t *words) {
    static const uint64_t keep[] = {0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff,
                                    0x0f0f0f0f0f0f0f0f, 0x3333333333333333};
    for (int64_t first = 0; first < rows; first += 4L * size) {
        four_words square[EP_STRIP];
        for (int64_t j = 0; j < size; j++)
            memcpy(&square[j], columns[j * apart] + first * 8 / size, sizeof *square);
#pragma GCC unroll 5
        for (int level = 0; level < __builtin_ctz(size); level++) {
            int side = size / 2 >> level, bits = 32 >> level;
#pragma GCC unroll 16
            for (int pair = 0; pair < size / 2; pair++) {
                int j = pair / side * 2 * side + pair % side;
                four_words differ = (square[j] >> bits ^ square[j + side]) & keep[level];
                square[j] ^= differ << bits;
                square[j + side] ^= differ;
            }
        }
        for (int64_t lane = 0, row = first; lane < 4; lane++, row += size)
            for (int64_t i = 0; i < ep_min(size, rows - row); i++)
                words[row + i] = square[i][lane];
    }
}

static inline void transpose(const uint8_t *const *columns, int64_t rows, uint64_t *words) {
    transpose_squares(EP_STRIP, columns, 1, rows, words);
}

static inline void transpose_bytes(const uint8_t *const *columns, int64_t rows, uint64_t *words) {
    for (int64_t q = 0; q < EP_QUARTERS; q++)
        transpose_squares(EP_STRIP / EP_QUARTERS, columns + q, EP_QUARTERS, rows, words + q * rows);
}

#endif
