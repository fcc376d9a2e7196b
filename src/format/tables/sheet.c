/* From a file to cells. */
#include "format/tables/sheet.h"

#include "base/sizes.h"
#include "format/lines.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

/* The separator is chosen from this many lines. */
enum { VOTING_LINES = 200, CSV_BLOCK = 1 << 16 };

static const ep_text_size TABLE_LIMIT = {1 << 30, 20000000};
static const char NO_BREAK_SPACE[] = "\xC2\xA0", CODE_FENCE[] = "```";

typedef struct {
    ep_sheet *sheet;
    ep_error *err;
    bool failed;
    struct csv_parser csv;
    int64_t line;
    bool in_row;      /* a quoted cell may run over several lines */
    ep_sheet_row row; /* the one being read */
    int64_t width;    /* of the last row that has several cells */
    bool ragged;      /* that width has varied */
} parser;

/* Text that was copied from a web page has no-break spaces, which look like any other. */
static void trim(char **text, size_t *length) {
    char *cell = *text;
    size_t kept = 0;
    for (size_t i = 0; i < *length; i++) {
        bool no_break = i + 1 < *length && memcmp(cell + i, NO_BREAK_SPACE, 2) == 0;
        cell[kept++] = (char)(no_break ? ' ' : cell[i]);
        i += no_break;
    }
    while (kept > 0 && isblank((unsigned char)cell[kept - 1]))
        kept--;
    for (; kept > 0 && isblank((unsigned char)*cell); kept--)
        cell++;
    *text = cell;
    *length = kept;
}

static void end_cell(void *cell, size_t length, void *state) {
    parser *p = state;
    if (p->failed || (!cell && csv_get_delim(&p->csv) == ' '))
        return;
    char none[] = "", *text = cell ? cell : none;
    trim(&text, &length);
    /* Our tables put an apostrophe before text that a spreadsheet would run as a formula. */
    if (length >= 2 && text[0] == '\'' && strchr("=@+-", text[1])) {
        text++;
        length--;
    }
    ep_names *cells = &p->sheet->cells;
    p->failed = ep_names_add(cells, text, length, p->err);
    if (length > 0)
        p->row.cells = cells->count - p->row.first;
}

static void end_row(int terminator, void *state) {
    (void)terminator;
    parser *p = state;
    ep_sheet *sheet = p->sheet;
    p->row.width = sheet->cells.count - p->row.first;
    if (!p->failed && p->row.cells > 0) {
        ep_sheet_row *rows = ep_grow(&sheet->pool, sheet->row, sheet->rows + 1, sizeof *rows);
        p->failed = ep_pool_check(&sheet->pool, p->err);
        if (rows) {
            sheet->row = rows;
            rows[sheet->rows++] = p->row;
        }
    }
    if (p->row.cells > 1) {
        p->ragged |= p->width > 0 && p->row.width != p->width;
        p->width = p->row.width;
    }
    p->row = (ep_sheet_row){.line = p->line, .first = sheet->cells.count};
    p->in_row = false;
}

static int is_plain_space(unsigned char c) {
    return c == ' ';
}

static int is_never_space(unsigned char c) {
    (void)c;
    return 0;
}

