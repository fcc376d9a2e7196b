/* The products of all pairs of rows, A A', by 16-bit integer instructions. Values are rounded to
 * whole steps and then multiplied exactly, so a missing call costs no more than any other. */
#ifndef EVENPCA_KERNEL_ROW_PRODUCTS_H
#define EVENPCA_KERNEL_ROW_PRODUCTS_H

#include "kernel/kernel.h"

/* The steps that a column's largest value may have, in the root mean square over the columns. More
 * would fill the 32-bit sums too often. The odd column that 16 bits cannot hold gets a larger step.
 */
enum { EP_MOST_STEPS = 16384 };
/* Columns that are expanded at a time, and the rows that are multiplied with others at once. */
enum { EP_PANEL_COLUMNS = 64 * EP_STRIP, EP_PANEL_ROWS = 48 };

static inline int64_t ep_row_products_bytes(int64_t rows) {
    return (rows + EP_PANEL_ROWS) * EP_PANEL_COLUMNS * (int64_t)sizeof(int16_t);
}

/* Whether the kernel has the instructions. */
bool ep_kernel_has_row_products(const ep_kernel *kernel);
/* Adds the product of chosen rows i and j <= i to lower[i (i + 1) / 2 + j]. The tiles hold codes,
 * the seed decides their rounding, and `work` has ep_row_products_bytes. */
void ep_kernel_row_products(const ep_kernel *kernel, const ep_tiles *tiles, double step,
                            uint64_t seed, void *work, double *lower);

#endif
