#include "analysis/fit/baseline.h"

#include "analysis/fit/edge.h"
#include "analysis/fit/fit.h"
#include "analysis/fit/start.h"
#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>

enum { GENOME_PARTS = 20 };
static const ep_precision PROBE_PRECISION = 1e-4;
/* If the axes leave less of a member's own direction, the solver's error blurs what is left. */
static const double LEAST_LEFT = 1e-4;

/* The axes that own noise lies beyond. Their number does not depend on how many are wanted. */
static int64_t leading_axes(int64_t members) {
    return ep_min(10, members / 10);
}

int64_t ep_baseline_axes(int64_t members, int64_t axes) {
    return ep_max(axes, leading_axes(members));
}

/* A longer probe averages more by itself. */
int64_t ep_baseline_probes(int64_t members) {
    return members < 1000 ? 24 : 6;
}

/* At most that many axes, and none that ties with a later one: which of those come first is the
 * solver's accident. */
static int64_t untied_axes(const ep_eigen *eigen, int64_t most) {
    int64_t axes = ep_min(most, eigen->count);
    while (axes > 0 && (axes < eigen->count ? eigen->values[axes] : eigen->next) >=
                           (1 - EP_TIED_SHARE) * eigen->values[axes - 1])
        axes--;
    return axes;
}

static double trace_beyond(const ep_baseline *baseline, int64_t axes) {
    double rest = baseline->trace;
    for (int64_t axis = 0; axis < axes; axis++)
        rest -= baseline->eigen.values[axis];
    return rest;
}

/* Each member's squared length beyond the first axes, or only beyond those that `test` sets apart.
 * It is made up for the share of the member's own direction that they and the centring took. That
 * is a mean of the later eigenvalues over its weight. As the share nears all, it tends to 0 / 0,
 * and their plain mean takes its place. */
static void length_beyond(const ep_baseline *baseline, int64_t axes, const ep_axis_test *test,
                          double *squared) {
    const ep_eigen *eigen = &baseline->eigen;
    int64_t taken = 0;
    while (taken < axes && (!test || test[taken].set_apart))
        taken++;
    double most = eigen->values[ep_max(0, taken - 1)];
    double later = (double)ep_max(1, baseline->mixture.covariance.op.size - 1 - taken);
    double usual = fmax(trace_beyond(baseline, taken), 0) / later;
    for (int64_t i = 0; i < eigen->vectors.rows; i++) {
        double weight = baseline->mixture.weight[i];
        double rest = weight * baseline->mixture.squared[i], left = 1 - weight;
        for (int64_t axis = 0; axis < axes; axis++) {
            double along =
                test && !test[axis].set_apart ? 0 : ep_dense_row(eigen->vectors, i)[axis];
            rest -= along * along * eigen->values[axis];
            left -= along * along;
        }
        double mean = fmin(fmax(rest, 0) / fmax(left, 1e-12), most);
        double trust = pow(fmin(left / LEAST_LEFT, 1), 2);
        squared[i] = (trust * mean + (1 - trust) * usual) / weight;
    }
}

static void noise_beyond(const void *context, const ep_axis_test *test, int64_t count,
                         double *variance) {
    const ep_baseline *baseline = context;
    length_beyond(baseline, count, test, variance);
    for (int64_t i = 0; i < baseline->eigen.vectors.rows; i++)
        variance[i] *= baseline->mixture.weight[i];
}

/* Collective. From few calls, own noise is measured poorly, and a chance excess would make an axis.
 */
static void even_out(const ep_baseline *baseline) {
    const ep_panel *panel = baseline->mixture.panel;
    const double *rate = baseline->mixture.scaling->pairwise.rate,
                 *weight = baseline->mixture.weight;
    double usual = 0;
    for (int64_t i = 0; i < panel->rows; i++)
        usual += weight[i] * weight[i] * baseline->own_noise[i];
    ep_comm_sum(&panel->grid->column, &usual, 1);
    for (int64_t i = 0; i < panel->rows; i++) {
        double called = rate ? rate[panel->sample[i]] : 1;
        baseline->evened[i] = called * baseline->own_noise[i] + (1 - called) * usual / weight[i];
    }
}

