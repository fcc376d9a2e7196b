/* What the pages of pca, project and sensitivity share. */
#ifndef EVENPCA_REPORT_PAGE_FIT_H
#define EVENPCA_REPORT_PAGE_FIT_H

#include "evenpca/cleaning.h"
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

int64_t ep_count_role(const ep_map *map, ep_role role);
/* Those of the unplaced samples whose calls were too few for a position. */
int64_t ep_count_too_sparse(const ep_map *map);

void ep_say_percent(FILE *out, double share);
/* Prints "1,092 samples in 14 groups". */
void ep_say_members(FILE *out, const ep_cleaning *cleaning);
/* Sentences. Each ends with a space. */
void ep_say_spectrum(FILE *out, ep_page *page, ep_spectrum spectrum);
/* Names the axes above noise that a warning is about, if there are any. */
void ep_say_blamed(FILE *out, ep_page *page, ep_spectrum spectrum);
void ep_say_scaling(FILE *out, ep_scale scale);
void ep_say_counts(FILE *out, const ep_cleaning *cleaning, const ep_map *map);

#endif
