/* Brings each rank runs of a list of markers, as bit planes over all of a view's samples. Ranks can
 * then work on their own parts of the genome without another word. It suits a few thousand samples.
 */
#ifndef EVENPCA_MATRIX_MARKER_LINES_H
#define EVENPCA_MATRIX_MARKER_LINES_H

#include "kernel/planes.h"
#include "matrix/view.h"

typedef struct {
    int64_t first, end;
} ep_range;

typedef struct {
    int64_t blocks;  /* in a plane */
    int64_t padding; /* places that stand for no sample, and read as missing */
    /* Of the last fetch, for each marker of this rank's run. */
    uint64_t *planes;
    ep_dense numbers;

    const ep_view *view;
    ep_dense mine;        /* the numbers, on the marker side */
    int32_t *owner;       /* per marker of the list: its process column */
    int32_t *column;      /* and its column here, or -1 */
    int64_t *first_block; /* per process row, and the end */
    int64_t *send_start, *receive_start, *cursor;
    uint64_t *outgoing, *incoming;
    ep_pool pool;
} ep_marker_lines;

/* Collective. `marker` lists numbers in the input, the same on every rank. A row of `numbers`
 * travels with each marker. No run has more than `most`. The view and the numbers are borrowed. */
EP_CHECKED int ep_marker_lines_init(ep_marker_lines *self, const ep_view *view,
                                    const int64_t *marker, int64_t count, ep_dense numbers,
                                    int64_t most, ep_error *err);
/* Collective. `run` has a range of the list for each rank. */
EP_CHECKED int ep_marker_lines_fetch(ep_marker_lines *self, const ep_range *run, ep_error *err);
/* Sets a line to a marker of the run. Unless `flipped`, its values are the dosages, and else 2 less
 * those. */
void ep_marker_lines_put(const ep_marker_lines *self, int64_t marker, bool flipped,
                         ep_plane_lines lines, int64_t line);
void ep_marker_lines_free(ep_marker_lines *self);

#endif
