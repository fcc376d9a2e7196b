/* The samples' groups, from a label file or from the input itself, and their batches. */
#include "format/tables/labels.h"

#include "base/sizes.h"
#include "format/tables/group_column.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

static int intern_group(ep_names *groups, const char *label, int32_t *group, ep_error *err) {
    int64_t number = -1;
    if (!ep_cell_is_missing(label) && ep_names_intern(groups, label, &number, err))
        return 1;
    *group = (int32_t)number;
    return 0;
}

static int groups_from_names(const ep_names *labels, int64_t count, ep_names *groups,
                             int32_t *group, ep_error *err) {
    for (int64_t i = 0; i < count; i++)
        if (intern_group(groups, i < labels->count ? labels->at[i] : "", &group[i], err))
            return 1;
    return 0;
}

int ep_check_group_name(const ep_sheet *sheet, int64_t row, const char *name, ep_error *err) {
    json_t *string = json_string(name);
    bool valid = string != NULL;
    json_decref(string);
    return !valid && ep_sheet_fail(sheet, row, err,
                                   "the group's name is not UTF-8 text. Save the file as UTF-8 (in "
                                   "a spreadsheet, as 'CSV UTF-8')");
}

/* `what` is "group" or "batch". */
static int labels_from_column(const ep_sample_rows *match, int64_t column, const char *what,
                              ep_names *groups, int32_t *group, ep_log *log, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    if (ep_sample_rows_agree(match, column, log, err))
        return 1;
    /* A Poseidon .janno lists a sample's group first, and then wider groups that it belongs to. */
    const char *list_mark = ep_has_extension(sheet->path, ".janno") ? ";" : "";
    ep_examples unlabelled = {0};
    for (int64_t i = 0; i < match->samples->count; i++) {
        EP_SCOPED ep_pool scratch = {0};
        int64_t row = match->row_of[i], known = groups->count;
        const char *label = row < 0 ? "" : ep_sheet_cell(sheet, row, column);
        size_t length = strcspn(label, list_mark);
        if (label[length])
            label = ep_format(&scratch, "%.*s", (int)length, label);
        if (ep_pool_check(&scratch, err) || intern_group(groups, label, &group[i], err))
            return 1;
        if (groups->count > known && ep_check_group_name(sheet, row, label, err))
            return 1;
        if (group[i] < 0)
            ep_examples_add(&unlabelled, match->samples->iid.at[i]);
    }
    if (unlabelled.count == match->samples->count)
        return ep_fail(err,
                       "%s gives no sample a group in column %s. Choose another with "
                       "--group-column",
                       sheet->path, ep_sheet_column_text(sheet, column).text);
    if (unlabelled.count > 0)
        ep_log_note(log, "%s gives no %s to %s of %s samples (no row, an empty cell or NA): %s.",
                    sheet->path, what, ep_count_text(unlabelled.count).text,
                    ep_count_text(match->samples->count).text, unlabelled.text);
    return 0;
}

static int groups_from_table(const char *path, const char *wanted, const ep_samples *samples,
                             ep_names *groups, int32_t *group, ep_log *log, ep_error *err) {
    EP_SHEET sheet = {0};
    EP_SAMPLE_ROWS match = {0};
    int64_t column;
    return ep_sample_table_read(&match, &sheet, path, samples, log, err) ||
           ep_group_column(&match, wanted, &column, log, err) ||
           labels_from_column(&match, column, "group", groups, group, log, err);
}

/* Notes the first two names that have the same letters and digits, which a slip often explains. */
static int note_twins(const ep_names *groups, ep_log *log, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_names_free) ep_names seen = {0};
    for (int64_t g = 0, twin; g < groups->count; g++) {
        const char *name = groups->at[g];
        char *letters = ep_alloc(&scratch, (int64_t)strlen(name) + 1, 1), *end = letters;
        for (const unsigned char *c = (const unsigned char *)name; letters && *c; c++)
            if (!isascii(*c) || isalnum(*c))
                *end++ = (char)tolower(*c);
        if (ep_pool_check(&scratch, err) || ep_names_intern(&seen, letters, &twin, err))
            return 1;
        ep_release(&scratch, letters);
        if (twin != g) {
            ep_log_note(
                log, "'%s' and '%s' differ only in %s, and count as two groups.", groups->at[twin],
                name, strcasecmp(groups->at[twin], name) ? "punctuation or spaces" : "letter case");
            break;
        }
    }
    return 0;
}

int ep_groups_read(const char *path, const char *column, const ep_samples *samples,
                   ep_names *groups, int32_t *group, ep_log *log, ep_error *err) {
    int failed;
    if (path)
        failed = groups_from_table(path, column, samples, groups, group, log, err);
    else if (!column)
        failed = groups_from_names(&samples->label, samples->count, groups, group, err);
    else if (ep_word_rank(column, "iid") == 0)
        failed = groups_from_names(&samples->iid, samples->count, groups, group, err);
    else if (ep_word_rank(column, "fid") == 0)
        failed = groups_from_names(&samples->fid, samples->count, groups, group, err);
    else if (ep_has_extension(samples->path, ".psam") || ep_has_extension(samples->path, ".fam") ||
             ep_has_extension(samples->path, ".ind"))
        failed = groups_from_table(samples->path, column, samples, groups, group, log, err);
    else
        return ep_wrong_call(err,
                             "--group-column %s needs --groups FILE, since %s has no columns of "
                             "labels to choose from",
                             column, samples->path);
    return failed || note_twins(groups, log, err);
}

int ep_batches_read(const char *path, const ep_samples *samples, ep_names *batches, int32_t *batch,
                    ep_log *log, ep_error *err) {
    EP_SHEET sheet = {0};
    EP_SAMPLE_ROWS match = {0};
    int64_t column;
    return ep_sample_table_read(&match, &sheet, path, samples, log, err) ||
           ep_batch_column(&match, &column, err) ||
           labels_from_column(&match, column, "batch", batches, batch, log, err);
}
