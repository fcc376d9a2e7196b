#include "matrix/marker_lines.h"

#include "base/compare.h"
#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

/* What a rank of that process row sends of one marker: its two planes, and then the numbers. */
static int64_t message_words(const ep_marker_lines *self, int row) {
    return 2 * (self->first_block[row + 1] - self->first_block[row]) * EP_BLOCK_WORDS +
           self->mine.columns;
}

/* Collective. */
static void find_owners(ep_marker_lines *self, const int64_t *marker, int64_t count) {
    const ep_matrix *matrix = self->view->matrix;
    for (int64_t k = 0, next = 0; k < count; k++) {
        const int64_t *mine = next < matrix->columns && matrix->marker[next] == marker[k]
                                  ? matrix->marker + next
                                  : bsearch(marker + k, matrix->marker, matrix->columns,
                                            sizeof *marker, ep_compare_int64s);
        self->column[k] = mine ? ep_int(mine - matrix->marker) : -1;
        self->owner[k] = mine ? matrix->grid->my_column : 0;
        next = mine ? self->column[k] + 1 : next;
    }
    ep_comm_reduce(&matrix->grid->row, self->owner, count, EP_INT32, EP_MAX);
}

int ep_marker_lines_init(ep_marker_lines *self, const ep_view *view, const int64_t *marker,
                         int64_t count, ep_dense numbers, int64_t most, ep_error *err) {
    const ep_grid *grid = view->matrix->grid;
    *self = (ep_marker_lines){.view = view, .mine = numbers, .padding = -view->row_count};
    ep_pool *pool = &self->pool;
    self->owner = ep_alloc(pool, count, sizeof *self->owner);
    self->column = ep_alloc(pool, count, sizeof *self->column);
    self->first_block = ep_alloc(pool, grid->rows + 1, sizeof *self->first_block);
    self->send_start = ep_alloc(pool, grid->all.size + 1, sizeof *self->send_start);
    self->receive_start = ep_alloc(pool, grid->all.size + 1, sizeof *self->receive_start);
    self->cursor = ep_alloc(pool, grid->all.size, sizeof *self->cursor);
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    find_owners(self, marker, count);
    for (int p = grid->my_row + 1; p <= grid->rows; p++)
        self->first_block[p] = ep_ceil_div(view->row_count, EP_BLOCK_BITS);
    ep_comm_reduce(&grid->column, self->first_block, grid->rows + 1, EP_INT64, EP_SUM);
    ep_comm_reduce(&grid->column, &self->padding, 1, EP_INT64, EP_SUM);
    self->blocks = self->first_block[grid->rows];
    self->padding += self->blocks * EP_BLOCK_BITS;
    int64_t words = 2 * self->blocks * EP_BLOCK_WORDS;
    self->planes = ep_alloc(pool, most * words, sizeof *self->planes);
    self->numbers = ep_dense_new(pool, most, numbers.columns);
    self->incoming =
        ep_alloc(pool, most * (words + grid->rows * numbers.columns), sizeof *self->incoming);
    return ep_comm_check(&grid->all, pool, err);
}

void ep_marker_lines_free(ep_marker_lines *self) {
    ep_pool_free(&self->pool);
}

static void measure_messages(const ep_marker_lines *self, const ep_range *run) {
    const ep_grid *grid = self->view->matrix->grid;
    memset(self->cursor, 0, grid->columns * sizeof *self->cursor);
    for (int64_t k = run[grid->all.rank].first; k < run[grid->all.rank].end; k++)
        self->cursor[self->owner[k]]++;
    for (int r = 0; r < grid->all.size; r++) {
        int64_t mine = 0;
        for (int64_t k = run[r].first; k < run[r].end; k++)
            mine += self->column[k] >= 0;
        self->send_start[r + 1] = self->send_start[r] + mine * message_words(self, grid->my_row);
        self->receive_start[r + 1] =
            self->receive_start[r] +
            self->cursor[r % grid->columns] * message_words(self, r / grid->columns);
    }
}

