/* The memory that a matrix takes on its fullest rank, from its sizes alone. Each function stands
 * beside the allocations that it describes. */
#ifndef EVENPCA_MATRIX_FOOTPRINT_H
#define EVENPCA_MATRIX_FOOTPRINT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t samples, markers; /* over all ranks; a negative number of markers is unknown */
    int64_t block;            /* 0 for the default */
    int grid_rows, grid_columns, threads;
    bool seekable;
    bool dosages;
    bool may_widen; /* hard calls that may turn out to be dosages while they are read */
} ep_matrix_shape;

/* The budget with which all calls stay in memory. */
int64_t ep_matrix_calls_bytes(ep_matrix_shape shape);
/* The smallest budget that the matrix keeps to, by streaming. */
int64_t ep_matrix_least_bytes(ep_matrix_shape shape);
/* What the matrix holds beside its budget. */
int64_t ep_matrix_held_bytes(ep_matrix_shape shape);
/* What reading takes beside all that, until it ends. */
int64_t ep_distributor_bytes(ep_matrix_shape shape);

/* The shape of the copy of `size` rows on the smallest of `teams` teams. */
ep_matrix_shape ep_row_subset_shape(ep_matrix_shape source, int teams, int64_t size);
/* What such a copy takes beside its budget. */
int64_t ep_row_subset_bytes(ep_matrix_shape source, int teams, int64_t size);

/* All that an input takes which passes by in pieces, and is not kept. */
int64_t ep_pieces_bytes(ep_matrix_shape shape, bool skips);

#endif
