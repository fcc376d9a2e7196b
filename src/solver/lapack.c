/* The symmetric matrix on one rank, where only the wanted eigenvectors need to be computed. */
#include "base/sizes.h"
#include "solver/symmetric_routines.h"

#include <cblas.h>
#include <lapacke.h>

static void add_panel(ep_symmetric *symmetric, ep_dense panel, int64_t width) {
    cblas_dsyrk(CblasColMajor, CblasLower, symmetric->marker_side ? CblasTrans : CblasNoTrans,
                symmetric->order, ep_int(width), 1, panel.at, ep_int(panel.stride), 1,
                symmetric->local.at, ep_int(symmetric->local.stride));
}

static int eigen(ep_symmetric *symmetric, double *values, ep_dense top, ep_error *err) {
    /* For each row: dsyevr's least work space, and a block for the reduction to tridiagonal form.
     */
    enum { DOUBLES = 26 + 32, INTEGERS = 10 };
    EP_SCOPED ep_pool scratch = {0};
    int order = symmetric->order, wanted = ep_int(ep_min(top.columns, order));
    ep_dense vectors = ep_dense_new(&scratch, wanted, order);
    double *ascending = ep_alloc(&scratch, order, sizeof *ascending);
    double *work = ep_alloc(&scratch, order, DOUBLES * sizeof *work);
    lapack_int *integer_work = ep_alloc(&scratch, order, INTEGERS * sizeof *integer_work);
    lapack_int found, *support = ep_alloc(&scratch, order, 2 * sizeof *support);
    if (ep_pool_check(&scratch, err))
        return 1;
    int info = LAPACKE_dsyevr_work(LAPACK_COL_MAJOR, 'V', 'I', 'L', order, symmetric->local.at,
                                   ep_int(symmetric->local.stride), 0, 0, order - wanted + 1, order,
                                   LAPACKE_dlamch('S'), &found, ascending, vectors.at,
                                   ep_int(vectors.stride), support, work, DOUBLES * order,
                                   integer_work, INTEGERS * order);
    if (info != 0 || found != wanted)
        return ep_fail(err, "LAPACK's dsyevr failed (info %d). Try --solver iterative", info);
    for (int axis = 0; axis < wanted; axis++) {
        values[axis] = ascending[wanted - 1 - axis];
        for (int i = 0; i < order; i++)
            ep_dense_row(top, i)[axis] = ep_dense_row(vectors, wanted - 1 - axis)[i];
    }
    return 0;
}

const ep_symmetric_routines ep_lapack_routines = {.add_panel = add_panel, .eigen = eigen};
