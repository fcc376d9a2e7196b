/* Strip s of process column q is number s * Q + q. On a team of T ranks, number x is strip x / T of
 * rank x % T. A process column that has no such strip sends zeros. */
#include "matrix/row_subset.h"

#include "base/sizes.h"
#include "matrix/distribute.h"

#include <string.h>

enum { EXCHANGE_WORDS = 1 << 17, STRIP_VALUES = EP_STRIP * EP_CODES };

int64_t ep_rows_held(const ep_matrix *matrix, const int64_t *samples, int64_t count,
                     int32_t *rows) {
    ep_cycle cycle = ep_sample_cycle(matrix);
    int64_t held = 0;
    for (int64_t i = 0; i < count; i++)
        if (ep_cycle_owner(cycle, samples[i]) == matrix->grid->my_row)
            rows[held++] = ep_int(ep_cycle_local(cycle, samples[i]));
    return held;
}

static int distribute_values(ep_row_subset *self, const ep_values *values, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_grid *grid = self->source.matrix->grid;
    const ep_comm *team = &self->matrix.grid->all;
    int64_t mine = ep_strips(self->source.matrix->columns);
    int64_t step = ep_ceil_div(EXCHANGE_WORDS / STRIP_VALUES, grid->columns);
    ep_dense piece = ep_dense_new(&scratch, step * grid->columns, STRIP_VALUES);
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    for (int64_t first = 0; first < self->strips; first += step) {
        int64_t count = ep_min(step, self->strips - first) * grid->columns;
        memset(piece.at, 0, count * sizeof(double[STRIP_VALUES]));
        for (int64_t s = first; s < ep_min(first + step, mine); s++)
            memcpy(ep_dense_row(piece, (s - first) * grid->columns + grid->my_column),
                   values + s * EP_STRIP, sizeof(double[STRIP_VALUES]));
        ep_comm_sum(&grid->row, piece.at, count * STRIP_VALUES);
        for (int64_t i = 0, x = first * grid->columns; i < count; i++, x++)
            if (x % team->size == team->rank)
                memcpy(self->values + x / team->size * EP_STRIP, ep_dense_row(piece, i),
                       sizeof(double[STRIP_VALUES]));
    }
    return 0;
}

static int64_t exchange_strips(int64_t strip_words, int teams, int grid_columns) {
    return ep_ceil_div(EXCHANGE_WORDS, strip_words * ep_max(teams, grid_columns));
}

ep_matrix_shape ep_row_subset_shape(ep_matrix_shape source, int teams, int64_t size) {
    int64_t strips = ep_strips(ep_rounds_of(source).columns) * source.grid_columns;
    return (ep_matrix_shape){.samples = size,
                             .markers = strips * EP_STRIP,
                             .block = EP_STRIP,
                             .grid_rows = 1,
                             .grid_columns = source.grid_rows * source.grid_columns / teams,
                             .threads = source.threads,
                             .seekable = true,
                             .dosages = source.dosages};
}

int64_t ep_row_subset_bytes(ep_matrix_shape source, int teams, int64_t size) {
    ep_matrix_shape copy = ep_row_subset_shape(source, teams, size);
    int64_t strip = size * ep_strip_depth(source.dosages),
            ranks = (int64_t)source.grid_rows * source.grid_columns;
    int64_t step = exchange_strips(strip, teams, source.grid_columns);
    int64_t exchanged =
        (step * teams + ep_ceil_div(step * source.grid_columns, copy.grid_columns)) * strip;
    int64_t values = ep_rounds_of(copy).columns * EP_CODES + EXCHANGE_WORDS +
                     (int64_t)source.grid_columns * STRIP_VALUES;
    int64_t words = exchanged + values + 5 * (ranks + 1) + source.dosages * size;
    return words * (int64_t)sizeof(uint64_t) + (teams + 2) * size * (int64_t)sizeof(int32_t);
}

/* Collective. The copy needs its markers' numbers, which go the way of the values. */
static int take_information(ep_row_subset *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_matrix *from = self->source.matrix;
    ep_matrix *matrix = &self->matrix;
    ep_values *numbers = ep_view_new_values(from, &scratch);
    matrix->sample = ep_alloc(&matrix->pool, matrix->rows, sizeof *matrix->sample);
    matrix->marker = ep_alloc(&matrix->pool, matrix->columns, sizeof *matrix->marker);
    if (ep_comm_check(&from->grid->all, &scratch, err) ||
        ep_comm_check(&from->grid->all, &matrix->pool, err))
        return 1;
    for (int64_t j = 0; j < from->columns; j++)
        numbers[j].zero = (double)from->marker[j];
    if (distribute_values(self, numbers, err))
        return 1;
    for (int64_t j = 0; j < matrix->columns; j++)
        matrix->marker[j] = (int64_t)self->values[j].zero;
    matrix->information = from->information;
    matrix->origin = from->origin;
    return 0;
}

