/* Each code of each column has a random number, and each row a random odd factor. The hash is the
 * sum of their products modulo 2^64, so it can be added up in any order, a byte at a time. */
#include "base/random.h"
#include "base/sizes.h"
#include "kernel/dosages.h"
#include "matrix/view.h"

enum { BYTES = sizeof(uint64_t), BYTE_VALUES = 256, BYTE_CALLS = 4 };

/* A column has one random number, which its dosage's byte multiplies. */
static uint64_t hash_dosages(const ep_tiles *strip, const uint64_t *row_key,
                             const uint64_t *column_key) {
    uint64_t hash = 0;
    for (int64_t c = 0; c < strip->columns; c++) {
        const uint8_t *bytes = ep_dosage_column(strip, c);
        uint64_t sum = 0;
        for (int64_t i = 0; i < strip->row_count; i++)
            sum += (row_key[i] | 1) * (bytes[8L * strip->rows[i]] + 1U);
        hash += (ep_random_stream(column_key[c], EP_CODES).state | 1) * sum;
    }
    return hash;
}

static uint64_t hash_calls(const ep_tiles *strip, const uint64_t *row_key,
                           const uint64_t *column_key) {
    uint64_t table[BYTES][BYTE_VALUES] = {{0}}, hash = 0;
    for (int64_t c = 0; c < strip->columns; c++) {
        uint64_t number[EP_CODES];
        for (int code = 0; code < EP_CODES; code++)
            number[code] = ep_random_stream(column_key[c], code).state;
        for (int byte = 0; byte < BYTE_VALUES; byte++)
            table[c / BYTE_CALLS][byte] += number[byte >> 2 * (c % BYTE_CALLS) & 3];
    }
    for (int64_t i = 0; i < strip->row_count; i++) {
        uint64_t word = strip->words[strip->rows[i]], sum = 0;
#pragma GCC unroll 8
        for (int b = 0; b < BYTES; b++)
            sum += table[b][word >> 8 * b & 0xff];
        hash += (row_key[i] | 1) * sum;
    }
    return hash;
}

int ep_view_hash(const ep_view *view, const uint64_t *row_key, const uint64_t *column_key,
                 uint64_t *hash, ep_error *err) {
    uint64_t sum = 0;
    ep_pass pass = {.view = view, .err = err};
    while (ep_pass_next(&pass)) {
#pragma omp parallel for schedule(static) reduction(+ : sum)
        for (int64_t column = 0; column < pass.tiles.columns; column += EP_STRIP) {
            ep_tiles strip = pass.tiles;
            strip.words += column / EP_STRIP * strip.stride;
            strip.columns = ep_min(EP_STRIP, strip.columns - column);
            sum += (strip.dosages ? hash_dosages : hash_calls)(&strip, row_key,
                                                               column_key + pass.first + column);
        }
    }
    ep_comm_reduce(&view->matrix->grid->all, &sum, 1, EP_UINT64, EP_SUM);
    *hash = sum;
    return ep_pass_end(&pass);
}
