/* A copy of a view's hard calls at some thousands of markers, laid out to compare samples in pairs.
 * Each sample's line is held by one rank. A sweep shows every rank each line of a list in turn. */
#ifndef EVENPCA_MATRIX_SAMPLE_LINES_H
#define EVENPCA_MATRIX_SAMPLE_LINES_H

#include "kernel/plane_pairs.h"
#include "matrix/view.h"

enum { EP_MOST_LINE_MARKERS = EP_MOST_PAIR_BLOCKS * EP_BLOCK_BITS };

/* The lines' markers are in genome order, which is cut into EP_STRETCHES stretches. */
typedef struct {
    int64_t count;
    const int64_t *column; /* on this rank, or -1 on the ranks that do not hold the marker */
    const uint64_t *merit; /* all differ; of neighbouring markers, the screen takes the highest */
    int64_t screened;      /* how many markers a sweep counts for every pair, at least */
} ep_line_markers;

typedef struct {
    int64_t samples;
    double screened_share; /* of the markers */

    const ep_comm *comm;
    const ep_kernel *kernel;
    int64_t blocks, screened_blocks;
    int64_t *line; /* per sample: its place among this rank's lines, or -1 */
    uint64_t *words, *guest_lines, *guest_words;
    struct ep_host *hosts;
    ep_pool pool;
} ep_sample_lines;

/* Collective. `sample` numbers the view's rows from 0 to `samples`, over all ranks. */
EP_CHECKED int ep_sample_lines_init(ep_sample_lines *lines, const ep_view *view,
                                    const int64_t *sample, int64_t samples,
                                    const ep_line_markers *markers, ep_error *err);
void ep_sample_lines_free(ep_sample_lines *lines);
/* What a rank needs, if it has `rows` rows of a grid with `grid_columns` process columns. */
double ep_sample_lines_bytes(int64_t samples, int64_t rows, int grid_columns, int64_t markers);

/* Collective. Sets each sample's calls, and its heterozygous ones. */
void ep_sample_lines_count(const ep_sample_lines *lines, int64_t *called, int64_t *heterozygous);

/* Borrowed. */
typedef struct {
    const int64_t *sample;
    int64_t count;
} ep_sample_list;

/* How many of the samples this rank holds. */
int64_t ep_sample_lines_held(const ep_sample_lines *lines, ep_sample_list list);

/* A host, which this rank holds, with the next few guests. One of those may be the host itself. */
typedef struct {
    int64_t host, slot; /* the slot numbers this rank's hosts in the order of their list */
    ep_sample_list guests;
    /* Per guest, at the screened markers: the calls that are heterozygous in both, or homozygous in
     * both if the sweep says so, and the opposite homozygotes. */
    const uint64_t *both, *opposite;
    const ep_sample_lines *lines;
} ep_meeting;

/* Over the markers that are called in both. The host comes first. */
typedef struct {
    double called, heterozygous[2], both_heterozygous, opposite;
    ep_stretch_counts stretches;
} ep_pair_counts;

/* The sum of squared differences. */
static inline double ep_pair_distance(const ep_pair_counts *pair) {
    return pair->heterozygous[0] + pair->heterozygous[1] - 2 * pair->both_heterozygous +
           4 * pair->opposite;
}

/* These count the host against the meeting's guest number k: at the screened markers, at up to as
 * many further ones, and at all. */
void ep_meeting_screen(const ep_meeting *meeting, int64_t k, ep_pair_counts *pair);
void ep_meeting_rescreen(const ep_meeting *meeting, int64_t k, ep_pair_counts *pair);
void ep_meeting_compare(const ep_meeting *meeting, int64_t k, ep_pair_counts *pair);

typedef struct {
    ep_sample_list hosts, guests;
    bool triangle;   /* the lists are the same, and a host meets only the guests before it */
    bool homozygous; /* see ep_meeting */
    /* Threads call this for different hosts at once. A host meets its guests in their order,
     * whatever the grid, until this returns false. */
    bool (*visit)(void *context, const ep_meeting *meeting);
    void *context;
} ep_sweep;

/* Collective. */
void ep_sample_lines_sweep(ep_sample_lines *lines, const ep_sweep *sweep);

#endif
