/* Row-major matrices of doubles within one rank. Any size may be zero. */
#ifndef EVENPCA_DENSE_H
#define EVENPCA_DENSE_H

#include "evenpca/pool.h"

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

#endif
