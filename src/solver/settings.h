/* How the leading eigenvectors are found. */
#ifndef EVENPCA_SOLVER_SETTINGS_H
#define EVENPCA_SOLVER_SETTINGS_H

#include <stdint.h>

typedef enum { EP_SOLVER_AUTO, EP_SOLVER_EXACT, EP_SOLVER_ITERATIVE } ep_solver;

#define EP_ROUGH_TOLERANCE 0.03

typedef struct {
    ep_solver solver;
    double tolerance; /* of |Av - lambda v| / lambda */
    int64_t memory;   /* bytes that a solver may use on each rank */
    int threads;
    int64_t repeats; /* how many such problems the caller will solve in a row; 0 counts as 1 */
    int64_t strict;  /* axes after that many are only held to EP_ROUGH_TOLERANCE; 0 for none */
} ep_solver_settings;

const char *ep_solver_name(ep_solver solver);

#endif
