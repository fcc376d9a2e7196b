/* What to tell the user about rows that are repeated, or that match no sample. */
#include "format/tables/sample_rows.h"

#include "base/sizes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_FOLDED = 256, COLUMNS_SEARCHED = 8 };

/* The usual ways in which two files spell one ID differently. */
typedef enum { OTHER_CASE, OTHER_MARKS, JOINED, SUFFIXED, FILE_NAME, MISMATCHES } mismatch;

static const char *const CAUSES[MISMATCHES] = {
    [OTHER_CASE] = "they differ in letter case",
    [OTHER_MARKS] = "they differ in punctuation, spaces or leading zeros",
    [JOINED] = "one has a family ID or another prefix joined to it",
    [SUFFIXED] = "one has a suffix",
    [FILE_NAME] = "one has a folder or a suffix"};

typedef struct {
    char text[LONGEST_FOLDED];
} folded;

/* What is left of an ID once that kind of difference is taken away. */
static folded fold(const char *id, mismatch kind) {
    folded out = {{0}};
    if (kind >= JOINED) {
        const char *cut = kind == JOINED      ? strpbrk(id, "_:/ ")
                          : kind == FILE_NAME ? strrchr(id, '/')
                                              : NULL;
        snprintf(out.text, sizeof out.text, "%s", cut ? cut + 1 : id);
        char *end = kind == FILE_NAME ? strchr(out.text, '.') : NULL;
        for (char *c = out.text; kind == SUFFIXED && (c = strpbrk(c, "._-")); c++)
            end = c;
        if (end)
            *end = '\0';
        return out;
    }
    size_t used = 0;
    for (const unsigned char *c = (const unsigned char *)id; *c && used + 1 < LONGEST_FOLDED; c++) {
        bool leading_zero = *c == '0' && isdigit(c[1]) && !(used && isdigit(out.text[used - 1]));
        if (kind == OTHER_CASE || !(leading_zero || (isascii(*c) && !isalnum(*c))))
            out.text[used++] = (char)tolower(*c);
    }
    return out;
}

typedef struct {
    int64_t count; /* rows that nearly name a sample without a row */
    int64_t row, sample;
    const char *id, *cause;
} near_misses;

/* A prefix or suffix counts only if one spelling is the other without it. */
static bool is_explained(mismatch kind, const char *a, const char *b) {
    return kind < JOINED || strcmp(fold(a, kind).text, b) == 0 ||
           strcmp(fold(b, kind).text, a) == 0;
}

static int find_near_misses(const ep_sample_rows *match, mismatch kind, near_misses *found,
                            ep_error *err) {
    const ep_sheet *sheet = match->sheet;
    const ep_names *iid = &match->samples->iid;
    /* Each sample without a row stands here twice: as it is, and folded. */
    EP_CLEANUP(ep_names_free) ep_names keys = {0};
    for (int64_t i = 0; i < iid->count; i++) {
        const char *id = match->row_of[i] < 0 ? iid->at[i] : "";
        folded key = fold(id, kind);
        if (ep_names_add(&keys, id, strlen(id), err) ||
            ep_names_add(&keys, key.text, strlen(key.text), err))
            return 1;
    }
    if (ep_names_index(&keys, err))
        return 1;
    int64_t first = ep_max(match->iid_column, 0);
    int64_t end = match->iid_column >= 0 ? first + 1 : match->is_list ? 2 : COLUMNS_SEARCHED;
    for (int64_t row = sheet->body; row < sheet->rows; row++)
        for (int64_t at = first; at < end && ep_sample_rows_is_stranger(match, row); at++) {
            const char *id = ep_sheet_cell(sheet, row, at);
            folded key = fold(id, kind);
            int64_t entry = *id ? ep_names_find(&keys, id) : -1;
            entry = entry < 0 && *key.text ? ep_names_find(&keys, key.text) : entry;
            int64_t sample = entry / 2;
            if (entry < 0 || !is_explained(kind, id, iid->at[sample]))
                continue;
            const char *cause =
                strcmp(id, iid->at[sample]) ? CAUSES[kind] : "the family IDs differ";
            if (found->count++ == 0)
                *found = (near_misses){1, row, sample, id, cause};
            break;
        }
    return 0;
}

/* Adds a sentence on the commonest kind of near miss, if there is any. */
static int explain(const ep_sample_rows *match, ep_error *text, ep_error *err) {
    near_misses best = {0};
    for (mismatch kind = 0; kind < MISMATCHES; kind++) {
        near_misses found = {0};
        if (find_near_misses(match, kind, &found, err))
            return 1;
        if (found.count > best.count)
            best = found;
    }
    if (best.count == 0)
        return 0;
    ep_error_add(text, "'%s' on line %lld is not taken for the sample '%s': %s", best.id,
                 (long long)match->sheet->row[best.row].line, match->samples->iid.at[best.sample],
                 best.cause);
    if (best.count > 1)
        ep_error_add(text, " (%s IDs are like this)", ep_count_text(best.count).text);
    return 0;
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
    if (match->unmatched > 0 && match->matched < match->samples->count &&
        explain(match, &cause, err))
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
        if (sample < 0)
            continue;
        int64_t first = match->row_of[sample];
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
