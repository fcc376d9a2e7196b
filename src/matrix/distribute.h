/* Reads an input once, round by round, and gives each rank the strips of its block-cyclic slice.
 *
 * If the input is seekable, the ranks of each process column take turns to read that column's
 * markers. Otherwise rank 0 reads for everyone. */
#ifndef EVENPCA_MATRIX_DISTRIBUTE_H
#define EVENPCA_MATRIX_DISTRIBUTE_H

#include "base/grid.h"
#include "kernel/kernel.h"
#include "matrix/footprint.h"
#include "matrix/source.h"

/* How an input of some shape is cut up. */
typedef struct {
    int64_t block;
    int64_t rows, columns; /* of the fullest rank, in the end */
    int64_t strips;        /* that a round gives a rank */
    int64_t made;          /* strips that a rank makes in a round, if it reads */
} ep_rounds;

ep_rounds ep_rounds_of(ep_matrix_shape shape);

typedef struct {
    ep_cycle sample_cycle, marker_cycle; /* over process rows, and over process columns */
    int64_t rows;                        /* this rank's samples */
    int64_t strips;                      /* what a round gives a rank; only the last gives less */
    int64_t columns;                     /* this rank's markers so far */
    int64_t markers;                     /* of the whole input, once done */
    bool dosages;                        /* from the last round on; the same on all ranks */
    bool done;

    const ep_grid *grid;
    const ep_kernel *kernel;
    ep_source *source;
    int64_t round;
    int64_t got, end; /* this round's records on this rank, and the markers read by its end */
    int64_t made;     /* strips that this rank makes in a round */
    uint8_t *records; /* theirs, then room for one of zeros that stands for absent markers */
    const uint8_t *absent;
    uint64_t *whole;    /* those strips with all samples, if a rank takes only some */
    uint64_t *outgoing; /* those strips by receiver, if there is another receiver */
    int64_t *send_start, *receive_start;
    ep_pool pool;
} ep_distributor;

/* Collective. `block` is 0 for the default. All pointers are borrowed. */
EP_CHECKED int ep_distributor_init(ep_distributor *distributor, ep_source *source,
                                   const ep_grid *grid, const ep_kernel *kernel, int64_t block,
                                   ep_error *err);
/* Collective, as is the next; the two take turns until distributor->done. Reads a round, after
 * which distributor->dosages tells what its strips will hold. */
EP_CHECKED int ep_distributor_read(ep_distributor *distributor, ep_error *err);
/* Fills `words`, which has room for distributor->strips strips, with this rank's next *columns
 * markers; there may be none. */
EP_CHECKED int ep_distributor_scatter(ep_distributor *distributor, uint64_t *words,
                                      int64_t *columns, ep_error *err);
void ep_distributor_free(ep_distributor *distributor);

#endif
