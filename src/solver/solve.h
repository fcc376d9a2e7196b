/* The leading eigenpairs of an operator, by either solver, checked by a fresh product. */
#ifndef EVENPCA_SOLVER_SOLVE_H
#define EVENPCA_SOLVER_SOLVE_H

#include "solver/choice.h"
#include "solver/operator.h"

typedef struct {
    int64_t count; /* fewer than asked for if the rest are not positive */
    double *values, *residuals;
    double next;            /* the eigenvalue after those asked for, or less unless the two tie */
    ep_dense vectors;       /* unit columns, on the sample side */
    ep_dense image, scores; /* of the vectors, as in ep_product */
    ep_choice choice;
    int64_t products; /* columns multiplied by the operator */
    ep_pool pool;
} ep_eigen;

/* Collective. Every residual is within the tolerance, or it fails. The columns of `start`, on the
 * sample side, roughly span the answer and save products; there may be none. */
EP_CHECKED int ep_solve(ep_eigen *eigen, const ep_operator *op, int64_t axes, ep_dense start,
                        const ep_solver_settings *settings, ep_error *err);
void ep_eigen_free(ep_eigen *eigen);

#endif
