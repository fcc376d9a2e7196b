/* A symmetric sample-side matrix, known by its products. It is either
 *
 *     packed: R Z Z' R - P E P
 *
 * for a view Z whose weighted mean is zero, the roots R of weights that sum to 1, an optional
 * diagonal E, and the projection P away from those roots; or a dense matrix. */
#ifndef EVENPCA_SOLVER_OPERATOR_H
#define EVENPCA_SOLVER_OPERATOR_H

#include "matrix/view.h"

/* All borrowed. Arrays are on the sample side. */
typedef struct {
    const ep_grid *grid;
    int64_t size, rows; /* samples on all ranks, and on this one */
    const int64_t *key; /* a number for each row that does not depend on the grid; NULL if dense */

    ep_view view;
    const double *root, *diagonal;

    ep_dense whole;    /* the dense matrix, the same on every rank */
    int64_t first_row; /* this rank's rows of it follow one another */
} ep_operator;

/* Shares the rows of the matrix among the process rows. */
ep_operator ep_operator_dense(const ep_grid *grid, ep_dense whole);

static inline bool ep_operator_is_packed(const ep_operator *op) {
    return op->view.matrix;
}

/* A product with x, and for a packed operator the steps on the way. */
typedef struct {
    ep_dense image; /* Z' R x, on the marker side; only work space unless it is kept */
    bool keeps_image;
    ep_dense scores; /* Z Z' R x */
    ep_dense result;
    double *sums;
} ep_product;

/* Room for up to `width` columns. */
ep_product ep_product_new(const ep_operator *op, int64_t width, ep_pool *pool);
/* Collective. Leaves the product's matrices as wide as x. */
EP_CHECKED int ep_operator_apply(const ep_operator *op, ep_precision precision, ep_dense x,
                                 ep_product *product, ep_error *err);

/* Collective. c = a' b over all samples. c is contiguous. */
void ep_operator_dot(const ep_operator *op, ep_dense a, ep_dense b, ep_dense c);
/* Fills x with random numbers that depend on the rows' keys and on `first`, the number of x's
 * first column, alone. */
void ep_operator_randomise(const ep_operator *op, int64_t first, ep_dense x);

#endif
