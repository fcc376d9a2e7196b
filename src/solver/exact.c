#include "solver/exact.h"

#include "base/sizes.h"
#include "solver/symmetric.h"

#include <math.h>

/* A marker-side eigenvector v gives the sample-side one B v / sqrt(lambda). */
int ep_exact_solve(const ep_operator *op, bool marker_side, ep_dense vectors, double *next,
                   ep_error *err) {
    EP_CLEANUP(ep_symmetric_free) ep_symmetric symmetric = {0};
    EP_SCOPED ep_pool scratch = {0};
    if (ep_symmetric_init(&symmetric, op, marker_side, err))
        return 1;
    int64_t axes = vectors.columns;
    double *values = ep_alloc(&scratch, axes + 1, sizeof *values);
    ep_dense top = ep_dense_new(&scratch, symmetric.order, ep_min(axes + 1, symmetric.order));
    ep_dense mine = marker_side ? ep_dense_new(&scratch, op->columns, axes) : vectors;
    if (ep_comm_check(&op->grid->all, &scratch, err) || op->table->form(op, &symmetric, err) ||
        ep_symmetric_eigen(&symmetric, values, top, err))
        return 1;
    *next = values[axes];
    for (int64_t axis = 0; axis < axes && values[axis] > EP_NULL_SHARE * values[0]; axis++) {
        double factor = marker_side ? 1 / sqrt(values[axis]) : 1;
        for (int64_t i = 0; i < mine.rows; i++)
            ep_dense_row(mine, i)[axis] =
                factor * ep_dense_row(top, op->table->place(op, &symmetric, i))[axis];
    }
    return marker_side && op->table->from_markers(op, mine, vectors, err);
}
