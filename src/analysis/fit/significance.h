/* Whether an axis stands above the noise, under any LD. docs/methods.md has the equations. */
#ifndef EVENPCA_ANALYSIS_FIT_SIGNIFICANCE_H
#define EVENPCA_ANALYSIS_FIT_SIGNIFICANCE_H

#include "analysis/fit/mixture.h"
#include "solver/solve.h"

enum { EP_STRETCHES = 8 };

/* Stretches of the genome with about equal numbers of a panel's markers. */
typedef struct {
    int count;
    double share[EP_STRETCHES]; /* of the markers */
    uint8_t *of_column;
    double effective_markers; /* over all axes, for stretches too short to measure those of each */
} ep_stretches;

/* Collective. */
EP_CHECKED int ep_stretches_cut(ep_stretches *stretches, const ep_panel *panel, ep_pool *pool,
                                ep_error *err);

typedef struct {
    double p_value;
    double people; /* that it rests on */
    double far;    /* members with at least half of the largest score */
    bool above_noise;
    bool set_apart; /* from the noise: it is above that, or it is one outlier's own */
} ep_axis_test;

/* Sets the sample-side variances that noise puts on the diagonal, beyond the axes that are set
 * apart. */
typedef void ep_noise_model(const void *context, const ep_axis_test *test, int64_t count,
                            double *variance);

/* Collective. Tests the first `count` axes of the covariance in turn. */
EP_CHECKED int ep_axes_test(const ep_covariance *covariance, const ep_stretches *stretches,
                            const ep_eigen *eigen, int64_t count, ep_noise_model *model,
                            const void *context, ep_axis_test *test, ep_error *err);

#endif
