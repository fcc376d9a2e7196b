/* A few weighted points that stand for the members' positions, small groups included. No MPI. */
#ifndef EVENPCA_ANALYSIS_MARKERS_LANDMARKS_H
#define EVENPCA_ANALYSIS_MARKERS_LANDMARKS_H

#include "base/dense.h"

static inline int64_t ep_landmark_count(int64_t axes) {
    return 32 + 4 * axes;
}

/* A row of either matrix is a weight and then a position. The landmarks start zeroed, and those
 * that are not needed keep a weight of 0. */
EP_CHECKED int ep_landmarks_choose(ep_dense members, ep_dense landmarks, ep_error *err);

#endif
