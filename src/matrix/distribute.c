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

static bool may_hold_dosages(ep_matrix_shape shape) {
    return shape.dosages || shape.may_widen;
}

static int64_t record_room(ep_matrix_shape shape) {
    return ep_record_bytes(may_hold_dosages(shape) ? EP_DOSAGES : EP_CALLS, shape.samples);
}

ep_rounds ep_rounds_of(ep_matrix_shape shape) {
    int64_t block = shape.block ? shape.block : shape.seekable ? SHARED_BLOCK : LONE_BLOCK;
    int64_t strips = ep_max(1, ROUND_BYTES / (EP_STRIP * ep_max(1, record_room(shape))));
    ep_rounds rounds = {
        .block = block,
        .rows = ep_cycle_count((ep_cycle){block, shape.grid_rows}, 0, shape.samples),
        .columns =
            ep_cycle_count((ep_cycle){block, shape.grid_columns}, 0, ep_max(0, shape.markers))};
    if (shape.seekable) {
        rounds.made =
            ep_max(1, ep_min(strips, ep_ceil_div(ep_strips(rounds.columns), shape.grid_rows)));
        rounds.strips = rounds.made * shape.grid_rows;
        return rounds;
    }
    /* Whole blocks and whole strips, so that a round is one run of the input. */
    int64_t step = block;
    while (step % EP_STRIP != 0)
        step *= 2;
    step /= EP_STRIP;
    rounds.strips = ep_max(1, strips / (step * shape.grid_columns)) * step;
    rounds.made = rounds.strips * shape.grid_columns;
    return rounds;
}

static int64_t records_bytes(ep_matrix_shape shape, int64_t made) {
    return (made * EP_STRIP + 1) * record_room(shape) + EP_COLUMN_SLACK;
}

static int64_t strips_words(ep_matrix_shape shape, int64_t made) {
    return made * shape.samples * ep_strip_depth(may_hold_dosages(shape));
}

int64_t ep_distributor_bytes(ep_matrix_shape shape) {
    int64_t made = ep_rounds_of(shape).made;
    int64_t ranks = (int64_t)shape.grid_rows * (shape.seekable ? 1 : shape.grid_columns);
    int64_t words =
        ((shape.grid_rows > 1) + (ranks > 1)) * strips_words(shape, made) + 2 * (ranks + 1);
    return records_bytes(shape, made) + words * (int64_t)sizeof(uint64_t);
}

static int64_t depth_of(const ep_distributor *distributor) {
    return ep_strip_depth(distributor->dosages);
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
        distributor->send_start[r + 1] =
            distributor->send_start[r] + each * rows * depth_of(distributor);
        distributor->receive_start[r + 1] =
            distributor->receive_start[r] + strips_from * distributor->rows * depth_of(distributor);
    }
}

int ep_distributor_init(ep_distributor *distributor, ep_source *source, const ep_grid *grid,
                        const ep_kernel *kernel, int64_t block, ep_error *err) {
    ep_matrix_shape shape = {.samples = source->record_samples,
                             .markers = source->shape.markers,
                             .block = block,
                             .grid_rows = grid->rows,
                             .grid_columns = grid->columns,
                             .seekable = source->shape.seekable,
                             .dosages = source->shape.kind != EP_CALLS,
                             .may_widen = source->shape.may_widen};
    ep_rounds rounds = ep_rounds_of(shape);
    int64_t made = shape.seekable || ep_grid_is_root(grid) ? rounds.made : 0;
    *distributor = (ep_distributor){.sample_cycle = {rounds.block, grid->rows},
                                    .marker_cycle = {rounds.block, grid->columns},
                                    .strips = rounds.strips,
                                    .dosages = shape.dosages,
                                    .grid = grid,
                                    .kernel = kernel,
                                    .source = source,
                                    .made = made};
    distributor->rows =
        ep_cycle_count(distributor->sample_cycle, grid->my_row, source->shape.samples);

    ep_pool *pool = &distributor->pool;
    int ranks = receivers(distributor)->size;
    int64_t words = strips_words(shape, made);
    distributor->records = ep_alloc(pool, records_bytes(shape, made), 1);
    distributor->whole = ep_alloc(pool, goes_by_whole(distributor) ? words : 0, sizeof(uint64_t));
    distributor->outgoing = ep_alloc(pool, ranks > 1 ? words : 0, sizeof(uint64_t));
    distributor->send_start = ep_alloc(pool, ranks + 1, sizeof(int64_t));
    distributor->receive_start = ep_alloc(pool, ranks + 1, sizeof(int64_t));
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    distributor->absent = distributor->records + made * EP_STRIP * record_room(shape);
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
                           distributor->records, local - first, err))
            return 1;
    }
    return 0;
}

