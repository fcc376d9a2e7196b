/* The data that the pages of pca, project and sensitivity share. */
#ifndef EVENPCA_REPORT_PAGE_FIT_H
#define EVENPCA_REPORT_PAGE_FIT_H

#include "analysis/clean/cleaning.h"
#include "report/page/points.h"

/* A fit's axes, from the fit or from its model. */
typedef struct {
    int64_t count;
    const ep_axis *axis;
    double trace, noise_edge;
} ep_spectrum;

ep_spectrum ep_spectrum_of(const ep_fit *fit);

/* One of the points' maps. An axis whose sign is negative is drawn from high to low. The title and
 * the signs may be NULL. */
json_t *ep_page_map(const ep_points *plotted, int map, const char *title, ep_spectrum spectrum,
                    const double *sign);
/* Sets the page's "variance", and its "maps" to the points' only one. */
void ep_page_axes(ep_page *page, const ep_points *plotted, ep_spectrum spectrum);
/* Sets the page's "mixture" from the members and shares of the first `groups` names. */
void ep_page_mixture(ep_page *page, const ep_points *plotted, int64_t groups,
                     const int64_t *members, const double *share, int64_t all_members,
                     bool weighted);
/* Starts `groups` with the cohort's, so that they keep their numbers, and adds the map. Sets the
 * page's "cleaning". */
EP_CHECKED int ep_points_of_cohort(ep_points *plotted, ep_page *page, const ep_cleaning *cleaning,
                                   const ep_fit *fit, const ep_map *map, ep_names *groups,
                                   ep_error *err);

#endif