int ep_row_subset_init(ep_row_subset *self, const ep_view *source, const ep_grid *team, int teams,
                       int64_t size, int64_t budget, ep_error *err) {
    const ep_matrix *from = source->matrix;
    const ep_grid *grid = from->grid;
    *self = (ep_row_subset){.source = *source, .teams = teams, .strips = ep_strips(from->columns)};
    ep_comm_reduce(&grid->row, &self->strips, 1, EP_INT64, EP_MAX);
    int64_t strip_words = size * ep_strip_depth(from->dosages);
    self->step = exchange_strips(strip_words, teams, grid->columns);
    int64_t total = self->strips * grid->columns;
    int64_t mine = ep_cycle_count((ep_cycle){1, team->columns}, team->my_column, total);
    ep_matrix *matrix = &self->matrix;
    *matrix = (ep_matrix){.grid = team,
                          .samples = size,
                          .markers = total * EP_STRIP,
                          .rows = size,
                          .columns = mine * EP_STRIP,
                          .dosages = from->dosages,
                          .budget = budget,
                          .kernel = from->kernel};
    ep_store_init(&matrix->store, strip_words, 1, mine, budget, from->store.folder, grid->log);

    ep_pool *pool = &matrix->pool;
    matrix->every_row = ep_alloc(pool, size, sizeof *matrix->every_row);
    matrix->calls = ep_alloc(pool, matrix->dosages * size, sizeof *matrix->calls);
    self->values = ep_view_new_values(matrix, pool);
    self->sent = ep_alloc(pool, teams * size, sizeof *self->sent);
    self->sent_count = ep_alloc(pool, teams, sizeof *self->sent_count);
    self->holder = ep_alloc(pool, size, sizeof *self->holder);
    self->held = ep_alloc(pool, grid->rows, sizeof *self->held);
    self->send_start = ep_alloc(pool, grid->all.size + 1, sizeof *self->send_start);
    self->receive_start = ep_alloc(pool, grid->all.size + 1, sizeof *self->receive_start);
    self->cursor = ep_alloc(pool, grid->all.size, sizeof *self->cursor);
    self->send = ep_alloc(pool, self->step * teams * strip_words, sizeof *self->send);
    self->receive =
        ep_alloc(pool, ep_ceil_div(self->step * grid->columns, team->columns) * strip_words,
                 sizeof *self->receive);
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    for (int64_t i = 0; i < size; i++)
        matrix->every_row[i] = ep_int(i);
    return (from->information && take_information(self, err)) ||
           distribute_values(self, source->values, err);
}

void ep_row_subset_free(ep_row_subset *self) {
    ep_matrix_free(&self->matrix);
}

static void find_rows(ep_row_subset *self, const int64_t *samples, int active) {
    const ep_matrix *from = self->source.matrix;
    const ep_comm *all = &from->grid->all;
    int64_t size = self->matrix.rows;
    int mine = ep_team_of(all->rank, self->teams, all->size);
    for (int t = 0; t < self->teams; t++)
        self->sent_count[t] =
            t < active ? ep_rows_held(from, samples + t * size, size, self->sent + t * size) : 0;
    memset(self->held, 0, from->grid->rows * sizeof *self->held);
    for (int64_t i = 0; mine < active && i < size; i++) {
        self->holder[i] = ep_cycle_owner(ep_sample_cycle(from), samples[mine * size + i]);
        self->held[self->holder[i]]++;
    }
}

static int destination(const ep_row_subset *self, int team, int64_t strip) {
    const ep_grid *grid = self->source.matrix->grid;
    int first = ep_team_start(team, self->teams, grid->all.size);
    int ranks = ep_team_start(team + 1, self->teams, grid->all.size) - first;
    return first + (int)((strip * grid->columns + grid->my_column) % ranks);
}

