/* Groups as users name them, in a table or an option. `groups` is indexed, as interning leaves it.
 */
#ifndef EVENPCA_FORMAT_TABLES_GROUP_ROWS_H
#define EVENPCA_FORMAT_TABLES_GROUP_ROWS_H

#include "format/tables/sheet.h"

/* The group of that name, or the only one that differs from it in letter case; or -1. */
int64_t ep_group_find(const ep_names *groups, const char *name);
/* Finds the column that names the most groups, and returns the number of its rows that name one. */
int64_t ep_group_key_column(const ep_sheet *sheet, const ep_names *groups, int64_t *column);
/* Fails, saying which group the row may have meant. */
EP_CHECKED int ep_group_unknown(const ep_sheet *sheet, int64_t row, const char *name,
                                const ep_names *groups, ep_error *err);
/* Cuts the next name off GROUP,GROUP. An empty one gives -1. */
EP_CHECKED int ep_group_next(const char *option, char **list, const ep_names *groups,
                             int32_t *group, ep_error *err);
/* Reads GROUP,GROUP into `chosen`, which has room for every group. `option` is for messages. */
EP_CHECKED int ep_group_list(const char *option, const char *text, const ep_names *groups,
                             int32_t *chosen, int64_t *count, ep_error *err);

#endif
