/* Numbers as people write them: 0.25, 0,25, 25%, 1/4, 1,250,000 and 1 250 000. */
#include "format/tables/sheet.h"

#include "base/sizes.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 100, GROUP_DIGITS = 3 };

static const char DIGITS[] = "0123456789", MINUS_SIGN[] = "\xE2\x88\x92";

bool ep_cell_is_missing(const char *text) {
    static const char *const words[] = {"",    "NA",   "na",   "n/a",  "N/A", "#N/A", "NaN",
                                        "nan", "<NA>", "NULL", "NONE", ".",   "-",    "?"};
    for (int64_t i = 0; i < EP_COUNT(words); i++)
        if (text[0] == words[i][0] && strcmp(text, words[i]) == 0)
            return true;
    return false;
}

/* The bytes of a space or apostrophe at the start of the text, or 0. */
static size_t gap_at(const char *text) {
    static const char *const gaps[] = {" ", "'", "\xE2\x80\xAF", "\xE2\x80\x99"};
    for (int64_t i = 0; i < EP_COUNT(gaps); i++)
        if (text[0] == gaps[i][0] && strncmp(text, gaps[i], strlen(gaps[i])) == 0)
            return strlen(gaps[i]);
    return 0;
}

/* Copies the digits before the decimal mark, without the marks between thousands. */
static const char *copy_whole_part(const char *text, char thousands, char **to) {
    size_t digits = strspn(text, DIGITS);
    bool grouped = digits >= 1 && digits <= GROUP_DIGITS && text[0] != '0';
    for (;;) {
        *to = mempcpy(*to, text, digits);
        text += digits;
        size_t mark = *text == thousands ? 1 : gap_at(text);
        if (!grouped || !mark || strspn(text + mark, DIGITS) != GROUP_DIGITS)
            return text;
        text += mark;
        digits = GROUP_DIGITS;
    }
}

double ep_cell_number(const char *text, char decimal) {
    char plain[LONGEST_NUMBER + 1], *to = plain, *end;
    if (strlen(text) > LONGEST_NUMBER)
        return NAN;
    if (strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0) {
        *to++ = '-';
        text += strlen(MINUS_SIGN);
    } else if (*text == '-' || *text == '+') {
        *to++ = *text++;
    }
    text = copy_whole_part(text, decimal == '.' ? ',' : '.', &to);
    if (*text == decimal) {
        *to++ = '.';
        text++;
    }
    size_t length = strspn(text, "0123456789eE+-");
    *(char *)mempcpy(to, text, length) = '\0';
    text += length;
    double value = strtod(plain, &end);
    if (end == plain || *end)
        return NAN;
    if (text[0] == '/' && text[1] && text[1 + strspn(text + 1, DIGITS)] == '\0')
        value /= strtod(text + 1, NULL);
    else if (strcmp(text + gap_at(text), "%") == 0)
        value /= 100;
    else if (*text)
        return NAN;
    return isfinite(value) ? value : NAN;
}

bool ep_cell_is_number(const char *text) {
    return !isnan(ep_cell_number(text, '.')) || !isnan(ep_cell_number(text, ','));
}

int64_t ep_sheet_count_numbers(const ep_sheet *sheet, int64_t row) {
    int64_t numbers = 0;
    for (int64_t column = 0; column < sheet->row[row].cells; column++)
        numbers += ep_cell_is_number(ep_sheet_cell(sheet, row, column));
    return numbers;
}

/* Rows that show how a column is written, or -1. */
typedef struct {
    int64_t point, comma; /* can be read with that decimal mark only */
    int64_t either;       /* 1,234 or 1.234 */
    int64_t whole;        /* the same with both, and not 0 */
    int64_t percent, no_percent;
} evidence;

static int weigh(const ep_sheet *sheet, int64_t row, int64_t column, evidence *seen, double *value,
                 ep_error *err) {
    const char *text = ep_sheet_cell(sheet, row, column);
    double point = ep_cell_number(text, '.'), comma = ep_cell_number(text, ',');
    if (isnan(point) && isnan(comma))
        return ep_sheet_fail(sheet, row, err, "'%s' in column %s is not a number", text,
                             ep_sheet_column_text(sheet, column).text);
    if (isnan(point) || isnan(comma))
        *(isnan(comma) ? &seen->point : &seen->comma) = row;
    else if (point != 0)
        *(point == comma ? &seen->whole : &seen->either) = row;
    if (strchr(text, '%'))
        seen->percent = row;
    else if (fmin(point, comma) != 0)
        seen->no_percent = row;
    *value = point;
    return 0;
}

static int fail_mixed(const ep_sheet *sheet, int64_t column, int64_t row, const char *has,
                      int64_t other, ep_error *err) {
    return ep_sheet_fail(sheet, row, err,
                         "'%s' has %s, unlike '%s' on line %d. Write all numbers the same way",
                         ep_sheet_cell(sheet, row, column), has,
                         ep_sheet_cell(sheet, other, column), sheet->row[other].line);
}

/* Without a cell that settles it, 1,234 or 1.234 is ambiguous beside whole numbers. */
static int check_consistent(const ep_sheet *sheet, int64_t column, const evidence *seen,
                            ep_error *err) {
    if (seen->point >= 0 && seen->comma >= 0)
        return fail_mixed(sheet, column, seen->comma, "a decimal comma", seen->point, err);
    if (seen->percent >= 0 && seen->no_percent >= 0)
        return fail_mixed(sheet, column, seen->no_percent, "no percent sign", seen->percent, err);
    if (seen->point >= 0 || seen->comma >= 0 || seen->either < 0 || seen->whole < 0)
        return 0;
    const char *text = ep_sheet_cell(sheet, seen->either, column);
    return ep_sheet_fail(sheet, seen->either, err,
                         "'%s' may mean %.10g or %.10g. Write it without a mark between "
                         "thousands, or with one more decimal place",
                         text, ep_cell_number(text, '.'), ep_cell_number(text, ','));
}

int ep_sheet_numbers(const ep_sheet *sheet, int64_t column, const int64_t *rows, int64_t count,
                     double *values, ep_error *err) {
    evidence seen = {-1, -1, -1, -1, -1, -1};
    for (int64_t i = 0; i < count; i++) {
        values[i] = NAN;
        if (rows[i] >= 0 && !ep_cell_is_missing(ep_sheet_cell(sheet, rows[i], column)) &&
            weigh(sheet, rows[i], column, &seen, &values[i], err))
            return 1;
    }
    /* If every cell is like 1,234, decimals are right for coordinates, and keep the ratios of head
     * counts. */
    bool comma = seen.comma >= 0 || (seen.point < 0 && seen.either >= 0 &&
                                     strchr(ep_sheet_cell(sheet, seen.either, column), ','));
    for (int64_t i = 0; comma && i < count; i++)
        if (rows[i] >= 0)
            values[i] = ep_cell_number(ep_sheet_cell(sheet, rows[i], column), ',');
    return check_consistent(sheet, column, &seen, err);
}
