#include "matrix/row_products.h"

#include "kernel/row_products.h"

#include <math.h>

enum { MANY_MARKERS = 200000 };

int64_t ep_view_row_products_bytes(int64_t rows) {
    return ep_row_products_bytes(rows) + rows * (int64_t)sizeof(double);
}

double ep_view_row_products_seconds(double rows, double markers) {
    static const double MULTIPLY_ADDS_A_SECOND = 100e9;
    return rows * rows / 2 * markers / MULTIPLY_ADDS_A_SECOND;
}

/* Collective. Rounding to this step moves a row by under a third of the precision. It also changes
 * each marker's scale, which enters an eigenvalue over the root of their number, so with fewer than
 * MANY_MARKERS the step shrinks to keep that error the same. */
static int find_step(const ep_view *view, ep_precision precision, double *step, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    double *squared = ep_alloc(&scratch, view->row_count, sizeof *squared), mean = 0;
    if (ep_comm_check(&view->matrix->grid->all, &scratch, err) ||
        ep_view_squared_lengths(view, squared, err))
        return 1;
    for (int64_t i = 0; i < view->row_count; i++)
        mean += squared[i] / (double)view->row_count / (double)view->matrix->markers;
    /* As a float, so that the last bits of the sum, which differ by grid, change nothing. */
    *step = (float)(1.1 * precision *
                    sqrt(mean * fmin(1, (double)view->matrix->markers / MANY_MARKERS)));
    return 0;
}

/* Collective. The root mean square of the columns' largest values. */
static double usual_largest(const ep_view *view) {
    double sum = 0;
    for (int64_t j = 0; j < view->matrix->columns; j++) {
        ep_values x = ep_values_squared(view->values[j]);
        sum += fmax(fmax(x.zero, x.one), fmax(x.two, x.missing));
    }
    ep_comm_sum(&view->matrix->grid->row, &sum, 1);
    return sqrt(sum / (double)view->matrix->markers);
}

/* Collective. */
static bool holds_on_all(const ep_comm *all, bool holds) {
    double failures = !holds;
    ep_comm_sum(all, &failures, 1);
    return failures == 0;
}

int ep_view_row_products(const ep_view *view, ep_precision precision, double *lower, bool *done,
                         ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_matrix *matrix = view->matrix;
    const ep_comm *all = &matrix->grid->all;
    double step = 0;
    *done = holds_on_all(all, matrix->grid->rows == 1 && !matrix->dosages &&
                                  ep_kernel_has_row_products(&matrix->kernel));
    if (*done && find_step(view, precision, &step, err))
        return 1;
    *done = *done && holds_on_all(all, usual_largest(view) < EP_MOST_STEPS * step);
    if (!*done)
        return 0;
    void *work = ep_alloc(&scratch, ep_row_products_bytes(view->row_count), 1);
    if (ep_comm_check(all, &scratch, err))
        return 1;
    ep_pass pass = {.view = view, .err = err};
    while (ep_pass_next(&pass))
        ep_kernel_row_products(&matrix->kernel, &pass.tiles, step,
                               (uint64_t)matrix->marker[pass.first], work, lower);
    if (ep_pass_end(&pass))
        return 1;
    ep_comm_sum(all, lower, view->row_count * (view->row_count + 1) / 2);
    return 0;
}
