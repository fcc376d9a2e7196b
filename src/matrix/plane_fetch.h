/* Visits markers in any order, as bit planes. Each process row divides its chosen samples among its
 * ranks, so every rank gets every marker for samples of its own, and counts add up over all ranks.
 */
#ifndef EVENPCA_MATRIX_PLANE_FETCH_H
#define EVENPCA_MATRIX_PLANE_FETCH_H

#include "kernel/planes.h"
#include "matrix/view.h"

typedef struct {
    /* The same on every rank. */
    int64_t most;    /* markers in one fetch; a multiple of EP_LINE_BATCH */
    int64_t widest;  /* the most blocks that a rank has */
    int64_t padding; /* places that stand for no sample, and read as missing, over all ranks */

    int64_t blocks;          /* in each of this rank's planes */
    const uint64_t **planes; /* per fetched marker: its codes' low bits, and then the high ones */

    const ep_view *view;
    int64_t *first_block; /* per rank of the process row, and the end */
    int64_t *send_start, *receive_start, *taken;
    int32_t *owner;
    struct ep_plane_fetch_task *tasks;
    uint64_t *outgoing, *incoming;
    ep_pool pool;
} ep_plane_fetch;

/* Collective. The view is borrowed. Buffers stay within `bytes`, if one batch of markers does. */
EP_CHECKED int ep_plane_fetch_init(ep_plane_fetch *fetch, const ep_view *view, int64_t bytes,
                                   ep_error *err);
/* Collective. Each marker is given as its column on the ranks that hold it, and elsewhere as -1. */
EP_CHECKED int ep_plane_fetch_markers(ep_plane_fetch *fetch, const int64_t *column, int64_t count,
                                      ep_error *err);
void ep_plane_fetch_free(ep_plane_fetch *fetch);

#endif
