#include "matrix/sample_lines.h"

#include "base/sizes.h"

#include <string.h>

/* Rows that a thread takes at a time. */
enum { PIECE_ROWS = 640 };

typedef struct ep_host {
    int64_t position, slot; /* in the sweep's list, and among this rank's hosts */
    bool finished;
} host;

static int64_t line_words(const ep_sample_lines *lines) {
    return lines->blocks * EP_PAIR_BLOCK_WORDS;
}

static const uint64_t *line_of(const ep_sample_lines *lines, int64_t sample) {
    return lines->words + lines->line[sample] * line_words(lines);
}

/* One stretch of the matrix's rows: for each block, a plane of homozygotes and one of high bits. */
typedef struct {
    uint64_t *planes;
    int64_t rows;
} stretch_planes;

/* A run of as many markers as there are blocks gives one to each block, the best to the first. */
static int64_t block_of(const uint64_t *merit, int64_t count, int64_t blocks, int64_t marker) {
    int64_t run = marker / blocks * blocks, better = 0;
    for (int64_t other = run; other < ep_min(run + blocks, count); other++)
        better += merit[other] > merit[marker];
    return better;
}

static int read_rows(ep_matrix *matrix, const int64_t *column, const uint64_t *merit, int64_t count,
                     int64_t blocks, stretch_planes to, int64_t row, int64_t rows, ep_error *err) {
    const uint64_t *words = NULL;
    for (int64_t j = 0, strip = -1; j < count; j++) {
        if (column[j] < 0)
            continue;
        if (column[j] / EP_STRIP != strip &&
            ep_matrix_read_calls(matrix, column[j] / EP_STRIP, &words, err))
            return 1;
        strip = column[j] / EP_STRIP;
        uint64_t *plane = to.planes + 2 * block_of(merit, count, blocks, j) * to.rows + row;
        ep_pairs_take_column(&matrix->kernel, words + row, rows, (int)(column[j] % EP_STRIP),
                             (int)(j / blocks), plane, plane + to.rows);
    }
    return 0;
}

static int read_stretch(ep_matrix *matrix, const int64_t *column, const uint64_t *merit,
                        int64_t count, int64_t blocks, stretch_planes to, ep_error *err) {
    int64_t piece = ep_matrix_reads_in_place(matrix) ? PIECE_ROWS : ep_max(1, to.rows);
    int failed = 0;
    memset(to.planes, 0, 2 * blocks * to.rows * sizeof *to.planes);
#pragma omp parallel for schedule(static) reduction(| : failed) if (to.rows > piece)
    for (int64_t row = 0; row < to.rows; row += piece)
        failed |= read_rows(matrix, column, merit, count, blocks, to, row,
                            ep_min(piece, to.rows - row), err);
    return failed;
}

/* The ranks of a process row take its samples in turn. */
static void keep_own(ep_sample_lines *lines, const ep_view *view, int stretch,
                     stretch_planes from) {
    const ep_comm *row = &view->matrix->grid->row;
#pragma omp parallel for schedule(static) if (from.rows > PIECE_ROWS)
    for (int64_t i = row->rank; i < view->row_count; i += row->size) {
        uint64_t *line = lines->words + i / row->size * line_words(lines) + stretch;
        for (int64_t plane = 0; plane < 2 * lines->blocks; plane++)
            line[plane * EP_BLOCK_WORDS] = from.planes[plane * from.rows + view->rows[i]];
    }
}

static int fill(ep_sample_lines *lines, const ep_view *view, const ep_line_markers *markers,
                ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = view->matrix;
    int64_t words = 2 * lines->blocks * matrix->rows;
    stretch_planes planes = {ep_alloc(&scratch, words, sizeof(uint64_t)), matrix->rows};
    if (ep_comm_check(lines->comm, &scratch, err))
        return 1;
    for (int s = 0; s < EP_STRETCHES; s++) {
        int64_t first = markers->count * s / EP_STRETCHES;
        int64_t count = markers->count * (s + 1) / EP_STRETCHES - first;
        int failed = read_stretch(matrix, markers->column + first, markers->merit + first, count,
                                  lines->blocks, planes, err);
        if (ep_comm_agree(lines->comm, failed, err))
            return 1;
        ep_comm_reduce(&matrix->grid->row, planes.planes, words, EP_UINT64, EP_OR);
        keep_own(lines, view, s, planes);
    }
    return 0;
}

