/* A diagnosis in words, as entries of run.json, and as lists for the next run. Rank 0 only. */
#ifndef EVENPCA_REPORT_FINDINGS_H
#define EVENPCA_REPORT_FINDINGS_H

#include "analysis/diagnosis/diagnosis.h"
#include "report/record.h"

/* Sets "findings" in the record: an array whose entries have whole sentences in "text" and
 * "remedy". `prefix` starts the names of the lists. */
EP_CHECKED int ep_record_findings(json_t *record, const ep_cleaning *cleaning,
                                  const ep_diagnosis *diagnosis, const char *prefix, ep_error *err);
/* Prints those sentences. */
void ep_summarise_findings(FILE *stream, const json_t *record);

#endif
