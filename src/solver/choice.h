/* What each solver would cost, and which to use. No communication, so a plan can ask too. */
#ifndef EVENPCA_SOLVER_CHOICE_H
#define EVENPCA_SOLVER_CHOICE_H

#include "base/error.h"
#include "solver/settings.h"

typedef struct {
    int64_t samples;
    int64_t markers; /* 0 for a dense operator */
    int64_t axes;
    bool diagonal;
    int patterns; /* of missing calls, if there is more than one */
    int grid_rows, grid_columns;
    int64_t rows, columns; /* of the fullest rank; 0 for an even share */
} ep_problem;

typedef struct {
    ep_solver solver;
    bool marker_side;
    double bytes; /* on one rank, at the peak */
    double kept;  /* the part that the answer holds */
    double products;
    double seconds; /* from fixed rates, so that a run's choice can be repeated */
} ep_choice;

/* Fails, saying what would fit, if the solver that the settings ask for does not. */
EP_CHECKED int ep_solver_choose(const ep_problem *problem, const ep_solver_settings *settings,
                                ep_choice *choice, ep_error *err);
/* The same choice or, if nothing fits, the smallest. Its bytes are infinite if ScaLAPACK cannot
 * address it. */
ep_choice ep_solver_plan(const ep_problem *problem, const ep_solver_settings *settings);

#endif
