/* Reads an input once, round by round, and gives each rank the strips of its block-cyclic slice.
 *
 * If the input is seekable, the ranks of each process column take turns to read that column's
 * markers. Otherwise rank 0 reads for everyone. */
#ifndef EVENPCA_MATRIX_DISTRIBUTE_H
#define EVENPCA_MATRIX_DISTRIBUTE_H

#include "evenpca/grid.h"
#include "kernel/kernel.h"
#include "matrix/source.h"

typedef struct {
    ep_cycle sample_cycle, marker_cycle; /* over process rows, and over process columns */
    int64_t rows;                        /* this rank's samples */
    int64_t strips;                      /* what a round gives a rank; only the last gives less */
    int64_t columns;                     /* this rank's markers so far */
    int64_t markers;                     /* of the whole input, once done */
    bool done;

    const ep_grid *grid;
    const ep_kernel *kernel;
    ep_source *source;
    int64_t round, record_bytes;
    int64_t made;       /* strips that this rank makes in a round */
    uint8_t *records;   /* theirs, then one of code 0 that stands for absent markers */
    uint64_t *whole;    /* those strips with all samples, if a rank takes only some */
    uint64_t *outgoing; /* those strips by receiver, if there is another receiver */
    int64_t *send_start, *receive_start;
    ep_pool pool;
} ep_distributor;

/* Collective. `block` is 0 for the default. All pointers are borrowed. */
EP_CHECKED int ep_distributor_init(ep_distributor *distributor, ep_source *source,
                                   const ep_grid *grid, const ep_kernel *kernel, int64_t block,
                                   ep_error *err);
/* Collective, until deal->done. Fills `words`, which has room for deal->strips strips, with this
 * rank's next *columns markers; there may be none. */
EP_CHECKED int ep_distributor_next(ep_distributor *distributor, uint64_t *words, int64_t *columns,
                                   ep_error *err);
void ep_distributor_free(ep_distributor *distributor);

#endif
