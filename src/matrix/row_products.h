/* Z Z' of a view in one pass, where the processor and the values allow it. */
#ifndef EVENPCA_MATRIX_ROW_PRODUCTS_H
#define EVENPCA_MATRIX_ROW_PRODUCTS_H

#include "matrix/view.h"

/* Collective. Sets *done, and if so adds the product of chosen rows i and j <= i to
 * lower[i (i + 1) / 2 + j] on every rank, where it starts zeroed. That takes one process row, hard
 * calls, a kernel that has the instructions, and values that 16 bits hold to the precision. */
EP_CHECKED int ep_view_row_products(const ep_view *view, ep_precision precision, double *lower,
                                    bool *done, ep_error *err);
/* On one rank, and on one core. */
int64_t ep_view_row_products_bytes(int64_t rows);
double ep_view_row_products_seconds(double rows, double markers);

#endif
