/* Lists that choose samples, by name or by group. */
#include "format/tables/labels.h"

#include "base/memory_inputs.h"
#include "base/sizes.h"
#include "format/tables/group_rows.h"
#include "format/tables/sample_rows.h"

#include <string.h>
#include <sys/stat.h>

static int mark_samples(const ep_sample_rows *match, bool *listed, ep_log *log, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    for (int64_t i = 0; i < match->samples->count; i++)
        listed[i] |= match->row_of[i] >= 0;
    if (match->matched == 0 && match->unmatched == 0) {
        ep_log_note(log, "%s lists no samples.", sheet->path);
        return 0;
    }
    if (ep_sample_rows_require(match, log, err) ||
        ep_sample_rows_agree(match, match->iid_column, log, err))
        return 1;
    ep_examples strangers = {0};
    for (int64_t row = 0; row < sheet->rows; row++)
        if (ep_sample_rows_is_stranger(match, row))
            ep_examples_add(&strangers, ep_sheet_cell(sheet, row, match->iid_column));
    if (strangers.count > 0)
        ep_log_note(log, "The input lacks %s of the IDs in %s: %s.",
                    ep_count_text(strangers.count).text, sheet->path, strangers.text);
    return 0;
}

/* A line that is the name of a sample or a group may hold spaces and commas. */
static int read_list(ep_sheet *sheet, ep_sample_rows *match, const char *path,
                     const ep_samples *samples, const ep_names *groups, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names whole = {0};
    for (int64_t i = 0, number; i < samples->count + groups->count; i++) {
        const char *name = i < samples->count ? samples->iid.at[i] : groups->at[i - samples->count];
        if (strpbrk(name, " ,;") && ep_names_intern(&whole, name, &number, err))
            return 1;
    }
    return ep_sheet_read_list(sheet, path, &whole, err) ||
           ep_sample_rows_match(match, sheet, samples, true, err);
}

/* Groups may stand side by side, as they do in the option itself. A published list may name groups
 * that this input lacks. */
static int mark_groups(const ep_sheet *sheet, int64_t key, const ep_names *groups, bool *wanted,
                       ep_log *log, ep_error *err) {
    ep_examples absent = {0};
    for (int64_t row = 0; row < sheet->rows; row++) {
        int64_t cells = sheet->row[row].cells, named = 0, words = 0;
        for (int64_t at = 0; at < cells; at++) {
            named += ep_group_find(groups, ep_sheet_cell(sheet, row, at)) >= 0;
            words += !ep_cell_is_number(ep_sheet_cell(sheet, row, at));
        }
        bool across = words == cells && (named == cells || sheet->rows == 1);
        if (ep_sheet_is_comment(sheet, row) &&
            ep_group_find(groups, ep_sheet_cell(sheet, row, 0)) < 0)
            continue;
        if (sheet->separator == ' ' && named > 0 && words > ep_max(named, 1))
            return ep_sheet_fail(sheet, row, err,
                                 "the line may be one name or several cells. Put quotation marks "
                                 "around a name that holds a space, or put tabs between the cells");
        for (int64_t at = across ? 0 : key; at < (across ? cells : key + 1); at++) {
            const char *name = ep_sheet_cell(sheet, row, at);
            int64_t g = ep_group_find(groups, name);
            if (g >= 0)
                wanted[g] = true;
            else if (*name && ep_word_rank(name, EP_GROUP_WORDS) < 0)
                ep_examples_add(&absent, name);
        }
    }
    if (absent.count > 0)
        ep_log_note(log, "No sample is in %s of the groups in %s: %s.",
                    ep_count_text(absent.count).text, sheet->path, absent.text);
    return 0;
}

typedef struct {
    const ep_samples *samples;
    const ep_names *groups;
    bool *listed, *wanted; /* by sample; by group */
    ep_log *log;
} choice;

static int choose_by_file(const choice *chosen, const char *path, ep_error *err) {
    EP_SHEET sheet = {0};
    EP_SAMPLE_ROWS match = {0};
    int64_t key = 0;
    if (read_list(&sheet, &match, path, chosen->samples, chosen->groups, err))
        return 1;
    int64_t group_rows = ep_group_key_column(&sheet, chosen->groups, &key);
    return group_rows == 0 || 2 * match.matched > group_rows
               ? mark_samples(&match, chosen->listed, chosen->log, err)
               : mark_groups(&sheet, key, chosen->groups, chosen->wanted, chosen->log, err);
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(ep_path_of(path), &status) == 0 && !S_ISDIR(status.st_mode);
}

/* Cuts the next item off a list. A path may hold commas, so the longest that is a file wins. */
static const char *next_file(char **list) {
    char *item = *list;
    for (char *end = item + strlen(item); end; end = memrchr(item, ',', (size_t)(end - item))) {
        char cut = *end;
        *end = '\0';
        if (is_file(item)) {
            *list = end + (cut != '\0');
            return item;
        }
        *end = cut;
    }
    return NULL;
}

int ep_choice_names_groups(const char *text, bool *names_groups, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    char *list = ep_format(&scratch, "%s", text);
    while (list && *list && next_file(&list))
        continue;
    *names_groups = list && *list;
    return ep_pool_check(&scratch, err);
}

int ep_choice_read(const char *option, const char *text, const ep_samples *samples,
                   const ep_names *groups, const int32_t *group, bool *listed, ep_log *log,
                   ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    char *list = ep_format(&scratch, "%s", text);
    bool *wanted = ep_alloc(&scratch, groups->count, sizeof *wanted);
    if (ep_pool_check(&scratch, err))
        return 1;
    choice chosen = {samples, groups, listed, wanted, log};
    memset(listed, 0, (size_t)samples->count * sizeof *listed);
    while (*list) {
        const char *path = ep_names_find(groups, list) < 0 ? next_file(&list) : NULL;
        int32_t g = -1;
        if (path ? choose_by_file(&chosen, path, err)
                 : ep_group_next(option, &list, groups, &g, err)) {
            if (!path)
                ep_error_add(err, "\n  Nor is there a file of that name");
            return 1;
        }
        if (g >= 0)
            wanted[g] = true;
    }
    for (int64_t i = 0; groups->count > 0 && i < samples->count; i++)
        listed[i] |= group[i] >= 0 && wanted[group[i]];
    return 0;
}
