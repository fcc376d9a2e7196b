/* An input that passes by in pieces of some thousand markers a rank, and is not kept. */
#ifndef EVENPCA_MATRIX_PIECES_H
#define EVENPCA_MATRIX_PIECES_H

#include "matrix/call_sums.h"
#include "matrix/distribute.h"

typedef struct {
    int64_t rows, most_columns; /* on this rank */
    int64_t columns;            /* of the piece at hand */
    /* The piece is these markers of the source, over all ranks, unless the source is seekable. */
    int64_t first_marker, end_marker;
    ep_genotype_counts *counts; /* for each column, over the samples of all ranks */
    bool done;

    ep_kernel kernel;
    ep_distributor distributor;
    bool dosages, waiting; /* a round that has been read belongs to the next piece */
    int64_t room;          /* words for each row */
    uint64_t *words, *masked;
    int32_t *every_row;
    ep_pool pool;
} ep_pieces;

/* Collective. Only if it `skips` may a summer skip columns. The source and the grid are borrowed.
 */
EP_CHECKED int ep_pieces_init(ep_pieces *pieces, ep_source *source, const ep_grid *grid,
                              const ep_resources *resources, bool skips, ep_error *err);
/* Collective, until pieces->done. A piece may have no columns. */
EP_CHECKED int ep_pieces_next(ep_pieces *pieces, ep_error *err);
void ep_pieces_free(ep_pieces *pieces);

/* A row's number among the source's samples, and a column's among its markers. */
int64_t ep_pieces_sample(const ep_pieces *pieces, int64_t row);
int64_t ep_pieces_marker(const ep_pieces *pieces, int64_t column);

/* The piece is summed in runs of this many columns, which are nearly equal and fit a summer. */
int64_t ep_pieces_run(const ep_pieces *pieces);
/* Adds to each row's sums those of one run, whose columns the summer holds. */
void ep_pieces_add_sums(const ep_pieces *pieces, int64_t first, int64_t columns,
                        const ep_summer *summer, ep_dense sums);
/* y += A x for the same run, where a call counts as its column's values. Good to four digits. */
void ep_pieces_matmul(const ep_pieces *pieces, int64_t first, const ep_values *values, ep_dense x,
                      ep_dense y);

#endif
