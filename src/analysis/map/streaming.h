/* Streams an input through a model, and keeps only each sample's sums.
 *
 * A seekable input's markers are known beforehand, and only those that match are read. Otherwise
 * the match is settled at the end, so the sums are kept apart: by position and by ID, and under
 * each key for the ambiguous markers and for the rest. */
#ifndef EVENPCA_ANALYSIS_MAP_STREAMING_H
#define EVENPCA_ANALYSIS_MAP_STREAMING_H

#include "analysis/map/concordance.h"
#include "analysis/map/project.h"
#include "matrix/source.h"

/* On the sample side. */
typedef struct {
    ep_dense sums;    /* as in placement.h, over all matched markers */
    ep_dense tallies; /* as in concordance.h, with only the products filled in */
    int64_t *sample;
    ep_concordance concordance; /* of all samples and matched markers */
    ep_pool pool;
} ep_streamed;

/* Collective. Makes the projection's grid and settles its match. `streamed` starts zeroed. */
EP_CHECKED int ep_stream_project(ep_streamed *streamed, ep_projection *projection,
                                 ep_source *source, const ep_resources *resources,
                                 const ep_comm *comm, ep_error *err);
void ep_streamed_free(ep_streamed *streamed);

#endif
