/* How much of a member's score is its own noise, come back through the axis that it helped to
 * build. docs/methods-map.md has the equations. */
#ifndef EVENPCA_ANALYSIS_MAP_SHRINKAGE_H
#define EVENPCA_ANALYSIS_MAP_SHRINKAGE_H

#include "analysis/fit/pca.h"

/* Collective. Takes that part, gain x own noise x mix, off each of this rank's members' sums over
 * its calls. */
EP_CHECKED int ep_shrinkage_apply(const ep_fit *fit, ep_dense scores, ep_error *err);

#endif
