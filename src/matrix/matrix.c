#include "matrix/matrix.h"

#include "base/sizes.h"
#include "kernel/dosages.h"
#include "matrix/distribute.h"

/* The store of hard calls keeps at most this part of the budget while it is widened. */
enum { BUDGET_PER_NARROW_BYTE = 8 };

static void start_store(ep_matrix *matrix, const ep_distributor *distributor, int64_t budget,
                        const char *folder) {
    int64_t markers = distributor->source->shape.markers;
    int64_t strips =
        markers < 0 ? -1 : ep_strips(ep_cycle_count(distributor->marker_cycle, 0, markers));
    matrix->dosages = distributor->dosages;
    ep_store_init(&matrix->store, distributor->rows * ep_strip_depth(matrix->dosages),
                  distributor->strips, strips, budget, folder, matrix->grid->log);
}

/* The input has turned out to hold dosages, after rounds with room for so many strips. */
static int widen_store(ep_matrix *matrix, const ep_distributor *distributor, int64_t strips,
                       ep_error *err) {
    EP_CLEANUP(ep_store_free) ep_store narrow = matrix->store;
    int64_t share = matrix->budget / BUDGET_PER_NARROW_BYTE;
    int failed = ep_store_resident_bytes(&narrow) > share && ep_store_fit(&narrow, share, err);
    start_store(matrix, distributor, matrix->budget - ep_store_resident_bytes(&narrow),
                narrow.folder);
    matrix->store.held_before = narrow.held_before;
    for (int64_t strip = 0; !failed && strip < strips; strip++) {
        const uint64_t *calls;
        uint64_t *words;
        if (ep_store_room(&matrix->store, strip, &words, err))
            return 1;
        if (strip >= narrow.strips)
            continue;
        if (ep_store_read(&narrow, strip, 1, &calls, err))
            return 1;
        ep_widen_calls(calls, distributor->rows, words);
        failed = ep_store_write(&matrix->store, strip, 1, words, err);
    }
    return failed;
}

static int fill_store(ep_matrix *matrix, ep_distributor *distributor, ep_error *err) {
    const ep_comm *all = &matrix->grid->all;
    int failed = 0;
    for (int64_t strip = 0; !distributor->done; strip += distributor->strips) {
        uint64_t *words = NULL;
        int64_t columns;
        if (ep_comm_agree(all, failed, err) || ep_distributor_read(distributor, err))
            return 1;
        failed = (distributor->dosages != matrix->dosages &&
                  widen_store(matrix, distributor, strip, err)) ||
                 ep_store_room(&matrix->store, strip, &words, err);
        if (ep_comm_agree(all, failed, err) ||
            ep_distributor_scatter(distributor, words, &columns, err))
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
    matrix->calls = ep_alloc(&matrix->pool, matrix->dosages * matrix->rows, sizeof *matrix->calls);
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
    start_store(matrix, &distributor, budget, resources->scratch);
    return fill_store(matrix, &distributor, err) || number_lines(matrix, &distributor, err);
}

int ep_matrix_read_calls(ep_matrix *matrix, int64_t strip, const uint64_t **words, ep_error *err) {
    if (ep_store_read(&matrix->store, strip, 1, words, err))
        return 1;
    if (matrix->dosages) {
        ep_kernel_round_dosages(&matrix->kernel, *words, matrix->rows, matrix->calls);
        *words = matrix->calls;
    }
    return 0;
}

void ep_matrix_free(ep_matrix *matrix) {
    ep_store_free(&matrix->store);
    ep_pool_free(&matrix->pool);
    *matrix = (ep_matrix){0};
}
