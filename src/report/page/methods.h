/* Sentences of the methods paragraph of pca, project and sensitivity. Each ends with a space, and
 * names no option, since a paper's readers do not know them. */
#ifndef EVENPCA_REPORT_PAGE_METHODS_H
#define EVENPCA_REPORT_PAGE_METHODS_H

#include "analysis/clean/cleaning.h"
#include "analysis/map/map.h"

#include <stdio.h>

void ep_say_likelihood_methods(FILE *out);
void ep_say_cohort_methods(FILE *out, const ep_cleaning *cleaning);
void ep_say_weight_methods(FILE *out, const ep_cleaning *cleaning, const ep_fit *fit);
void ep_say_noise_methods(FILE *out);
void ep_say_map_methods(FILE *out, const ep_map *map);

#endif
