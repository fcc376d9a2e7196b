/* The weighted covariance of a view's rows, as an operator:
 *
 *     P (R K R - E) P,   where K_ij = f_i f_j W[p_i, p_j] (z_i . z_j).
 *
 * R holds the roots of weights that sum to 1, P projects away from those roots, and E is diagonal.
 * The factors f and the call patterns p make up for the markers that a pair does not share. Without
 * them K is Z Z'. Unless there is a diagonal or patterns, the rows z_i must sum to zero, each times
 * its weight and factor.
 *
 * A product's image is Z' F R x, and its scores are K R x. */
#ifndef EVENPCA_SOLVER_COVARIANCE_H
#define EVENPCA_SOLVER_COVARIANCE_H

#include "matrix/view.h"
#include "solver/operator.h"
#include "solver/pairwise.h"

/* All borrowed. Arrays are on the sample side, and all but the roots may be NULL. */
typedef struct {
    const double *root, *diagonal, *factor;
    const uint8_t *pattern;
    ep_dense patterns; /* W, if there are patterns */
} ep_row_terms;

typedef struct {
    ep_operator op;
    ep_view view;
    ep_row_terms terms;
} ep_covariance;

/* `size` counts the view's rows on all ranks, and `key` is as in ep_operator. */
ep_covariance ep_covariance_of(ep_view view, int64_t size, const int64_t *key, ep_row_terms terms);
/* The same with another diagonal, which may be NULL. */
ep_covariance ep_covariance_with(const ep_covariance *covariance, const double *diagonal);

/* The factors and patterns of these samples, in the pool, which the caller checks. */
ep_row_terms ep_pairwise_terms(const ep_pairwise *pairwise, const int64_t *sample, int64_t count,
                               ep_pool *pool);

/* Without patterns, all rows are in one. */
static inline int64_t ep_pattern_count(const ep_row_terms *terms) {
    return terms->pattern ? terms->patterns.rows : 1;
}

static inline int64_t ep_row_pattern(const ep_row_terms *terms, int64_t i) {
    return terms->pattern ? terms->pattern[i] : 0;
}

static inline double ep_row_factor(const ep_row_terms *terms, int64_t i) {
    return terms->factor ? terms->factor[i] : 1;
}

/* What K multiplies the product of two rows by. */
static inline double ep_pair_stretch(const ep_row_terms *terms, int64_t i, int64_t j) {
    double weight =
        terms->pattern ? ep_dense_row(terms->patterns, terms->pattern[i])[terms->pattern[j]] : 1;
    return terms->factor ? terms->factor[i] * terms->factor[j] * weight : weight;
}

static inline double ep_row_stretch(const ep_row_terms *terms, int64_t i) {
    return ep_pair_stretch(terms, i, i);
}

#endif
