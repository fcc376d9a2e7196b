/* A symmetric matrix in ScaLAPACK's layout: sums of panel products, and its eigenvectors. */
#ifndef EVENPCA_SOLVER_SYMMETRIC_H
#define EVENPCA_SOLVER_SYMMETRIC_H

#include "base/scalapack.h"
#include "solver/operator.h"

/* After filters, ranks hold unequal numbers of samples or markers. Rather than move them, each
 * rank's items take that rank's first places in a block-cyclic order, and the other places are
 * rows and columns of zeros, which only add eigenvalues of zero. */
typedef struct {
    const ep_grid *grid;
    bool marker_side;
    int order;
    ep_cycle down, across; /* places over process rows, and over process columns */
    ep_dense local;        /* ScaLAPACK is column-major, so a row of this is a local column */
    int descriptor[EP_DESCRIPTOR_SIZE];
    ep_pool pool;
} ep_symmetric;

/* Collective. Zeroed, with a place for each of the operator's samples or markers. */
EP_CHECKED int ep_symmetric_init(ep_symmetric *symmetric, const ep_operator *op, bool marker_side,
                                 ep_error *err);
void ep_symmetric_free(ep_symmetric *symmetric);
/* The place of this rank's i-th sample or marker. */
int64_t ep_symmetric_place(const ep_symmetric *symmetric, const ep_operator *op, int64_t i);

/* Collective. Adds R Z Z' R, or on the marker side Z' R R Z, to the lower triangle by PBLAS. */
EP_CHECKED int ep_symmetric_add_covariance(ep_symmetric *symmetric, const ep_operator *op,
                                           ep_error *err);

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
