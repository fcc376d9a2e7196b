#include "matrix/information.h"

#include "base/sizes.h"

#include <math.h>

enum { WIDTH = 32 /* vectors that are taken at once */ };

int ep_matrix_set_information(ep_matrix *matrix, const double *information, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_view everyone = ep_view_all(matrix, NULL);
    ep_moments *moments;
    double *origin = ep_alloc(&matrix->pool, matrix->markers, sizeof *origin);
    if (ep_comm_check(&matrix->grid->all, &matrix->pool, err) ||
        ep_view_moments(&everyone, &scratch, &moments, err))
        return 1;
    for (int64_t j = 0; j < matrix->columns; j++)
        origin[matrix->marker[j]] = moments[j].sum / fmax(1, moments[j].called);
    ep_comm_sum(&matrix->grid->row, origin, matrix->markers);
    matrix->information = information;
    matrix->origin = origin;
    return 0;
}

double ep_view_gap(const ep_view *view, int64_t column) {
    ep_values x = view->values[column];
    double m = view->matrix->origin[view->matrix->marker[column]];
    return x.missing - x.zero - m * (x.one - x.zero) -
           m * (m - 1) / 2 * (x.two - 2 * x.one + x.zero);
}

void ep_information_to_samples(const ep_view *view, int64_t first, int64_t end, ep_dense x,
                               ep_dense y) {
    for (int64_t from = 0; view->matrix->information && from < x.columns; from += WIDTH) {
        int64_t width = ep_min(WIDTH, x.columns - from);
        double sum[WIDTH] = {0};
        for (int64_t j = first; j < end; j++) {
            double gap = ep_view_gap(view, j);
            for (int64_t a = 0; a < width; a++)
                sum[a] += gap * ep_dense_row(x, j)[from + a];
        }
        for (int64_t i = 0; i < view->row_count; i++)
            for (int64_t a = 0; a < width; a++)
                ep_dense_row(y, i)[from + a] += ep_view_lack(view, i) * sum[a];
    }
}

void ep_information_to_markers(const ep_view *view, ep_dense x, ep_dense y) {
    for (int64_t from = 0; view->matrix->information && from < x.columns; from += WIDTH) {
        int64_t width = ep_min(WIDTH, x.columns - from);
        double sum[WIDTH] = {0};
        for (int64_t i = 0; i < view->row_count; i++)
            for (int64_t a = 0; a < width; a++)
                sum[a] += ep_view_lack(view, i) * ep_dense_row(x, i)[from + a];
        for (int64_t j = 0; j < view->matrix->columns; j++) {
            double gap = ep_view_gap(view, j);
            for (int64_t a = 0; a < width; a++)
                ep_dense_row(y, j)[from + a] += gap * sum[a];
        }
    }
}

/* With l = 1 - t and the gaps g, the view of squares has given the sum of value(y)^2 + l h, where h
 * is its own gap. The rows' products with g are the sums of g value(y) + l g^2. */
int ep_information_lengths(const ep_view *view, double *squared, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_matrix *matrix = view->matrix;
    if (!matrix->information)
        return 0;
    ep_dense gaps = ep_dense_new(&scratch, matrix->columns, 1);
    ep_dense products = ep_dense_new(&scratch, view->row_count, 1);
    if (ep_comm_check(&matrix->grid->all, &scratch, err))
        return 1;
    enum { GAP_SQUARES, SQUARES_GAP, SUMS };
    double sum[SUMS] = {0};
    for (int64_t j = 0; j < matrix->columns; j++) {
        double gap = gaps.at[j] = ep_view_gap(view, j), missing = view->values[j].missing;
        sum[GAP_SQUARES] += gap * gap;
        sum[SQUARES_GAP] += gap * (2 * missing - gap);
    }
    ep_comm_sum(&matrix->grid->row, sum, SUMS);
    if (ep_view_to_samples(view, EP_DOUBLE, gaps, products, err))
        return 1;
    for (int64_t i = 0; i < view->row_count; i++) {
        double lack = ep_view_lack(view, i);
        squared[i] += lack * (2 * products.at[i] - lack * sum[GAP_SQUARES] - sum[SQUARES_GAP]);
    }
    return 0;
}

void ep_information_moments(const ep_view *view, ep_moments *moments) {
    const ep_matrix *matrix = view->matrix;
    double lack = 0;
    if (!matrix->information)
        return;
    for (int64_t i = 0; i < view->row_count; i++)
        lack += ep_view_lack(view, i);
    ep_comm_sum(&matrix->grid->column, &lack, 1);
    for (int64_t j = 0; j < matrix->columns; j++) {
        double m = matrix->origin[matrix->marker[j]], called = moments[j].called - lack;
        double sum = moments[j].sum - lack * m;
        /* Where an allele is absent, noise can take its estimate below none. */
        bool varies = sum > 0 && sum < 2 * called;
        sum = varies ? sum : sum > 0 ? 2 * called : 0;
        moments[j] =
            (ep_moments){called, sum, varies ? moments[j].squares - lack * m * m : 2 * sum};
    }
}

/* Few reads show no heterozygote, but the sample is no haploid. */
void ep_information_counts(const ep_view *view, ep_call_counts *counts) {
    for (int64_t i = 0; view->matrix->information && i < view->row_count; i++) {
        int64_t called = view->matrix->markers - counts[i].missing;
        counts[i].missing += (int64_t)(ep_view_lack(view, i) * (double)called);
        counts[i].heterozygous += counts[i].heterozygous == 0 && called > 0;
    }
}
