/* What cleaning did, for the pages of pca and sensitivity. */
#ifndef EVENPCA_REPORT_PAGE_CLEANING_H
#define EVENPCA_REPORT_PAGE_CLEANING_H

#include "analysis/clean/cleaning.h"
#include "analysis/map/map.h"
#include "report/page/page.h"

/* Sets the page's "cleaning". It names samples, so it comes before ep_points_publish. */
void ep_page_cleaning(ep_page *page, const ep_cleaning *cleaning, const ep_fit *fit,
                      const ep_map *map);

#endif
