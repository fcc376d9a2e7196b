/* What cleaning did, in words for the terminal and as an entry of run.json. Rank 0 only. */
#ifndef EVENPCA_REPORT_CLEANING_SUMMARY_H
#define EVENPCA_REPORT_CLEANING_SUMMARY_H

#include "analysis/clean/cleaning.h"
#include "report/record.h"

/* The steps that acted, the groups that lost most of their members, and the missing rate. */
void ep_summarise_cleaning(FILE *stream, const ep_cleaning *cleaning);
/* Such as "A (3 of 10 left), B (0 of 4 left)", after the heading. Returns false if there is none.
 */
bool ep_say_depleted_groups(FILE *stream, const char *heading, const ep_cleaning *cleaning);
json_t *ep_record_cleaning(const ep_cleaning *cleaning);
json_t *ep_record_thresholds(void);

#endif
