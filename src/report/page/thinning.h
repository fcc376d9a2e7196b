/* Chooses the samples that a page draws. docs/report.md states the rule. */
#ifndef EVENPCA_REPORT_PAGE_THINNING_H
#define EVENPCA_REPORT_PAGE_THINNING_H

#include "report/page/points.h"

/* Leaves at most `room` dots, or else one of each kind in each group, in their order. The dots must
 * have the page's group numbers. Those with a `named` IID are kept like outliers. */
EP_CHECKED int ep_points_thin(ep_points *plotted, int64_t room, const ep_names *named,
                              ep_error *err);

#endif
