/* The results of --scan and --pairwise-fst, with their sentences for the finding and the methods.
 */
#ifndef EVENPCA_REPORT_PAGE_MARKERS_H
#define EVENPCA_REPORT_PAGE_MARKERS_H

#include "report/marker_tables.h"
#include "report/page/points.h"

/* Sets the page's "scan", unless no marker was tested. */
EP_CHECKED int ep_page_scan(ep_page *page, const ep_scan *scan, ep_error *err);
/* Sets the page's "fst", for the largest of the published points' groups. */
void ep_page_fst(ep_page *page, const ep_points *plotted, const ep_names *groups,
                 const ep_fst *fst);

#endif
