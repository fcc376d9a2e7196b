/* An operator whose entries every rank holds. */
#ifndef EVENPCA_SOLVER_STORED_H
#define EVENPCA_SOLVER_STORED_H

#include "solver/operator.h"

typedef struct {
    ep_operator op;
    ep_dense whole; /* borrowed */
} ep_stored;

/* Shares the rows of the matrix among the process rows, each a run from op.first_row on. */
ep_stored ep_stored_of(const ep_grid *grid, ep_dense whole);

#endif