int ep_sample_lines_init(ep_sample_lines *lines, const ep_view *view, const int64_t *sample,
                         int64_t samples, const ep_line_markers *markers, ep_error *err) {
    assert(markers->count > 0 && markers->count <= EP_MOST_LINE_MARKERS);
    const ep_grid *grid = view->matrix->grid;
    int64_t blocks = ep_ceil_div(markers->count, EP_BLOCK_BITS);
    int64_t screened = ep_min(blocks, ep_ceil_div(markers->screened, EP_BLOCK_BITS));
    int64_t held = ep_ceil_div(view->row_count, grid->columns);
    *lines = (ep_sample_lines){.samples = samples,
                               .screened_share = (double)screened / (double)blocks,
                               .comm = &grid->all,
                               .kernel = &view->matrix->kernel,
                               .blocks = blocks,
                               .screened_blocks = screened};
    ep_pool *pool = &lines->pool;
    lines->line = ep_alloc(pool, samples, sizeof *lines->line);
    lines->words = ep_alloc(pool, held * line_words(lines), sizeof(uint64_t));
    lines->guest_lines = ep_alloc(pool, EP_TILE_GUESTS * line_words(lines), sizeof(uint64_t));
    lines->guest_words = ep_alloc(pool, ep_guest_words(screened), sizeof(uint64_t));
    lines->hosts = ep_alloc(pool, held, sizeof *lines->hosts);
    if (ep_comm_check(lines->comm, pool, err))
        return 1;
    for (int64_t i = 0; i < samples; i++)
        lines->line[i] = -1;
    for (int64_t i = grid->my_column; i < view->row_count; i += grid->columns)
        lines->line[sample[i]] = i / grid->columns;
    return fill(lines, view, markers, err);
}

void ep_sample_lines_free(ep_sample_lines *lines) {
    ep_pool_free(&lines->pool);
}

double ep_sample_lines_bytes(int64_t samples, int64_t rows, int grid_columns, int64_t markers) {
    int64_t blocks = ep_ceil_div(markers, EP_BLOCK_BITS), held = ep_ceil_div(rows, grid_columns);
    int64_t words = (held + EP_TILE_GUESTS) * blocks * EP_PAIR_BLOCK_WORDS + 2 * blocks * rows +
                    ep_guest_words(blocks) + samples;
    return (double)(words * sizeof(uint64_t) + held * sizeof(host));
}

static double over_stretches(const uint64_t *counts) {
    uint64_t sum = 0;
    for (int s = 0; s < EP_STRETCHES; s++)
        sum += counts[s];
    return (double)(int64_t)sum;
}

static void count_pair(const ep_sample_lines *lines, const uint64_t *a, const uint64_t *b,
                       int64_t blocks, ep_pair_counts *pair) {
    ep_stretch_counts *counts = &pair->stretches;
    ep_pairs_compare(lines->kernel, a, b, blocks, counts);
    pair->called = over_stretches(counts->called);
    pair->heterozygous[0] = over_stretches(counts->heterozygous[0]);
    pair->heterozygous[1] = over_stretches(counts->heterozygous[1]);
    pair->both_heterozygous = over_stretches(counts->both_heterozygous);
    pair->opposite = over_stretches(counts->opposite);
}

void ep_sample_lines_count(const ep_sample_lines *lines, int64_t *called, int64_t *heterozygous) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < lines->samples; i++) {
        ep_pair_counts own = {0};
        if (lines->line[i] >= 0)
            count_pair(lines, line_of(lines, i), line_of(lines, i), lines->blocks, &own);
        called[i] = (int64_t)own.called;
        heterozygous[i] = (int64_t)own.both_heterozygous;
    }
    ep_comm_reduce(lines->comm, called, lines->samples, EP_INT64, EP_SUM);
    ep_comm_reduce(lines->comm, heterozygous, lines->samples, EP_INT64, EP_SUM);
}

int64_t ep_sample_lines_held(const ep_sample_lines *lines, ep_sample_list list) {
    int64_t held = 0;
    for (int64_t i = 0; i < list.count; i++)
        held += lines->line[list.sample[i]] >= 0;
    return held;
}

static void count_guest(const ep_meeting *meeting, int64_t k, int64_t first, int64_t blocks,
                        ep_pair_counts *pair) {
    const ep_sample_lines *lines = meeting->lines;
    int64_t skipped = first * EP_PAIR_BLOCK_WORDS;
    count_pair(lines, line_of(lines, meeting->host) + skipped,
               lines->guest_lines + k * line_words(lines) + skipped, blocks, pair);
}

