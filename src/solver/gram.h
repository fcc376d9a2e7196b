/* Z Z' for chosen samples, whole on every rank. The covariance of any subset of them is a
 * submatrix of it, centred anew. */
#ifndef EVENPCA_SOLVER_GRAM_H
#define EVENPCA_SOLVER_GRAM_H

#include "solver/covariance.h"

typedef struct {
    bool pblas;
    ep_precision precision; /* of the packed kernels, which do the work otherwise */
} ep_gram_method;

/* Samples that the packed kernels take at a time. */
enum { EP_GRAM_BLOCK = 16 };

typedef struct {
    int64_t size;
    int64_t *sample; /* ascending */
    double *lower;   /* entry (i, j) with j <= i is lower[i (i + 1) / 2 + j] */
    ep_pool pool;
} ep_gram;

/* Collective. Takes the matrix and the values from the view. `chosen` has a mark for each sample
 * of the input. */
EP_CHECKED int ep_gram_build(ep_gram *gram, const ep_view *view, const bool *chosen,
                             ep_gram_method method, ep_error *err);
void ep_gram_free(ep_gram *gram);

/* Sets the sample-side covariance of these ascending samples, equally weighted, with these terms.
 */
EP_CHECKED int ep_gram_covariance(const ep_gram *gram, const int64_t *samples,
                                  const ep_row_terms *terms, ep_dense covariance, ep_error *err);

#endif