static void remove_axes(const ep_operator *op, ep_dense axes, ep_dense overlap, ep_dense x) {
    ep_operator_dot(op, axes, x, overlap);
    ep_dense_multiply(-1, axes, overlap, 1, x);
}

/* Structure is the same all along the genome, so it cancels between the covariances of two halves
 * of alternate stretches. What remains is noise, with a squared norm of trace^2 / m for m
 * independent markers; LD lies within the stretches, and lowers m. Random probes measure it.
 */
static int count_effective_markers(ep_baseline *baseline, int64_t axes, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_operator *op = &baseline->mixture.covariance.op;
    const ep_panel *panel = baseline->mixture.panel;
    int64_t count = ep_baseline_probes(op->size);
    ep_dense leading = ep_dense_columns(baseline->eigen.vectors, 0, axes);
    ep_dense probes = ep_dense_new(&scratch, op->rows, count);
    ep_dense image = ep_dense_new(&scratch, panel->columns, count);
    ep_dense overlap = ep_dense_new(&scratch, axes, count);
    const ep_row_terms *terms = &baseline->mixture.covariance.terms;
    double *factor = ep_alloc(&scratch, op->rows, sizeof *factor);
    double *sign = ep_alloc(&scratch, panel->columns, sizeof *sign);
    if (ep_comm_check(&op->grid->all, &scratch, err))
        return 1;
    int64_t parts = ep_min(GENOME_PARTS, panel->marker_count);
    for (int64_t j = 0; j < panel->columns; j++)
        sign[j] = panel->used[j] * parts / panel->marker_count % 2 ? -1 : 1;
    ep_operator_randomise(op, -count, probes);
    remove_axes(op, leading, overlap, probes);
    for (int64_t i = 0; i < op->rows; i++)
        factor[i] = terms->root[i] * (terms->factor ? terms->factor[i] : 1);
    ep_dense_scale_rows(factor, probes, probes);
    if (ep_view_to_markers(&baseline->mixture.covariance.view, PROBE_PRECISION, probes, image, err))
        return 1;
    ep_dense_scale_rows(sign, image, image);
    if (ep_view_to_samples(&baseline->mixture.covariance.view, PROBE_PRECISION, image, probes, err))
        return 1;
    ep_dense_scale_rows(factor, probes, probes);
    remove_axes(op, leading, overlap, probes);

    double squares = 0, probe_variance = 1.0 / 3;
    for (int64_t i = 0; i < probes.rows * count; i++)
        squares += probes.at[i] * probes.at[i] / ((double)count * probe_variance);
    ep_comm_sum(&op->grid->column, &squares, 1);
    double markers = pow(trace_beyond(baseline, axes), 2) / squares;
    baseline->effective_markers = fmax(1, fmin(markers, (double)panel->marker_count));
    return 0;
}

/* Collective. The noise is what lies beyond the axes that stand above it. */
static int find_edge(ep_baseline *baseline, int64_t leading, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_covariance *covariance = &baseline->mixture.covariance;
    int64_t count = baseline->eigen.count, above = 0;
    double *variance = ep_alloc(&scratch, covariance->op.rows, sizeof *variance);
    baseline->test = ep_alloc(&baseline->pool, count, sizeof *baseline->test);
    if (ep_comm_check(&covariance->op.grid->all, &scratch, err) ||
        ep_stretches_cut(&baseline->stretches, baseline->mixture.panel, &baseline->pool, err))
        return 1;
    baseline->stretches.effective_markers = baseline->effective_markers;
    if (ep_axes_test(covariance, &baseline->stretches, &baseline->eigen, count, noise_beyond,
                     baseline, baseline->test, err))
        return 1;
    for (int64_t a = 0; a < ep_min(leading, count); a++)
        above += baseline->test[a].above_noise;
    length_beyond(baseline, count, baseline->test, baseline->scatter);
    noise_beyond(baseline, baseline->test, count, variance);
    baseline->effective_markers =
        fmin(baseline->effective_markers, (double)ep_max(1, covariance->op.markers - above));
    baseline->edge = ep_noise_edge(covariance, variance, baseline->effective_markers);
    return 0;
}