int ep_distributor_read(ep_distributor *distributor, ep_error *err) {
    int64_t *got = &distributor->got, *end = &distributor->end;
    const ep_grid *grid = distributor->grid;
    int64_t span = distributor->strips * EP_STRIP * grid->columns,
            first = distributor->round * span;
    double started = ep_now();
    *got = 0;
    int failed = is_shared(distributor) ? read_turn(distributor, got, err)
                                        : ep_source_next(distributor->source, &grid->all, first,
                                                         span, distributor->records, got, err);
    ep_log_io(grid->log, started);
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;
    ep_source_agree_kind(distributor->source, &grid->all, distributor->records, *got);
    distributor->dosages = distributor->source->shape.kind != EP_CALLS;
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

/* Takes the chosen samples of one word a sample, and puts each process row's where its receiver
 * will get them. `line` counts such runs of words among those for that process column. */
static void scatter_rows(const ep_distributor *distributor, uint64_t *whole, int column,
                         int64_t line, uint64_t *outgoing) {
    const ep_source *source = distributor->source;
    int64_t samples = source->shape.samples;
    ep_cycle cycle = distributor->sample_cycle;
    for (int64_t i = 0; source->sample && i < samples; i++)
        whole[i] = whole[source->sample[i]];
    for (int64_t first = 0; first < samples; first += cycle.block) {
        int row = ep_cycle_owner(cycle, first);
        uint64_t *to = outgoing +
                       distributor->send_start[row * receiver_columns(distributor) + column] +
                       line * ep_cycle_count(cycle, row, samples);
        memcpy(to + ep_cycle_local(cycle, first), whole + first,
               ep_min(cycle.block, samples - first) * sizeof *whole);
    }
}

static void make_strip(const ep_distributor *distributor, int64_t made, int64_t got,
                       uint64_t *outgoing) {
    int columns = receiver_columns(distributor), column = (int)(made % columns);
    int64_t strip = made / columns, samples = distributor->source->record_samples;
    int64_t depth = depth_of(distributor), bytes = ep_source_record_bytes(distributor->source);
    ep_cycle in_records = {distributor->marker_cycle.block, columns};
    const uint8_t *records[EP_STRIP];
    for (int j = 0; j < EP_STRIP; j++) {
        int64_t record = ep_cycle_global(in_records, column, strip * EP_STRIP + j);
        if (record >= got && j == 0)
            return;
        records[j] = record < got ? distributor->records + record * bytes : distributor->absent;
    }
    uint64_t *whole = goes_by_whole(distributor)
                          ? distributor->whole + made * depth * samples
                          : outgoing + distributor->send_start[column] + strip * depth * samples;
    ep_kernel_transpose(distributor->kernel, records, samples, distributor->dosages, whole);
    for (int64_t part = 0; goes_by_whole(distributor) && part < depth; part++)
        scatter_rows(distributor, whole + part * samples, column, strip * depth + part, outgoing);
}

int ep_distributor_scatter(ep_distributor *distributor, uint64_t *words, int64_t *columns,
                           ep_error *err) {
    int64_t got = distributor->got, end = distributor->end;
    lay_out_exchange(distributor);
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
