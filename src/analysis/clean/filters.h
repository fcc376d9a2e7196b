/* Filters that the calls decide. Each narrows a selection, and is collective. */
#ifndef EVENPCA_ANALYSIS_CLEAN_FILTERS_H
#define EVENPCA_ANALYSIS_CLEAN_FILTERS_H

#include "evenpca/cleaning.h"

/* Sets each sample's share of missing calls over the matrix's markers. */
EP_CHECKED int ep_count_missing(const ep_dataset *dataset, double *missing, ep_error *err);
/* Does the same, and then sets aside the samples beyond --mind, and the sparse and pseudo-haploid.
 */
EP_CHECKED int ep_filter_samples(ep_selection *selection, ep_limit mind, double *missing,
                                 ep_error *err);
/* Drops the scaling's markers that fail --geno or --maf, or do not vary. */
void ep_filter_markers(ep_selection *selection, const ep_scaling *scaling,
                       const ep_cleaning_settings *settings);

#endif
