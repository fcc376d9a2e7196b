/* A cohort and a fit, in words for the terminal and as entries of run.json. Rank 0 only. */
#ifndef EVENPCA_REPORT_FIT_SUMMARY_H
#define EVENPCA_REPORT_FIT_SUMMARY_H

#include "analysis/clean/cleaning.h"
#include "analysis/fit/pca.h"
#include "report/record.h"

void ep_summarise_input(FILE *stream, const ep_input *input, const char *format);
/* The input, the counts, what was dropped, and the scaling. */
void ep_summarise_cohort(FILE *stream, const ep_cleaning *cleaning);
/* The target in words, such as "equal shares of 14 groups". */
void ep_summarise_target(FILE *stream, const ep_cleaning *cleaning);
/* One sentence, for a fit that has lost any axis. */
void ep_describe_lost_axes(FILE *stream, const ep_fit *fit);
/* The mixture, the noise rule, the solver and a table of the axes. */
void ep_summarise_fit(FILE *stream, const ep_cleaning *cleaning, const ep_fit *fit);

/* Adds "counts", "groups", "grid", "kernel" and how the genotypes were held. */
void ep_record_cohort(json_t *record, const ep_cleaning *cleaning);
json_t *ep_record_fit(const ep_fit *fit);

#endif
