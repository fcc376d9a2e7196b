#include "analysis/sensitivity/spans.h"

#include "analysis/fit/axes.h"
#include "analysis/fit/edge.h"
#include "analysis/fit/fit.h"
#include "analysis/fit/start.h"
#include "base/dense.h"
#include "base/sizes.h"

#include <string.h>

/* The spectrum's shift, as a share of the own noise on the diagonal, and the share of that shift
 * below which an eigenvalue is only rounding. */
static const double SHIFT_SHARE = 0.03, ROUNDING_SHARE = 0.01;

/* Whether the target may have structure past that many axes. Groups span one axis fewer than their
 * number; those count by themselves, since many strong groups raise the edge. */
static bool has_more_structure(const ep_spans *spans, int64_t reach) {
    const ep_span *target = &spans->view[EP_VIEW_TARGET];
    int64_t groups = 0;
    for (int64_t g = 0; g <= spans->panel->dataset->group_count; g++)
        groups += target->weights->group_count[g] > 0;
    return reach <= target->count &&
           (reach < groups - 1 || target->values[reach - 1] > target->edge);
}

/* With many groups, the axis between two large ones can fall far down the target's order. Its
 * partner may lie further on if most of it does. */
static bool may_lie_beyond(const ep_spans *spans, int64_t judged, int64_t searched) {
    const ep_span *sampled = &spans->view[EP_VIEW_SAMPLED];
    int64_t reach = searched + EP_NEIGHBOURS;
    if (searched >= EP_LAST_SEARCHED || !has_more_structure(spans, reach))
        return false;
    for (int64_t a = 0; a < ep_min(judged, sampled->count) && sampled->values[a] > sampled->edge;
         a++) {
        double held = 0;
        for (int64_t t = 0; t < reach; t++)
            held += pow(ep_dense_row(spans->cosines, a)[t], 2);
        if (held < 0.5)
            return true;
    }
    return false;
}

/* The end of the last tier of the target's that is searched for partners of that many axes. */
static int64_t search_end(const ep_spans *spans, int64_t judged) {
    int64_t searched = judged;
    while (may_lie_beyond(spans, judged, searched))
        searched *= 2;
    return searched;
}

ep_tier ep_spans_tier(const ep_spans *spans, int64_t first, int64_t axes) {
    int64_t end = ep_tier_end(first + 1);
    ep_tier tier = {.first = first, .end = ep_min(end, axes)};
    for (int view = 0; view < EP_VIEWS; view++)
        tier.reach[view] = ep_min(end + EP_NEIGHBOURS, spans->view[view].count);
    tier.partners = ep_min(search_end(spans, end) + EP_NEIGHBOURS, spans->cosines.columns);
    return tier;
}

double ep_span_rest(const ep_span *span, int64_t row, int64_t reach) {
    double rest = span->squared[row];
    for (int64_t a = 0; a < reach; a++)
        rest -= pow(ep_dense_row(span->position, row)[a], 2);
    return fmax(rest, 0);
}

/* A position takes the sign that its axis's loadings were given. Whoever weighs nothing has no part
 * in the eigenvector, and no own noise in the score. */
static void set_positions(const ep_span *span, const ep_mixture *mixture, const ep_eigen *eigen,
                          ep_dense mix, double *agreement) {
    const double *root = mixture->covariance.terms.root;
    for (int64_t i = 0; i < mix.rows; i++)
        for (int64_t a = 0; a < span->count; a++) {
            double *position = &ep_dense_row(span->position, i)[a], length = sqrt(span->values[a]);
            *position = root[i] > 0 ? ep_dense_row(eigen->vectors, i)[a] * length / root[i]
                                    : ep_dense_row(eigen->scores, i)[a] / length;
            agreement[a] += *position * ep_dense_row(mix, i)[a];
        }
    ep_comm_sum(&mixture->panel->grid->column, agreement, span->count);
    for (int64_t i = 0; i < mix.rows; i++)
        for (int64_t a = 0; a < span->count; a++)
            ep_dense_row(span->position, i)[a] *= copysign(1, agreement[a]);
}

/* Collective. Under pairwise comparison, loadings lack what the members' missing calls held, and
 * have the more noise for it. So lengths and angles are taken from the members' products as
 * sampled, each member with the own noise that it has in a draw. Makes the axes orthonormal in that
 * measure, as far as they have a length in it, and lets go of their loadings. */
