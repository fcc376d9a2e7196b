/* The dense algebra behind symmetric.h: LAPACK on one rank, and ScaLAPACK on several. */
#ifndef EVENPCA_SOLVER_SYMMETRIC_ROUTINES_H
#define EVENPCA_SOLVER_SYMMETRIC_ROUTINES_H

#include "solver/symmetric.h"

/* All are collective. The first two may be NULL. */
typedef struct ep_symmetric_routines {
    void (*start)(ep_symmetric *symmetric);
    void (*finish)(ep_symmetric *symmetric);
    /* Adds the product of a panel with itself. Each rank has `width` of its markers or samples. */
    void (*add_panel)(ep_symmetric *symmetric, ep_dense panel, int64_t width);
    int (*eigen)(ep_symmetric *symmetric, double *values, ep_dense top, ep_error *err);
} ep_symmetric_routines;

extern const ep_symmetric_routines ep_lapack_routines;
/* NULL in a build without MPI. */
extern const ep_symmetric_routines *const ep_distributed_routines;

/* This rank's part of another such matrix. */
ep_dense ep_symmetric_new_local(const ep_symmetric *symmetric, ep_pool *pool);
/* Doubles of pdsyevd's work space on a rank with so many rows and columns. */
double ep_symmetric_work_for(double order, double rows, double columns, double block);

#endif
