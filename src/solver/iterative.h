/* Block Lanczos with full reorthogonalisation and thick restarts. */
#ifndef EVENPCA_SOLVER_ITERATIVE_H
#define EVENPCA_SOLVER_ITERATIVE_H

#include "solver/operator.h"

typedef struct {
    double tolerance;
    ep_precision precision;
    int64_t strict; /* as in ep_solver_settings */
    ep_dense start; /* as for ep_solve */
    bool warm;      /* instead, go on from the vectors as they are */
} ep_iteration;

/* Collective. Fills the vectors with the leading eigenvectors, as far as the recurrence's own
 * residuals can tell, sets *next to the following Ritz value, and adds the columns that it
 * multiplied to *products. */
EP_CHECKED int ep_iterative_solve(const ep_operator *op, ep_iteration how, ep_dense vectors,
                                  double *next, int64_t *products, ep_error *err);

/* Columns in a block, and in the whole basis, when that many axes are wanted. */
int64_t ep_iterative_block(int64_t axes);
int64_t ep_iterative_capacity(int64_t axes, int64_t block, int64_t size);

#endif
