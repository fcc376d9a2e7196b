#include "matrix/matrix.h"

#include "base/sizes.h"
#include "matrix/distribute.h"

#include <string.h>

static int fill_store(ep_matrix *matrix, ep_distributor *distributor, ep_error *err) {
    const ep_comm *all = &matrix->grid->all;
    int failed = 0;
    for (int64_t strip = 0; !distributor->done; strip += distributor->strips) {
        uint64_t *words = NULL;
        int64_t columns;
        failed = failed || ep_store_room(&matrix->store, strip, &words, err);
        if (ep_comm_agree(all, failed, err) ||
            ep_distributor_next(distributor, words, &columns, err))
            return 1;
        failed = ep_store_write(&matrix->store, strip, ep_strips(columns), words, err);
    }
    return ep_comm_agree(all, failed, err);
}

static int number_lines(ep_matrix *matrix, const ep_distributor *distributor, ep_error *err) {
    const ep_grid *grid = matrix->grid;
    matrix->block = distributor->sample_cycle.block;
    matrix->markers = distributor->markers;
    matrix->rows = distributor->rows;
    matrix->columns = distributor->columns;
    matrix->sample = ep_alloc(&matrix->pool, matrix->rows, sizeof *matrix->sample);
    matrix->every_row = ep_alloc(&matrix->pool, matrix->rows, sizeof *matrix->every_row);
    matrix->marker = ep_alloc(&matrix->pool, matrix->columns, sizeof *matrix->marker);
    if (ep_comm_check(&grid->all, &matrix->pool, err))
        return 1;
    for (int64_t i = 0; i < matrix->rows; i++) {
        matrix->sample[i] = ep_cycle_global(distributor->sample_cycle, grid->my_row, i);
        matrix->every_row[i] = ep_int(i);
    }
    for (int64_t j = 0; j < matrix->columns; j++)
        matrix->marker[j] = ep_source_marker(
            distributor->source, ep_cycle_global(distributor->marker_cycle, grid->my_column, j));
    return 0;
}

int ep_matrix_load(ep_matrix *matrix, ep_source *source, const ep_grid *grid,
                   const ep_resources *resources, int64_t budget, ep_error *err) {
    EP_CLEANUP(ep_distributor_free) ep_distributor distributor = {0};
    *matrix = (ep_matrix){.grid = grid, .samples = source->shape.samples, .budget = budget};
    int failed =
        ep_kernel_init(&matrix->kernel, resources->kernel, resources->threads, &matrix->pool, err);
    if (ep_comm_agree(&grid->all, failed, err) ||
        ep_distributor_init(&distributor, source, grid, &matrix->kernel, resources->block, err))
        return 1;
    int64_t markers = source->shape.markers;
    int64_t strips =
        markers < 0 ? -1 : ep_strips(ep_cycle_count(distributor.marker_cycle, 0, markers));
    ep_store_init(&matrix->store, distributor.rows, distributor.strips, strips, budget,
                  resources->scratch, grid->log);
    return fill_store(matrix, &distributor, err) || number_lines(matrix, &distributor, err);
}

/* Copies `count` columns of one strip into the still empty columns of another. */
static void move_columns(const uint64_t *from, int first, int count, uint64_t *to, int place,
                         int64_t rows) {
    uint64_t mask = ~(uint64_t)0 >> (64 - 2 * count);
#pragma omp simd
    for (int64_t i = 0; i < rows; i++)
        to[i] |= (from[i] >> 2 * first & mask) << 2 * place;
}

/* In place. New strips are built in the two halves of `built` by turns, and each is written only
 * after the old strip that finished it has been read to its end. */
static int close_up(ep_matrix *matrix, const bool *keep, uint64_t *built, ep_error *err) {
    int64_t first_dropped = 0;
    while (first_dropped < matrix->columns && keep[first_dropped])
        first_dropped++;
    if (first_dropped == matrix->columns)
        return 0;
    int64_t kept = first_dropped - first_dropped % EP_STRIP;
    for (int64_t strip = kept / EP_STRIP; strip < ep_strips(matrix->columns); strip++) {
        const uint64_t *words;
        if (ep_store_read(&matrix->store, strip, 1, &words, err))
            return 1;
        const bool *marks = keep + strip * EP_STRIP;
        int width = ep_int(ep_min(EP_STRIP, matrix->columns - strip * EP_STRIP));
        int64_t before = kept;
        for (int j = 0, run; j < width; j += run + !run) {
            int place = (int)(kept % EP_STRIP);
            for (run = 0; j + run < width && place + run < EP_STRIP && marks[j + run];)
                run++;
            if (run)
                move_columns(words, j, run, built + kept / EP_STRIP % 2 * matrix->rows, place,
                             matrix->rows);
            kept += run;
        }
        if (kept / EP_STRIP > before / EP_STRIP) {
            uint64_t *finished = built + before / EP_STRIP % 2 * matrix->rows;
            if (ep_store_write(&matrix->store, before / EP_STRIP, 1, finished, err))
                return 1;
            memset(finished, 0, matrix->rows * sizeof *finished);
        }
    }
    return kept % EP_STRIP != 0 && ep_store_write(&matrix->store, kept / EP_STRIP, 1,
                                                  built + kept / EP_STRIP % 2 * matrix->rows, err);
}

int ep_matrix_keep(ep_matrix *matrix, const bool *keep, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    uint64_t *built = ep_alloc(&scratch, 2 * matrix->rows, sizeof *built);
    int failed = ep_pool_check(&scratch, err) || close_up(matrix, keep, built, err);
    if (ep_comm_agree(&matrix->grid->all, failed, err))
        return 1;
    assert(!matrix->missing.start);
    int64_t kept = 0;
    for (int64_t j = 0; j < matrix->columns; j++)
        if (keep[j])
            matrix->marker[kept++] = matrix->marker[j];
    matrix->markers = matrix->columns = kept;
    ep_store_trim(&matrix->store, ep_strips(kept));
    ep_comm_reduce(&matrix->grid->row, &matrix->markers, 1, MPI_INT64_T, MPI_SUM);
    return 0;
}

void ep_matrix_free(ep_matrix *matrix) {
    ep_store_free(&matrix->store);
    ep_pool_free(&matrix->pool);
    *matrix = (ep_matrix){0};
}
