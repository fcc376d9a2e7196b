#include "analysis/map/streaming.h"

#include "analysis/map/harmonise.h"
#include "analysis/map/placement.h"
#include "base/sizes.h"
#include "matrix/pieces.h"

/* Part 2 key + 1 holds the ambiguous markers under a key, and part 2 key the rest. */
enum { PARTS = 2 * EP_KEYS };

typedef struct {
    ep_projection *projection;
    ep_source *source;
    const ep_comm *comm;
    ep_harmoniser harmoniser; /* rank 0 only */
    ep_pieces pieces;
    ep_summer summer;

    ep_links *window; /* of the distributed markers from window_first on */
    int64_t window_first;

    int parts;
    ep_values *excess; /* per column of a run: dosage less 1 */
    ep_dense factors;  /* likewise: what the tallies multiply that by */
    ep_dense sums[PARTS], tallies[PARTS];
    ep_concordance concordance[PARTS];
    ep_pool pool;
} stream;

static void stream_free(stream *self) {
    ep_harmoniser_free(&self->harmoniser);
    ep_pieces_free(&self->pieces);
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

/* Collective. Moves the window to the markers of the piece. */
static void match_piece(stream *self) {
    int64_t first = self->pieces.first_marker, count = self->pieces.end_marker - first;
    for (int64_t j = 0; self->comm->rank == 0 && j < count; j++)
        self->window[j] = ep_harmoniser_link(&self->harmoniser, first + j);
    ep_comm_bcast(self->comm, self->window, count * (int64_t)sizeof *self->window);
    self->window_first = first;
}

/* Collective. */
static int prepare(stream *self, ep_streamed *streamed, const ep_resources *resources,
                   ep_error *err) {
    const ep_grid *grid = &self->projection->grid;
    ep_pieces *pieces = &self->pieces;
    ep_pool *pool = &self->pool;
    if (ep_pieces_init(pieces, self->source, grid, resources, self->parts > 1, err))
        return 1;
    int64_t rows = pieces->rows, axes = self->projection->model.axes;
    if (self->parts > 1)
        self->window = ep_alloc(pool, pieces->most_columns * grid->columns, sizeof *self->window);
    self->summer = ep_summer_new(&pieces->kernel, axes, rows, pool);
    self->excess = ep_alloc(pool, EP_PAIR_COLUMNS, sizeof *self->excess);
    self->factors = ep_dense_new(pool, EP_PAIR_COLUMNS, EP_TALLY_PRODUCTS);
    for (int part = 0; part < self->parts; part++) {
        self->sums[part] = ep_dense_new(&streamed->pool, rows, ep_sums_width(axes));
        self->tallies[part] = ep_dense_new(&streamed->pool, rows, EP_TALLIES);
    }
    streamed->sample = ep_alloc(&streamed->pool, rows, sizeof *streamed->sample);
    if (ep_comm_check(self->comm, pool, err) || ep_comm_check(self->comm, &streamed->pool, err))
        return 1;
    for (int64_t i = 0; i < rows; i++)
        streamed->sample[i] = ep_pieces_sample(pieces, i);
    self->projection->kernel = pieces->kernel.name;
    self->projection->block = pieces->distributor.sample_cycle.block;
    return 0;
}

/* Adds those of a run of the piece's columns that belong to one part. */
static void add_run(stream *self, int64_t first, int64_t columns, int part) {
    const ep_model *model = &self->projection->model;
    bool any = false;
    for (int64_t j = 0; j < columns; j++) {
        int64_t marker = ep_pieces_marker(&self->pieces, first + j);
        ep_link link = self->window[marker - self->window_first].by[part / 2];
        bool used = link.marker >= 0 && link.ambiguous == part % 2;
        any |= used;
        self->excess[j] = ep_values_line(1, 1, 0, 0);
        ep_dense_row(self->factors, j)[EP_TALLY_EXCESS] = used;
        ep_dense_row(self->factors, j)[EP_TALLY_SKEWED] = used ? ep_site_skew(model, link) : 0;
        if (!used) {
            ep_summer_skip(&self->summer, j);
            continue;
        }
        const float *row = ep_model_row(model, link.marker);
        for (int64_t a = 0; a < model->axes; a++)
            ep_dense_row(self->summer.basis, j)[a] = row[EP_MODEL_LOADINGS + a];
        ep_summer_set(&self->summer, j, row[EP_MODEL_MEAN], row[EP_MODEL_SCALE],
                      row[EP_MODEL_CENTRE], link.swapped);
        ep_concordance_add_site(&self->concordance[part], model, link,
                                self->pieces.counts[first + j]);
    }
    ep_pieces_add_sums(&self->pieces, first, columns, &self->summer, self->sums[part]);
    if (any)
        ep_pieces_matmul(&self->pieces, first, self->excess,
                         ep_dense_rows(self->factors, 0, columns),
                         ep_dense_columns(self->tallies[part], 0, EP_TALLY_PRODUCTS));
}

/* Collective. */
static int take_piece(stream *self, ep_error *err) {
    ep_pieces *pieces = &self->pieces;
    ep_log_stage(self->comm->log, EP_STAGE_LOAD);
    if (ep_pieces_next(pieces, err))
        return 1;
    if (self->parts > 1)
        match_piece(self);
    ep_log_stage(self->comm->log, EP_STAGE_MAP);
    for (int64_t first = 0, run = ep_pieces_run(pieces); first < pieces->columns; first += run)
        for (int part = 0; part < self->parts; part++)
            add_run(self, first, ep_min(run, pieces->columns - first), part);
    return 0;
}

/* Collective. Keeps the parts that the match chose. */
static void total_parts(const stream *self, ep_streamed *streamed) {
    const ep_match *match = &self->projection->match;
    const ep_comm *row = &self->projection->grid.row;
    int part = self->parts > 1 && match->by_id ? 2 * EP_BY_ID : 0;
    streamed->sums = self->sums[part];
    streamed->tallies = self->tallies[part];
    streamed->concordance = self->concordance[part];
    if (self->parts > 1 && !match->strands_differ) {
        for (int64_t i = 0; i < streamed->sums.rows * streamed->sums.columns; i++)
            streamed->sums.at[i] += self->sums[part + 1].at[i];
        for (int64_t i = 0; i < streamed->tallies.rows * EP_TALLIES; i++)
            streamed->tallies.at[i] += self->tallies[part + 1].at[i];
        for (int i = 0; i < EP_CONCORDANCE_SUMS; i++)
            streamed->concordance.sum[i] += self->concordance[part + 1].sum[i];
    }
    ep_comm_sum(row, streamed->sums.at, streamed->sums.rows * streamed->sums.columns);
    ep_comm_sum(row, streamed->tallies.at, streamed->tallies.rows * EP_TALLIES);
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
    while (!self.pieces.done)
        if (take_piece(&self, err))
            return 1;
    if (!seekable && settle_match(&self, err))
        return 1;
    total_parts(&self, streamed);
    return 0;
}

void ep_streamed_free(ep_streamed *streamed) {
    ep_pool_free(&streamed->pool);
}
