/* Percentiles of a figure over resamples or replicates. Those that lack it, as NAN, do not count.
 */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_SPREAD_H
#define EVENPCA_ANALYSIS_SENSITIVITY_SPREAD_H

#include "analysis/sensitivity/sensitivity.h"

/* Both take one column of a matrix, and work space for its rows. Values in between are
 * interpolated linearly. */
double ep_percentile(ep_dense values, int64_t column, double share, double *work);
ep_spread ep_spread_of(ep_dense values, int64_t column, double *work);

#endif
