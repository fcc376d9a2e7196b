/* The steps of ep_pca, for analyses that fit several mixtures on one baseline. All collective. */
#ifndef EVENPCA_ANALYSIS_FIT_FIT_H
#define EVENPCA_ANALYSIS_FIT_FIT_H

#include "analysis/fit/baseline.h"
#include "analysis/fit/pca.h"

/* The solver may take what the pools have left. */
ep_solver_settings ep_fit_solver_settings(const ep_panel *panel, const ep_pca_settings *settings);

/* What `noise` takes off the diagonal of the mixture's covariance, and the variances that noise
 * puts there. Both are on the sample side. */
void ep_noise_diagonal(const ep_baseline *baseline, const ep_mixture *mixture, ep_noise noise,
                       double *diagonal, double *variance);

/* The mixture may be the baseline's own. Noise is left alone when there are no more markers than
 * the mixture has people. */
EP_CHECKED int ep_fit_mixture(ep_fit *fit, const ep_baseline *baseline, const ep_mixture *mixture,
                              const ep_pca_settings *settings, ep_error *err);

/* Refuses a target's fit without an axis, and notes where it differs from what was asked for. */
EP_CHECKED int ep_fit_review(const ep_fit *fit, const ep_pca_settings *settings, ep_error *err);

#endif
