#include "analysis/map/streaming.h"

#include "analysis/map/harmonise.h"
#include "analysis/map/placement.h"
#include "base/resident.h"
#include "base/sizes.h"
#include "matrix/distribute.h"

/* Part 2 key + 1 holds the ambiguous markers under a key, and part 2 key the rest. */
enum { PARTS = 2 * EP_KEYS, PIECE_STRIPS = EP_PAIR_COLUMNS / EP_STRIP };

typedef struct {
    ep_projection *projection;
    ep_source *source;
    const ep_comm *comm;
    ep_harmoniser harmoniser; /* rank 0 only */
    ep_kernel kernel;
    ep_distributor distributor;
    ep_summer summer;

    ep_links *window; /* of the distributed markers from window_first on */
    int64_t window_first;

    /* Rounds are held until they fill a piece. */
    int64_t held;
    uint64_t *words;
    ep_links *links;
    uint64_t *masked; /* a piece with one part's columns only */
    int32_t *every_row;

    ep_genotype_counts *counts; /* per held column */

    int parts;
    ep_dense sums[PARTS];
    ep_concordance concordance[PARTS];
    ep_pool pool;
} stream;

static void stream_free(stream *self) {
    ep_harmoniser_free(&self->harmoniser);
    ep_distributor_free(&self->distributor);
    ep_pool_free(&self->pool);
}

/* Collective. */
static int settle_match(stream *self, ep_error *err) {
    ep_projection *projection = self->projection;
    int failed =
        self->comm->rank == 0 &&
        ep_harmoniser_decide(&self->harmoniser, &projection->settings, &projection->match, err);
    ep_comm_bcast(self->comm, &projection->match, sizeof projection->match);
    return ep_comm_agree(self->comm, failed, err);
}

/* Collective. The window gets every marker that will be read, all in the first part. */
static int match_beforehand(stream *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_match *match = &self->projection->match;
    int64_t markers = self->source->shape.markers, listed = self->comm->rank == 0 ? markers : 0;
    ep_links *links = ep_alloc(&scratch, listed, sizeof *links);
    bool *chosen = ep_alloc(&scratch, markers, sizeof *chosen);
    self->window = ep_alloc(&self->pool, self->projection->model.markers, sizeof *self->window);
    if (ep_comm_check(self->comm, &scratch, err) || ep_comm_check(self->comm, &self->pool, err))
        return 1;
    if (self->comm->rank == 0)
        ep_harmoniser_reserve(&self->harmoniser);
    for (int64_t j = 0; j < listed; j++)
        links[j] = ep_harmoniser_link(&self->harmoniser, j);
    if (settle_match(self, err))
        return 1;
    for (int64_t j = 0, count = 0; j < listed; j++) {
        ep_link link = links[j].by[match->by_id ? EP_BY_ID : EP_BY_POSITION];
        chosen[j] = link.marker >= 0 && !(link.ambiguous && match->strands_differ);
        link.ambiguous = false;
        if (chosen[j])
            self->window[count++].by[0] = link;
    }
    ep_comm_bcast(self->comm, chosen, markers);
    ep_comm_bcast(self->comm, self->window, match->matched * (int64_t)sizeof *self->window);
    return ep_comm_agree(self->comm, ep_source_choose_markers(self->source, chosen, err), err);
}

/* Collective. Moves the window to the markers of the last round, which began at `first`. */
static void match_round(stream *self, int64_t first) {
    int64_t count = self->distributor.markers - first;
    for (int64_t j = 0; self->comm->rank == 0 && j < count; j++)
        self->window[j] = ep_harmoniser_link(&self->harmoniser, first + j);
    ep_comm_bcast(self->comm, self->window, count * (int64_t)sizeof *self->window);
    self->window_first = first;
}

/* Counts what is resident and the arrays that are still to come for each sample: its sums, the
 * calls that are held, and on rank 0 the copies of its place on the map. */
static int check_memory(const stream *self, const ep_resources *resources, ep_error *err) {
    enum { PLACES_HERE = 2, PLACES_ON_ROOT = 4 };
    int64_t axes = self->projection->model.axes, place = ep_result_width(axes);
    int64_t strips = ep_max(PIECE_STRIPS, self->distributor.strips) * (self->parts > 1 ? 2 : 1);
    int64_t words =
        self->distributor.rows * (self->parts * ep_sums_width(axes) + strips + PLACES_HERE * place);
    if (self->comm->rank == 0)
        words += self->source->shape.samples * PLACES_ON_ROOT * place;
    double bytes = (double)ep_resident_bytes() + (double)words * sizeof(double);
    if (bytes <= (double)resources->memory)
        return 0;
    return ep_fail(err,
                   "%s: placing %s samples a rank on %d axes needs %s, and a rank may use %s. Give "
                   "more --memory or process rows (--grid), or take the samples in parts (--keep)",
                   self->projection->settings.input.paths[0],
                   ep_count_text(self->distributor.rows).text, (int)axes, ep_bytes_text(bytes).text,
                   ep_bytes_text((double)resources->memory).text);
}

