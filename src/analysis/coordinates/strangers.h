/* Tells true mixes of the sources from strangers, on the axes above noise. */
#ifndef EVENPCA_ANALYSIS_COORDINATES_STRANGERS_H
#define EVENPCA_ANALYSIS_COORDINATES_STRANGERS_H

#include "analysis/coordinates/ancestry.h"

/* Sets each sample's distance and limit from its shares. `source` is by sample, and -1 outside the
 * sources. `span` is the distance between the nearest two sources on the chosen axes. */
EP_CHECKED int ep_measure_from_mixes(ep_ancestry *result, const int32_t *source, double span,
                                     ep_error *err);

#endif
