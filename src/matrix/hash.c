/* Each code of each column has a random number, and each row a random odd factor. The hash is the
 * sum of their products modulo 2^64, so it can be added up in any order, a byte at a time. */
#include "base/random.h"
#include "base/sizes.h"
#include "matrix/view.h"

enum { BYTES = sizeof(uint64_t), BYTE_VALUES = 256, BYTE_CALLS = 4 };

static uint64_t hash_strip(const ep_view *view, const uint64_t *row_key, const uint64_t *column_key,
                           int64_t columns, const uint64_t *words) {
    uint64_t table[BYTES][BYTE_VALUES] = {{0}}, hash = 0;
    for (int64_t c = 0; c < columns; c++) {
        uint64_t number[EP_CODES];
        for (int code = 0; code < EP_CODES; code++)
            number[code] = ep_random_stream(column_key[c], code).state;
        for (int byte = 0; byte < BYTE_VALUES; byte++)
            table[c / BYTE_CALLS][byte] += number[byte >> 2 * (c % BYTE_CALLS) & 3];
    }
    for (int64_t i = 0; i < view->row_count; i++) {
        uint64_t word = words[view->rows[i]], sum = 0;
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
        for (int64_t column = 0; column < pass.tiles.columns; column += EP_STRIP)
            sum += hash_strip(view, row_key, column_key + pass.first + column,
                              ep_min(EP_STRIP, pass.tiles.columns - column),
                              pass.tiles.words + column / EP_STRIP * pass.tiles.stride);
    }
    ep_comm_reduce(&view->matrix->grid->all, &sum, 1, MPI_UINT64_T, MPI_SUM);
    *hash = sum;
    return ep_pass_end(&pass);
}
