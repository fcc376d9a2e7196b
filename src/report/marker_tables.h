/* The tables of --pairwise-fst and --scan, and what the summary and run.json say of them. Rank 0.
 */
#ifndef EVENPCA_REPORT_MARKER_TABLES_H
#define EVENPCA_REPORT_MARKER_TABLES_H

#include "analysis/markers/fst.h"
#include "analysis/markers/scan.h"
#include "report/table.h"

ep_table ep_fst_table(const ep_fst *fst);
ep_table ep_scan_table(const ep_scan *scan);

/* The p-value below which a marker stands out: 0.05, shared among the tested markers. */
double ep_scan_limit(const ep_scan *scan);
/* Prints a sentence, without a line end. The scan has tested some marker. */
void ep_say_scan(FILE *out, const ep_scan *scan);

/* Each writes its table, and adds to the summary and to the run's record. */
EP_CHECKED int ep_report_fst(ep_output *output, FILE *summary, json_t *record, const ep_fst *fst,
                             ep_error *err);
EP_CHECKED int ep_report_scan(ep_output *output, FILE *summary, json_t *record, const ep_scan *scan,
                              ep_error *err);

#endif
