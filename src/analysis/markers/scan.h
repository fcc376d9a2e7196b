/* How unusually each marker follows the axes above noise. See docs/methods-markers.md. */
#ifndef EVENPCA_ANALYSIS_MARKERS_SCAN_H
#define EVENPCA_ANALYSIS_MARKERS_SCAN_H

#include "analysis/clean/cleaning.h"

typedef struct {
    const char *chromosome; /* borrowed from the dataset */
    const char *reason;     /* why it did not build the axes, or NULL */
    bool used;
    double statistic, p_value; /* NAN if it was not tested */
} ep_scanned_marker;

typedef struct {
    const ep_dataset *dataset; /* borrowed */
    int64_t axes;              /* above noise: the statistic's degrees of freedom */

    /* Only on rank 0. */
    bool by_rank; /* the p-values are empirical, since chi-squared does not fit */
    int64_t tested;
    ep_scanned_marker *marker; /* per marker of the input */
    ep_pool pool;
} ep_scan;

/* Collective. The cleaning's settings have asked for it, and the fit is of its panel. The result
 * starts zeroed. */
EP_CHECKED int ep_scan_find(ep_scan *scan, const ep_cleaning *cleaning, const ep_fit *fit,
                            ep_error *err);
void ep_scan_free(ep_scan *scan);

#endif
