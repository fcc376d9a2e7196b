/* Forms the matrix and diagonalises it with LAPACK or ScaLAPACK. */
#ifndef EVENPCA_SOLVER_EXACT_H
#define EVENPCA_SOLVER_EXACT_H

#include "solver/operator.h"

/* An eigenvalue under this share of the first is zero. */
static const double EP_NULL_SHARE = 1e-9;

/* Collective. Fills the vectors, which start zeroed, with the leading eigenvectors. Those whose
 * eigenvalue is not positive stay zero. Sets *next to the following eigenvalue. */
EP_CHECKED int ep_exact_solve(const ep_operator *op, bool marker_side, ep_dense vectors,
                              double *next, ep_error *err);

#endif
