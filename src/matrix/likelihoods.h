/* Holds the records of an input of likelihoods while they are turned into dosages, and then hands
 * those out in the input's place. Markers are dealt to the ranks in chunks, with all samples, so
 * that what concerns one marker needs no communication. */
#ifndef EVENPCA_MATRIX_LIKELIHOODS_H
#define EVENPCA_MATRIX_LIKELIHOODS_H

#include "matrix/source.h"
#include "matrix/store.h"

typedef struct ep_likelihoods {
    const ep_comm *comm; /* borrowed */
    int64_t samples, markers;
    int64_t chunk_markers, chunks; /* the latter on this rank */
    ep_store store;                /* a strip is a chunk */
} ep_likelihoods;

typedef struct {
    uint8_t *records;
    int64_t count;
    int64_t first, own_first; /* the number of its first marker in the input, and on this rank */
} ep_likelihood_chunk;

/* Collective. Reads the chosen samples of the whole source into source->likelihoods. What does not
 * fit half of the memory goes to a file in the folder `scratch`. */
EP_CHECKED int ep_likelihoods_load(ep_source *source, const ep_comm *comm, const char *scratch,
                                   ep_error *err);
/* One of this rank's chunks, borrowed until the next. */
EP_CHECKED int ep_likelihoods_chunk(ep_likelihoods *likelihoods, int64_t number,
                                    ep_likelihood_chunk *chunk, ep_error *err);
/* After the start of each of the chunk's records has been overwritten with its dosages. */
EP_CHECKED int ep_likelihoods_replace(ep_likelihoods *likelihoods, int64_t number,
                                      ep_likelihood_chunk chunk, ep_error *err);
/* Collective, once all are replaced. As ep_source_next. */
EP_CHECKED int ep_likelihoods_next(ep_likelihoods *likelihoods, int64_t first, int64_t count,
                                   uint8_t *dosages, int64_t *got, ep_error *err);

#endif
