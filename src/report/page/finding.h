/* Sentences that open the pages of pca, project and sensitivity, and the counts behind them. */
#ifndef EVENPCA_REPORT_PAGE_FINDING_H
#define EVENPCA_REPORT_PAGE_FINDING_H

#include "report/page/fit.h"

int64_t ep_count_role(const ep_map *map, ep_role role);
/* Those of the unplaced samples whose calls were too few for a position. */
int64_t ep_count_too_sparse(const ep_map *map);

/* Prints "1,092 samples in 14 groups". */
void ep_say_members(FILE *out, const ep_cleaning *cleaning);
/* Sentences. Each ends with a space. */
void ep_say_spectrum(FILE *out, ep_page *page, ep_spectrum spectrum);
/* Names the axes above noise that a warning is about, if there are any. */
void ep_say_blamed(FILE *out, ep_page *page, ep_spectrum spectrum);
void ep_say_scaling(FILE *out, ep_scale scale);
void ep_say_counts(FILE *out, const ep_cleaning *cleaning, const ep_map *map);

#endif
