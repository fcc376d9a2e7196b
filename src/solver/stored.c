#include "solver/stored.h"

#include "base/dense.h"
#include "solver/symmetric.h"

#include <string.h>

/* The image holds all of x. */
static ep_product new_product(const ep_operator *op, int64_t width, ep_pool *pool) {
    return (ep_product){.image = ep_dense_new(pool, op->size, width),
                        .scores = ep_dense_new(pool, 0, width),
                        .result = ep_dense_new(pool, op->rows, width)};
}

static int apply(const ep_operator *op, ep_precision precision, ep_dense x, ep_product *product,
                 ep_error *err) {
    (void)precision, (void)err;
    ep_dense all = product->image, whole = ((const ep_stored *)op)->whole;
    memset(all.at, 0, all.rows * all.columns * sizeof *all.at);
    ep_dense_copy(x, ep_dense_rows(all, op->first_row, op->rows));
    ep_comm_sum(&op->grid->column, all.at, all.rows * all.columns);
    ep_dense_multiply(1, ep_dense_rows(whole, op->first_row, op->rows), all, 0, product->result);
    return 0;
}

static void project(const ep_operator *op, ep_dense x, const ep_product *product, ep_dense h) {
    if (op->grid->my_column == 0)
        ep_dense_multiply(1, ep_dense_t(product->result), x, 1, h);
}

static int64_t place(const ep_operator *op, const ep_symmetric *matrix, int64_t i) {
    (void)matrix;
    return op->first_row + i;
}

static int form(const ep_operator *op, ep_symmetric *matrix, ep_error *err) {
    (void)err;
    for (int64_t j = 0; j < matrix->local.rows; j++) {
        const double *from =
            ep_dense_row(((const ep_stored *)op)->whole, ep_symmetric_column(matrix, j));
        for (int64_t i = 0; i < matrix->local.columns; i++)
            ep_dense_row(matrix->local, j)[i] = from[ep_symmetric_row(matrix, i)];
    }
    return 0;
}

ep_stored ep_stored_of(const ep_grid *grid, ep_dense whole) {
    static const ep_operator_table table = {new_product, apply, project, place, form, NULL};
    int64_t first = whole.rows * grid->my_row / grid->rows;
    int64_t end = whole.rows * (grid->my_row + 1) / grid->rows;
    return (ep_stored){{.table = &table,
                        .grid = grid,
                        .size = whole.rows,
                        .rows = end - first,
                        .first_row = first},
                       whole};
}
