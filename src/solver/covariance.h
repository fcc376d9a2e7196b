/* The weighted covariance of a view's rows, as an operator:
 *
 *     P (R K R - E) P,   where K_ij = f_i f_j W[p_i, p_j] (z_i . z_j).
 *
 * R holds the roots of weights that sum to 1, P projects away from those roots, and E is diagonal.
 * The factors f and the call patterns p make up for the markers that a pair does not share. Without
 * them K is Z Z'. The sum of the rows z_i, each times its weight and factor, must be zero.
 *
 * A product's image is Z' F R x, and its scores are K R x. */
#ifndef EVENPCA_SOLVER_COVARIANCE_H
#define EVENPCA_SOLVER_COVARIANCE_H

#include "matrix/view.h"
#include "solver/operator.h"

enum { EP_MOST_PATTERNS = 8 };

typedef struct {
    int count;                                         /* 0 or 1 if all samples share one */
    double weight[EP_MOST_PATTERNS][EP_MOST_PATTERNS]; /* W */
} ep_pattern_weights;

/* All borrowed. Arrays are on the sample side, and all but the roots may be NULL. */
typedef struct {
    const double *root, *diagonal, *factor;
    const uint8_t *pattern;
    const ep_pattern_weights *patterns;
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

/* W for a pair of rows' patterns. */
static inline double ep_pattern_weight(const ep_row_terms *terms, int64_t a, int64_t b) {
    return terms->pattern ? terms->patterns->weight[terms->pattern[a]][terms->pattern[b]] : 1;
}

#endif
