/* From sample-side eigenvectors to loadings, scores and what describes each axis. */
#ifndef EVENPCA_ANALYSIS_FIT_AXES_H
#define EVENPCA_ANALYSIS_FIT_AXES_H

#include "analysis/fit/mixture.h"
#include "analysis/fit/pca.h"
#include "solver/solve.h"

/* Collective. Gives the fit at most `most` axes. */
EP_CHECKED int ep_axes_build(ep_fit *fit, const ep_mixture *mixture, const ep_eigen *eigen,
                             int64_t most, ep_error *err);
/* Given the products of some vectors, sets *turn to the triangle that makes them orthonormal in
 * order. It leaves out the first that adds no direction, and those after it. */
void ep_axes_orthonormalise(ep_dense gram, ep_dense *turn);

#endif
