#include "base/grid.h"

#include "base/sizes.h"

#include <math.h>

void ep_grid_init(ep_grid *grid, const ep_comm *comm, int rows) {
    int columns = comm->size / rows;
    *grid = (ep_grid){.rows = rows,
                      .columns = columns,
                      .my_row = comm->rank / columns,
                      .my_column = comm->rank % columns,
                      .log = comm->log};
    grid->all = ep_comm_split(comm, 0);
    grid->row = ep_comm_split(comm, grid->my_row);
    grid->column = ep_comm_split(comm, grid->my_column);
}

void ep_grid_free(ep_grid *grid) {
    if (!grid->log)
        return;
    ep_comm_free(&grid->column);
    ep_comm_free(&grid->row);
    ep_comm_free(&grid->all);
    *grid = (ep_grid){0};
}

int ep_grid_best_rows(int ranks, int64_t samples, int64_t markers) {
    int best = 1;
    double least = INFINITY;
    for (int rows = 1; rows <= ranks; rows++) {
        double held = (double)samples / rows + (double)markers * rows / ranks;
        if (ranks % rows == 0 && held < least) {
            least = held;
            best = rows;
        }
    }
    return best;
}

int64_t ep_cycle_count(ep_cycle cycle, int part, int64_t total) {
    int64_t round = cycle.block * cycle.parts;
    int64_t last = total % round - part * cycle.block;
    return total / round * cycle.block + ep_max(0, ep_min(cycle.block, last));
}
