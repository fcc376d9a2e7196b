#include "analysis/likelihood/read_noise.h"

#include "base/dense.h"

#include <math.h>

/* Own noise is an estimate, so no less than this share of it is left. */
static const double LEAST_LEFT = 0.1;

double ep_read_noise(const ep_baseline *baseline, int64_t row) {
    const ep_panel *panel = baseline->mixture.panel;
    const double *rate = baseline->mixture.scaling->pairwise.rate;
    if (!panel->dataset->information || !rate)
        return 0;
    return baseline->own_noise[row] * (1 - fmax(rate[panel->sample[row]], LEAST_LEFT));
}

/* Collective. Sets what the reads add to the products of two sets of loadings, with a minus. */
static void noise_products(const ep_baseline *baseline, const double *noise, ep_dense left,
                           ep_dense right, double *work, ep_dense products) {
    ep_dense scaled = ep_dense_of(work, right.rows, right.columns);
    ep_dense_scale_rows(noise, right, scaled);
    ep_dense_multiply(-1, ep_dense_t(left), scaled, 0, products);
    ep_comm_sum(&baseline->mixture.panel->grid->column, products.at,
                products.rows * products.columns);
}

/* The triangle that makes the loadings orthonormal again, in order. */
static bool straighten(ep_dense products) {
    for (int64_t a = 0; a < products.rows; a++)
        ep_dense_row(products, a)[a] += 1;
    return ep_dense_inverse_root(products.at, products.rows);
}

int ep_cosines_without_read_noise(const ep_baseline *baseline, ep_dense first_mix,
                                  ep_dense second_mix, ep_dense cosines, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = baseline->mixture.panel;
    if (!panel->dataset->information)
        return 0;
    int64_t rows = cosines.rows, columns = cosines.columns;
    double *noise = ep_alloc(&scratch, panel->rows, sizeof *noise);
    double *work = ep_alloc(&scratch, panel->rows * (rows + columns), sizeof *work);
    ep_dense first = ep_dense_new(&scratch, rows, rows),
             second = ep_dense_new(&scratch, columns, columns);
    ep_dense between = ep_dense_new(&scratch, rows, columns),
             half = ep_dense_new(&scratch, rows, columns);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        noise[i] = ep_read_noise(baseline, i);
    noise_products(baseline, noise, first_mix, first_mix, work, first);
    noise_products(baseline, noise, second_mix, second_mix, work, second);
    noise_products(baseline, noise, first_mix, second_mix, work, between);
    if (!straighten(first) || !straighten(second))
        return 0;
    for (int64_t k = 0; k < rows * columns; k++)
        between.at[k] += cosines.at[k];
    ep_dense_multiply(1, between, second, 0, half);
    ep_dense_multiply(1, ep_dense_t(first), half, 0, cosines);
    return 0;
}
