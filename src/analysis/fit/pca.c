#include "analysis/fit/axes.h"
#include "analysis/fit/edge.h"
#include "analysis/fit/fit.h"
#include "analysis/fit/lost.h"
#include "analysis/fit/start.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* Evening out own noise by less than this share of it moves no axis, and is not worth a solve. */
static const double LEAST_EVENING = 0.01;

ep_solver_settings ep_fit_solver_settings(const ep_panel *panel, const ep_pca_settings *settings) {
    return (ep_solver_settings){.solver = settings->solver,
                                .tolerance = settings->tolerance,
                                .memory = INT64_MAX,
                                .threads = panel->dataset->resources.threads};
}

static ep_noise noise_to_apply(const ep_mixture *mixture, ep_noise asked) {
    bool as_sampled = ep_weights_are_as_sampled(mixture->weights, mixture->scaling);
    return ep_mixture_has_few_markers(mixture) || (asked == EP_NOISE_EVEN && as_sampled)
               ? EP_NOISE_KEEP
               : asked;
}

static double *copy_of(const double *values, int64_t count, ep_pool *pool) {
    double *copy = ep_alloc(pool, count, sizeof *copy);
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

/* Loadings from the calls that there are come out too short for a marker that few have. A larger
 * scale and a longer loading make up for that by halves, which also gives it its due weight in
 * placing. */
static void scale_markers(ep_fit *fit, const ep_mixture *mixture) {
    for (int64_t j = 0; mixture->coverage && j < fit->panel->columns; j++) {
        fit->mean[j] += fit->centre[j] * fit->scale[j];
        fit->scale[j] /= sqrt(mixture->coverage[j]);
        fit->centre[j] = 0;
    }
}

static int start_fit(ep_fit *fit, const ep_baseline *baseline, const ep_mixture *mixture,
                     ep_noise noise, ep_error *err) {
    const ep_panel *panel = mixture->panel;
    const ep_scaling *scaling = mixture->scaling;
    const ep_row_terms *terms = &mixture->covariance.terms;
    *fit = (ep_fit){.panel = panel,
                    .scaling = scaling,
                    .weights = mixture->weights,
                    .effective_markers = baseline->effective_markers,
                    .people = mixture->weights->people,
                    .weighted = !mixture->weights->even,
                    .noise = noise_to_apply(mixture, noise),
                    .products = baseline->eigen.products};
    ep_pool *pool = &fit->pool;
    fit->weight = copy_of(mixture->weight, panel->rows, pool);
    fit->own_noise = copy_of(baseline->own_noise, panel->rows, pool);
    fit->diagonal = ep_alloc(pool, panel->rows, sizeof *fit->diagonal);
    fit->factor = ep_alloc(pool, panel->rows, sizeof *fit->factor);
    fit->stretch = ep_alloc(pool, panel->rows, sizeof *fit->stretch);
    fit->mean = copy_of(scaling->mean, panel->columns, pool);
    fit->scale = copy_of(scaling->scale, panel->columns, pool);
    fit->centre = copy_of(mixture->centre, panel->columns, pool);
    if (ep_comm_check(&panel->grid->all, pool, err))
        return 1;
    scale_markers(fit, mixture);
    for (int64_t i = 0; i < panel->rows; i++) {
        fit->factor[i] = terms->factor ? terms->factor[i] : 1;
        fit->stretch[i] = ep_row_stretch(terms, i);
        double rate = terms->factor ? scaling->pairwise.rate[panel->sample[i]] : 1;
        if (mixture->weight[i] > 0)
            fit->radius = fmax(fit->radius, sqrt(mixture->squared[i] / fit->stretch[i] / rate));
    }
    ep_comm_reduce(&panel->grid->column, &fit->radius, 1, EP_FLOAT64, EP_MAX);
    return 0;
}

static void judge_axes(ep_fit *fit, const ep_eigen *sampled, const ep_axis_test *test) {
    double sum = 0;
    for (int64_t a = 0; a < fit->axes; a++) {
        ep_axis *axis = &fit->axis[a];
        axis->proportion = axis->eigenvalue / fit->trace;
        axis->cumulative = (sum += axis->eigenvalue) / fit->trace;
        axis->eigenvalue_sampled = a < sampled->count ? sampled->values[a] : NAN;
        axis->effective_samples = test[a].people;
        axis->p_value = test[a].p_value;
        axis->above_noise = test[a].above_noise;
    }
}

void ep_noise_diagonal(const ep_baseline *baseline, const ep_mixture *mixture, ep_noise noise,
                       double *diagonal, double *variance) {
    double spread = (double)mixture->panel->member_count / (double)mixture->weights->count;
    for (int64_t i = 0; i < mixture->panel->rows; i++) {
        double weight = mixture->weight[i];
        double kept = noise == EP_NOISE_EVEN   ? spread * baseline->mixture.weight[i]
                      : noise == EP_NOISE_KEEP ? weight
                                               : 0;
        diagonal[i] = weight > 0 ? weight * baseline->own_noise[i] - kept * baseline->evened[i] : 0;
        variance[i] = weight * baseline->scatter[i];
    }
}

/* Collective. Sets the fit's diagonal, and returns it unless it is all zero. */
static const double *choose_diagonal(const ep_fit *fit, const ep_baseline *baseline,
                                     const ep_mixture *mixture, double *variance) {
    const ep_panel *panel = fit->panel;
    ep_noise_diagonal(baseline, mixture, fit->noise, fit->diagonal, variance);
    int matters = fit->noise != EP_NOISE_KEEP;
    for (int64_t i = 0; i < panel->rows && !ep_mixture_has_few_markers(mixture); i++)
        matters |= fabs(fit->diagonal[i]) > LEAST_EVENING * fit->weight[i] * fit->own_noise[i];
    ep_comm_reduce(&panel->grid->all, &matters, 1, EP_INT32, EP_MAX);
    if (!matters)
        memset(fit->diagonal, 0, panel->rows * sizeof *fit->diagonal);
    return matters ? fit->diagonal : NULL;
}

static void known_noise(const void *context, const ep_axis_test *test, int64_t count,
                        double *variance) {
    (void)test, (void)count;
    const ep_dense *known = context;
    memcpy(variance, known->at, known->rows * sizeof *variance);
}

/* Collective. For a covariance that is not the baseline's. */
static int solve_anew(ep_fit *fit, const ep_baseline *baseline, const ep_mixture *mixture,
                      const ep_covariance *covariance, ep_dense variance,
                      const ep_pca_settings *settings, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_eigen_free) ep_eigen eigen = {0};
    const ep_panel *panel = fit->panel;
    ep_solver_settings solver = ep_fit_solver_settings(panel, settings);
    ep_dense start = ep_start_vectors(mixture, baseline->eigen.scores, NULL, &scratch);
    ep_axis_test *test = ep_alloc(&scratch, settings->axes, sizeof *test);
    ep_log_stage(panel->grid->log, EP_STAGE_SOLVE);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_solve(&eigen, &covariance->op, settings->axes, start, &solver, err))
        return 1;
    ep_log_stage(panel->grid->log, EP_STAGE_AXES);
    fit->products += eigen.products;
    fit->noise_edge = ep_noise_edge(covariance, variance.at, baseline->effective_markers);
    if (ep_axes_test(covariance, &baseline->stretches, &eigen, eigen.count, known_noise, &variance,
                     test, err) ||
        ep_axes_build(fit, mixture, &eigen, settings->axes, err))
        return 1;
    judge_axes(fit, &baseline->eigen, test);
    return 0;
}

