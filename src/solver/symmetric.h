/* A symmetric matrix in ScaLAPACK's layout: sums of panel products, and its eigenvectors. */
#ifndef EVENPCA_SOLVER_SYMMETRIC_H
#define EVENPCA_SOLVER_SYMMETRIC_H

#include "matrix/view.h"
#include "solver/operator.h"

enum { EP_DESCRIPTOR_SIZE = 9 };

/* After filters, ranks hold unequal numbers of samples or markers. Rather than move them, each
 * rank's items take that rank's first places in a block-cyclic order, and the other places are
 * rows and columns of zeros, which only add eigenvalues of zero. */
typedef struct ep_symmetric {
    const ep_grid *grid;
    bool marker_side;
    int order;
    ep_cycle down, across; /* places over process rows, and over process columns */
    ep_dense local;        /* ScaLAPACK is column-major, so a row of this is a local column */
    const struct ep_symmetric_routines *routines;
    int context, descriptor[EP_DESCRIPTOR_SIZE]; /* for ScaLAPACK */
    ep_pool pool;
} ep_symmetric;

/* Collective. Zeroed, with a place for each of the operator's samples or markers. */
EP_CHECKED int ep_symmetric_init(ep_symmetric *symmetric, const ep_operator *op, bool marker_side,
                                 ep_error *err);
/* Collective. */
void ep_symmetric_free(ep_symmetric *symmetric);
/* The places of this rank's i-th row and j-th column. */
static inline int64_t ep_symmetric_row(const ep_symmetric *symmetric, int64_t i) {
    return ep_cycle_global(symmetric->down, symmetric->grid->my_row, i);
}

static inline int64_t ep_symmetric_column(const ep_symmetric *symmetric, int64_t j) {
    return ep_cycle_global(symmetric->across, symmetric->grid->my_column, j);
}

/* Collective. Adds F Z Z' F, or on the marker side Z' F F Z, to the lower triangle. F has
 * a factor for each of the view's rows. */
EP_CHECKED int ep_symmetric_add_products(ep_symmetric *symmetric, const ep_view *view,
                                         const double *factor, ep_error *err);
/* Collective. Destroys the matrix. Gives every rank the largest eigenvalues, and their vectors as
 * the columns of `top`, which starts zeroed and has a row for each place. */
EP_CHECKED int ep_symmetric_eigen(ep_symmetric *symmetric, double *values, ep_dense top,
                                  ep_error *err);

/* How many markers, or samples, all ranks expand at a time. */
int64_t ep_symmetric_panel(int64_t order);
/* On one rank, for a matrix of that order: doubles of pdsyevd's work space, and bytes in all. */
double ep_symmetric_work(double order, int grid_rows, int grid_columns);
double ep_symmetric_bytes(double order, int grid_rows, int grid_columns);

#endif
