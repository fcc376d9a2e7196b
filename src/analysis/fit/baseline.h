/* The as-sampled analysis that every mixture of a panel rests on: it measures each member's own
 * noise, and how far noise alone could reach. */
#ifndef EVENPCA_ANALYSIS_FIT_BASELINE_H
#define EVENPCA_ANALYSIS_FIT_BASELINE_H

#include "analysis/fit/mixture.h"
#include "analysis/fit/pca.h"
#include "analysis/fit/significance.h"
#include "solver/solve.h"

typedef struct ep_baseline {
    ep_weights weights;
    ep_mixture mixture;
    ep_eigen eigen;     /* at least the axes that own noise is measured beyond */
    ep_axis_test *test; /* of each of those */
    ep_stretches stretches;
    double trace;
    double *own_noise; /* sample side: squared length beyond the leading axes */
    double *scatter;   /* likewise, but beyond only those of them that stand above the noise */
    double *evened;    /* own noise, drawn to the usual for the calls that a member lacks */
    double effective_markers;
    double edge; /* of the bulk of the noise, as sampled; an axis past it stands out, but may be
                    local */
    ep_pool pool;
} ep_baseline;

/* Collective. It is as exact as a fit under the `target` weights needs. That and `start` may be
 * NULL. The baseline must not move. */
EP_CHECKED int ep_baseline_find(ep_baseline *baseline, const ep_panel *panel,
                                const ep_scaling *scaling, const ep_weights *target,
                                const ep_start *start, const ep_pca_settings *settings,
                                ep_error *err);
void ep_baseline_free(ep_baseline *baseline);

/* How many axes it solves for, when the caller wants that many. */
int64_t ep_baseline_axes(int64_t members, int64_t axes);
/* The random vectors that measure the noise. */
int64_t ep_baseline_probes(int64_t members);

#endif
