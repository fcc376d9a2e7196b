#include "matrix/distribute.h"

#include "base/sizes.h"

#include <string.h>

/* A round's records should stay in cache between the read and the transposition. Rank 0 holds a
 * block for every process column when it reads alone, so its default block is small. */
enum { ROUND_BYTES = 2 << 20, SHARED_BLOCK = 256, LONE_BLOCK = EP_STRIP };

static bool is_shared(const ep_distributor *distributor) {
    return distributor->source->shape.seekable;
}

static bool goes_by_whole(const ep_distributor *distributor) {
    return distributor->grid->rows > 1 || distributor->source->sample;
}

/* The ranks among which strips are distributed. Receiver r is in process row r / receiver_columns.
 */
static const ep_comm *receivers(const ep_distributor *distributor) {
    return is_shared(distributor) ? &distributor->grid->column : &distributor->grid->all;
}

static int receiver_columns(const ep_distributor *distributor) {
    return is_shared(distributor) ? 1 : distributor->grid->columns;
}

static void size_rounds(ep_distributor *distributor) {
    const ep_grid *grid = distributor->grid;
    int64_t strips = ep_max(1, ROUND_BYTES / (EP_STRIP * distributor->record_bytes));
    if (is_shared(distributor)) {
        int64_t most =
            ep_cycle_count(distributor->marker_cycle, 0, distributor->source->shape.markers);
        distributor->made = ep_max(1, ep_min(strips, ep_ceil_div(ep_strips(most), grid->rows)));
        distributor->strips = distributor->made * grid->rows;
        return;
    }
    /* Whole blocks and whole strips, so that a round is one run of the input. */
    int64_t step = distributor->marker_cycle.block;
    while (step % EP_STRIP != 0)
        step *= 2;
    step /= EP_STRIP;
    distributor->strips = ep_max(1, strips / (step * grid->columns)) * step;
    distributor->made = ep_grid_is_root(grid) ? distributor->strips * grid->columns : 0;
}

static void lay_out_exchange(ep_distributor *distributor) {
    int64_t samples = distributor->source->shape.samples,
            each = distributor->made / receiver_columns(distributor);
    for (int r = 0; r < receivers(distributor)->size; r++) {
        int64_t rows =
            ep_cycle_count(distributor->sample_cycle, r / receiver_columns(distributor), samples);
        int64_t strips_from = is_shared(distributor) ? distributor->made
                              : r == 0               ? distributor->strips
                                                     : 0;
        distributor->send_start[r + 1] = distributor->send_start[r] + each * rows;
        distributor->receive_start[r + 1] =
            distributor->receive_start[r] + strips_from * distributor->rows;
    }
}

int ep_distributor_init(ep_distributor *distributor, ep_source *source, const ep_grid *grid,
                        const ep_kernel *kernel, int64_t block, ep_error *err) {
    int64_t samples = source->shape.samples;
    if (block == 0)
        block = source->shape.seekable ? SHARED_BLOCK : LONE_BLOCK;
    *distributor = (ep_distributor){.sample_cycle = {block, grid->rows},
                                    .marker_cycle = {block, grid->columns},
                                    .grid = grid,
                                    .kernel = kernel,
                                    .source = source,
                                    .record_bytes = ep_ceil_div(source->record_samples, 4)};
    distributor->rows = ep_cycle_count(distributor->sample_cycle, grid->my_row, samples);
    size_rounds(distributor);

    ep_pool *pool = &distributor->pool;
    int ranks = receivers(distributor)->size;
    distributor->records = ep_alloc(
        pool, (distributor->made * EP_STRIP + 1) * distributor->record_bytes + EP_COLUMN_SLACK, 1);
    distributor->whole =
        ep_alloc(pool, goes_by_whole(distributor) ? distributor->made * source->record_samples : 0,
                 sizeof(uint64_t));
    distributor->outgoing =
        ep_alloc(pool, ranks > 1 ? distributor->made * samples : 0, sizeof(uint64_t));
    distributor->send_start = ep_alloc(pool, ranks + 1, sizeof(int64_t));
    distributor->receive_start = ep_alloc(pool, ranks + 1, sizeof(int64_t));
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    lay_out_exchange(distributor);
    return 0;
}

void ep_distributor_free(ep_distributor *distributor) {
    ep_pool_free(&distributor->pool);
}

