/* A symmetric sample-side matrix, known by a table of functions. A kind of operator is a struct
 * that begins with an ep_operator: see covariance.h and stored.h. */
#ifndef EVENPCA_SOLVER_OPERATOR_H
#define EVENPCA_SOLVER_OPERATOR_H

#include "base/grid.h"
#include "kernel/kernel.h"

/* Eigenvalues within this share of each other count as tied. At the default tolerance, rounding
 * parts equal ones by less. */
#define EP_TIED_SHARE 1e-4

/* A product with x and, for an operator that has markers, the steps on the way. */
typedef struct {
    ep_dense image; /* on the marker side; only work space unless it is kept */
    bool keeps_image;
    ep_dense scores; /* the image, taken back to the samples */
    ep_dense result;
    double *work;
} ep_product;

typedef struct ep_operator ep_operator;
struct ep_symmetric;

/* All collective, but for `new_product` and `place`. */
typedef struct {
    /* Room for up to `width` columns. */
    ep_product (*new_product)(const ep_operator *op, int64_t width, ep_pool *pool);
    /* The product's matrices are as wide as x. */
    int (*apply)(const ep_operator *op, ep_precision precision, ep_dense x, ep_product *product,
                 ep_error *err);
    /* Adds this rank's part of x'Ax to h, given the product with its image. */
    void (*project)(const ep_operator *op, ep_dense x, const ep_product *product, ep_dense h);
    /* The place in a distributed matrix of this rank's i-th sample or marker. */
    int64_t (*place)(const ep_operator *op, const struct ep_symmetric *matrix, int64_t i);
    /* Fills that matrix's lower triangle. */
    int (*form)(const ep_operator *op, struct ep_symmetric *matrix, ep_error *err);
    /* For A = B B': y = B x. May be NULL unless the operator has `either_side`. */
    int (*from_markers)(const ep_operator *op, ep_dense x, ep_dense y, ep_error *err);
} ep_operator_table;

struct ep_operator {
    const ep_operator_table *table;
    const ep_grid *grid;
    int64_t size, rows;       /* samples on all ranks, and on this one */
    int64_t markers, columns; /* likewise; 0 if products are exact and pass through no markers */
    bool either_side;         /* it is B B', so that B'B has its eigenvalues */
    /* A number for each row that does not depend on the grid: key[i], or else first_row + i. */
    const int64_t *key;
    int64_t first_row;
};

static inline ep_product ep_product_new(const ep_operator *op, int64_t width, ep_pool *pool) {
    return op->table->new_product(op, width, pool);
}

/* Collective. Leaves the product's matrices as wide as x. */
EP_CHECKED int ep_operator_apply(const ep_operator *op, ep_precision precision, ep_dense x,
                                 ep_product *product, ep_error *err);
/* Collective. c = a' b over all samples. c is contiguous. */
void ep_operator_dot(const ep_operator *op, ep_dense a, ep_dense b, ep_dense c);
/* Fills x with random numbers that depend on the rows' keys and on `first`, the number of x's
 * first column, alone. */
void ep_operator_randomise(const ep_operator *op, int64_t first, ep_dense x);

#endif
