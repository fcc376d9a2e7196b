/* Filters that the calls decide. Each narrows a selection, and is collective. */
#ifndef EVENPCA_ANALYSIS_CLEAN_FILTERS_H
#define EVENPCA_ANALYSIS_CLEAN_FILTERS_H

#include "analysis/clean/cleaning.h"
#include "analysis/fit/baseline.h"

/* Sets each sample's share of missing calls over the dataset's matrix. Then sets aside the samples
 * beyond --mind and, if cleaning is automatic, the sparse and the pseudo-haploid. */
EP_CHECKED int ep_filter_samples(ep_selection *selection, const ep_cleaning_settings *settings,
                                 double *missing, ep_error *err);
/* The same for the automatic rules alone, at the panel's markers. A sparse sample may come back. */
EP_CHECKED int ep_filter_sparse_again(ep_selection *selection, const ep_panel *panel,
                                      double *missing, ep_error *err);
/* Sets aside the members that lie more than so many standard deviations out on a leading axis. */
void ep_filter_outliers(ep_selection *selection, const ep_baseline *baseline, double deviations);

/* Drops the scaling's markers that miss more calls than the limit. */
void ep_filter_geno(ep_selection *selection, const ep_scaling *scaling, ep_limit geno);
/* Drops those that fail these limits, or do not vary. */
void ep_filter_rare(ep_selection *selection, const ep_scaling *scaling, ep_limit maf, ep_limit mac);
/* Drops the markers whose genotypes fit Hardy-Weinberg proportions with a p-value below the limit,
 * given each member's own allele frequency on the axes above noise. */
EP_CHECKED int ep_filter_hwe(ep_selection *selection, const ep_baseline *baseline, double limit,
                             ep_error *err);

#endif
