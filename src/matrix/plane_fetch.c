#include "matrix/plane_fetch.h"

#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PER_COLUMN = 512, THREADED_FROM_BLOCKS = 64 };

typedef struct ep_plane_fetch_task {
    int64_t column, slot; /* the slot counts this rank's markers in the order of the fetch */
} task;

static int64_t marker_words(const ep_plane_fetch *fetch, int rank) {
    return (fetch->first_block[rank + 1] - fetch->first_block[rank]) * 2 * EP_BLOCK_WORDS;
}

int ep_plane_fetch_init(ep_plane_fetch *fetch, const ep_view *view, int64_t bytes, ep_error *err) {
    const ep_grid *grid = view->matrix->grid;
    int ranks = grid->columns;
    int64_t blocks = ep_ceil_div(view->row_count, EP_BLOCK_BITS), tallest = blocks;
    ep_comm_reduce(&grid->column, &tallest, 1, EP_INT64, EP_MAX);
    int64_t fit = bytes / (2 * ep_max(1, tallest) * EP_BLOCK_BITS / 4);
    *fetch = (ep_plane_fetch){
        .most = ep_max(1, ep_min(fit, (int64_t)MOST_PER_COLUMN * ranks) / EP_LINE_BATCH) *
                EP_LINE_BATCH,
        .widest = ep_ceil_div(tallest, ranks),
        .padding = blocks * EP_BLOCK_BITS - view->row_count,
        .view = view};
    ep_comm_reduce(&grid->column, &fetch->padding, 1, EP_INT64, EP_SUM);

    ep_pool *pool = &fetch->pool;
    int64_t block_words = fetch->most * 2 * EP_BLOCK_WORDS;
    fetch->planes = ep_alloc(pool, fetch->most, sizeof *fetch->planes);
    fetch->owner = ep_alloc(pool, fetch->most, sizeof *fetch->owner);
    fetch->tasks = ep_alloc(pool, fetch->most, sizeof *fetch->tasks);
    fetch->first_block = ep_alloc(pool, ranks + 1, sizeof(int64_t));
    fetch->send_start = ep_alloc(pool, ranks + 1, sizeof(int64_t));
    fetch->receive_start = ep_alloc(pool, ranks + 1, sizeof(int64_t));
    fetch->taken = ep_alloc(pool, ranks, sizeof(int64_t));
    fetch->outgoing = ep_alloc(pool, blocks * block_words, sizeof(uint64_t));
    fetch->incoming = ranks == 1 ? fetch->outgoing
                                 : ep_alloc(pool, fetch->widest * block_words, sizeof(uint64_t));
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    for (int r = 0; r <= ranks; r++)
        fetch->first_block[r] = blocks * r / ranks;
    fetch->blocks = fetch->first_block[grid->my_column + 1] - fetch->first_block[grid->my_column];
    return 0;
}

void ep_plane_fetch_free(ep_plane_fetch *fetch) {
    ep_pool_free(&fetch->pool);
}

static int by_column(const void *a, const void *b) {
    int64_t left = ((const task *)a)->column, right = ((const task *)b)->column;
    return (left > right) - (left < right);
}

/* Puts one block of each task's marker where its receiver will get it. */
static void split_block(const ep_plane_fetch *fetch, const uint64_t *strip, int64_t block,
                        const task *tasks, int64_t count) {
    const ep_view *view = fetch->view;
    uint64_t bits[2 * EP_STRIP][EP_BLOCK_WORDS];
    int64_t row = block * EP_BLOCK_BITS;
    ep_planes_split(&view->matrix->kernel, strip, view->rows + row,
                    ep_min(EP_BLOCK_BITS, view->row_count - row), *bits);
    int rank = 0;
    while (fetch->first_block[rank + 1] <= block)
        rank++;
    int64_t words = marker_words(fetch, rank);
    uint64_t *start = fetch->outgoing + fetch->send_start[rank] +
                      (block - fetch->first_block[rank]) * EP_BLOCK_WORDS;
    for (int64_t i = 0; i < count; i++)
        for (int high = 0; high < 2; high++)
            memcpy(start + tasks[i].slot * words + high * words / 2,
                   bits[2 * (tasks[i].column % EP_STRIP) + high], sizeof *bits);
}

/* Reads each strip once, however the markers are ordered. */
static int split_mine(ep_plane_fetch *fetch, int64_t mine, ep_error *err) {
    ep_matrix *matrix = fetch->view->matrix;
    int64_t blocks = fetch->first_block[matrix->grid->columns];
    const task *tasks = fetch->tasks;
    qsort(fetch->tasks, mine, sizeof *tasks, by_column);
    for (int64_t first = 0, end = 0; first < mine; first = end) {
        int64_t strip = tasks[first].column / EP_STRIP;
        while (end < mine && tasks[end].column / EP_STRIP == strip)
            end++;
        const uint64_t *words;
        if (ep_matrix_read_calls(matrix, strip, &words, err))
            return 1;
#pragma omp parallel for schedule(static) if (blocks >= THREADED_FROM_BLOCKS)
        for (int64_t block = 0; block < blocks; block++)
            split_block(fetch, words, block, tasks + first, end - first);
    }
    return 0;
}

int ep_plane_fetch_markers(ep_plane_fetch *fetch, const int64_t *column, int64_t count,
                           ep_error *err) {
    const ep_grid *grid = fetch->view->matrix->grid;
    int64_t mine = 0, words = marker_words(fetch, grid->my_column);
    for (int64_t k = 0; k < count; k++) {
        fetch->owner[k] = column[k] < 0 ? 0 : grid->my_column;
        if (column[k] >= 0)
            fetch->tasks[mine] = (task){column[k], mine};
        mine += column[k] >= 0;
    }
    ep_comm_reduce(&grid->row, fetch->owner, count, EP_INT32, EP_MAX);
    memset(fetch->taken, 0, grid->columns * sizeof *fetch->taken);
    for (int64_t k = 0; k < count; k++)
        fetch->taken[fetch->owner[k]]++;
    for (int r = 0; r < grid->columns; r++) {
        fetch->send_start[r + 1] = fetch->send_start[r] + mine * marker_words(fetch, r);
        fetch->receive_start[r + 1] = fetch->receive_start[r] + fetch->taken[r] * words;
    }
    for (int64_t k = count - 1; k >= 0; k--) {
        int from = fetch->owner[k];
        fetch->planes[k] =
            fetch->incoming + fetch->receive_start[from] + --fetch->taken[from] * words;
    }
    if (ep_comm_agree(&grid->all, split_mine(fetch, mine, err), err))
        return 1;
    int failed =
        grid->columns > 1 && ep_comm_alltoallv(&grid->row, fetch->outgoing, fetch->send_start,
                                               fetch->incoming, fetch->receive_start, err);
    return ep_comm_agree(&grid->all, failed, err);
}