/* Writes the messages of the first of these columns, and of those after it in the same strip. */
static void pack_strip(const ep_marker_lines *self, const uint64_t *strip, const int32_t *column,
                       int64_t count, uint64_t *to) {
    const ep_view *view = self->view;
    int64_t blocks = ep_ceil_div(view->row_count, EP_BLOCK_BITS), same = 1;
    int64_t words = message_words(self, view->matrix->grid->my_row);
    while (same < count && column[same] / EP_STRIP == column[0] / EP_STRIP)
        same++;
    for (int64_t b = 0; b < blocks; b++) {
        uint64_t bits[2 * EP_STRIP][EP_BLOCK_WORDS];
        ep_planes_split(&view->matrix->kernel, strip, view->rows + b * EP_BLOCK_BITS,
                        ep_min(EP_BLOCK_BITS, view->row_count - b * EP_BLOCK_BITS), *bits);
        for (int64_t k = 0; k < same; k++)
            for (int high = 0; high < 2; high++)
                memcpy(to + k * words + (high * blocks + b) * EP_BLOCK_WORDS,
                       bits[2 * (column[k] % EP_STRIP) + high], sizeof *bits);
    }
    for (int64_t k = 0; k < same; k++)
        memcpy(to + k * words + 2 * blocks * EP_BLOCK_WORDS, ep_dense_row(self->mine, column[k]),
               self->mine.columns * sizeof(double));
}

/* A strip is split when the first of its markers is met, so a sorted input is read once. */
static int pack(const ep_marker_lines *self, const ep_range *run, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = self->view->matrix;
    int64_t words = message_words(self, matrix->grid->my_row), count = 0;
    int32_t *column =
        ep_alloc(&scratch, self->send_start[matrix->grid->all.size] / words, sizeof *column);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int r = 0; r < matrix->grid->all.size; r++)
        for (int64_t k = run[r].first; k < run[r].end; k++)
            if (self->column[k] >= 0)
                column[count++] = self->column[k];
    int failed = 0;
#pragma omp parallel for schedule(static)                                                          \
    reduction(|                                                                                    \
              : failed) if (ep_matrix_reads_in_place(matrix))
    for (int64_t k = 0; k < count; k++) {
        const uint64_t *strip;
        if (failed || (k > 0 && column[k] / EP_STRIP == column[k - 1] / EP_STRIP))
            continue;
        failed = ep_matrix_read_calls(matrix, column[k] / EP_STRIP, &strip, err);
        if (!failed)
            pack_strip(self, strip, column + k, count - k, self->outgoing + k * words);
    }
    return failed;
}

static void unpack(const ep_marker_lines *self, ep_range run) {
    const ep_grid *grid = self->view->matrix->grid;
    int64_t plane = self->blocks * EP_BLOCK_WORDS;
    memcpy(self->cursor, self->receive_start, grid->all.size * sizeof *self->cursor);
    for (int64_t k = run.first; k < run.end; k++)
        for (int p = 0; p < grid->rows; p++) {
            int64_t *cursor = self->cursor + (int64_t)p * grid->columns + self->owner[k];
            int64_t first = self->first_block[p] * EP_BLOCK_WORDS,
                    words = self->first_block[p + 1] * EP_BLOCK_WORDS - first;
            const uint64_t *from = self->incoming + *cursor;
            uint64_t *to = self->planes + (k - run.first) * 2 * plane + first;
            memcpy(to, from, words * sizeof *from);
            memcpy(to + plane, from + words, words * sizeof *from);
            memcpy(ep_dense_row(self->numbers, k - run.first), from + 2 * words,
                   self->numbers.columns * sizeof(double));
            *cursor += message_words(self, p);
        }
}

int ep_marker_lines_fetch(ep_marker_lines *self, const ep_range *run, ep_error *err) {
    const ep_comm *all = &self->view->matrix->grid->all;
    measure_messages(self, run);
    bool alone = all->size == 1;
    self->outgoing = alone ? self->incoming
                           : ep_grow(&self->pool, self->outgoing, self->send_start[all->size],
                                     sizeof *self->outgoing);
    if (ep_comm_agree(all, ep_pool_check(&self->pool, err) || pack(self, run, err), err) ||
        (!alone && ep_comm_alltoallv(all, self->outgoing, self->send_start, self->incoming,
                                     self->receive_start, err)))
        return 1;
    unpack(self, run[all->rank]);
    return 0;
}

void ep_marker_lines_put(const ep_marker_lines *self, int64_t marker, bool flipped,
                         ep_plane_lines lines, int64_t line) {
    int64_t plane = self->blocks * EP_BLOCK_WORDS;
    const uint64_t *low = self->planes + marker * 2 * plane;
    ep_planes_fill(lines, line, low, low + plane, flipped);
}
