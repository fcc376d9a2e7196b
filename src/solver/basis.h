/* An orthonormal basis on the sample side that grows block by block. All collective. The ranks of
 * a process row have the same samples, so each keeps and works on only a share of those. */
#ifndef EVENPCA_SOLVER_BASIS_H
#define EVENPCA_SOLVER_BASIS_H

#include "solver/operator.h"

typedef struct {
    const ep_operator *op;
    int64_t first_row; /* of this rank's share */
    ep_dense vectors;  /* that share of the columns in use; the stride is the capacity */
    ep_dense newest;   /* the last block, with all the rows */
    int64_t drawn;     /* random columns so far */
    double removed;    /* the squared length that the last pass over the whole basis took out */
    double *overlap, *gram, *values, *work;
} ep_basis;

void ep_basis_init(ep_basis *basis, const ep_operator *op, int64_t capacity, int64_t block,
                   ep_pool *pool);
/* Takes the basis out of this rank's share of x, and sets x's coefficients. Those before `near`
 * are expected to be tiny. */
void ep_basis_remove(ep_basis *basis, int64_t near, ep_dense x, ep_dense coefficients);
/* x'x, from the ranks' shares. It lasts until the next call on the basis. */
ep_dense ep_basis_gram(ep_basis *basis, ep_dense x);
/* Appends `count` orthonormal columns: first what x adds to the basis, then random directions if
 * that is too little. x has at least `count` columns and has been through ep_basis_remove; it is
 * overwritten. */
EP_CHECKED int ep_basis_append(ep_basis *basis, ep_dense x, int64_t count, ep_error *err);
/* Replaces the basis by these combinations of its vectors. */
void ep_basis_combine(ep_basis *basis, ep_dense combinations);
/* Sets all the rows of a contiguous x to these combinations. */
void ep_basis_expand(const ep_basis *basis, ep_dense combinations, ep_dense x);

/* As ep_dense_eigen, but on rank 0 for all, so that all take the same decisions. */
EP_CHECKED int ep_shared_eigen(const ep_grid *grid, ep_dense a, double *values, ep_error *err);

#endif
