/* Keeps chosen columns of a matrix, in place or in a copy. */
#include "base/sizes.h"
#include "matrix/matrix.h"

#include <string.h>

/* Rows that a thread takes at a time. They stay in its cache while each column is moved. */
enum { CHUNK = 1024, THREADED_FROM_ROWS = 4 * CHUNK };

/* Copies `count` bits of each word into still empty bits of another. */
static void move_bits(const uint64_t *from, int first, int count, uint64_t *to, int place,
                      int64_t rows) {
    uint64_t mask = ~(uint64_t)0 >> (64 - count);
#pragma omp simd
    for (int64_t i = 0; i < rows; i++)
        to[i] |= (from[i] >> first & mask) << place;
}

/* Copies `count` columns of one strip into the still empty columns of another. Those that share a
 * quarter of dosages move together. */
static void move_columns(const ep_matrix *matrix, const uint64_t *from, int first, int count,
                         uint64_t *to, int place, int64_t rows) {
    int depth = (int)ep_strip_depth(matrix->dosages), bits = 2 * depth;
    for (int k = 0; k < depth && k < count; k++)
        move_bits(from + (first + k) % depth * matrix->rows, (first + k) / depth * bits,
                  (count - k + depth - 1) / depth * bits, to + (place + k) % depth * matrix->rows,
                  (place + k) / depth * bits, rows);
}

/* Adds a strip's marked columns after the `kept` so far. */
static void take_columns(const ep_matrix *matrix, const uint64_t *words, const bool *marks,
                         int width, int64_t kept, uint64_t *built) {
#pragma omp parallel for schedule(static) if (matrix->rows >= THREADED_FROM_ROWS)
    for (int64_t row = 0; row < matrix->rows; row += CHUNK)
        for (int j = 0, taken = 0, run; j < width; j += run + !run, taken += run) {
            int place = (int)((kept + taken) % EP_STRIP);
            uint64_t *to = built + (kept + taken) / EP_STRIP % 2 * matrix->store.rows;
            for (run = 0; j + run < width && place + run < EP_STRIP && marks[j + run];)
                run++;
            if (run)
                move_columns(matrix, words + row, j, run, to + row, place,
                             ep_min(CHUNK, matrix->rows - row));
        }
}

static int put_strip(ep_store *to, int64_t strip, uint64_t *built, ep_error *err) {
    uint64_t *finished = built + strip % 2 * to->rows, *room;
    if ((strip >= to->strips && ep_store_room(to, strip, &room, err)) ||
        ep_store_write(to, strip, 1, finished, err))
        return 1;
    memset(finished, 0, to->rows * sizeof *finished);
    return 0;
}

/* From column `kept` on, a multiple of EP_STRIP. New strips are built in the two halves of `built`
 * by turns, and each is written only after the old strip that finished it has been read to its end,
 * so the two stores may be one. */
static int move_strips(ep_matrix *from, const bool *keep, int64_t kept, ep_store *to,
                       ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    uint64_t *built = ep_alloc(&scratch, 2 * from->store.rows, sizeof *built);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t first = kept; first < from->columns; first += EP_STRIP) {
        int width = ep_int(ep_min(EP_STRIP, from->columns - first));
        int64_t strip = kept / EP_STRIP;
        const uint64_t *words;
        if (!memchr(keep + first, true, width))
            continue;
        if (ep_store_read(&from->store, first / EP_STRIP, 1, &words, err))
            return 1;
        take_columns(from, words, keep + first, width, kept, built);
        for (int j = 0; j < width; j++)
            kept += keep[first + j];
        if (kept / EP_STRIP > strip && put_strip(to, strip, built, err))
            return 1;
    }
    return kept % EP_STRIP != 0 && put_strip(to, kept / EP_STRIP, built, err);
}

/* Collective. The two may be one matrix. */
static void number_kept(const ep_matrix *from, const bool *keep, ep_matrix *to) {
    int64_t kept = 0;
    for (int64_t j = 0; j < from->columns; j++)
        if (keep[j])
            to->marker[kept++] = from->marker[j];
    to->markers = to->columns = kept;
    ep_comm_reduce(&to->grid->row, &to->markers, 1, EP_INT64, EP_SUM);
}

int ep_matrix_compact(ep_matrix *matrix, const bool *keep, ep_error *err) {
    const bool *dropped = memchr(keep, false, matrix->columns);
    int failed = dropped && move_strips(matrix, keep, (dropped - keep) / EP_STRIP * EP_STRIP,
                                        &matrix->store, err);
    if (ep_comm_agree(&matrix->grid->all, failed, err))
        return 1;
    number_kept(matrix, keep, matrix);
    ep_store_trim(&matrix->store, ep_strips(matrix->columns));
    return 0;
}

int ep_matrix_copy(ep_matrix *copy, ep_matrix *source, const bool *keep, ep_error *err) {
    int64_t kept = 0;
    for (int64_t j = 0; j < source->columns; j++)
        kept += keep[j];
    *copy = *source;
    copy->pool = (ep_pool){0};
    copy->budget = ep_max(0, source->budget - ep_store_resident_bytes(&source->store));
    copy->marker = ep_alloc(&copy->pool, kept, sizeof *copy->marker);
    ep_store_init(&copy->store, source->store.rows, 1, ep_strips(kept), copy->budget,
                  source->store.folder, source->grid->log);
    int failed = ep_pool_check(&copy->pool, err) || move_strips(source, keep, 0, &copy->store, err);
    if (ep_comm_agree(&source->grid->all, failed, err))
        return 1;
    number_kept(source, keep, copy);
    return 0;
}