int ep_fit_mixture(ep_fit *fit, const ep_baseline *baseline, const ep_mixture *mixture,
                   const ep_pca_settings *settings, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    ep_dense variance = ep_dense_new(&scratch, panel->rows, 1);
    ep_log_stage(panel->grid->log, EP_STAGE_AXES);
    if (start_fit(fit, baseline, mixture, settings->noise, err) ||
        ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    const double *diagonal = choose_diagonal(fit, baseline, mixture, variance.at);
    ep_covariance covariance = ep_covariance_with(&mixture->covariance, diagonal);
    fit->trace = ep_mixture_trace(mixture, diagonal);
    if (diagonal || !ep_weights_are_as_sampled(mixture->weights, mixture->scaling))
        return solve_anew(fit, baseline, mixture, &covariance, variance, settings, err) ||
               ep_lost_axes_find(fit, baseline, mixture, err);
    fit->noise_edge = baseline->edge;
    if (ep_axes_build(fit, mixture, &baseline->eigen, settings->axes, err))
        return 1;
    judge_axes(fit, &baseline->eigen, baseline->test);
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

int ep_pca_on(ep_fit *fit, const ep_baseline *baseline, const ep_weights *weights,
              const ep_pca_settings *settings, ep_error *err) {
    EP_CLEANUP(ep_mixture_free) ep_mixture target = {0};
    const ep_mixture *sampled = &baseline->mixture;
    bool as_sampled = ep_weights_are_as_sampled(weights, sampled->scaling);
    if ((!as_sampled && ep_mixture_init(&target, sampled->panel, sampled->scaling, weights, err)) ||
        ep_fit_mixture(fit, baseline, as_sampled ? sampled : &target, settings, err))
        return 1;
    fit->weights = weights;
    return ep_fit_review(fit, settings, err);
}

int ep_pca(ep_fit *fit, const ep_panel *panel, const ep_scaling *scaling, const ep_weights *weights,
           const ep_start *start, const ep_pca_settings *settings, ep_error *err) {
    EP_CLEANUP(ep_baseline_free) ep_baseline baseline = {0};
    return ep_baseline_find(&baseline, panel, scaling, weights, start, settings, err) ||
           ep_pca_on(fit, &baseline, weights, settings, err);
}

void ep_fit_free(ep_fit *fit) {
    ep_pool_free(&fit->pool);
    *fit = (ep_fit){0};
}
