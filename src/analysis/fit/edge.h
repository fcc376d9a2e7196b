/* The largest eigenvalue that noise alone would give. docs/methods.md has the equations. */
#ifndef EVENPCA_ANALYSIS_FIT_EDGE_H
#define EVENPCA_ANALYSIS_FIT_EDGE_H

#include "solver/covariance.h"

typedef struct {
    double edge;   /* of the spectrum, for very many people */
    double spread; /* the scale of the Tracy-Widom law that the largest eigenvalue follows there */
} ep_noise_bulk;

/* Collective. For a covariance whose rows are independent, with these expected entries on its
 * diagonal before its own diagonal is taken off, over that many independent markers. */
ep_noise_bulk ep_noise_bulk_of(const ep_covariance *covariance, const double *variance,
                               double markers);
/* Collective. Likewise. Noise passes it about once in a thousand times. */
double ep_noise_edge(const ep_covariance *covariance, const double *variance, double markers);
/* The chance that the Tracy-Widom law for real matrices passes z. */
double ep_tracy_widom_tail(double z);

#endif
