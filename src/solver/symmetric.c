#include "solver/symmetric.h"

#include "base/sizes.h"
#include "solver/symmetric_routines.h"

#include <math.h>

enum { LARGEST_BLOCK = 64, LEAST_PANEL = 512, DEEPEST_PANEL = 2048 };

static double local_size(double order, int parts) {
    return fmin(order, ceil(order / parts / LARGEST_BLOCK) * LARGEST_BLOCK);
}

/* pdsyevd's own query forgets what pdormtr and pdlasrt need, and then info stays 0. */
double ep_symmetric_work_for(double order, double rows, double columns, double block) {
    return 8 * order + 1 + 2 * rows * columns + (rows + columns + 3) * block + 2 * block * block;
}

double ep_symmetric_work(double order, int grid_rows, int grid_columns) {
    return ep_symmetric_work_for(order, local_size(order, grid_rows),
                                 local_size(order, grid_columns), LARGEST_BLOCK);
}

/* On one rank, a panel takes more than dsyevr's work space will. */
double ep_symmetric_bytes(double order, int grid_rows, int grid_columns) {
    if (grid_rows * grid_columns == 1)
        return sizeof(double) * order *
               (order + (double)(ep_symmetric_panel((int64_t)order) + EP_STRIP));
    double local = local_size(order, grid_rows) * local_size(order, grid_columns);
    return sizeof(double) * (2 * local + ep_symmetric_work(order, grid_rows, grid_columns));
}

/* pdsyrk passes over the whole matrix for each panel, so deeper is quicker. As deep as the matrix
 * is wide, a panel still takes less than pdsyevd will. */
int64_t ep_symmetric_panel(int64_t order) {
    return ep_max(LEAST_PANEL, ep_min(order, DEEPEST_PANEL));
}

/* Zeroed, and never without a row, since a rank that owns nothing needs a leading dimension. */
ep_dense ep_symmetric_new_local(const ep_symmetric *symmetric, ep_pool *pool) {
    const ep_grid *grid = symmetric->grid;
    int64_t rows = ep_cycle_count(symmetric->down, grid->my_row, symmetric->order);
    int64_t columns = ep_cycle_count(symmetric->across, grid->my_column, symmetric->order);
    return ep_dense_columns(ep_dense_new(pool, columns, ep_max(1, rows)), 0, rows);
}

int ep_symmetric_init(ep_symmetric *symmetric, const ep_operator *op, bool marker_side,
                      ep_error *err) {
    const ep_grid *grid = op->grid;
    int64_t total = marker_side ? op->markers : op->size;
    int64_t mine = marker_side ? op->columns : op->rows;
    int64_t block = LARGEST_BLOCK;
    while (block > 4 && block * ep_max(grid->rows, grid->columns) > total)
        block /= 2;
    *symmetric = (ep_symmetric){.grid = grid,
                                .marker_side = marker_side,
                                .down = {block, grid->rows},
                                .across = {block, grid->columns}};
    int64_t order = mine > 0 ? op->table->place(op, symmetric, mine - 1) + 1 : 0;
    ep_comm_reduce(&grid->all, &order, 1, EP_INT64, EP_MAX);
    if (ep_symmetric_work((double)order, grid->rows, grid->columns) > INT_MAX)
        return ep_fail(err,
                       "a matrix of order %s is past ScaLAPACK's 32-bit sizes on this grid. Use "
                       "more ranks, or --solver iterative",
                       ep_count_text(order).text);
    symmetric->order = ep_int(order);
    symmetric->local = ep_symmetric_new_local(symmetric, &symmetric->pool);
    symmetric->routines = grid->all.size == 1 ? &ep_lapack_routines : ep_distributed_routines;
    if (symmetric->routines->start)
        symmetric->routines->start(symmetric);
    return ep_comm_check(&grid->all, &symmetric->pool, err);
}

void ep_symmetric_free(ep_symmetric *symmetric) {
    if (symmetric->routines && symmetric->routines->finish)
        symmetric->routines->finish(symmetric);
    symmetric->routines = NULL;
    ep_pool_free(&symmetric->pool);
}

/* Each rank expands `width` of its own markers at a time, or of its own samples on the marker side.
 * The order of a sum is free, so side by side those make one block-cyclic panel. */
int ep_symmetric_add_products(ep_symmetric *symmetric, const ep_view *view, const double *factor,
                              ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_grid *grid = symmetric->grid;
    bool turned = symmetric->marker_side;
    int64_t parts = turned ? grid->rows : grid->columns;
    int64_t width = ep_ceil_div(ep_symmetric_panel(symmetric->order), parts * EP_STRIP) * EP_STRIP;
    int64_t longest = turned ? view->row_count : view->matrix->columns;
    ep_comm_reduce(&grid->all, &longest, 1, EP_INT64, EP_MAX);
    ep_dense panel = turned ? ep_dense_new(&scratch, symmetric->local.rows, width)
                            : ep_dense_new(&scratch, width, symmetric->local.stride);
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;

    for (int64_t first = 0; first < longest; first += width) {
        int failed =
            ep_view_expand(view, turned ? 0 : first, turned ? first : 0, factor, panel, err);
        if (ep_comm_agree(&grid->all, failed, err))
            return 1;
        symmetric->routines->add_panel(symmetric, panel, width);
        ep_log_progress(grid->log, "covariance, %d%%", (int)(100 * first / longest));
    }
    return 0;
}

/* pdsyevd has no such check, and can hang. */
static int check_finite(const ep_symmetric *symmetric, ep_error *err) {
    bool finite = true;
    for (int64_t i = 0; i < symmetric->local.rows * symmetric->local.stride; i++)
        finite = finite && isfinite(symmetric->local.at[i]);
    int failed = !finite && ep_fail(err, "the covariance holds a number that is not finite");
    return ep_comm_agree(&symmetric->grid->all, failed, err);
}

int ep_symmetric_eigen(ep_symmetric *symmetric, double *values, ep_dense top, ep_error *err) {
    if (check_finite(symmetric, err))
        return 1;
    ep_log_progress(symmetric->grid->log, "diagonalising a matrix of order %d", symmetric->order);
    return symmetric->routines->eigen(symmetric, values, top, err);
}
