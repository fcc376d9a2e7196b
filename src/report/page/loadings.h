/* Loadings along the genome, in bins that a page can draw. */
#ifndef EVENPCA_REPORT_PAGE_LOADINGS_H
#define EVENPCA_REPORT_PAGE_LOADINGS_H

#include "base/dense.h"
#include "format/input.h"
#include "format/model.h"
#include "report/page/page.h"

/* Each sets the page's "loadings". Row j of the loadings is marker used[j]. */
EP_CHECKED int ep_page_loadings(ep_page *page, const ep_markers *markers, const int64_t *used,
                                ep_dense loadings, ep_error *err);
EP_CHECKED int ep_page_model_loadings(ep_page *page, const ep_model *model, ep_error *err);

#endif
