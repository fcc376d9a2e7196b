/* A matrix made from likelihoods holds y = t x + (1 - t) m, for a sample with information t, a
 * marker with origin m, and an estimate x of the genotype. A view takes such an entry for a call of
 * x that is made at the rate t, so that it is worth
 *
 *     value(y) + (1 - t) (missing - value(m)).
 *
 * The kernels give the first term. These add the second, which has rank one, and so whatever treats
 * missing calls treats likelihoods. All do nothing for any other matrix. */
#ifndef EVENPCA_MATRIX_INFORMATION_H
#define EVENPCA_MATRIX_INFORMATION_H

#include "matrix/view.h"

/* Collective, once the dosages are loaded. `information` is per sample, and is borrowed. */
EP_CHECKED int ep_matrix_set_information(ep_matrix *matrix, const double *information,
                                         ep_error *err);

/* 1 - t for one of the view's rows, and missing - value(m) for one of its columns. */
static inline double ep_view_lack(const ep_view *view, int64_t i) {
    return 1 - view->matrix->information[view->matrix->sample[view->rows[i]]];
}

double ep_view_gap(const ep_view *view, int64_t column);

/* This rank's part of y = Z x, for its columns from `first` up to `end`, and of y = Z' x. */
void ep_information_to_samples(const ep_view *view, int64_t first, int64_t end, ep_dense x,
                               ep_dense y);
void ep_information_to_markers(const ep_view *view, ep_dense x, ep_dense y);
/* Collective. Each completes the view's result of that name. */
EP_CHECKED int ep_information_lengths(const ep_view *view, double *squared, ep_error *err);
void ep_information_moments(const ep_view *view, ep_moments *moments);
void ep_information_counts(const ep_view *view, ep_call_counts *counts);

#endif
