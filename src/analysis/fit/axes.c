#include "analysis/fit/axes.h"

#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>

/* A loading within this share of the largest may be the one that sets the sign. */
static const double NEARLY_LARGEST = 0.999;
/* An image that the earlier ones span but for this share of its length adds no axis. */
static const double LEAST_NEW_SHARE = 1e-4;

/* Sets *turn to the triangle that makes the images orthonormal in order. It leaves out the first
 * that adds no direction, and those after it. */
static void orthonormalise(ep_dense gram, ep_dense *turn) {
    for (int64_t axes = gram.rows;; axes--) {
        *turn = ep_dense_of(turn->at, axes, axes);
        ep_dense_copy(ep_dense_columns(ep_dense_rows(gram, 0, axes), 0, axes), *turn);
        bool sound = ep_dense_inverse_root(turn->at, axes);
        for (int64_t a = 0; sound && a < axes; a++)
            sound =
                LEAST_NEW_SHARE * ep_dense_row(*turn, a)[a] * sqrt(ep_dense_row(gram, a)[a]) < 1;
        if (sound)
            return;
    }
}

/* Collective. Flips the loadings' columns, and the triangle's with them. */
static void set_signs(const ep_panel *panel, ep_dense loadings, ep_dense turn, double *largest,
                      int64_t *first) {
    for (int64_t j = 0; j < loadings.rows; j++)
        for (int64_t a = 0; a < loadings.columns; a++) {
            double size = fabs(ep_dense_row(loadings, j)[a]);
            largest[a] = size > largest[a] ? size : largest[a];
        }
    ep_comm_reduce(&panel->grid->row, largest, loadings.columns, MPI_DOUBLE, MPI_MAX);
    /* The marker's number, with the sign in its lowest bit. */
    for (int64_t a = 0; a < loadings.columns; a++)
        first[a] = INT64_MAX;
    for (int64_t j = loadings.rows - 1; j >= 0; j--)
        for (int64_t a = 0; a < loadings.columns; a++)
            if (fabs(ep_dense_row(loadings, j)[a]) >= NEARLY_LARGEST * largest[a])
                first[a] = 2 * panel->used[j] + (ep_dense_row(loadings, j)[a] < 0);
    ep_comm_reduce(&panel->grid->all, first, loadings.columns, MPI_INT64_T, MPI_MIN);
    for (int side = 0; side < 2; side++) {
        ep_dense flipped = side ? turn : loadings;
        for (int64_t i = 0; i < flipped.rows; i++)
            for (int64_t a = 0; a < flipped.columns; a++)
                ep_dense_row(flipped, i)[a] *= first[a] % 2 ? -1 : 1;
    }
}

static int find_loadings(ep_fit *fit, const ep_mixture *mixture, const ep_eigen *eigen,
                         int64_t most, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    const ep_grid *grid = panel->grid;
    ep_dense gram = ep_dense_new(&scratch, most, most), turn = ep_dense_new(&scratch, most, most);
    double *largest = ep_alloc(&scratch, most, sizeof *largest);
    int64_t *first = ep_alloc(&scratch, most, sizeof *first);
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    ep_dense image = ep_dense_columns(eigen->image, 0, most);
    ep_dense_multiply(1, ep_dense_t(image), image, 0, gram);
    ep_comm_sum(&grid->row, gram.at, most * most);
    ep_comm_bcast(&grid->all, gram.at, most * most * (int64_t)sizeof *gram.at);
    orthonormalise(gram, &turn);

    int64_t axes = fit->axes = turn.rows;
    fit->loadings = ep_dense_new(&fit->pool, panel->columns, axes);
    fit->scores = ep_dense_new(&fit->pool, panel->rows, axes);
    fit->mix = ep_dense_new(&fit->pool, panel->rows, axes);
    if (ep_comm_check(&grid->all, &fit->pool, err))
        return 1;
    ep_dense_multiply(1, ep_dense_columns(image, 0, axes), turn, 0, fit->loadings);
    set_signs(panel, fit->loadings, turn, largest, first);
    ep_dense_multiply(1, ep_dense_columns(eigen->scores, 0, axes), turn, 0, fit->scores);
    ep_dense_multiply(1, ep_dense_columns(eigen->vectors, 0, axes), turn, 0, fit->mix);
    ep_dense_scale_rows(mixture->covariance.terms.root, fit->mix, fit->mix);
    return 0;
}

/* Collective. Sets the groups' weighted mean scores, and their weights. */
static void find_centres(ep_fit *fit, const ep_panel *panel, double *share) {
    for (int64_t i = 0; i < panel->rows; i++) {
        int32_t group = panel->dataset->group[panel->sample[i]];
        share[group] += fit->weight[i];
        for (int64_t a = 0; a < fit->axes; a++)
            ep_dense_row(fit->centres, group)[a] +=
                fit->weight[i] * ep_dense_row(fit->scores, i)[a];
    }
    ep_comm_sum(&panel->grid->column, share, fit->centres.rows);
    ep_comm_sum(&panel->grid->column, fit->centres.at, fit->centres.rows * fit->axes);
    for (int64_t g = 0; g < fit->centres.rows; g++)
        for (int64_t a = 0; a < fit->axes; a++)
            ep_dense_row(fit->centres, g)[a] /= share[g] > 0 ? share[g] : NAN;
}

static int describe_axes(ep_fit *fit, const ep_panel *panel, const ep_eigen *eigen, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    double *share = ep_alloc(&scratch, panel->dataset->group_count + 1, sizeof *share);
    double *variance = ep_alloc(&scratch, 2 * fit->axes, sizeof *variance);
    fit->centres = ep_dense_new(&fit->pool, panel->dataset->group_count + 1, fit->axes);
    fit->axis = ep_alloc(&fit->pool, fit->axes, sizeof *fit->axis);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_comm_check(&panel->grid->all, &fit->pool, err))
        return 1;
    find_centres(fit, panel, share);
    double *fourth_powers = variance + fit->axes;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < fit->axes; a++) {
            double squared = pow(ep_dense_row(eigen->vectors, i)[a], 2);
            variance[a] += fit->weight[i] * pow(ep_dense_row(fit->scores, i)[a], 2);
            fourth_powers[a] += squared * squared;
        }
    ep_comm_sum(&panel->grid->column, variance, 2 * fit->axes);
    for (int64_t a = 0; a < fit->axes; a++) {
        double between = panel->dataset->group_count > 0 ? 0 : NAN;
        for (int64_t g = 0; g < fit->centres.rows; g++)
            between += share[g] > 0 ? share[g] * pow(ep_dense_row(fit->centres, g)[a], 2) : 0;
        fit->axis[a] = (ep_axis){.eigenvalue = eigen->values[a],
                                 .residual = eigen->residuals[a],
                                 .between_share = between > variance[a] ? 1 : between / variance[a],
                                 .effective_samples = 1 / fourth_powers[a]};
    }
    return 0;
}

int ep_axes_build(ep_fit *fit, const ep_mixture *mixture, const ep_eigen *eigen, int64_t most,
                  ep_error *err) {
    fit->solver = eigen->choice.solver;
    fit->marker_side = eigen->choice.marker_side;
    return find_loadings(fit, mixture, eigen, ep_min(most, eigen->count), err) ||
           describe_axes(fit, mixture->panel, eigen, err);
}
