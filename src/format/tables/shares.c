/* Tables that give a number to each sample or group: weights and targets. */
#include "format/tables/labels.h"

#include "base/sizes.h"
#include "format/tables/group_rows.h"
#include "format/tables/sample_rows.h"

#include <math.h>
#include <string.h>

#define WEIGHT_WORDS "weight weights wt w sampleweight surveyweight pweight"
#define SHARE_WORDS                                                                                \
    "share target targetshare weight proportion fraction percent percentage pct count headcount"

typedef struct {
    const ep_sheet *sheet;
    const int64_t *rows; /* -1 for none */
    int64_t count;
    int64_t key, family; /* the columns that name things; -1 for none */
    const char *what, *words;
} amounts;

/* The column that is headed as such, or else the only one with numbers. */
static int find_column(const amounts *table, int64_t *column, ep_error *err) {
    const ep_sheet *sheet = table->sheet;
    *column = ep_sheet_column(sheet, table->words);
    if (*column >= 0 && *column != table->key)
        return 0;
    ep_examples numeric = {0};
    for (int64_t at = 0; at < sheet->columns; at++) {
        int64_t i = 0;
        while (i < table->count &&
               (table->rows[i] < 0 || !ep_cell_is_number(ep_sheet_cell(sheet, table->rows[i], at))))
            i++;
        if (i == table->count || at == table->key || at == table->family ||
            ep_sheet_is_row_names(sheet, at))
            continue;
        ep_examples_add(&numeric, ep_sheet_column_text(sheet, at).text);
        *column = at;
    }
    if (numeric.count == 0)
        return ep_fail(err, "%s has no column of %ss. Each line needs a name and a number",
                       sheet->path, table->what);
    return numeric.count > 1 &&
           ep_fail(err,
                   "%s has numbers in columns %s. Head the right one '%s', or, if one number was "
                   "split in two, write it without commas or spaces",
                   sheet->path, numeric.text, table->what);
}

static int read_column(const amounts *table, int64_t column, double *values, ep_error *err) {
    const ep_sheet *sheet = table->sheet;
    if (ep_sheet_numbers(sheet, column, table->rows, table->count, values, err))
        return 1;
    for (int64_t i = 0; i < table->count; i++) {
        int64_t row = table->rows[i];
        if (values[i] < 0)
            return ep_sheet_fail(sheet, row, err, "the %s of '%s' is negative: %s", table->what,
                                 ep_sheet_cell(sheet, row, table->key),
                                 ep_sheet_cell(sheet, row, column));
    }
    return 0;
}

int ep_weights_read(const char *path, const ep_samples *samples, double *weight, ep_log *log,
                    ep_error *err) {
    EP_SHEET sheet = {0};
    EP_SAMPLE_ROWS match = {0};
    if (ep_sample_table_read(&match, &sheet, path, samples, log, err))
        return 1;
    amounts table = {&sheet,           match.row_of, samples->count, match.iid_column,
                     match.fid_column, "weight",     WEIGHT_WORDS};
    /* FID, IID and weight, as in PLINK, even where the input has other family IDs or none. */
    if (match.iid_column == 1 && sheet.columns > 2)
        table.family = 0;
    int64_t column;
    return find_column(&table, &column, err) || ep_sample_rows_agree(&match, column, log, err) ||
           read_column(&table, column, weight, err);
}

static int fail_unknown(const ep_sheet *sheet, int64_t row, int64_t key, const ep_names *groups,
                        ep_error *err) {
    int failed = ep_group_unknown(sheet, row, ep_sheet_cell(sheet, row, key), groups, err);
    if (sheet->separator == ' ' && sheet->row[row].cells > 2)
        ep_error_add(err, ". Put quotation marks around a name that holds a space, and a # before "
                          "a title");
    return failed;
}

static int find_target_rows(ep_sheet *sheet, const ep_names *groups, int64_t *column,
                            int64_t *row_of, ep_error *err) {
    int64_t first = 0;
    while (ep_group_find(groups, ep_sheet_cell(sheet, first, *column)) < 0)
        first++;
    if (ep_sheet_find_header(sheet, first, EP_GROUP_WORDS " " SHARE_WORDS, err))
        return 1;
    /* Where groups are numbers, row numbers and shares name them too: then the heading decides. */
    int64_t headed = ep_sheet_column(sheet, EP_GROUP_WORDS);
    if (headed >= 0 && ep_group_find(groups, ep_sheet_cell(sheet, first, headed)) >= 0)
        *column = headed;
    int64_t key = *column;
    for (int64_t row = sheet->header + 1; row < sheet->rows; row++) {
        const char *name = ep_sheet_cell(sheet, row, key);
        int64_t g = key > 0 && ep_sheet_is_comment(sheet, row) ? -1 : ep_group_find(groups, name);
        if (g >= 0 && row_of[g] >= 0)
            return ep_sheet_fail(
                sheet, row, err,
                "the group '%s' is already on line %lld. Keep one of the two lines", name,
                (long long)sheet->row[row_of[g]].line);
        if (g >= 0)
            row_of[g] = row;
        else if (*name && !ep_sheet_is_comment(sheet, row) && sheet->row[row].cells > 1 &&
                 ep_sheet_count_numbers(sheet, row) > 0 && ep_word_rank(name, EP_TOTAL_WORDS) < 0)
            return fail_unknown(sheet, row, key, groups, err);
    }
    return 0;
}

int ep_target_read(const char *path, const ep_names *groups, double *share, ep_log *log,
                   ep_error *err) {
    EP_SHEET sheet = {0};
    EP_SCOPED ep_pool scratch = {0};
    int64_t *row_of = ep_alloc(&scratch, groups->count, sizeof *row_of);
    if (ep_pool_check(&scratch, err) || ep_sheet_read(&sheet, path, err))
        return 1;
    memset(row_of, -1, (size_t)groups->count * sizeof *row_of);
    amounts table = {&sheet, row_of, groups->count, -1, -1, "share", SHARE_WORDS};
    if (ep_group_key_column(&sheet, groups, &table.key) == 0) {
        int64_t row = 0;
        while (row < sheet.rows &&
               !(ep_sheet_count_numbers(&sheet, row) > 0 && sheet.row[row].cells > 1))
            row++;
        if (row == sheet.rows)
            return ep_fail(err, "%s has no line with a group and its share", path);
        return ep_sheet_check_split(&sheet, groups, row_of, err) ||
               fail_unknown(&sheet, row, 0, groups, err);
    }
    int64_t column;
    if (find_target_rows(&sheet, groups, &table.key, row_of, err) ||
        ep_sheet_check_split(&sheet, groups, row_of, err) ||
        ep_sheet_check_widths(&sheet, row_of, groups->count, table.key, err) ||
        find_column(&table, &column, err) || read_column(&table, column, share, err))
        return 1;
    if (sheet.headings.count > 2)
        ep_log_note(log, "Target shares are from column %s of %s.",
                    ep_sheet_column_text(&sheet, column).text, path);
    return 0;
}
