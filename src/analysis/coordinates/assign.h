/* Assignment: the probability that each sample on a map belongs to each source group.
 * docs/methods-map.md gives the method. No files and no MPI. */
#ifndef EVENPCA_ANALYSIS_COORDINATES_ASSIGN_H
#define EVENPCA_ANALYSIS_COORDINATES_ASSIGN_H

#include "format/tables/coordinates.h"

typedef struct {
    const char *name; /* borrowed from the table */
    int32_t group;    /* in the table */
    double prior;
    int64_t members;  /* the labelled samples that describe it */
    int64_t strays;   /* those among them that lie too far from the rest, and were not used */
    int64_t tested;   /* in cross-validation: all its members, unless it has only one */
    int64_t assigned; /* among all samples */
} ep_assign_source;

typedef struct {
    const ep_coordinates *table; /* borrowed */
    int sources;
    ep_assign_source *source;

    /* A member of a source is judged as if the source lacked it. */
    double *probability; /* samples x sources; NAN for a sample without coordinates */
    int32_t *likeliest;  /* by sample: a source, or -1 without coordinates */
    int32_t *assigned;   /* by sample: the likeliest source if the sample fits it, or -1 */
    int64_t unassigned;  /* among the samples with coordinates */

    /* sources x (sources + 1): where each source's tested members went; last, to no source. */
    int64_t *confusion;
    int64_t tested, correct;
    double balanced_accuracy; /* the mean over the tested sources; NAN if there is none */
    ep_pool pool;
} ep_assignment;

/* `sources` is GROUP,GROUP, or NULL for every group that has members and a share. `share` is NULL
 * for equal priors, or has a number for each of the table's groups, NAN where there is none.
 * Start from {0}, and free even after a failure. */
EP_CHECKED int ep_assign(ep_assignment *result, const ep_coordinates *table, const char *sources,
                         const double *share, ep_log *log, ep_error *err);
void ep_assignment_free(ep_assignment *result);

/* The other source that most of a source's tested members went to, or -1 if none did. */
int ep_assignment_mistaken_for(const ep_assignment *result, int source);

static inline int64_t *ep_confusion_row(const ep_assignment *result, int64_t source) {
    return result->confusion + source * (result->sources + 1);
}

#endif
