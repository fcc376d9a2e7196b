/* A sensitivity analysis in words, and as an entry of run.json. Rank 0 only. */
#ifndef EVENPCA_REPORT_SENSITIVITY_SUMMARY_H
#define EVENPCA_REPORT_SENSITIVITY_SUMMARY_H

#include "analysis/clean/cleaning.h"
#include "analysis/sensitivity/sensitivity.h"
#include "report/record.h"

/* Whether any axis depends on the sampling, in a sentence or two. */
void ep_describe_headline(FILE *stream, const ep_sensitivity *result);
/* What becomes of one axis, in a sentence or two of plain text that may hold groups' names. */
void ep_describe_axis(FILE *stream, const ep_cleaning *cleaning, const ep_sensitivity *result,
                      int64_t axis);
/* The draws in words, such as "100 draws of 14 from each of 14 groups". */
void ep_describe_draws(FILE *stream, const ep_sensitivity *result);
/* The three views, a table of the verdicts, and each in words. */
void ep_summarise_sensitivity(FILE *stream, const ep_cleaning *cleaning,
                              const ep_sensitivity *result);

json_t *ep_record_sensitivity(const ep_sensitivity *result);

#endif
