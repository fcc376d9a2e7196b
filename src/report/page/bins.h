/* The genome in as many bins as a figure can draw. web/genome.js reads them. */
#ifndef EVENPCA_REPORT_PAGE_BINS_H
#define EVENPCA_REPORT_PAGE_BINS_H

#include "format/input.h"
#include "report/page/page.h"

/* Row j is marker used[j], or marker j if `used` is NULL. The caller sets the first three. */
typedef struct {
    const ep_markers *markers;
    const int64_t *used;
    int64_t rows;

    int64_t count;
    double *held, *first, *last; /* per bin: its markers, and their positions or their numbers */
    bool joined;                 /* all markers stand in one row, in the order of the input */
    struct ep_bin_run *run;      /* per chromosome */
} ep_bins;

EP_CHECKED int ep_bins_lay_out(ep_bins *bins, ep_pool *pool, ep_error *err);
/* Returns the row's bin. Call it once for each row, in order. */
int64_t ep_bins_add(ep_bins *bins, int64_t row);
/* After that, the bins for the page. */
json_t *ep_bins_describe(const ep_bins *bins);

#endif
