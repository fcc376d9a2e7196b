/* Lets all ranks parse an input that only rank 0 reads: it sends orders, and the others serve. */
#ifndef EVENPCA_MATRIX_HELPERS_H
#define EVENPCA_MATRIX_HELPERS_H

#include "base/comm.h"
#include "format/genotypes/reader.h"

/* Called by all ranks, which must then agree. On rank 0 it is ep_reader_read. Any other passes a
 * reader that has joined, or NULL if it cannot see the input. */
EP_CHECKED int ep_read_with_helpers(ep_reader *reader, const ep_comm *comm, int64_t first,
                                    int64_t count, uint8_t *records, int64_t *got, ep_error *err);

#endif