static int parse_line(parser *p, char *text, int64_t line) {
    p->line = line;
    if (!p->in_row && strncmp(text, CODE_FENCE, strlen(CODE_FENCE)) == 0)
        return 0;
    if (!p->in_row) {
        /* A tab-separated file that was edited by hand has some lines with spaces alone. */
        char separator = p->sheet->separator;
        if (separator == '\t' && !strchr(text, '\t'))
            separator = ' ';
        csv_set_delim(&p->csv, separator);
        csv_set_space_func(&p->csv, separator == ' ' ? is_never_space : is_plain_space);
        p->row.line = p->line;
        p->in_row = true;
    }
    if (csv_get_delim(&p->csv) == ' ')
        for (char *tab = text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
    size_t length = strlen(text);
    if (csv_parse(&p->csv, text, length, end_cell, end_row, p) < length ||
        csv_parse(&p->csv, "\n", 1, end_cell, end_row, p) < 1)
        return ep_fail(p->err, "%s, line %lld: %s", p->sheet->path, (long long)p->line,
                       csv_strerror(csv_error(&p->csv)));
    return p->failed;
}

static int64_t count_outside_quotes(const char *line, char wanted) {
    bool quoted = false;
    int64_t count = 0;
    for (; *line; line++) {
        quoted ^= *line == '"';
        count += *line == wanted && !quoted;
    }
    return count;
}

/* Cells between commas may hold lists such as a;b. Then the header has the commas alone. */
static bool has_comma_header(const ep_names *lines) {
    int64_t commas = lines->count ? count_outside_quotes(lines->at[lines->count - 1], ',') : 0;
    for (int64_t i = 0; commas > 1 && i < lines->count && !strchr(lines->at[i], ';'); i++)
        if (count_outside_quotes(lines->at[i], ',') == commas)
            return true;
    return false;
}

/* The first of tab, semicolon and comma that at least half of the lines have. A tie, as with
 * a title above one row, is settled by the last line. */
static char choose_separator(const ep_names *lines) {
    for (const char *separator = has_comma_header(lines) ? "\t," : "\t;,"; *separator;
         separator++) {
        int64_t lead = 0;
        bool last = false;
        for (int64_t i = 0; i < lines->count; i++) {
            const char *line = lines->at[i];
            if (line[0] == '#' || line[0] == '\0')
                continue;
            last = count_outside_quotes(line, *separator) > 0;
            lead += last ? 1 : -1;
        }
        if (lead > 0 || (lead == 0 && last))
            return *separator;
    }
    return ' ';
}

static int parse_file(parser *p, ep_lines *in) {
    const char *path = p->sheet->path;
    EP_CLEANUP(ep_names_free) ep_names first = {0};
    int64_t number[VOTING_LINES] = {0};
    if (ep_lines_next(in, p->err))
        return 1;
    while (in->text && first.count < VOTING_LINES) {
        number[first.count] = in->number;
        if (ep_names_add(&first, in->text, in->length, p->err) || ep_lines_next(in, p->err))
            return 1;
    }
    p->sheet->separator = choose_separator(&first);
    for (int64_t i = 0; i < first.count; i++)
        if (parse_line(p, (char *)first.at[i], number[i]))
            return 1;
    while (in->text)
        if (parse_line(p, in->text, in->number) || ep_lines_next(in, p->err))
            return 1;
    if (p->in_row)
        return ep_fail(p->err, "%s, line %lld: a quotation mark is never closed", path,
                       (long long)p->row.line);
    return 0;
}

static int64_t filled_cells(const ep_sheet *sheet, int64_t row) {
    int64_t filled = 0;
    for (int64_t column = 0; column < sheet->row[row].cells; column++)
        filled += *ep_sheet_cell(sheet, row, column) != '\0';
    return filled;
}

/* Rows of unequal width that all fill equally many cells were lined up with runs of tabs. */
static void close_up_tabs(ep_sheet *sheet) {
    int64_t usual = 0;
    for (int64_t row = 0; row < sheet->rows; row++) {
        int64_t filled = filled_cells(sheet, row);
        if (filled > 1 && usual > 0 && filled != usual)
            return;
        if (filled > 1)
            usual = filled;
    }
    for (int64_t row = 0; row < sheet->rows; row++) {
        const char **cell = sheet->cells.at + sheet->row[row].first;
        int64_t kept = 0;
        for (int64_t column = 0; column < sheet->row[row].cells; column++)
            if (*cell[column])
                cell[kept++] = cell[column];
        sheet->row[row].cells = sheet->row[row].width = kept;
    }
}

/* Between spaces, a lone # is no cell: it marks the first word, or starts a closing remark. */
static int settle_remarks(ep_sheet *sheet, ep_error *err) {
    for (int64_t row = 0; row < sheet->rows; row++) {
        ep_sheet_row *at = &sheet->row[row];
        for (int64_t column = 1; column < at->cells; column++)
            if (strcmp(ep_sheet_cell(sheet, row, column), "#") == 0)
                at->cells = at->width = column;
        if (strcmp(ep_sheet_cell(sheet, row, 0), "#") == 0 &&
            ep_sheet_join(sheet, row, 0, ep_min(at->cells, 2), err))
            return 1;
    }
    return 0;
}

int ep_sheet_read(ep_sheet *sheet, const char *path, ep_error *err) {
    *sheet = (ep_sheet){.path = path, .header = -1};
    EP_SCOPED_LINES ep_lines in = {0};
    parser p = {.sheet = sheet, .err = err};
    csv_init(&p.csv, CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_blk_size(&p.csv, CSV_BLOCK);
    int failed = ep_lines_open_limited(&in, path, TABLE_LIMIT, err) || parse_file(&p, &in);
    csv_free(&p.csv);
    if (failed || (sheet->separator == ' ' && settle_remarks(sheet, err)))
        return 1;
    if (sheet->separator == '\t' && p.ragged)
        close_up_tabs(sheet);
    for (int64_t row = 0; row < sheet->rows; row++)
        sheet->columns = ep_max(sheet->columns, sheet->row[row].cells);
    return 0;
}

void ep_sheet_free(ep_sheet *sheet) {
    ep_names_free(&sheet->cells);
    ep_names_free(&sheet->headings);
    ep_pool_free(&sheet->pool);
}