/* Reads this rank's turn of its process column's markers, and sets *got to their number. */
static int read_turn(ep_distributor *distributor, int64_t *got, ep_error *err) {
    ep_cycle cycle = distributor->marker_cycle;
    int column = distributor->grid->my_column;
    int64_t first =
        (distributor->round * distributor->strips + distributor->grid->my_row * distributor->made) *
        EP_STRIP;
    int64_t end = ep_min(first + distributor->made * EP_STRIP,
                         ep_cycle_count(cycle, column, distributor->source->shape.markers));
    *got = ep_max(0, end - first);
    for (int64_t local = first, run; local < end; local += run) {
        run =
            cycle.parts == 1 ? end - local : ep_min(end - local, cycle.block - local % cycle.block);
        if (ep_source_read(distributor->source, ep_cycle_global(cycle, column, local), run,
                           distributor->records + (local - first) * distributor->record_bytes, err))
            return 1;
    }
    return 0;
}

/* Collective. Sets *got to the records that this rank holds, and *end to the markers distributed
 * after this round. */
static int read_round(ep_distributor *distributor, int64_t *got, int64_t *end, ep_error *err) {
    const ep_grid *grid = distributor->grid;
    int64_t span = distributor->strips * EP_STRIP * grid->columns,
            first = distributor->round * span;
    double started = ep_now();
    *got = 0;
    int failed = is_shared(distributor) ? read_turn(distributor, got, err)
                                        : ep_grid_is_root(grid) &&
                                              ep_reader_read(distributor->source->reader, first,
                                                             span, distributor->records, got, err);
    ep_log_io(grid->log, started);
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;
    if (is_shared(distributor)) {
        *end = distributor->source->shape.markers;
        distributor->done =
            first + span >= ep_cycle_count(distributor->marker_cycle, 0, *end) * grid->columns;
    } else {
        *end = first + *got;
        ep_comm_bcast(&grid->all, end, sizeof *end);
        distributor->done = *end < first + span;
    }
    return 0;
}

/* Makes one strip, and puts each process row's words where its receiver will get them. */
static void make_strip(const ep_distributor *distributor, int64_t made, int64_t got,
                       uint64_t *outgoing) {
    int columns = receiver_columns(distributor), column = (int)(made % columns);
    int64_t strip = made / columns, samples = distributor->source->shape.samples;
    ep_cycle in_records = {distributor->marker_cycle.block, columns},
             cycle = distributor->sample_cycle;
    const uint8_t *records[EP_STRIP];
    for (int j = 0; j < EP_STRIP; j++) {
        int64_t record = ep_cycle_global(in_records, column, strip * EP_STRIP + j);
        if (record >= got && j == 0)
            return;
        records[j] = distributor->records + (record < got ? record : distributor->made * EP_STRIP) *
                                                distributor->record_bytes;
    }
    const ep_source *source = distributor->source;
    uint64_t *whole = goes_by_whole(distributor)
                          ? distributor->whole + made * source->record_samples
                          : outgoing + distributor->send_start[column] + strip * samples;
    ep_kernel_transpose(distributor->kernel, records, source->record_samples, false, whole);
    for (int64_t i = 0; source->sample && i < samples; i++)
        whole[i] = whole[source->sample[i]];
    for (int64_t first = 0; goes_by_whole(distributor) && first < samples; first += cycle.block) {
        int row = ep_cycle_owner(cycle, first);
        uint64_t *to = outgoing + distributor->send_start[row * columns + column] +
                       strip * ep_cycle_count(cycle, row, samples);
        memcpy(to + ep_cycle_local(cycle, first), whole + first,
               ep_min(cycle.block, samples - first) * sizeof *whole);
    }
}

int ep_distributor_next(ep_distributor *distributor, uint64_t *words, int64_t *columns,
                        ep_error *err) {
    int64_t got, end;
    if (read_round(distributor, &got, &end, err))
        return 1;
    bool alone = receivers(distributor)->size == 1;
#pragma omp parallel for schedule(static) if (got > EP_STRIP)
    for (int64_t made = 0; made < distributor->made; made++)
        make_strip(distributor, made, got, alone ? words : distributor->outgoing);
    if (!alone) {
        int failed =
            ep_comm_alltoallv(receivers(distributor), distributor->outgoing,
                              distributor->send_start, words, distributor->receive_start, err);
        if (ep_comm_agree(&distributor->grid->all, failed, err))
            return 1;
    }

    distributor->round++;
    int64_t owned =
        ep_min(distributor->round * distributor->strips * EP_STRIP,
               ep_cycle_count(distributor->marker_cycle, distributor->grid->my_column, end));
    *columns = owned - distributor->columns;
    distributor->columns = owned;
    distributor->markers = end;
    ep_log_progress(distributor->grid->log, "%s markers read",
                    ep_count_text(ep_min(end, owned * distributor->grid->columns)).text);
    if (distributor->done)
        ep_source_note(distributor->source, &distributor->grid->all);
    return 0;
}
