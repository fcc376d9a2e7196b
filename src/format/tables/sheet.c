/* From a file to cells. */
#include "format/tables/sheet.h"

#include "base/sizes.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

/* The separator is chosen from the leading lines. */
enum { LEADING_LINES = 200, CSV_BLOCK = 1 << 16, LONGEST_ROW = 4 << 20, MOST_COLUMNS = 100000 };

static const ep_text_size TABLE_LIMIT = {1 << 30, 20000000};
static const char NO_BREAK_SPACE[] = "\xC2\xA0", CODE_FENCE[] = "```";

typedef struct {
    ep_sheet *sheet;
    ep_error *err;
    bool failed;
    const ep_names *whole;
    struct csv_parser csv;
    size_t row_bytes; /* 0 between rows; a quoted cell may run over several lines */
    ep_sheet_row row; /* the one being read */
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
    ep_sheet_row *row = &p->row;
    for (row->width++; length > 0 && !p->failed && row->cells < row->width; row->cells++)
        p->failed =
            ep_names_add(&p->sheet->cells, text, row->cells + 1 < row->width ? 0 : length, p->err);
}

static void end_row(int terminator, void *state) {
    (void)terminator;
    parser *p = state;
    ep_sheet *sheet = p->sheet;
    if (!p->failed && p->row.cells > 0) {
        ep_sheet_row *rows = ep_grow(&sheet->pool, sheet->row, sheet->rows + 1, sizeof *rows);
        p->failed = ep_pool_check(&sheet->pool, p->err);
        if (rows) {
            sheet->row = rows;
            rows[sheet->rows++] = p->row;
        }
    }
    sheet->columns = ep_max(sheet->columns, p->row.cells);
    p->row = (ep_sheet_row){.line = p->row.line, .first = sheet->cells.count};
    p->row_bytes = 0;
}

static int is_plain_space(unsigned char c) {
    return c == ' ';
}

static int is_never_space(unsigned char c) {
    (void)c;
    return 0;
}

/* Between spaces, a lone # is no cell: it marks the first word, or starts a closing remark. */
static char *between_spaces(char *text) {
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    text += strspn(text, " ");
    for (; text[0] == '#' && text[1] == ' '; text++)
        text[1] = '#';
    char *remark = strstr(text, " # ");
    if (remark && !strchr(remark, '"'))
        *remark = '\0';
    return text;
}

static int parse_line(parser *p, char *text, int64_t line) {
    size_t length = strlen(text);
    bool starts_row = p->row_bytes == 0;
    if (starts_row && strncmp(text, CODE_FENCE, strlen(CODE_FENCE)) == 0)
        return 0;
    if (starts_row)
        p->row.line = ep_int(line);
    p->row_bytes += length + 1;
    if (starts_row && p->whole && p->sheet->separator == ' ') {
        trim(&text, &length);
        text[length] = '\0';
    }
    bool fits = p->row_bytes <= LONGEST_ROW;
    if (fits && starts_row && p->whole && ep_names_find(p->whole, text) >= 0) {
        end_cell(text, length, p);
        end_row(0, p);
    } else if (fits) {
        text = p->sheet->separator == ' ' ? between_spaces(text) : text;
        length = strlen(text);
        if (csv_parse(&p->csv, text, length, end_cell, end_row, p) < length ||
            csv_parse(&p->csv, "\n", 1, end_cell, end_row, p) < 1)
            return ep_fail(p->err, "%s, line %lld: %s", p->sheet->path, (long long)line,
                           csv_strerror(csv_error(&p->csv)));
    }
    if (!fits || p->sheet->columns > MOST_COLUMNS)
        return ep_fail(p->err, "%s, line %d: %s. The limit for a row is %s cells and %s",
                       p->sheet->path, p->row.line,
                       starts_row ? "the line is too long" : "a quotation mark is not closed",
                       ep_count_text(MOST_COLUMNS).text, ep_bytes_text(LONGEST_ROW).text);
    return p->failed;
}

/* How many lines have the separator; or 0 if under half do. With exactly half, as with a title
 * above one row, the last line must. */
static int64_t lines_with(const ep_names *lines, char separator) {
    int64_t with = 0, all = 0;
    bool last = false;
    for (int64_t i = 0; i < lines->count; i++) {
        if (ep_starts_remark(lines->at[i]))
            continue;
        last = ep_count_unquoted(lines->at[i], separator) > 0;
        with += last;
        all++;
    }
    return 2 * with + last > all ? with : 0;
}

/* Cells between semicolons may hold decimal commas, and cells between commas lists such as a;b. */
static char choose_separator(const ep_names *lines) {
    int64_t semicolons = lines_with(lines, ';'), commas = lines_with(lines, ',');
    return lines_with(lines, '\t') ? '\t' : commas > semicolons ? ',' : semicolons ? ';' : ' ';
}

static int parse_file(parser *p, ep_lines *in) {
    const char *path = p->sheet->path;
    EP_CLEANUP(ep_names_free) ep_names first = {0};
    int64_t number[LEADING_LINES] = {0};
    if (ep_lines_next(in, p->err))
        return 1;
    while (in->text && first.count < LEADING_LINES && in->length < LONGEST_ROW) {
        number[first.count] = in->number;
        if (ep_names_add(&first, in->text, in->length, p->err) || ep_lines_next(in, p->err))
            return 1;
    }
    char separator = p->sheet->separator = choose_separator(&first);
    csv_set_delim(&p->csv, (unsigned char)separator);
    csv_set_space_func(&p->csv, separator == ' ' ? is_never_space : is_plain_space);
    for (int64_t i = 0; i < first.count; i++)
        if (parse_line(p, (char *)first.at[i], number[i]))
            return 1;
    while (in->text)
        if (parse_line(p, in->text, in->number) || ep_lines_next(in, p->err))
            return 1;
    if (p->row_bytes > 0)
        return ep_fail(p->err, "%s, line %lld: a quotation mark is never closed", path,
                       (long long)p->row.line);
    return 0;
}

int ep_sheet_read_list(ep_sheet *sheet, const char *path, const ep_names *whole, ep_error *err) {
    *sheet = (ep_sheet){.path = path, .header = -1};
    EP_SCOPED_LINES ep_lines in = {0};
    parser p = {.sheet = sheet, .err = err, .whole = whole};
    csv_init(&p.csv, CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_blk_size(&p.csv, CSV_BLOCK);
    int failed = ep_lines_open_limited(&in, path, TABLE_LIMIT, err) || parse_file(&p, &in);
    csv_free(&p.csv);
    return failed;
}

int ep_sheet_read(ep_sheet *sheet, const char *path, ep_error *err) {
    return ep_sheet_read_list(sheet, path, NULL, err);
}

void ep_sheet_free(ep_sheet *sheet) {
    ep_names_free(&sheet->cells);
    ep_names_free(&sheet->headings);
    ep_pool_free(&sheet->pool);
}
