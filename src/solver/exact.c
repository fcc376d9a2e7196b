#include "solver/exact.h"

#include "base/dense.h"
#include "solver/symmetric.h"

#include <math.h>

static int64_t row_place(const ep_symmetric *symmetric, int64_t i) {
    return ep_cycle_global(symmetric->down, symmetric->grid->my_row, i);
}

static int64_t column_place(const ep_symmetric *symmetric, int64_t j) {
    return ep_cycle_global(symmetric->across, symmetric->grid->my_column, j);
}

static void copy_dense(ep_symmetric *symmetric, ep_dense whole) {
    for (int64_t j = 0; j < symmetric->local.rows; j++)
        for (int64_t i = 0; i < symmetric->local.columns; i++)
            ep_dense_row(symmetric->local, j)[i] =
                ep_dense_row(whole, column_place(symmetric, j))[row_place(symmetric, i)];
}

/* With roots s and e = E s, P E P is E - s e' - e s' + (s'e) s s'. */
static int subtract_diagonal(ep_symmetric *symmetric, const ep_operator *op, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    double *root = ep_alloc(&scratch, 2L * symmetric->order, sizeof *root);
    if (ep_comm_check(&op->grid->all, &scratch, err))
        return 1;
    double *diagonal = root + symmetric->order, mean = 0;
    for (int64_t i = 0; i < op->rows; i++) {
        root[row_place(symmetric, i)] = op->root[i];
        diagonal[row_place(symmetric, i)] = op->diagonal[i];
    }
    ep_comm_sum(&op->grid->column, root, 2L * symmetric->order);
    for (int64_t i = 0; i < symmetric->order; i++)
        mean += root[i] * root[i] * diagonal[i];
    for (int64_t j = 0; j < symmetric->local.rows; j++)
        for (int64_t i = 0, b = column_place(symmetric, j); i < symmetric->local.columns; i++) {
            int64_t a = row_place(symmetric, i);
            ep_dense_row(symmetric->local, j)[i] +=
                root[a] * root[b] * (diagonal[a] + diagonal[b] - mean) - (a == b ? diagonal[a] : 0);
        }
    return 0;
}

static int fill(ep_symmetric *symmetric, const ep_operator *op, ep_error *err) {
    if (ep_operator_is_packed(op))
        return ep_symmetric_add_covariance(symmetric, op, err) ||
               (op->diagonal && subtract_diagonal(symmetric, op, err));
    copy_dense(symmetric, op->whole);
    return 0;
}

/* A marker-side eigenvector v gives the sample-side one R Z v / sqrt(lambda). */
int ep_exact_solve(const ep_operator *op, bool marker_side, ep_dense vectors, ep_error *err) {
    EP_CLEANUP(ep_symmetric_free) ep_symmetric symmetric = {0};
    EP_SCOPED ep_pool scratch = {0};
    if (ep_symmetric_init(&symmetric, op, marker_side, err))
        return 1;
    int64_t axes = vectors.columns;
    double *values = ep_alloc(&scratch, axes, sizeof *values);
    ep_dense top = ep_dense_new(&scratch, symmetric.order, axes);
    ep_dense mine = marker_side ? ep_dense_new(&scratch, op->view.matrix->columns, axes) : vectors;
    if (ep_comm_check(&op->grid->all, &scratch, err) || fill(&symmetric, op, err) ||
        ep_symmetric_eigen(&symmetric, values, top, err))
        return 1;
    for (int64_t axis = 0; axis < axes && values[axis] > EP_NULL_SHARE * values[0]; axis++) {
        double factor = marker_side ? 1 / sqrt(values[axis]) : 1;
        for (int64_t i = 0; i < mine.rows; i++)
            ep_dense_row(mine, i)[axis] =
                factor * ep_dense_row(top, ep_symmetric_place(&symmetric, op, i))[axis];
    }
    if (!marker_side)
        return 0;
    if (ep_view_to_samples(&op->view, EP_DOUBLE, mine, vectors, err))
        return 1;
    ep_dense_scale_rows(op->root, vectors, vectors);
    return 0;
}
