#include "analysis/diagnosis/kinship.h"

#include "base/sizes.h"
#include "kernel/planes.h"
#include "matrix/matrix.h"

#include <math.h>

/* Runs of markers from all over the input, enough for a standard error near 0.005. */
enum { MARKERS_READ = 1 << 15, RUN = 256 };
/* Kinship times the root of the heterozygous calls, whose standard error is about 0.43. */
static const double LEAST_EVIDENCE = 2.5;
/* Inbred lines have no heterozygotes to measure by. They are duplicates if their distance is below
 * this part of that between strangers. */
static const double IDENTICAL = 0.02;
static const uint64_t LOW_BITS = 0x5555555555555555;

/* Here a line is a sample, and its places are this rank's markers. */
typedef struct {
    const ep_panel *panel;
    int64_t count;
    ep_plane_lines lines;
    ep_pool pool;
} sample_lines;

typedef struct {
    int64_t called, distance, heterozygous[2]; /* over the markers called in both */
} pair_counts;

static void sample_lines_free(sample_lines *self) {
    ep_pool_free(&self->pool);
}

/* Both bits of each of the strip's columns that is read. */
static uint64_t read_columns(const ep_panel *panel, int64_t strip) {
    int64_t every = ep_ceil_div(panel->marker_count, MARKERS_READ), first = strip * EP_STRIP;
    uint64_t mask = 0;
    for (int64_t j = first; j < ep_min(first + EP_STRIP, panel->columns); j++)
        mask |= (uint64_t)(panel->used[j] / RUN % every == 0 ? 3 : 0) << 2 * (j - first);
    return mask;
}

/* Sets `width` words for each sample that this rank holds. Columns not read become missing. */
static int copy_words(const ep_panel *panel, const int64_t *row, int64_t count, int64_t width,
                      uint64_t *words, ep_error *err) {
    for (int64_t at = 0, strip = 0; at < width; strip++) {
        bool past = strip >= ep_strips(panel->columns);
        uint64_t mask = past ? 0 : read_columns(panel, strip);
        const uint64_t *source = NULL;
        if (mask && ep_matrix_read_calls(panel->matrix, strip, &source, err))
            return 1;
        for (int64_t i = 0; i < count && (mask || past); i++)
            if (row[i] >= 0)
                words[i * width + at] = (mask ? source[row[i]] & mask : 0) | (LOW_BITS & ~mask);
        at += mask || past;
    }
    return 0;
}

static int gather(sample_lines *self, const int64_t *sample, ep_error *err) {
    const ep_panel *panel = self->panel;
    ep_cycle cycle = {panel->matrix->block, panel->grid->rows};
    int64_t strips = 0;
    for (int64_t strip = 0; strip < ep_strips(panel->columns); strip++)
        strips += read_columns(panel, strip) != 0;
    self->lines.blocks = ep_ceil_div(strips * EP_STRIP, EP_BLOCK_BITS);
    int64_t plane = self->lines.blocks * EP_BLOCK_WORDS;
    self->lines.words = ep_alloc(
        &self->pool, (self->count + EP_LINE_BATCH) * EP_LINE_PLANES * plane, sizeof(uint64_t));
    uint64_t *words = ep_alloc(&self->pool, self->count * 2 * plane, sizeof *words);
    int64_t *row = ep_alloc(&self->pool, self->count, sizeof *row);
    if (ep_comm_check(&panel->grid->all, &self->pool, err))
        return 1;
    for (int64_t i = 0; i < self->count; i++)
        row[i] = ep_cycle_owner(cycle, sample[i]) == panel->grid->my_row
                     ? ep_cycle_local(cycle, sample[i])
                     : -1;
    if (ep_comm_agree(&panel->grid->all, copy_words(panel, row, self->count, 2 * plane, words, err),
                      err))
        return 1;
    ep_comm_reduce(&panel->grid->column, words, self->count * 2 * plane, MPI_UINT64_T, MPI_BOR);
    for (int64_t i = 0; i < self->count; i++) {
        /* Two words of codes make one of low bits and one of high bits. */
        uint64_t *low = words + i * 2 * plane, *high = low + plane;
        for (int64_t at = 0; at < plane; at++) {
            uint64_t differ = (low[at] >> 1 ^ high[at]) & LOW_BITS;
            low[at] ^= differ << 1;
            high[at] ^= differ;
        }
        ep_planes_fill(self->lines, i, low, high, false);
    }
    return 0;
}

