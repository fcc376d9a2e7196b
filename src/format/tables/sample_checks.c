/* What to tell the user about rows that are repeated, or that match no sample. */
#include "format/tables/sample_rows.h"

#include "base/sizes.h"

#include <ctype.h>
#include <string.h>

enum { MOST_COMPARISONS = 1000000, COLUMNS_SEARCHED = 8 };

/* Past punctuation, spaces and the zeros that a number starts with. */
static const char *skip_marks(const char *id, const char *at) {
    while ((*at > 0 && !isalnum((unsigned char)*at)) ||
           (*at == '0' && isdigit((unsigned char)at[1]) &&
            (at == id || !isdigit((unsigned char)at[-1]) || at[-1] == '0')))
        at++;
    return at;
}

/* How two spellings of what may be one ID differ, or NULL if they are unlike. */
static const char *difference(const char *one, const char *other) {
    if (strcasecmp(one, other) == 0)
        return strcmp(one, other) ? "they differ in letter case" : "the family IDs differ";
    const char *a = skip_marks(one, one), *b = skip_marks(other, other);
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a = skip_marks(one, a + 1);
        b = skip_marks(other, b + 1);
    }
    if (!*a && !*b)
        return "they differ in punctuation, spaces or leading zeros";
    const char *whole = strlen(one) > strlen(other) ? one : other,
               *part = whole == one ? other : one;
    const char *start = strstr(whole, part), *end = start ? start + strlen(part) : NULL;
    if (!start || isalnum((unsigned char)*end) ||
        (start > whole && isalnum((unsigned char)start[-1])))
        return NULL;
    return start == whole ? "one has a suffix"
           : *end         ? "one has a prefix and a suffix"
                          : "one has a prefix";
}

/* Adds a sentence on the first ID that nearly names a sample without a row, if there is one. */
static int explain(const ep_sample_rows *match, ep_error *text, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    EP_SCOPED ep_pool scratch = {0};
    const char **lacking = ep_alloc(&scratch, match->samples->count, sizeof *lacking);
    int64_t count = 0, compared = 0, first = ep_max(match->iid_column, 0);
    int64_t end = match->iid_column >= 0 ? first + 1 : match->is_list ? 2 : COLUMNS_SEARCHED;
    for (int64_t i = 0; lacking && i < match->samples->count; i++)
        if (match->row_of[i] < 0)
            lacking[count++] = match->samples->iid.at[i];
    for (int64_t row = sheet->body; row < sheet->rows && compared < MOST_COMPARISONS; row++)
        for (int64_t at = first; at < end && ep_sample_rows_is_stranger(match, row); at++) {
            const char *id = ep_sheet_cell(sheet, row, at), *cause;
            for (int64_t i = 0; *id && i < count; i++, compared++)
                if ((cause = difference(id, lacking[i]))) {
                    ep_error_add(text, "'%s' on line %d is not taken for the sample '%s': %s", id,
                                 sheet->row[row].line, lacking[i], cause);
                    return 0;
                }
        }
    return ep_pool_check(&scratch, err);
}

static int fail_unmatched(const ep_sample_rows *match, const char *cause, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    if (match->unmatched == 0)
        return ep_fail(err, "%s has no rows of data", sheet->path);
    ep_error_set(err, EP_FAILED, "no ID in %s matches a sample of %s. ", sheet->path,
                 match->samples->path);
    if (*cause) {
        ep_error_add(err, "%s. Spell the IDs as the samples are spelled", cause);
        return 1;
    }
    ep_examples theirs = {0}, ours = {0};
    for (int64_t row = 0; row < sheet->rows; row++)
        if (ep_sample_rows_is_stranger(match, row))
            ep_examples_add(&theirs, ep_sheet_cell(sheet, row, ep_max(match->iid_column, 0)));
    for (int64_t i = 0; i < match->samples->count; i++)
        ep_examples_add(&ours, match->samples->iid.at[i]);
    ep_error_add(err, "It has %s, and the samples are %s. Is it for another data set?", theirs.text,
                 ours.text);
    if (strcmp(match->samples->iid.at[0], "1") == 0)
        ep_error_add(err, " The samples of a matrix without names need --sample-names.");
    if (sheet->separator == ' ' && strchr(match->samples->iid.at[0], ' '))
        ep_error_add(err, " Put quotation marks around an ID that holds a space.");
    if (match->is_list && sheet->columns > 2)
        ep_error_add(err, " A list has its IDs in the first two columns, or in one headed IID");
    return 1;
}

int ep_sample_rows_require(const ep_sample_rows *match, ep_log *log, ep_error *err) {
    const ep_names *iid = &match->samples->iid;
    EP_CLEANUP(ep_names_free) ep_names indexed = {.count = iid->count, .at = iid->at};
    if (ep_names_index(&indexed, err) ||
        ep_sheet_check_split(match->sheet, &indexed, match->row_of, err))
        return 1;
    if (match->other_families.count > 0)
        ep_log_note(log, "%s has these samples under another family ID, and they match by IID: %s.",
                    match->sheet->path, match->other_families.text);
    ep_error cause = {0};
    if (explain(match, &cause, err))
        return 1;
    if (match->matched == 0)
        return fail_unmatched(match, cause.message, err);
    if (*cause.message)
        ep_log_note(log, "In %s, %s.", match->sheet->path, cause.message);
    return 0;
}

int ep_sample_rows_agree(const ep_sample_rows *match, int64_t column, ep_log *log, ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    ep_examples repeated = {0};
    for (int64_t row = sheet->body; row < sheet->rows; row++) {
        int64_t sample = match->sample_of[row];
        int64_t first = sample < 0 ? row : match->row_of[sample];
        if (row == first)
            continue;
        const char *id = match->samples->iid.at[sample];
        const char *here = ep_sheet_cell(sheet, row, column);
        const char *there = ep_sheet_cell(sheet, first, column);
        if (strcmp(here, there) != 0)
            return ep_sheet_fail(sheet, row, err,
                                 "the sample '%s' has '%s' here, but '%s' on line %lld. "
                                 "Keep one of the two lines",
                                 id, here, there, (long long)sheet->row[first].line);
        ep_examples_add(&repeated, id);
    }
    if (repeated.count > 0)
        ep_log_note(log, "%s repeats samples, which count once: %s.", sheet->path, repeated.text);
    return 0;
}

int ep_sample_table_read(ep_sample_rows *match, ep_sheet *sheet, const char *path,
                         const ep_samples *samples, ep_log *log, ep_error *err) {
    return ep_sheet_read(sheet, path, err) ||
           ep_sample_rows_match(match, sheet, samples, false, err) ||
           ep_sample_rows_require(match, log, err) ||
           ep_sheet_check_widths(sheet, match->row_of, samples->count, match->iid_column, err);
}