static int measure_pairwise(ep_fit *axes, const ep_baseline *baseline, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_covariance *sampled = &baseline->mixture.covariance;
    ep_dense mix = axes->mix, scores = axes->scores;
    ep_release(&axes->pool, axes->loadings.at);
    ep_product product = ep_product_new(&sampled->op, mix.columns, &scratch);
    ep_dense gram = ep_dense_new(&scratch, mix.columns, mix.columns);
    ep_dense turn = ep_dense_new(&scratch, mix.columns, mix.columns);
    double *work = ep_alloc(&scratch, EP_TURN_ROWS * mix.columns, sizeof *work);
    if (ep_comm_check(&sampled->op.grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < mix.rows; i++)
        for (int64_t a = 0; a < mix.columns; a++)
            ep_dense_row(scores, i)[a] = ep_dense_row(mix, i)[a] / sampled->terms.root[i];
    if (ep_operator_apply(&sampled->op, EP_SINGLE, scores, &product, err))
        return 1;
    for (int64_t i = 0; i < mix.rows; i++)
        for (int64_t a = 0; a < mix.columns; a++)
            ep_dense_row(scores, i)[a] = ep_dense_row(product.scores, i)[a] -
                                         ep_excess_noise(baseline, i) * ep_dense_row(mix, i)[a];
    ep_operator_dot(&sampled->op, mix, scores, gram);
    ep_comm_bcast(&sampled->op.grid->all, gram.at,
                  gram.rows * gram.rows * (int64_t)sizeof *gram.at);
    ep_axes_orthonormalise(gram, &turn);
    axes->axes = turn.rows;
    axes->mix = ep_dense_turn(ep_dense_columns(mix, 0, turn.rows), turn, work);
    axes->scores = ep_dense_turn(ep_dense_columns(scores, 0, turn.rows), turn, work);
    return 0;
}

static int keep_span(ep_span *span, const ep_mixture *mixture, const ep_eigen *eigen,
                     const ep_fit *axes, ep_pool *pool, ep_error *err) {
    int64_t rows = mixture->panel->rows;
    span->count = axes->axes;
    span->values = ep_alloc(pool, span->count, sizeof *span->values);
    span->squared = ep_alloc(pool, rows, sizeof *span->squared);
    span->position = ep_dense_new(pool, rows, span->count);
    span->scores = ep_dense_new(pool, rows, span->count);
    double *agreement = ep_alloc(pool, span->count, sizeof *agreement);
    if (ep_comm_check(&mixture->panel->grid->all, pool, err))
        return 1;
    memcpy(span->values, eigen->values, span->count * sizeof *span->values);
    memcpy(span->squared, mixture->squared, rows * sizeof *span->squared);
    ep_dense_copy(axes->scores, span->scores);
    set_positions(span, mixture, eigen, axes->mix, agreement);
    return 0;
}

/* How a span is solved. */
typedef struct {
    const ep_baseline *baseline;
    const ep_fit *fits; /* to start from */
    ep_solver_settings solver;
    bool fine;
} method;

/* Collective. Without own noise, people who share nothing leave a covariance of nothing but
 * rounding, which has no eigenvectors to converge to. A shift of all eigenvalues gives it some, and
 * moves no axis. Returns that shift. */
static double shift_spectrum(const ep_mixture *mixture, double *diagonal) {
    const ep_panel *panel = mixture->panel;
    double shift = 0;
    for (int64_t i = 0; i < panel->rows; i++)
        shift += SHIFT_SHARE * mixture->weight[i] * diagonal[i];
    ep_comm_sum(&panel->grid->column, &shift, 1);
    for (int64_t i = 0; i < panel->rows; i++)
        diagonal[i] -= mixture->weight[i] > 0 ? shift : 0;
    return shift;
}

static void shift_back(ep_eigen *eigen, double shift) {
    while (eigen->count > 0 && eigen->values[eigen->count - 1] <= (1 + ROUNDING_SHARE) * shift)
        eigen->count--;
    for (int64_t a = 0; a < eigen->count; a++)
        eigen->values[a] -= shift;
}

/* As far as the neighbours of the tier that has this `end`. Leaves the axes in `axes`. */
static int find_span(ep_spans *spans, int view, const ep_mixture *mixture, const method *how,
                     int64_t end, ep_fit *axes, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_eigen_free) ep_eigen eigen = {0};
    ep_span *span = &spans->view[view];
    double *diagonal = ep_alloc(&scratch, mixture->panel->rows, sizeof *diagonal);
    double *variance = ep_alloc(&scratch, mixture->panel->rows, sizeof *variance);
    ep_dense start = ep_start_vectors(mixture, how->fits[view].scores, NULL, &scratch);
    if (ep_comm_check(&mixture->panel->grid->all, &scratch, err))
        return 1;
    ep_noise_diagonal(how->baseline, mixture, EP_NOISE_NONE, diagonal, variance);
    ep_covariance covariance =
        ep_covariance_with(&mixture->covariance, spans->noise_removed ? diagonal : NULL);
    span->edge = ep_noise_edge(&covariance, variance, how->baseline->effective_markers);
    double shift = spans->noise_removed ? shift_spectrum(mixture, diagonal) : 0;
    ep_solver_settings solver = how->solver;
    solver.strict = how->fine ? 0 : end;
    axes->weight = mixture->weight;
    if (ep_solve(&eigen, &covariance.op, end + EP_NEIGHBOURS, start, &solver, err))
        return 1;
    shift_back(&eigen, shift);
    for (int64_t a = 0; a < eigen.count; a++)
        spans->rough = spans->rough || eigen.residuals[a] > solver.tolerance;
    if (ep_axes_build(axes, mixture, &eigen, eigen.count, err))
        return 1;
    ep_release(&eigen.pool, eigen.image.at);
    if ((mixture->coverage && axes->axes > 0 && measure_pairwise(axes, how->baseline, err)) ||
        keep_span(span, mixture, &eigen, axes, &spans->pool, err))
        return 1;
    for (int64_t i = 0; spans->noise_removed && i < mixture->panel->rows; i++)
        span->squared[i] -= ep_excess_noise(how->baseline, i);
    return 0;
}

