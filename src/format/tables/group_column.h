/* Which column of a table about samples holds their groups, or their batches. */
#ifndef EVENPCA_FORMAT_TABLES_GROUP_COLUMN_H
#define EVENPCA_FORMAT_TABLES_GROUP_COLUMN_H

#include "format/tables/sample_rows.h"

/* `wanted` is a heading, a number from 1, or NULL. A choice among several columns is noted. */
EP_CHECKED int ep_group_column(const ep_sample_rows *match, const char *wanted, int64_t *column,
                               ep_log *log, ep_error *err);

/* The column that is headed `batch`, or else the only one that can hold labels. */
EP_CHECKED int ep_batch_column(const ep_sample_rows *match, int64_t *column, ep_error *err);

/* The column that --group-column names. */
EP_CHECKED int ep_named_column(const ep_sheet *sheet, const char *wanted, int64_t *column,
                               ep_error *err);
/* Fails unless the name, from that row, is UTF-8: it will be shown, and compared with others. */
EP_CHECKED int ep_check_group_name(const ep_sheet *sheet, int64_t row, const char *name,
                                   ep_error *err);

#endif
