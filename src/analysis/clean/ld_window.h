/* The kept markers of a sliding window, and which newcomers are linked to none of them. Every rank
 * holds all of these markers for its own samples, and comes to the same decisions. */
#ifndef EVENPCA_ANALYSIS_CLEAN_LD_WINDOW_H
#define EVENPCA_ANALYSIS_CLEAN_LD_WINDOW_H

#include "analysis/clean/cleaning.h"
#include "matrix/plane_fetch.h"

/* A marker on its way through the window. Steps count the markers in genome order. */
typedef struct {
    int64_t step, reach; /* its own, and the first within its window */
    ep_genotype_counts count;
} ep_candidate;

typedef struct {
    const ep_panel *panel;
    ep_limit limit; /* on r-squared */
    const ep_plane_fetch *fetch;
    int64_t memory;           /* bytes that it may take */
    int64_t first, end, room; /* the kept markers are lines [first, end) */
    ep_plane_lines lines;
    struct ep_tally *tally;        /* per line */
    uint32_t *distances, *doubted; /* per line: one entry, or one bit, for each of the batch */
    struct ep_doubt *doubts;
    ep_hidden_calls *overlaps; /* per doubt */
    ep_pool pool;
} ep_ld_window;

/* Collective. Decides on up to EP_LINE_BATCH markers, in order, whose planes are the fetch's. */
EP_CHECKED int ep_ld_window_admit(ep_ld_window *window, const ep_candidate *batch,
                                  const uint64_t *const *planes, int64_t count, bool *kept,
                                  ep_error *err);
void ep_ld_window_free(ep_ld_window *window);

#endif
