/* The process grid. Samples are distributed over its rows and markers over its columns.
 *
 * A sample-side array holds the rank's own samples and is the same along its process row, so a sum
 * over all samples ends with a reduction over `column`. A marker-side array holds the rank's own
 * markers and is the same along its process column, so a sum over all markers ends over `row`. */
#ifndef EVENPCA_BASE_GRID_H
#define EVENPCA_BASE_GRID_H

#include "base/comm.h"

typedef struct {
    ep_comm all;    /* rank = my_row * columns + my_column; rank 0 holds names and writes */
    ep_comm row;    /* the ranks with my samples; rank = my_column */
    ep_comm column; /* the ranks with my markers; rank = my_row */
    int rows, columns, my_row, my_column;
    ep_log *log; /* borrowed; NULL until the grid is made */
} ep_grid;

/* Collective. Makes a grid of `rows` process rows, which must divide the communicator's size. */
void ep_grid_init(ep_grid *grid, const ep_comm *comm, int rows);
/* Collective. Safe on a zeroed grid. */
void ep_grid_free(ep_grid *grid);

static inline bool ep_grid_is_root(const ep_grid *grid) {
    return grid->all.rank == 0;
}

/* The number of process rows that leaves a rank the fewest samples plus markers. */
int ep_grid_best_rows(int ranks, int64_t samples, int64_t markers);

/* One dimension of a block-cyclic layout: blocks go to parts 0, 1, ... in turn. */
typedef struct {
    int64_t block;
    int parts;
} ep_cycle;

/* How many of the first `total` items a part owns. */
int64_t ep_cycle_count(ep_cycle cycle, int part, int64_t total);

static inline int64_t ep_cycle_global(ep_cycle cycle, int part, int64_t local) {
    return (local / cycle.block * cycle.parts + part) * cycle.block + local % cycle.block;
}

static inline int ep_cycle_owner(ep_cycle cycle, int64_t global) {
    return (int)(global / cycle.block % cycle.parts);
}

static inline int64_t ep_cycle_local(ep_cycle cycle, int64_t global) {
    return global / (cycle.block * cycle.parts) * cycle.block + global % cycle.block;
}

#endif