/* An error in these axes enters own noise, and through it a weighted fit's eigenvalues, in the
 * first order. It enters their own eigenvalues only squared. The first grows with the heaviest
 * weight, whatever the panel's size, and passes 1e-6 at about a weight of 1/250. */
static ep_solver_settings fit_for_weights(const ep_panel *panel, const ep_weights *weights,
                                          ep_solver_settings settings) {
    if (!weights)
        return settings;
    double heaviest = 0;
    for (int64_t i = 0; i < panel->dataset->sample_count; i++)
        heaviest = fmax(heaviest, weights->of_sample[i]);
    double finer = fmax(1, fmin(pow(250 * heaviest, 2), 25));
    if (!weights->even)
        settings.tolerance = fmax(settings.tolerance / finer, fmin(settings.tolerance, 1e-8));
    return settings;
}

/* Collective. */
static int solve(ep_baseline *baseline, const ep_start *start, int64_t axes,
                 const ep_solver_settings *solver, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = baseline->mixture.panel;
    ep_dense vectors = ep_start_vectors(&baseline->mixture, start ? start->scores : (ep_dense){0},
                                        panel->row, &scratch);
    return ep_comm_check(&panel->grid->all, &scratch, err) ||
           ep_solve(&baseline->eigen, &baseline->mixture.covariance.op,
                    ep_baseline_axes(panel->member_count, axes), vectors, solver, err);
}

int ep_baseline_find(ep_baseline *baseline, const ep_panel *panel, const ep_scaling *scaling,
                     const ep_weights *target, const ep_start *start,
                     const ep_pca_settings *settings, ep_error *err) {
    *baseline = (ep_baseline){0};
    ep_solver_settings solver =
        fit_for_weights(panel, target, ep_fit_solver_settings(panel, settings));
    ep_log_stage(panel->grid->log, EP_STAGE_SOLVE);
    baseline->own_noise = ep_alloc(&baseline->pool, panel->rows, sizeof(double));
    baseline->evened = ep_alloc(&baseline->pool, panel->rows, sizeof(double));
    baseline->scatter = ep_alloc(&baseline->pool, panel->rows, sizeof(double));
    if (ep_comm_check(&panel->grid->all, &baseline->pool, err) ||
        ep_weights_make(&baseline->weights, &panel->selection, NULL, err) ||
        ep_mixture_init(&baseline->mixture, panel, scaling, &baseline->weights, err) ||
        solve(baseline, start, settings->axes, &solver, err))
        return 1;
    ep_log_stage(panel->grid->log, EP_STAGE_AXES);
    baseline->trace = ep_mixture_trace(&baseline->mixture, NULL);
    int64_t leading = untied_axes(&baseline->eigen, leading_axes(panel->member_count));
    length_beyond(baseline, leading, NULL, baseline->own_noise);
    even_out(baseline);
    /* In a small panel, most markers must be left to measure the noise with. */
    leading = ep_min(leading, ep_max(1, panel->marker_count / 4));
    /* If those axes hold everything, the last of them is the only measure of the noise. */
    if (leading > 0 && trace_beyond(baseline, leading) < 1e-6 * baseline->trace)
        leading--;
    leading = untied_axes(&baseline->eigen, leading);
    return count_effective_markers(baseline, leading, err) || find_edge(baseline, leading, err);
}

void ep_baseline_free(ep_baseline *baseline) {
    ep_eigen_free(&baseline->eigen);
    ep_mixture_free(&baseline->mixture);
    ep_weights_free(&baseline->weights);
    ep_pool_free(&baseline->pool);
    *baseline = (ep_baseline){0};
}
