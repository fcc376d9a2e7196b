#include "matrix/pieces.h"

#include "base/sizes.h"

enum { RUN_STRIPS = EP_PAIR_COLUMNS / EP_STRIP };

/* A piece of dosages has the bytes of one of hard calls, so fewer markers, unless a round is more.
 */
static int64_t room_for(int64_t round_strips, bool dosages) {
    return ep_max(RUN_STRIPS, round_strips * ep_strip_depth(dosages));
}

static int64_t masked_room(int64_t room) {
    return ep_min(room, (int64_t)RUN_STRIPS * EP_QUARTERS);
}

int64_t ep_pieces_bytes(ep_matrix_shape shape, bool skips) {
    ep_rounds rounds = ep_rounds_of(shape);
    int64_t room = room_for(rounds.strips, shape.dosages || shape.may_widen);
    int64_t row =
        (room + skips * masked_room(room)) * (int64_t)sizeof(uint64_t) + (int64_t)sizeof(int32_t);
    return ep_kernel_bytes(shape.threads) + ep_distributor_bytes(shape) + rounds.rows * row +
           room_for(rounds.strips, false) * EP_STRIP * (int64_t)sizeof(ep_genotype_counts);
}

int ep_pieces_init(ep_pieces *pieces, ep_source *source, const ep_grid *grid,
                   const ep_resources *resources, bool skips, ep_error *err) {
    *pieces = (ep_pieces){0};
    ep_pool *pool = &pieces->pool;
    ep_distributor *distributor = &pieces->distributor;
    int failed = ep_kernel_init(&pieces->kernel, resources->kernel, resources->threads, pool, err);
    if (ep_comm_agree(&grid->all, failed, err) ||
        ep_distributor_init(distributor, source, grid, &pieces->kernel, resources->block, err))
        return 1;
    int64_t rows = pieces->rows = distributor->rows;
    pieces->room = room_for(distributor->strips, distributor->dosages || source->shape.may_widen);
    pieces->most_columns = room_for(distributor->strips, false) * EP_STRIP;
    pieces->words = ep_alloc(pool, pieces->room * rows, sizeof *pieces->words);
    pieces->masked =
        ep_alloc(pool, skips * masked_room(pieces->room) * rows, sizeof *pieces->masked);
    pieces->counts = ep_alloc(pool, pieces->most_columns, sizeof *pieces->counts);
    pieces->every_row = ep_alloc(pool, rows, sizeof *pieces->every_row);
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    for (int64_t i = 0; i < rows; i++)
        pieces->every_row[i] = ep_int(i);
    return 0;
}

void ep_pieces_free(ep_pieces *pieces) {
    ep_distributor_free(&pieces->distributor);
    ep_pool_free(&pieces->pool);
}

static ep_tiles tiles_of(const ep_pieces *pieces, int64_t first, int64_t columns) {
    int64_t stride = pieces->rows * ep_strip_depth(pieces->dosages);
    return (ep_tiles){.words = pieces->words + ep_strips(first) * stride,
                      .stride = stride,
                      .columns = columns,
                      .rows = pieces->every_row,
                      .row_count = pieces->rows,
                      .dosages = pieces->dosages};
}

/* All ranks take the same number of rounds, and a piece ends where hard calls turn to dosages. */
static int take_rounds(ep_pieces *pieces, ep_error *err) {
    ep_distributor *distributor = &pieces->distributor;
    for (int64_t taken = 0, columns; !pieces->done; pieces->columns += columns) {
        if (!pieces->waiting && ep_distributor_read(distributor, err))
            return 1;
        int64_t depth = ep_strip_depth(distributor->dosages);
        pieces->waiting = taken > 0 && (distributor->dosages != pieces->dosages ||
                                        taken + distributor->strips >
                                            room_for(distributor->strips, pieces->dosages) / depth);
        if (pieces->waiting)
            return 0;
        pieces->dosages = distributor->dosages;
        if (ep_distributor_scatter(distributor, pieces->words + taken * depth * pieces->rows,
                                   &columns, err))
            return 1;
        taken += distributor->strips;
        pieces->done = distributor->done;
    }
    return 0;
}

int ep_pieces_next(ep_pieces *pieces, ep_error *err) {
    pieces->columns = 0;
    pieces->first_marker = pieces->end_marker;
    if (take_rounds(pieces, err))
        return 1;
    pieces->end_marker = pieces->distributor.markers;
    ep_tiles tiles = tiles_of(pieces, 0, pieces->columns);
    ep_kernel_count_columns(&pieces->kernel, &tiles, (int64_t *)pieces->counts);
    ep_comm_reduce(&pieces->distributor.grid->column, pieces->counts, pieces->columns * EP_CODES,
                   EP_INT64, EP_SUM);
    return 0;
}

int64_t ep_pieces_sample(const ep_pieces *pieces, int64_t row) {
    return ep_cycle_global(pieces->distributor.sample_cycle, pieces->distributor.grid->my_row, row);
}

int64_t ep_pieces_marker(const ep_pieces *pieces, int64_t column) {
    const ep_distributor *distributor = &pieces->distributor;
    return ep_cycle_global(distributor->marker_cycle, distributor->grid->my_column,
                           distributor->columns - pieces->columns + column);
}

int64_t ep_pieces_run(const ep_pieces *pieces) {
    int64_t runs = ep_max(1, ep_ceil_div(pieces->columns, EP_PAIR_COLUMNS));
    return ep_ceil_div(ep_strips(pieces->columns), runs) * EP_STRIP;
}

/* Zero bits are a homozygote, whether as a code or as a dosage, so they count for nothing. */
static void clear_skipped(const ep_tiles *tiles, const double *kept, uint64_t *masked) {
    int64_t depth = ep_strip_depth(tiles->dosages), rows = tiles->row_count;
    for (int64_t part = 0; part < ep_strips(tiles->columns) * depth; part++) {
        int64_t first = part / depth * EP_STRIP, bits = 2 * depth;
        uint64_t mask = 0;
        for (int64_t j = first + part % depth; j < ep_min(first + EP_STRIP, tiles->columns);
             j += depth)
            mask |= kept[j] != 0 ? (((uint64_t)1 << bits) - 1) << (j - first) / depth * bits : 0;
        for (int64_t i = part * rows; i < (part + 1) * rows; i++)
            masked[i] = tiles->words[i] & mask;
    }
}

void ep_pieces_add_sums(const ep_pieces *pieces, int64_t first, int64_t columns,
                        const ep_summer *summer, ep_dense sums) {
    ep_tiles tiles = tiles_of(pieces, first, columns);
    int64_t markers = 0;
    for (int64_t j = 0; j < columns; j++)
        markers += summer->ones[j] != 0;
    if (markers == 0 || pieces->rows == 0)
        return;
    if (markers < columns) {
        clear_skipped(&tiles, summer->ones, pieces->masked);
        tiles.words = pieces->masked;
    }
    ep_summer_add_calls(summer, &tiles, markers, sums);
    ep_summer_add_dosages(summer, tiles, sums);
}

void ep_pieces_matmul(const ep_pieces *pieces, int64_t first, const ep_values *values, ep_dense x,
                      ep_dense y) {
    static const ep_precision COARSE = 1e-4;
    ep_tiles tiles = tiles_of(pieces, first, x.rows);
    tiles.values = (const double *)values;
    if (pieces->rows > 0)
        ep_kernel_matmul(&pieces->kernel, &tiles, COARSE, x, y);
}
