/* A panel is a selection laid out on the ranks: the members' rows and the used markers' columns.
 * Its rows are the sample side of a fit, and its columns the marker side. It never changes. */
#ifndef EVENPCA_ANALYSIS_DATASET_PANEL_H
#define EVENPCA_ANALYSIS_DATASET_PANEL_H

#include "analysis/dataset/selection.h"
#include "base/dense.h"

typedef struct {
    const ep_dataset *dataset; /* borrowed */
    const ep_grid *grid;       /* the dataset's */
    ep_selection selection;    /* a copy */
    int64_t member_count, marker_count;

    /* This rank's members. */
    int64_t rows;
    int32_t *row;    /* in the matrix */
    int64_t *sample; /* number in the dataset */
    int64_t *member; /* number among all members, in input order */

    /* This rank's used markers. */
    int64_t columns;
    const int64_t *marker; /* number in the input */
    int64_t *used;         /* number among all used markers, in input order */

    int64_t *used_marker; /* only on rank 0, per used marker: its number in the input */

    /* Every sample at the used markers: the dataset's matrix if that holds no others, and otherwise
     * a copy. */
    struct ep_matrix *matrix, *copy;
    struct ep_view *members; /* its members' rows, without values */
    ep_pool pool;
} ep_panel;

/* Collective. The panel starts zeroed. */
EP_CHECKED int ep_panel_make(ep_panel *panel, const ep_selection *selection, ep_error *err);
/* Collective. A panel of about so many of a selection's members and markers at most, spread evenly.
 * It takes or borrows their calls from `panel`. */
EP_CHECKED int ep_panel_thin(ep_panel *thinned, const ep_panel *panel,
                             const ep_selection *selection, int64_t members, int64_t markers,
                             ep_error *err);
/* Collective. Worth its cost before many products: see ep_view_list_missing. */
EP_CHECKED int ep_panel_list_missing(ep_panel *panel, ep_error *err);
void ep_panel_free(ep_panel *panel);

/* Collective. For each sample of the dataset: the share of the panel's markers that it has a call
 * for. */
EP_CHECKED int ep_panel_call_rates(const ep_panel *panel, double *rate, ep_error *err);

/* Collective. Gives rank 0 a matrix with the rows of all members, or of all used markers, in input
 * order. `mine` is contiguous. *whole is from the pool, or is `mine` itself. */
EP_CHECKED int ep_panel_gather_members(const ep_panel *panel, ep_dense mine, ep_pool *pool,
                                       ep_dense *whole, ep_error *err);
EP_CHECKED int ep_panel_gather_markers(const ep_panel *panel, ep_dense mine, ep_pool *pool,
                                       ep_dense *whole, ep_error *err);

#endif