/* Every rank gets the same cosines, so that all decide alike how far to search. */
static int find_target(ep_spans *spans, const ep_mixture *target, const method *how, int64_t end,
                       const ep_fit *sampled, ep_error *err) {
    EP_CLEANUP(ep_fit_free) ep_fit axes = {0};
    const ep_grid *grid = spans->panel->grid;
    if (find_span(spans, EP_VIEW_TARGET, target, how, end, &axes, err))
        return 1;
    spans->cosines = ep_dense_new(&spans->pool, sampled->axes, axes.axes);
    if (ep_comm_check(&grid->all, &spans->pool, err))
        return 1;
    bool pairwise = target->coverage;
    ep_dense_multiply(1, ep_dense_t(pairwise ? sampled->mix : sampled->loadings),
                      pairwise ? axes.scores : axes.loadings, 0, spans->cosines);
    ep_comm_sum(pairwise ? &grid->column : &grid->row, spans->cosines.at,
                sampled->axes * axes.axes);
    ep_comm_bcast(&grid->all, spans->cosines.at,
                  sampled->axes * axes.axes * (int64_t)sizeof(double));
    return 0;
}

int ep_spans_find(ep_spans *spans, const ep_baseline *baseline, const ep_mixture *target,
                  const ep_fit *fits, const ep_pca_settings *settings, bool fine, ep_error *err) {
    EP_CLEANUP(ep_fit_free) ep_fit sampled = {0};
    const ep_panel *panel = target->panel;
    *spans = (ep_spans){.panel = panel, .noise_removed = !ep_mixture_has_few_markers(target)};
    for (int view = 0; view < EP_VIEWS; view++)
        spans->view[view] = (ep_span){.weights = fits[view].weights, .weight = fits[view].weight};
    method how = {baseline, fits, ep_fit_solver_settings(panel, settings), fine};
    how.solver.repeats = ep_span_repeats(panel->grid->all.size, how.solver.threads);
    int64_t judged = ep_tier_end(fits[EP_VIEW_SAMPLED].axes);
    if (find_span(spans, EP_VIEW_SAMPLED, &baseline->mixture, &how, judged, &sampled, err))
        return 1;
    for (int64_t end = judged;; end *= 2) {
        if (find_target(spans, target, &how, end, &sampled, err))
            return 1;
        if (search_end(spans, judged) <= end)
            return 0;
    }
}

void ep_spans_free(ep_spans *spans) {
    ep_pool_free(&spans->pool);
}
