/* A projection meets the fit's members, if the fit's tables lie beside the model. */
#ifndef EVENPCA_ANALYSIS_MAP_OVERLAP_H
#define EVENPCA_ANALYSIS_MAP_OVERLAP_H

#include "evenpca/project.h"

/* Rank 0. A sample that is a member given again takes that member's place on the map, and the other
 * members go to projection->members. Tables that cannot be used only leave a note. */
EP_CHECKED int ep_overlap_find(ep_projection *projection, ep_dense scores, ep_error *err);

#endif