/* Collective. */
static int prepare(stream *self, ep_streamed *streamed, const ep_resources *resources,
                   ep_error *err) {
    const ep_grid *grid = &self->projection->grid;
    ep_pool *pool = &self->pool;
    int failed = ep_kernel_init(&self->kernel, resources->kernel, resources->threads, pool, err);
    if (ep_comm_agree(self->comm, failed, err) ||
        ep_distributor_init(&self->distributor, self->source, grid, &self->kernel, resources->block,
                            err) ||
        ep_comm_agree(self->comm, check_memory(self, resources, err), err))
        return 1;
    int64_t rows = self->distributor.rows, axes = self->projection->model.axes;
    int64_t strips = ep_max(PIECE_STRIPS, self->distributor.strips);
    if (self->parts > 1) {
        self->window = ep_alloc(pool, self->distributor.strips * EP_STRIP * grid->columns,
                                sizeof *self->window);
        self->masked = ep_alloc(pool, PIECE_STRIPS * rows, sizeof *self->masked);
    }
    self->counts = ep_alloc(pool, strips * EP_STRIP, sizeof *self->counts);
    self->summer = ep_summer_new(&self->kernel, axes, rows, pool);
    self->words = ep_alloc(pool, strips * rows, sizeof *self->words);
    self->links = ep_alloc(pool, strips * EP_STRIP, sizeof *self->links);
    self->every_row = ep_alloc(pool, rows, sizeof *self->every_row);
    for (int part = 0; part < self->parts; part++)
        self->sums[part] = ep_dense_new(&streamed->pool, rows, ep_sums_width(axes));
    streamed->sample = ep_alloc(&streamed->pool, rows, sizeof *streamed->sample);
    if (ep_comm_check(self->comm, pool, err) || ep_comm_check(self->comm, &streamed->pool, err))
        return 1;
    for (int64_t i = 0; i < rows; i++) {
        self->every_row[i] = ep_int(i);
        streamed->sample[i] = ep_cycle_global(self->distributor.sample_cycle, grid->my_row, i);
    }
    self->projection->kernel = self->kernel.name;
    self->projection->block = self->distributor.sample_cycle.block;
    return 0;
}

static bool is_in_part(ep_link link, int part) {
    return link.marker >= 0 && link.ambiguous == part % 2;
}

/* Gives the summer one part's columns, sets their bits in `mask`, and returns their number. */
static int64_t set_columns(const stream *self, const ep_links *links, int64_t columns, int part,
                           uint64_t mask[PIECE_STRIPS]) {
    const ep_model *model = &self->projection->model;
    int64_t markers = 0;
    for (int64_t j = 0; j < columns; j++) {
        ep_link link = links[j].by[part / 2];
        if (!is_in_part(link, part)) {
            ep_summer_skip(&self->summer, j);
            continue;
        }
        const float *row = ep_model_row(model, link.marker);
        for (int64_t a = 0; a < model->axes; a++)
            ep_dense_row(self->summer.basis, j)[a] = row[EP_MODEL_LOADINGS + a];
        ep_summer_set(&self->summer, j, row[EP_MODEL_MEAN], row[EP_MODEL_SCALE],
                      row[EP_MODEL_CENTRE], link.swapped);
        mask[j / EP_STRIP] |= (uint64_t)3 << 2 * (j % EP_STRIP);
        markers++;
    }
    return markers;
}

static ep_tiles held_tiles(const stream *self, int64_t first, int64_t columns) {
    int64_t rows = self->distributor.rows;
    return (ep_tiles){.words = self->words + first / EP_STRIP * rows,
                      .stride = rows,
                      .columns = columns,
                      .rows = self->every_row,
                      .row_count = rows};
}

/* Collective over a process column. */
static void weigh_held(stream *self) {
    ep_tiles tiles = held_tiles(self, 0, self->held);
    ep_kernel_count_columns(&self->kernel, &tiles, (int64_t *)self->counts);
    ep_comm_reduce(&self->projection->grid.column, self->counts, self->held * EP_CODES, MPI_INT64_T,
                   MPI_SUM);
    for (int64_t j = 0; j < self->held; j++)
        for (int part = 0; part < self->parts; part++) {
            ep_link link = self->links[j].by[part / 2];
            if (is_in_part(link, part))
                ep_concordance_add_site(&self->concordance[part], &self->projection->model, link,
                                        self->counts[j]);
        }
}

