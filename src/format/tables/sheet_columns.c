/* Headings, and whether the cells stand in their columns. */
#include "format/tables/sheet.h"

#include "base/sizes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool has_gap(const ep_sheet *sheet, int64_t row, int64_t columns) {
    for (int64_t column = 1; column < columns; column++)
        if (!*ep_sheet_cell(sheet, row, column))
            return true;
    return false;
}

int ep_sheet_check_widths(const ep_sheet *sheet, const int64_t *rows, int64_t count, int64_t key,
                          ep_error *err) {
    int64_t model = sheet->header, width = sheet->headings.count;
    for (int64_t i = 0; i < count; i++) {
        int64_t row = rows[i], cells = row < 0 ? 0 : sheet->row[row].cells;
        if (cells <= key + 1)
            continue;
        if (model < 0) {
            model = row;
            width = cells;
        }
        if (sheet->separator == ' ' && cells != width)
            return ep_sheet_fail(sheet, row, err,
                                 "there are %lld cells, but %lld on line %d. Put quotation marks "
                                 "around a name that holds a space, or put tabs between the cells",
                                 (long long)cells, (long long)width, sheet->row[model].line);
        if (sheet->header >= 0 && cells > width &&
            (sheet->separator == ',' || has_gap(sheet, row, width)))
            return ep_sheet_fail(
                sheet, row, err,
                "there are more cells than headings. Head every column, and put %s",
                sheet->separator == ','
                    ? "quotation marks around a name or number that holds a comma"
                    : "a single separator between two cells");
    }
    return 0;
}

int ep_sheet_check_split(const ep_sheet *sheet, const ep_names *names, const int64_t *row_of,
                         ep_error *err) {
    static const char SEPARATORS[] = " \t;,";
    for (int64_t row = 0; row < sheet->rows; row++) {
        const char *cell = ep_sheet_cell(sheet, row, 0);
        if (!strpbrk(cell, SEPARATORS) || ep_starts_remark(cell) || ep_names_find(names, cell) >= 0)
            continue;
        char copy[256], *state;
        snprintf(copy, sizeof copy, "%s", cell);
        const char *word = strtok_r(copy, SEPARATORS, &state);
        /* The name may follow a family ID, but so may a number in a title. */
        for (int w = 0; word && w < 2; w++, word = strtok_r(NULL, SEPARATORS, &state)) {
            int64_t name = ep_names_find(names, word);
            if (name >= 0 && row_of[name] < 0 && (w == 0 || !ep_cell_is_number(word)))
                return ep_sheet_fail(
                    sheet, row, err,
                    "'%.80s' is one cell, since the table's separator is '%s'. Put "
                    "a tab between the cells of every line",
                    cell, sheet->separator == '\t' ? "tab" : (char[]){sheet->separator, 0});
        }
    }
    return 0;
}

int ep_sheet_set_header(ep_sheet *sheet, int64_t row, int64_t shift, ep_error *err) {
    sheet->header = row;
    sheet->body = row + 1;
    for (int64_t column = 0; column < sheet->row[row].cells + shift; column++) {
        const char *text = ep_sheet_cell(sheet, row, column - shift);
        text += strspn(text, "# ");
        if (ep_names_add(&sheet->headings, text, strlen(text), err))
            return 1;
    }
    return 0;
}

/* Whether every row below has one cell more, as R writes a table with row names. Between commas R
 * heads them with an empty cell, and a longer row is more likely a number cut in two. */
static bool lacks_heading(const ep_sheet *sheet, int64_t header) {
    int64_t headings = sheet->row[header].cells, wider = 0;
    for (int64_t row = header + 1; row < sheet->rows; row++) {
        if (ep_sheet_is_comment(sheet, row) || sheet->row[row].width == 1)
            continue;
        if (sheet->row[row].width != sheet->row[header].width + 1)
            return false;
        wider += sheet->row[row].cells > headings;
    }
    return wider > 0 && sheet->separator != ',';
}

int ep_sheet_find_header(ep_sheet *sheet, int64_t first, const char *words, ep_error *err) {
    int64_t width = sheet->row[first].cells, header = -1;
    sheet->body = first;
    for (int64_t row = first - 1; row >= 0; row--) {
        int64_t cells = sheet->row[row].cells, known = 0;
        for (int64_t column = 0; column < cells; column++)
            known += ep_word_rank(ep_sheet_cell(sheet, row, column), words) >= 0;
        bool sentence = sheet->separator == ' ' && cells > width && known < 2;
        if (sentence || (cells < ep_min(width, 2) && (known == 0 || !lacks_heading(sheet, row))))
            continue;
        if (known > 0)
            return ep_sheet_set_header(sheet, row, lacks_heading(sheet, row), err);
        if (!ep_sheet_is_comment(sheet, row) && cells >= width - 1) {
            sheet->body = row;
            header = width > 1 && ep_sheet_count_numbers(sheet, row) == 0 ? row : header;
        }
    }
    return header >= 0 && ep_sheet_set_header(sheet, header, lacks_heading(sheet, header), err);
}

bool ep_sheet_is_row_names(const ep_sheet *sheet, int64_t column) {
    return column == 0 && sheet->header >= 0 && !*ep_sheet_heading(sheet, 0);
}

const char *ep_sheet_heading(const ep_sheet *sheet, int64_t column) {
    return column >= 0 && column < sheet->headings.count ? sheet->headings.at[column] : "";
}

static bool spells(const char *text, const char *word, size_t length) {
    size_t matched = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (isascii(*c) && !isalnum(*c))
            continue;
        if (matched == length || tolower(*c) != word[matched++])
            return false;
    }
    return matched == length;
}

int ep_word_rank(const char *text, const char *words) {
    for (int rank = 0; *words; rank++) {
        size_t length = strcspn(words, " ");
        if (spells(text, words, length))
            return rank;
        words += length + (words[length] == ' ');
    }
    return -1;
}

int64_t ep_sheet_column(const ep_sheet *sheet, const char *words) {
    int64_t best = -1;
    int best_rank = INT_MAX;
    for (int64_t column = 0; column < sheet->headings.count; column++) {
        int rank = ep_word_rank(sheet->headings.at[column], words);
        if (rank >= 0 && rank < best_rank) {
            best = column;
            best_rank = rank;
        }
    }
    return best;
}

ep_column_text ep_sheet_column_text(const ep_sheet *sheet, int64_t column) {
    ep_column_text out;
    const char *heading = ep_sheet_heading(sheet, column);
    if (*heading && strlen(heading) < sizeof out.text / 2)
        snprintf(out.text, sizeof out.text, "%lld (%s)", (long long)column + 1, heading);
    else
        snprintf(out.text, sizeof out.text, "%lld", (long long)column + 1);
    return out;
}

bool ep_has_extension(const char *path, const char *extension) {
    static const char GZIP[] = ".gz";
    size_t length = strlen(path), wanted = strlen(extension);
    if (length >= strlen(GZIP) && strcasecmp(path + length - strlen(GZIP), GZIP) == 0)
        length -= strlen(GZIP);
    return length >= wanted && strncasecmp(path + length - wanted, extension, wanted) == 0;
}
