/* The genotype matrix: one copy, distributed block-cyclically over the process grid. A call takes 2
 * bits, or 8 if the input has a dosage that is not a whole number. A rank's rows are its samples
 * and its columns are its markers, both in input order. */
#ifndef EVENPCA_MATRIX_MATRIX_H
#define EVENPCA_MATRIX_MATRIX_H

#include "base/grid.h"
#include "base/resources.h"
#include "kernel/kernel.h"
#include "matrix/source.h"
#include "matrix/store.h"

typedef struct ep_matrix {
    const ep_grid *grid;      /* borrowed */
    int64_t samples, markers; /* over all ranks */
    int64_t rows, columns;    /* on this rank */
    int64_t *sample;          /* per row: its number in the input */
    int64_t *marker;          /* per column: its number in the input */
    int32_t *every_row;       /* 0, 1, 2, ... */
    int64_t block;
    bool dosages;    /* the same on all ranks */
    uint64_t *calls; /* if so, room for one strip of hard calls */
    int64_t budget;  /* bytes for the store and for a list of missing calls */
    /* NULL unless made from likelihoods: per sample and per marker of the input. See information.h.
     */
    const double *information, *origin;
    ep_kernel kernel;
    ep_store store;
    ep_pool pool;
} ep_matrix;

/* Collective. Reads the whole source. Strips beyond `budget` bytes go to a scratch file. */
EP_CHECKED int ep_matrix_load(ep_matrix *matrix, ep_source *source, const ep_grid *grid,
                              const ep_resources *resources, int64_t budget, ep_error *err);
/* Collective. Drops the columns that are not marked, and moves the rest up. No marker changes rank.
 * The marks are a marker-side array. */
EP_CHECKED int ep_matrix_compact(ep_matrix *matrix, const bool *keep, ep_error *err);
/* Collective. The same, but into a new matrix, which borrows the rows' numbers and the kernel. It
 * has what the source leaves of its budget, and a scratch file for the rest. */
EP_CHECKED int ep_matrix_copy(ep_matrix *copy, ep_matrix *source, const bool *keep, ep_error *err);
/* One strip of hard calls, with a word for each row, borrowed until the next read. A dosage gives
 * the nearest whole number. */
EP_CHECKED int ep_matrix_read_calls(ep_matrix *matrix, int64_t strip, const uint64_t **words,
                                    ep_error *err);
/* Such a read then needs no buffer and cannot fail, so threads may read at once. */
static inline bool ep_matrix_reads_in_place(const ep_matrix *matrix) {
    return !matrix->dosages && !ep_store_has_spilled(&matrix->store);
}
void ep_matrix_free(ep_matrix *matrix);

#endif