static void add_piece(const stream *self, int64_t first, int64_t columns, int part) {
    int64_t rows = self->distributor.rows;
    uint64_t mask[PIECE_STRIPS] = {0};
    int64_t markers = set_columns(self, self->links + first, columns, part, mask);
    ep_tiles tiles = held_tiles(self, first, columns);
    if (markers == 0 || rows == 0)
        return;
    if (markers < columns) {
        for (int64_t strip = 0; strip < ep_strips(columns); strip++)
            for (int64_t i = strip * rows; i < (strip + 1) * rows; i++)
                self->masked[i] = tiles.words[i] & mask[strip];
        tiles.words = self->masked;
    }
    ep_summer_add_calls(&self->summer, &tiles, markers, self->sums[part]);
    ep_summer_add_dosages(&self->summer, tiles, self->sums[part]);
}

/* Collective over a process column. In pieces of nearly equal size. */
static void add_held(stream *self) {
    int64_t pieces = ep_max(1, ep_ceil_div(self->held, EP_PAIR_COLUMNS));
    int64_t size = ep_ceil_div(ep_strips(self->held), pieces) * EP_STRIP;
    for (int64_t first = 0; first < self->held; first += size)
        for (int part = 0; part < self->parts; part++)
            add_piece(self, first, ep_min(size, self->held - first), part);
    weigh_held(self);
    self->held = 0;
}

/* Collective. */
static int take_round(stream *self, ep_error *err) {
    ep_distributor *distributor = &self->distributor;
    const ep_grid *grid = &self->projection->grid;
    int64_t distributed = distributor->markers, before = distributor->columns, columns;
    ep_log_stage(grid->log, EP_STAGE_LOAD);
    if (ep_distributor_next(distributor, self->words + ep_strips(self->held) * distributor->rows,
                            &columns, err))
        return 1;
    if (self->parts > 1)
        match_round(self, distributed);
    for (int64_t j = before; j < before + columns; j++)
        self->links[self->held++] =
            self->window[ep_cycle_global(distributor->marker_cycle, grid->my_column, j) -
                         self->window_first];
    ep_log_stage(grid->log, EP_STAGE_MAP);
    if (distributor->done || self->held + distributor->strips * EP_STRIP > EP_PAIR_COLUMNS)
        add_held(self);
    return 0;
}

/* Collective. Keeps the parts that the match chose. */
static void total_parts(const stream *self, ep_streamed *streamed) {
    const ep_match *match = &self->projection->match;
    const ep_comm *row = &self->projection->grid.row;
    int part = self->parts > 1 && match->by_id ? 2 * EP_BY_ID : 0;
    streamed->sums = self->sums[part];
    streamed->concordance = self->concordance[part];
    if (self->parts > 1 && !match->strands_differ) {
        for (int64_t i = 0; i < streamed->sums.rows * streamed->sums.columns; i++)
            streamed->sums.at[i] += self->sums[part + 1].at[i];
        for (int i = 0; i < EP_CONCORDANCE_SUMS; i++)
            streamed->concordance.sum[i] += self->concordance[part + 1].sum[i];
    }
    ep_comm_sum(row, streamed->sums.at, streamed->sums.rows * streamed->sums.columns);
    ep_comm_sum(row, streamed->concordance.sum, EP_CONCORDANCE_SUMS);
}

int ep_stream_project(ep_streamed *streamed, ep_projection *projection, ep_source *source,
                      const ep_resources *resources, const ep_comm *comm, ep_error *err) {
    bool seekable = source->shape.seekable;
    EP_CLEANUP(stream_free)
    stream self = {
        .projection = projection, .source = source, .comm = comm, .parts = seekable ? 1 : PARTS};
    ep_log_stage(comm->log, EP_STAGE_SELECT);
    int failed = comm->rank == 0 && ep_harmoniser_init(&self.harmoniser, &projection->model,
                                                       &projection->markers, err);
    if (ep_comm_agree(comm, failed, err) || (seekable && match_beforehand(&self, err)))
        return 1;
    ep_source_grid(source, comm, resources->grid_rows, &projection->grid);
    if (prepare(&self, streamed, resources, err))
        return 1;
    while (!self.distributor.done)
        if (take_round(&self, err))
            return 1;
    if (!seekable && settle_match(&self, err))
        return 1;
    total_parts(&self, streamed);
    return 0;
}

void ep_streamed_free(ep_streamed *streamed) {
    ep_pool_free(&streamed->pool);
}