static void measure_pieces(ep_row_subset *self, int64_t first, int64_t end) {
    const ep_grid *grid = self->source.matrix->grid;
    const ep_comm *team = &self->matrix.grid->all;
    int64_t depth = ep_strip_depth(self->matrix.dosages);
    memset(self->send_start, 0, (grid->all.size + 1) * sizeof *self->send_start);
    memset(self->receive_start, 0, (grid->all.size + 1) * sizeof *self->receive_start);
    for (int64_t strip = first; strip < end; strip++)
        for (int t = 0; t < self->teams; t++)
            self->send_start[destination(self, t, strip) + 1] += depth * self->sent_count[t];
    for (int64_t x = first * grid->columns; x < end * grid->columns; x++)
        for (int64_t p = 0; x % team->size == team->rank && p < grid->rows; p++)
            self->receive_start[p * grid->columns + x % grid->columns + 1] += depth * self->held[p];
    for (int r = 0; r < grid->all.size; r++) {
        self->send_start[r + 1] += self->send_start[r];
        self->receive_start[r + 1] += self->receive_start[r];
    }
}

/* Strips are asked for in order. NULL past the last, and after a failed read. */
static const uint64_t *strip_words(ep_pass *pass, int64_t strip) {
    int64_t column = strip * EP_STRIP;
    if (column >= pass->first + pass->tiles.columns && !ep_pass_next(pass))
        return NULL;
    return pass->tiles.words + (column - pass->first) / EP_STRIP * pass->tiles.stride;
}

static void pack(ep_row_subset *self, ep_pass *pass, int64_t first, int64_t end) {
    const ep_matrix *from = self->source.matrix;
    memcpy(self->cursor, self->send_start, from->grid->all.size * sizeof *self->cursor);
    for (int64_t strip = first; strip < end; strip++) {
        bool readable = !pass->failed && strip < ep_strips(from->columns);
        const uint64_t *words = readable ? strip_words(pass, strip) : NULL;
        for (int t = 0; t < self->teams; t++) {
            const int32_t *rows = self->sent + t * self->matrix.rows;
            int64_t *cursor = &self->cursor[destination(self, t, strip)];
            int64_t count = self->sent_count[t];
            for (int64_t part = 0; part < ep_strip_depth(from->dosages); part++, *cursor += count) {
                uint64_t *to = self->send + *cursor;
                for (int64_t i = 0, start = part * from->rows; i < count; i++)
                    to[i] = words ? words[start + rows[i]] : 0;
            }
        }
    }
}

static int unpack(ep_row_subset *self, int64_t first, int64_t end, ep_error *err) {
    const ep_grid *grid = self->source.matrix->grid;
    const ep_comm *team = &self->matrix.grid->all;
    ep_store *store = &self->matrix.store;
    memcpy(self->cursor, self->receive_start, grid->all.size * sizeof *self->cursor);
    for (int64_t x = first * grid->columns; x < end * grid->columns; x++) {
        if (x % team->size != team->rank)
            continue;
        uint64_t *words;
        int64_t *cursor = self->cursor + x % grid->columns;
        if (ep_store_room(store, x / team->size, &words, err))
            return 1;
        if (grid->rows == 1) {
            memcpy(words, self->receive + *cursor, store->rows * sizeof *words);
            *cursor += store->rows;
        } else {
            for (int64_t start = 0; start < store->rows; start += self->matrix.rows)
                for (int64_t i = 0; i < self->matrix.rows; i++)
                    words[start + i] =
                        self->receive[cursor[(int64_t)self->holder[i] * grid->columns]++];
        }
        if (ep_store_write(store, x / team->size, 1, words, err))
            return 1;
    }
    return 0;
}

int ep_row_subset_fill(ep_row_subset *self, const int64_t *samples, int active, ep_error *err) {
    const ep_comm *all = &self->source.matrix->grid->all;
    int64_t size = self->matrix.rows, team = ep_team_of(all->rank, self->teams, all->size);
    bool receives = team < active;
    ep_pass pass = {.view = &self->source, .err = err};
    find_rows(self, samples, active);
    if (receives && self->matrix.sample)
        memcpy(self->matrix.sample, samples + team * size, size * sizeof *samples);
    for (int64_t first = 0; first < self->strips; first += self->step) {
        int64_t end = ep_min(first + self->step, self->strips);
        measure_pieces(self, first, end);
        pack(self, &pass, first, end);
        if (ep_comm_alltoallv(all, self->send, self->send_start, self->receive, self->receive_start,
                              err))
            return 1;
        pass.failed = pass.failed || (receives && unpack(self, first, end, err));
    }
    return ep_pass_end(&pass);
}