static int64_t count_set(ep_plane_lines lines, int64_t line, int plane) {
    int64_t words = lines.blocks * EP_BLOCK_WORDS, count = 0;
    for (int64_t at = plane * words; at < (plane + 1) * words; at++)
        count += __builtin_popcountll(ep_line(lines, line)[at]);
    return count;
}

static void count_pairs(const sample_lines *self, int64_t *ones, int64_t *missing,
                        uint32_t *distances, pair_counts *pairs) {
    const ep_kernel *kernel = &self->panel->matrix->kernel;
    for (int64_t i = 0; i < self->count; i++) {
        ones[i] = count_set(self->lines, i, EP_ONES);
        missing[i] = count_set(self->lines, i, EP_MISSING);
    }
    for (int64_t b = 0; b < self->count; b++) {
        if (b % EP_LINE_BATCH == 0)
            ep_planes_distances(kernel, self->lines, 0, b + EP_LINE_BATCH, b, distances);
        for (int64_t a = 0; a < b; a++) {
            ep_hidden_calls hidden = ep_planes_hidden(kernel, self->lines, a, b);
            pairs[a * self->count + b] = (pair_counts){
                self->lines.blocks * EP_BLOCK_BITS - missing[a] - missing[b] + hidden.missing,
                (int64_t)distances[a * EP_LINE_BATCH + b % EP_LINE_BATCH] - hidden.ones[0] -
                    hidden.ones[1] - 4 * ((int64_t)hidden.twos[0] + hidden.twos[1]),
                {ones[a] - hidden.ones[0], ones[b] - hidden.ones[1]}};
        }
    }
}

/* Collective. The mean squared difference between two unrelated members at one marker. */
static double distance_of_strangers(const ep_panel *panel, const ep_scaling *scaling) {
    double sum = 0;
    for (int64_t j = 0; j < panel->columns; j++)
        sum += scaling->mean[j] * (2 - scaling->mean[j]);
    ep_comm_sum(&panel->grid->row, &sum, 1);
    return sum / (double)panel->marker_count;
}

static double estimate(const pair_counts *pair, double strangers) {
    double fewer = (double)ep_min(pair->heterozygous[0], pair->heterozygous[1]);
    if (0.5 * sqrt(fewer) < LEAST_EVIDENCE)
        return (double)pair->distance + 1 < IDENTICAL * strangers * (double)pair->called ? 0.5 : 0;
    double value = 0.5 - (double)pair->distance / (4 * fewer);
    return fabs(value) * sqrt(fewer) < LEAST_EVIDENCE ? 0 : value;
}

int ep_kinship_among(const ep_panel *panel, const ep_scaling *scaling, const int64_t *sample,
                     ep_dense kinship, ep_error *err) {
    int64_t count = kinship.rows;
    EP_CLEANUP(sample_lines_free) sample_lines self = {.panel = panel, .count = count};
    int64_t *ones = ep_alloc(&self.pool, count, sizeof *ones);
    int64_t *missing = ep_alloc(&self.pool, count, sizeof *missing);
    uint32_t *distances =
        ep_alloc(&self.pool, (count + EP_LINE_BATCH) * EP_LINE_BATCH, sizeof *distances);
    pair_counts *pairs = ep_alloc(&self.pool, count * count, sizeof *pairs);
    if (gather(&self, sample, err))
        return 1;
    count_pairs(&self, ones, missing, distances, pairs);
    ep_comm_reduce(&panel->grid->row, pairs,
                   count * count * (int64_t)(sizeof *pairs / sizeof(int64_t)), MPI_INT64_T,
                   MPI_SUM);
    double strangers = distance_of_strangers(panel, scaling);
    for (int64_t a = 0; a < count; a++)
        for (int64_t b = a + 1; b < count; b++)
            ep_dense_row(kinship, a)[b] = estimate(pairs + a * count + b, strangers);
    return 0;
}
