/* The tables, lists, summary and record of `assign`. Rank 0 only. */
#ifndef EVENPCA_REPORT_ASSIGNMENT_TABLES_H
#define EVENPCA_REPORT_ASSIGNMENT_TABLES_H

#include "analysis/coordinates/assign.h"
#include "report/record.h"

/* Sets *lists to the suffix of each source's list, such as ".CEU.keep", and then NULL. They are
 * safe in a path, and distinct even where a file system ignores letter case. */
EP_CHECKED int ep_name_keep_lists(const ep_assignment *result, const char ***lists, ep_pool *pool,
                                  ep_error *err);
EP_CHECKED int ep_write_assignment(ep_output *output, const ep_assignment *result,
                                   const char *const *lists, ep_error *err);
void ep_summarise_assignment(FILE *out, const ep_assignment *result);
json_t *ep_record_assignment(const ep_assignment *result, const char *const *lists);

#endif
