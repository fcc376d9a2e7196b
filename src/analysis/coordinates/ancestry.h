/* Ancestry shares: each sample as a mix of sources on a map. docs/ancestry.md gives the guards and
 * their reasons. No MPI. */
#ifndef EVENPCA_ANALYSIS_COORDINATES_ANCESTRY_H
#define EVENPCA_ANALYSIS_COORDINATES_ANCESTRY_H

#include "format/tables/coordinates.h"

typedef struct {
    const ep_coordinates *table; /* borrowed */
    bool from_ends;              /* the two sources are the ends of PC1, low then high */
    double dominance;            /* if so, PC1's variance over that of the strongest other axis */

    int sources;
    const char **name;
    double *centre;      /* sources x axes, in the table's units */
    double *share_error; /* by source: the spread of its share within the source groups, or NAN */

    double *share;    /* samples x sources; NAN for a sample that is unplaced or too far */
    double *distance; /* by sample: from its fitted mix; NAN if it is unplaced */
    double *limit;    /* by sample: the distance beyond which it is too far */
    int64_t far;

    double *group_share;   /* groups x sources; NAN unless at least half of the group has shares */
    int64_t *group_fitted; /* samples that have shares */
    ep_pool pool;
} ep_ancestry;

/* `sources` is GROUP,GROUP, or NULL for the ends of PC1. Start from {0}, and free even after a
 * failure. */
EP_CHECKED int ep_ancestry_fit(ep_ancestry *result, const ep_coordinates *table,
                               const char *sources, ep_log *log, ep_error *err);
void ep_ancestry_free(ep_ancestry *result);

#endif
