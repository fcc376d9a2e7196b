#include "analysis/fit/axes.h"
#include "analysis/fit/edge.h"
#include "analysis/fit/fit.h"
#include "analysis/fit/start.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* An axis that rests on fewer people is about them, not about a population. */
static const double LEAST_EFFECTIVE_SAMPLES = 5;

ep_solver_settings ep_fit_solver_settings(const ep_panel *panel, const ep_pca_settings *settings) {
    return (ep_solver_settings){.solver = settings->solver,
                                .tolerance = settings->tolerance,
                                .memory = INT64_MAX,
                                .threads = panel->dataset->resources.threads};
}

static ep_noise noise_to_apply(const ep_mixture *mixture, ep_noise asked) {
    bool few_markers = ep_mixture_has_few_markers(mixture);
    return few_markers || (asked == EP_NOISE_EVEN && mixture->weights->even) ? EP_NOISE_KEEP
                                                                             : asked;
}

static double *copy_of(const double *values, int64_t count, ep_pool *pool) {
    double *copy = ep_alloc(pool, count, sizeof *copy);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

static int start_fit(ep_fit *fit, const ep_baseline *baseline, const ep_mixture *mixture,
                     ep_noise noise, ep_error *err) {
    const ep_panel *panel = mixture->panel;
    *fit = (ep_fit){.panel = panel,
                    .scaling = mixture->scaling,
                    .weights = mixture->weights,
                    .effective_markers = baseline->effective_markers,
                    .people = mixture->weights->people,
                    .weighted = !mixture->weights->even,
                    .noise = noise_to_apply(mixture, noise),
                    .products = baseline->eigen.products};
    fit->weight = copy_of(mixture->weight, panel->rows, &fit->pool);
    fit->own_noise = copy_of(baseline->own_noise, panel->rows, &fit->pool);
    fit->diagonal = ep_alloc(&fit->pool, panel->rows, sizeof *fit->diagonal);
    fit->centre = copy_of(mixture->centre, panel->columns, &fit->pool);
    for (int64_t i = 0; i < panel->rows; i++)
        fit->radius = fmax(fit->radius, mixture->weight[i] > 0 ? sqrt(mixture->squared[i]) : 0);
    ep_comm_reduce(&panel->grid->column, &fit->radius, 1, MPI_DOUBLE, MPI_MAX);
    return ep_comm_check(&panel->grid->all, &fit->pool, err);
}

static void judge_axes(ep_fit *fit, const ep_eigen *sampled) {
    double sum = 0;
    for (int64_t a = 0; a < fit->axes; a++) {
        ep_axis *axis = &fit->axis[a];
        axis->proportion = axis->eigenvalue / fit->trace;
        axis->cumulative = (sum += axis->eigenvalue) / fit->trace;
        axis->eigenvalue_sampled = a < sampled->count ? sampled->values[a] : NAN;
        axis->above_noise = axis->eigenvalue > fit->noise_edge &&
                            axis->effective_samples >= LEAST_EFFECTIVE_SAMPLES;
    }
}

void ep_noise_diagonal(const ep_baseline *baseline, const ep_mixture *mixture, ep_noise noise,
                       double *diagonal, double *variance) {
    double kept = noise == EP_NOISE_EVEN ? 1 / (double)mixture->weights->count : 0;
    for (int64_t i = 0; i < mixture->panel->rows; i++) {
        double weight = mixture->weight[i];
        diagonal[i] =
            noise == EP_NOISE_KEEP || weight == 0 ? 0 : baseline->own_noise[i] * (weight - kept);
        variance[i] = baseline->scatter[i] * weight;
    }
}

int ep_fit_mixture(ep_fit *fit, const ep_baseline *baseline, const ep_mixture *mixture,
                   const ep_pca_settings *settings, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_eigen_free) ep_eigen solved = {0};
    const ep_panel *panel = mixture->panel;
    double *variance = ep_alloc(&scratch, panel->rows, sizeof *variance);
    ep_dense start = ep_start_vectors(mixture, baseline->eigen.scores, NULL, &scratch);
    if (start_fit(fit, baseline, mixture, settings->noise, err) ||
        ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    ep_noise_diagonal(baseline, mixture, fit->noise, fit->diagonal, variance);
    const double *diagonal = fit->noise == EP_NOISE_KEEP ? NULL : fit->diagonal;
    ep_covariance covariance = ep_covariance_with(&mixture->covariance, diagonal);
    bool as_sampled = mixture->weights->even && !diagonal;
    ep_solver_settings solver = ep_fit_solver_settings(panel, settings);
    ep_log_stage(panel->grid->log, EP_STAGE_SOLVE);
    if (!as_sampled && ep_solve(&solved, &covariance.op, settings->axes, start, &solver, err))
        return 1;
    ep_log_stage(panel->grid->log, EP_STAGE_AXES);
    fit->products += solved.products;
    fit->trace = ep_mixture_trace(mixture, diagonal);
    fit->noise_edge = as_sampled
                          ? baseline->edge
                          : ep_noise_edge(&covariance, variance, baseline->effective_markers);
    if (ep_axes_build(fit, mixture, as_sampled ? &baseline->eigen : &solved, settings->axes, err))
        return 1;
    judge_axes(fit, &baseline->eigen);
    return 0;
}

int ep_fit_review(const ep_fit *fit, const ep_pca_settings *settings, ep_error *err) {
    const ep_panel *panel = fit->panel;
    if (fit->axes == 0)
        return ep_fail(err, "%s: under this target the members have no axis with any variance",
                       panel->dataset->settings.input.paths[0]);
    if (fit->axes < settings->axes)
        ep_log_note(panel->grid->log, "The data have only %d of the %d axes that were asked for.",
                    (int)fit->axes, (int)settings->axes);
    if (fit->weighted && fit->noise != settings->noise)
        ep_log_note(panel->grid->log,
                    "Own noise was left as the weights give it (--noise keep), since there are no "
                    "more markers than the %.0f people that the weights amount to.",
                    fit->people);
    return 0;
}

int ep_pca(ep_fit *fit, const ep_panel *panel, const ep_scaling *scaling, const ep_weights *weights,
           const ep_start *start, const ep_pca_settings *settings, ep_error *err) {
    EP_CLEANUP(ep_baseline_free) ep_baseline baseline = {0};
    EP_CLEANUP(ep_mixture_free) ep_mixture target = {0};
    if (ep_baseline_find(&baseline, panel, scaling, weights, start, settings, err) ||
        (!weights->even && ep_mixture_init(&target, panel, scaling, weights, err)) ||
        ep_fit_mixture(fit, &baseline, weights->even ? &baseline.mixture : &target, settings, err))
        return 1;
    fit->weights = weights;
    return ep_fit_review(fit, settings, err);
}

void ep_fit_free(ep_fit *fit) {
    ep_pool_free(&fit->pool);
    *fit = (ep_fit){0};
}
