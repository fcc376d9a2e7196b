/* Row-major matrices of doubles within one rank. Any size may be zero. */
#ifndef EVENPCA_BASE_DENSE_H
#define EVENPCA_BASE_DENSE_H

#include "base/pool.h"

/* A borrowed matrix, or a range of its rows and columns. */
typedef struct {
    double *at;
    int64_t rows, columns, stride;
    bool transposed; /* at[] holds the transpose of this rows x columns matrix */
} ep_dense;

static inline ep_dense ep_dense_of(const double *at, int64_t rows, int64_t columns) {
    return (ep_dense){(double *)at, rows, columns, columns, false};
}

/* Zeroed. `at` is NULL if the pool has failed. */
static inline ep_dense ep_dense_new(ep_pool *pool, int64_t rows, int64_t columns) {
    return ep_dense_of(ep_alloc(pool, rows * columns, sizeof(double)), rows, columns);
}

static inline ep_dense ep_dense_t(ep_dense a) {
    return (ep_dense){a.at, a.columns, a.rows, a.stride, !a.transposed};
}

/* The rest are for a matrix that is not transposed. */
static inline double *ep_dense_row(ep_dense a, int64_t row) {
    return a.at + row * a.stride;
}

static inline ep_dense ep_dense_rows(ep_dense a, int64_t first, int64_t count) {
    return (ep_dense){ep_dense_row(a, first), count, a.columns, a.stride, false};
}

static inline ep_dense ep_dense_columns(ep_dense a, int64_t first, int64_t count) {
    return (ep_dense){a.at + first, a.rows, count, a.stride, false};
}

/* c = alpha a b + beta c */
void ep_dense_multiply(double alpha, ep_dense a, ep_dense b, double beta, ep_dense c);
/* Neither is transposed. */
void ep_dense_copy(ep_dense from, ep_dense to);
/* Copies each row times its factor. The two may be the same matrix. */
void ep_dense_scale_rows(const double *factor, ep_dense from, ep_dense to);
/* a = a b in place, where b has no more columns than a. Returns the columns that hold it. */
ep_dense ep_dense_turn(ep_dense a, ep_dense b, double *work);
/* The doubles of work space that turning needs, for each column of b. */
enum { EP_TURN_ROWS = 512 };
/* Replaces the symmetric n x n matrix, of which the upper triangle is read, by its unit
 * eigenvectors, as columns, largest value first. */
EP_CHECKED int ep_dense_eigen(double *a, int64_t n, double *values, ep_error *err);
/* Replaces the positive definite a = r'r by the inverse of the upper triangle r. Returns false
 * if it is not positive definite. */
bool ep_dense_inverse_root(double *a, int64_t n);

#endif
