/* The leading axes of the two views with all own noise off the diagonal, and the cosines between
 * them. Angles, controls and influence are all worked out within these. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_SPANS_H
#define EVENPCA_ANALYSIS_SENSITIVITY_SPANS_H

#include "analysis/fit/baseline.h"
#include "analysis/fit/pairing.h"
#include "analysis/sensitivity/sensitivity.h"

#include <math.h>

/* A tier is judged among the axes up to this many past its end. */
enum { EP_NEIGHBOURS = 10 };
/* The search for partners goes on from tier to tier, up to the one that ends here. */
enum { EP_LAST_SEARCHED = 160 };

typedef struct {
    int64_t first, end;      /* the axes to judge */
    int64_t reach[EP_VIEWS]; /* how many of each view's axes take part */
    int64_t partners;        /* how many of the target's axes a partner is sought among */
} ep_tier;

/* The iterative solver leaves the neighbours rough, which moves a control a little. So `auto` is
 * told to judge the two solves as one core would, and every number of ranks gets the same solver.
 */
static inline int64_t ep_span_repeats(int ranks, int threads) {
    return (int64_t)EP_VIEWS * ranks * threads;
}

/* Sample-side arrays. Off its diagonal, Z Z' is taken to be position position'. */
typedef struct {
    int64_t count;
    double *values;
    double edge;               /* the largest value that noise would give */
    const ep_weights *weights; /* borrowed */
    const double *weight;      /* borrowed from the view's fit */
    double *squared;           /* |z - centre|^2 */
    ep_dense position;         /* its weighted covariance is the diagonal of the values */
    ep_dense scores;           /* on the unit loadings, so with own noise */
} ep_span;

typedef struct {
    const ep_panel *panel;
    bool noise_removed;
    bool rough; /* some neighbours are outside the tolerance */
    ep_span view[EP_VIEWS];
    ep_dense cosines; /* sampled axes x target axes, in marker space */
    ep_pool pool;
} ep_spans;

/* Collective. Reaches far enough to judge the axes of the sampled fit. Unless `fine`, the iterative
 * solver may leave the last neighbours rough. */
EP_CHECKED int ep_spans_find(ep_spans *spans, const ep_baseline *baseline, const ep_mixture *target,
                             const ep_fit *fits, const ep_pca_settings *settings, bool fine,
                             ep_error *err);
void ep_spans_free(ep_spans *spans);

/* The axes from `first` to the end of its tier, cut off at `axes`. */
ep_tier ep_spans_tier(const ep_spans *spans, int64_t first, int64_t axes);
/* A member's squared length beyond its position on the first `reach` axes. */
double ep_span_rest(const ep_span *span, int64_t row, int64_t reach);

/* The own noise that a member keeps in a draw, where all weigh the same. Pairwise comparison gives
 * a sparse member more, which is taken off, or it would make an axis alone. */
static inline double ep_drawn_noise(const ep_baseline *baseline, int64_t row) {
    const ep_mixture *sampled = &baseline->mixture;
    const double *rate = sampled->scaling->pairwise.rate;
    return rate ? baseline->evened[row] / ep_row_stretch(&sampled->covariance.terms, row) /
                      rate[sampled->panel->sample[row]]
                : baseline->own_noise[row];
}

/* What it has beyond that, for its missing calls or its few reads. */
static inline double ep_excess_noise(const ep_baseline *baseline, int64_t row) {
    return baseline->own_noise[row] - ep_drawn_noise(baseline, row);
}

/* Axes have no sign, so this is from 0 to 90 degrees. */
static inline double ep_degrees(double cosine) {
    return acos(fabs(cosine) > 1 ? 1 : fabs(cosine)) * 180 / M_PI;
}

#endif
