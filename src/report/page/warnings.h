/* The run's findings, as the page's warnings. */
#ifndef EVENPCA_REPORT_PAGE_WARNINGS_H
#define EVENPCA_REPORT_PAGE_WARNINGS_H

#include "report/page/page.h"

/* What web/warnings.js needs to show each on the map. Thinning then keeps their samples. */
json_t *ep_list_warnings(ep_page *page);
/* Writes them as HTML, and then the regions that cleaning left out. */
void ep_put_warnings(FILE *stream, const ep_page *page);
/* Whether a warning blames this axis, counted from 0, of the run's first fit. */
bool ep_is_blamed(const ep_page *page, int64_t axis);

#endif
