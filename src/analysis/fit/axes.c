#include "analysis/fit/axes.h"

#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>

/* A score within this share of the largest may be the one that sets the sign. */
static const double NEARLY_LARGEST = 0.999;
/* An image that the earlier ones span but for this share of its length adds no axis. */
static const double LEAST_NEW_SHARE = 1e-4;

void ep_axes_orthonormalise(ep_dense gram, ep_dense *turn) {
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

/* Collective. Flips the scores' columns, and the triangle's with them. Unlike loadings, scores do
 * not depend on which allele is counted. */
static void set_signs(const ep_mixture *mixture, ep_dense scores, ep_dense turn, double *largest,
                      int64_t *first) {
    const ep_panel *panel = mixture->panel;
    for (int64_t i = 0; i < scores.rows; i++)
        for (int64_t a = 0; mixture->weight[i] > 0 && a < scores.columns; a++)
            largest[a] = fmax(largest[a], fabs(ep_dense_row(scores, i)[a]));
    ep_comm_reduce(&panel->grid->all, largest, scores.columns, EP_FLOAT64, EP_MAX);
    /* The member's number, with the sign in its lowest bit. */
    for (int64_t a = 0; a < scores.columns; a++)
        first[a] = INT64_MAX;
    for (int64_t i = scores.rows - 1; i >= 0; i--)
        for (int64_t a = 0; mixture->weight[i] > 0 && a < scores.columns; a++)
            if (fabs(ep_dense_row(scores, i)[a]) >= NEARLY_LARGEST * largest[a])
                first[a] = 2 * panel->member[i] + (ep_dense_row(scores, i)[a] < 0);
    ep_comm_reduce(&panel->grid->all, first, scores.columns, EP_INT64, EP_MIN);
    for (int side = 0; side < 2; side++) {
        ep_dense flipped = side ? turn : scores;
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
    double *work = ep_alloc(&scratch, EP_TURN_ROWS * most, sizeof *work);
    ep_dense image = ep_dense_new(&fit->pool, panel->columns, most);
    if (ep_comm_check(&grid->all, &scratch, err) || ep_comm_check(&grid->all, &fit->pool, err))
        return 1;
    ep_dense_copy(ep_dense_columns(eigen->image, 0, most), image);
    for (int64_t j = 0; mixture->coverage && j < image.rows; j++)
        ep_dense_scale_rows(&(double){1 / sqrt(mixture->coverage[j])}, ep_dense_rows(image, j, 1),
                            ep_dense_rows(image, j, 1));
    ep_dense_multiply(1, ep_dense_t(image), image, 0, gram);
    ep_comm_sum(&grid->row, gram.at, most * most);
    ep_comm_bcast(&grid->all, gram.at, most * most * (int64_t)sizeof *gram.at);
    ep_axes_orthonormalise(gram, &turn);

    int64_t axes = fit->axes = turn.rows;
    fit->scores = ep_dense_new(&fit->pool, panel->rows, axes);
    fit->mix = ep_dense_new(&fit->pool, panel->rows, axes);
    if (ep_comm_check(&grid->all, &fit->pool, err))
        return 1;
    ep_dense_multiply(1, ep_dense_columns(eigen->scores, 0, axes), turn, 0, fit->scores);
    set_signs(mixture, fit->scores, turn, largest, first);
    ep_dense_multiply(1, ep_dense_columns(eigen->vectors, 0, axes), turn, 0, fit->mix);
    ep_dense_scale_rows(mixture->covariance.terms.root, fit->mix, fit->mix);
    fit->loadings = ep_dense_of(image.at, image.rows, axes);
    ep_dense_copy(ep_dense_turn(ep_dense_columns(image, 0, axes), turn, work), fit->loadings);
    return 0;
}

/* Collective. Sets the weighted mean scores of each class of samples, NAN for one that weighs
 * nothing, and for each axis the weighted variance of those means. */
static int find_centres(const ep_fit *fit, const ep_panel *panel, const int32_t *class_of,
                        ep_dense centres, double *between, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    double *share = ep_alloc(&scratch, centres.rows, sizeof *share);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++) {
        int32_t class = class_of[panel->sample[i]];
        share[class] += fit->weight[i];
        for (int64_t a = 0; a < fit->axes; a++)
            ep_dense_row(centres, class)[a] += fit->weight[i] * ep_dense_row(fit->scores, i)[a];
    }
    ep_comm_sum(&panel->grid->column, share, centres.rows);
    ep_comm_sum(&panel->grid->column, centres.at, centres.rows * fit->axes);
    for (int64_t g = 0; g < centres.rows; g++)
        for (int64_t a = 0; a < fit->axes; a++) {
            double centre = ep_dense_row(centres, g)[a] /= share[g] > 0 ? share[g] : NAN;
            between[a] += share[g] > 0 ? share[g] * centre * centre : 0;
        }
    return 0;
}

static double count_filled(ep_dense centres) {
    double filled = 0;
    for (int64_t g = 0; centres.columns > 0 && g < centres.rows; g++)
        filled += !isnan(ep_dense_row(centres, g)[0]);
    return filled;
}

/* The share that splitting the groups by batch adds, less what so many more means would by chance.
 */
static double batch_share(double groups, double cells, double group_count, double cell_count,
                          double people) {
    if (people - cell_count < 1)
        return NAN;
    return fmax(0,
                cells - groups - (1 - cells) * (cell_count - group_count) / (people - cell_count));
}

static int describe_axes(ep_fit *fit, const ep_mixture *mixture, const ep_eigen *eigen,
                         ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    const ep_dataset *dataset = panel->dataset;
    double *variance = ep_alloc(&scratch, 3 * fit->axes, sizeof *variance);
    ep_dense cells = ep_dense_new(&scratch, dataset->cell_count, fit->axes);
    fit->centres = ep_dense_new(&fit->pool, dataset->group_count + 1, fit->axes);
    fit->axis = ep_alloc(&fit->pool, fit->axes, sizeof *fit->axis);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_comm_check(&panel->grid->all, &fit->pool, err))
        return 1;
    double *of_groups = variance + fit->axes, *of_cells = of_groups + fit->axes;
    if (find_centres(fit, panel, dataset->group, fit->centres, of_groups, err) ||
        (dataset->cell && find_centres(fit, panel, dataset->cell, cells, of_cells, err)))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < fit->axes; a++)
            variance[a] += fit->weight[i] * pow(ep_dense_row(fit->scores, i)[a], 2);
    ep_comm_sum(&panel->grid->column, variance, fit->axes);
    for (int64_t a = 0; a < fit->axes; a++) {
        double between = fmin(1, of_groups[a] / variance[a]);
        fit->axis[a] = (ep_axis){.eigenvalue = eigen->values[a],
                                 .residual = eigen->residuals[a],
                                 .between_share = dataset->group_count > 0 ? between : NAN,
                                 .batch_share = NAN};
        if (dataset->cell)
            fit->axis[a].batch_share =
                batch_share(between, fmin(1, of_cells[a] / variance[a]), count_filled(fit->centres),
                            count_filled(cells), mixture->weights->people);
    }
    return 0;
}

int ep_axes_build(ep_fit *fit, const ep_mixture *mixture, const ep_eigen *eigen, int64_t most,
                  ep_error *err) {
    fit->solver = eigen->choice.solver;
    fit->marker_side = eigen->choice.marker_side;
    return find_loadings(fit, mixture, eigen, ep_min(most, eigen->count), err) ||
           describe_axes(fit, mixture, eigen, err);
}
