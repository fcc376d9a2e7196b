#include "format/tables/group_column.h"

#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { FAM_COLUMNS = 6, IND_COLUMNS = 3, CLUSTER_COLUMNS = 3, MOST_LISTED = 12 };

#define NEVER_GROUP_WORDS "sex gender geneticsex pat mat father mother sid weight"

/* What a column holds, in the rows of the samples. */
typedef struct {
    int64_t filled; /* with something other than the sample's ID, a 0 or a word for missing */
    bool numbers, fractions; /* all are numbers; some have decimals */
    const char *example;
} content;

static content content_of(const ep_sample_rows *match, int64_t column) {
    content seen = {.numbers = true};
    for (int64_t i = 0; i < match->samples->count; i++) {
        int64_t row = match->row_of[i];
        const char *text = row < 0 ? "" : ep_sheet_cell(match->sheet, row, column);
        if (ep_cell_is_missing(text) || strcmp(text, "0") == 0 ||
            strcmp(text, ep_sheet_cell(match->sheet, row, match->iid_column)) == 0)
            continue;
        if (seen.filled++ == 0)
            seen.example = text;
        seen.numbers = seen.numbers && ep_cell_is_number(text);
        seen.fractions |= seen.numbers && strpbrk(text, ".,");
    }
    return seen;
}

int ep_named_column(const ep_sheet *sheet, const char *wanted, int64_t *column, ep_error *err) {
    for (*column = 0; *column < sheet->headings.count; ++*column)
        if (strcasecmp(ep_sheet_heading(sheet, *column), wanted + (*wanted == '#')) == 0)
            return 0;
    char *end;
    long long number = strtoll(wanted, &end, 10);
    if (!*end && number >= 1 && number <= sheet->columns) {
        *column = number - 1;
        return 0;
    }

    ep_error_set(err, EP_FAILED, "%s has no column '%s' for --group-column. ", sheet->path, wanted);
    const char *nearest = ep_nearest_name(wanted, sheet->headings.at, sheet->headings.count);
    if (nearest)
        ep_error_add(err, "Did you mean '%s'?", nearest);
    else if (sheet->header < 0)
        ep_error_add(err, "It has no header: give a number from 1 to %lld",
                     (long long)sheet->columns);
    else
        for (int64_t at = 0; at < sheet->headings.count; at++)
            ep_error_add(err, "%s%s", at ? ", " : "Its columns are ",
                         ep_sheet_column_text(sheet, at).text);
    return 1;
}

/* The column that the file's format or header gives to groups, or -1. EIGENSOFT keeps them in the
 * last column of a .fam or .pedind; PLINK users keep them in the first. */
static int64_t conventional_column(const ep_sample_rows *match) {
    const ep_sheet *sheet = match->sheet;
    if (ep_sheet_column(sheet, EP_GROUP_WORDS) >= 0)
        return ep_sheet_column(sheet, EP_GROUP_WORDS);
    if (ep_has_extension(sheet->path, ".ind") && sheet->columns == IND_COLUMNS)
        return IND_COLUMNS - 1;
    if (strcasestr(basename(sheet->path), ".clst") && sheet->columns == CLUSTER_COLUMNS)
        return CLUSTER_COLUMNS - 1;
    bool fam = ep_has_extension(sheet->path, ".fam");
    if ((fam || ep_has_extension(sheet->path, ".pedind")) && sheet->columns >= FAM_COLUMNS)
        return fam && content_of(match, FAM_COLUMNS - 1).numbers ? 0 : FAM_COLUMNS - 1;
    return -1;
}

static bool is_candidate(const ep_sample_rows *match, int64_t column) {
    return column != match->fid_column && !ep_sheet_is_row_names(match->sheet, column) &&
           ep_word_rank(ep_sheet_heading(match->sheet, column), NEVER_GROUP_WORDS) < 0 &&
           content_of(match, column).filled > 0;
}

/* Returns their number, and sets *first if there is one. */
static int64_t count_candidates(const ep_sample_rows *match, int64_t *first) {
    int64_t count = 0;
    for (int64_t at = 0; at < match->sheet->columns; at++)
        if (is_candidate(match, at) && count++ == 0)
            *first = at;
    return count;
}

static int add_candidates(const ep_sample_rows *match, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    for (int64_t at = 0, listed = 0; at < sheet->columns && listed < MOST_LISTED; at++) {
        if (!is_candidate(match, at))
            continue;
        content seen = content_of(match, at);
        ep_error_add(err, "\n  column %s: filled for %s of the samples, such as '%.40s'",
                     ep_sheet_column_text(sheet, at).text, ep_count_text(seen.filled).text,
                     seen.example);
        listed++;
    }
    if (sheet->separator == ' ')
        ep_error_add(err, "\n  If these are the words of one name, put quotation marks around it");
    return 1;
}

static int ask_for_column(const ep_sample_rows *match, const char *doubt, ep_error *err) {
    ep_error_set(err, EP_FAILED,
                 "%s has %s. Choose with --group-column, by number%s:", match->sheet->path, doubt,
                 match->sheet->header >= 0 ? " or heading" : "");
    return add_candidates(match, err);
}

/* The only column that can hold the groups, or else the family IDs. */
static int only_column(const ep_sample_rows *match, int64_t *column, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    *column = match->fid_column;
    int64_t candidates = count_candidates(match, column);
    content seen = content_of(match, *column);
    if (candidates > 1)
        return ask_for_column(match, "several columns that may hold the groups", err);
    if (candidates == 1 && seen.numbers && (sheet->header >= 0 || seen.fractions))
        return ask_for_column(match, "only numbers, which may be groups or measurements", err);
    return seen.filled == 0 && ep_fail(err,
                                       "%s names the samples but has no column of groups. Add one, "
                                       "or name it with --group-column",
                                       sheet->path);
}

int ep_group_column(const ep_sample_rows *match, const char *wanted, int64_t *column, ep_log *log,
                    ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    *column = match->iid_column - 1;
    if (wanted && strcasecmp(wanted, "FID") == 0 && ep_sheet_column(sheet, "fid") < 0 &&
        match->iid_column == 1)
        return 0;
    if (wanted)
        return ep_named_column(sheet, wanted, column, err);
    *column = conventional_column(match);
    if (*column == match->fid_column && *column >= 0 && content_of(match, *column).filled == 0)
        return ep_fail(
            err,
            "%s has no groups: each family ID is 0 or the sample's own ID. Give --groups "
            "a table of sample IDs and groups",
            sheet->path);
    if ((*column < 0 || *column == match->iid_column) && only_column(match, column, err))
        return 1;
    if (sheet->columns > 2 + (match->fid_column >= 0) || *column == match->fid_column)
        ep_log_note(log, "Groups are from column %s of %s; --group-column chooses another.",
                    ep_sheet_column_text(sheet, *column).text, sheet->path);
    return 0;
}

int ep_batch_column(const ep_sample_rows *match, int64_t *column, ep_error *err) {
    *column = ep_sheet_column(match->sheet, "batch batches batchid batchname");
    int64_t candidates =
        *column >= 0 ? content_of(match, *column).filled > 0 : count_candidates(match, column);
    if (candidates == 1)
        return 0;
    if (candidates == 0)
        return ep_fail(err, "%s names the samples but gives none a batch. Add a column of batches",
                       match->sheet->path);
    ep_error_set(err, EP_FAILED,
                 "%s has several columns that may hold the batches. Head the right one 'batch':",
                 match->sheet->path);
    return add_candidates(match, err);
}
