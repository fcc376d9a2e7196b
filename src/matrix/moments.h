/* What the calls at one marker add up to. */
#ifndef EVENPCA_MATRIX_MOMENTS_H
#define EVENPCA_MATRIX_MOMENTS_H

/* Over the samples that have a call. */
typedef struct {
    double called;
    double sum, squares; /* of their dosages */
} ep_moments;

/* Copies of the rarer allele. */
static inline double ep_minor_copies(ep_moments moments) {
    return moments.sum < moments.called ? moments.sum : 2 * moments.called - moments.sum;
}

#endif