void ep_meeting_screen(const ep_meeting *meeting, int64_t k, ep_pair_counts *pair) {
    count_guest(meeting, k, 0, meeting->lines->screened_blocks, pair);
}

void ep_meeting_rescreen(const ep_meeting *meeting, int64_t k, ep_pair_counts *pair) {
    int64_t screened = meeting->lines->screened_blocks;
    count_guest(meeting, k, screened, ep_min(screened, meeting->lines->blocks - screened), pair);
}

void ep_meeting_compare(const ep_meeting *meeting, int64_t k, ep_pair_counts *pair) {
    count_guest(meeting, k, 0, meeting->lines->blocks, pair);
}

/* Collective. */
static void invite(ep_sample_lines *lines, ep_sample_list list, const ep_guests *guests) {
    int64_t words = line_words(lines);
#pragma omp parallel for schedule(static)
    for (int64_t k = 0; k < list.count; k++) {
        uint64_t *to = lines->guest_lines + k * words;
        if (lines->line[list.sample[k]] >= 0)
            memcpy(to, line_of(lines, list.sample[k]), words * sizeof *to);
        else
            memset(to, 0, words * sizeof *to);
    }
    ep_comm_reduce(lines->comm, lines->guest_lines, list.count * words, EP_UINT64, EP_OR);
#pragma omp parallel for schedule(static, EP_GUEST_GROUP)
    for (int64_t k = 0; k < list.count; k++)
        ep_pairs_set_guest(guests, k, lines->guest_lines + k * words);
}

/* Up to a tile's hosts meet the guests from `first` on. */
static void meet(const ep_sample_lines *lines, const ep_sweep *sweep, const ep_guests *guests,
                 int64_t first, host *hosts, int64_t count) {
    const uint64_t *host_lines[EP_TILE_HOSTS];
    int64_t seen[EP_TILE_HOSTS];
    for (int h = 0; h < EP_TILE_HOSTS; h++) {
        int64_t position = hosts[ep_min(h, count - 1)].position;
        host_lines[h] = line_of(lines, sweep->hosts.sample[position]);
        seen[h] =
            ep_min(EP_TILE_GUESTS, (sweep->triangle ? position : sweep->guests.count) - first);
    }
    _Alignas(64) ep_tile_counts counts;
    ep_pairs_tile(lines->kernel, host_lines, guests, seen[EP_TILE_HOSTS - 1], &counts);
    for (int h = 0; h < ep_min(count, EP_TILE_HOSTS); h++) {
        ep_meeting meeting = {.host = sweep->hosts.sample[hosts[h].position],
                              .slot = hosts[h].slot,
                              .guests = {sweep->guests.sample + first, seen[h]},
                              .both = counts.both[h],
                              .opposite = counts.opposite[h],
                              .lines = lines};
        hosts[h].finished = !sweep->visit(sweep->context, &meeting);
    }
}

/* Closes up the hosts that have more guests to meet, from `first` on, and returns their number. */
static int64_t still_waiting(host *hosts, int64_t count, bool triangle, int64_t first) {
    int64_t waiting = 0;
    for (int64_t i = 0; i < count; i++)
        if (!hosts[i].finished && (!triangle || hosts[i].position > first))
            hosts[waiting++] = hosts[i];
    return waiting;
}

void ep_sample_lines_sweep(ep_sample_lines *lines, const ep_sweep *sweep) {
    ep_guests guests = {lines->guest_words, lines->screened_blocks, sweep->homozygous};
    int64_t count = 0;
    for (int64_t i = 0; i < sweep->hosts.count; i++)
        if (lines->line[sweep->hosts.sample[i]] >= 0) {
            lines->hosts[count] = (host){.position = i, .slot = count};
            count++;
        }
    for (int64_t first = 0; first < sweep->guests.count; first += EP_TILE_GUESTS) {
        int64_t anywhere = count = still_waiting(lines->hosts, count, sweep->triangle, first);
        ep_comm_reduce(lines->comm, &anywhere, 1, EP_INT64, EP_MAX);
        if (anywhere == 0)
            return;
        int64_t invited = ep_min(EP_TILE_GUESTS, sweep->guests.count - first);
        invite(lines, (ep_sample_list){sweep->guests.sample + first, invited}, &guests);
#pragma omp parallel for schedule(dynamic, 4)
        for (int64_t i = 0; i < count; i += EP_TILE_HOSTS)
            meet(lines, sweep, &guests, first, lines->hosts + i, count - i);
    }
}
