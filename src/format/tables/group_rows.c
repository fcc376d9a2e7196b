#include "format/tables/group_rows.h"

#include "base/sizes.h"

#include <string.h>

/* Only the leading rows are searched for names in another letter case. */
enum { MOST_GROUPS_LISTED = 30, LEADING_ROWS = 100 };

int64_t ep_group_find(const ep_names *groups, const char *name) {
    int64_t found = ep_names_find(groups, name);
    if (found >= 0 || !*name)
        return found;
    for (int64_t g = 0; g < groups->count; g++) {
        if (strcasecmp(groups->at[g], name) != 0)
            continue;
        if (found >= 0)
            return -1;
        found = g;
    }
    return found;
}

int64_t ep_group_key_column(const ep_sheet *sheet, const ep_names *groups, int64_t *column) {
    int64_t most = 0;
    for (int64_t at = 0; at < sheet->columns; at++) {
        int64_t named = 0;
        for (int64_t row = 0; row < sheet->rows; row++) {
            const char *name = ep_sheet_cell(sheet, row, at);
            if (at == 0 || !ep_sheet_is_comment(sheet, row))
                named += (row < LEADING_ROWS ? ep_group_find(groups, name)
                                             : ep_names_find(groups, name)) >= 0;
        }
        *column = named > most ? at : *column;
        most = ep_max(most, named);
    }
    return most;
}

/* U+0300 to U+033F: an accent that is stored after its letter, as macOS does in file names. */
static bool has_separate_accent(const char *name) {
    return strchr(name, '\xCC') != NULL;
}

static void suggest(const char *name, const ep_names *groups, ep_error *err) {
    const char *nearest = ep_nearest_name(name, groups->at, groups->count);
    if (groups->count == 0)
        ep_error_add(err, " The samples have no groups: give --groups FILE");
    if (nearest)
        ep_error_add(err, " Did you mean '%s'?", nearest);
    if (nearest && has_separate_accent(name) != has_separate_accent(nearest))
        ep_error_add(err,
                     " Its accents are encoded in another way: copy the name from the labels.");
    for (int64_t g = 0; g < ep_min(groups->count, MOST_GROUPS_LISTED); g++)
        ep_error_add(err, "%s%s", g ? ", " : " The groups are ", groups->at[g]);
    if (groups->count > MOST_GROUPS_LISTED)
        ep_error_add(err, " and %s more", ep_count_text(groups->count - MOST_GROUPS_LISTED).text);
}

int ep_group_unknown(const ep_sheet *sheet, int64_t row, const char *name, const ep_names *groups,
                     ep_error *err) {
    (void)ep_sheet_fail(sheet, row, err, "no sample is in a group '%s'.", name);
    suggest(name, groups, err);
    return 1;
}

/* Cuts the next name off a list. A name may hold commas, so the longest that is a group wins. */
static char *next_name(char **list, const ep_names *groups) {
    char *name = *list + strspn(*list, " "), *end = name + strlen(name);
    for (;;) {
        char *last = end, *comma = memrchr(name, ',', (size_t)(end - name));
        while (last > name && last[-1] == ' ')
            last--;
        char cut = *last;
        *list = end + (*end != '\0');
        *last = '\0';
        if (!comma || ep_names_find(groups, name) >= 0)
            return name;
        *last = cut;
        end = comma;
    }
}

int ep_group_next(const char *option, char **list, const ep_names *groups, int32_t *group,
                  ep_error *err) {
    const char *name = next_name(list, groups);
    *group = (int32_t)ep_group_find(groups, name);
    if (*group >= 0 || !*name)
        return 0;
    ep_error_set(err, EP_FAILED, "%s: no sample is in a group '%s'.", option, name);
    suggest(name, groups, err);
    return 1;
}

int ep_group_list(const char *option, const char *text, const ep_names *groups, int32_t *chosen,
                  int64_t *count, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    char *list = ep_format(&scratch, "%s", text);
    bool *seen = ep_alloc(&scratch, groups->count, sizeof *seen);
    if (ep_pool_check(&scratch, err))
        return 1;
    *count = 0;
    for (int32_t g; *list;) {
        if (ep_group_next(option, &list, groups, &g, err))
            return 1;
        if (g >= 0 && !seen[g]) {
            chosen[(*count)++] = g;
            seen[g] = true;
        }
    }
    return *count == 0 && ep_fail(err, "%s names no group", option);
}
