/* The tables that compare the views. Rank 0 only. */
#ifndef EVENPCA_REPORT_SENSITIVITY_TABLES_H
#define EVENPCA_REPORT_SENSITIVITY_TABLES_H

#include "analysis/clean/cleaning.h"
#include "analysis/sensitivity/sensitivity.h"
#include "report/output.h"

#define EP_SENSITIVITY_TABLES                                                                      \
    ".stability.tsv", ".replicates.tsv", ".draws.tsv", ".spread.tsv", ".partition.tsv",            \
        ".influence.tsv"

/* "sampled" and "target". */
extern const char *const ep_view_names[EP_VIEWS];

/* Writes all of EP_SENSITIVITY_TABLES. */
EP_CHECKED int ep_write_sensitivity(ep_output *output, const ep_cleaning *cleaning,
                                    const ep_sensitivity *result, ep_error *err);

#endif
