#include "format/cells.h"

#include "base/sizes.h"

#include <string.h>

int64_t ep_count_unquoted(const char *line, char wanted) {
    bool quoted = false;
    int64_t count = 0;
    for (; *line; line++) {
        quoted ^= *line == '"';
        count += *line == wanted && !quoted;
    }
    return count;
}

char ep_separator_of(const char *line) {
    for (const char *separator = "\t;,"; *separator; separator++)
        if (ep_count_unquoted(line, *separator) > 0)
            return *separator;
    return ' ';
}

/* Cuts off one cell. *rest becomes NULL after the last. */
static inline char *take_cell(char **rest, char separator) {
    char *start = *rest;
    while (*start == ' ' || (*start == '\t' && separator == ' '))
        start++;
    char *quote = *start == '"' ? strchr(start + 1, '"') : NULL;
    char *end = quote ? quote : start;
    while (*end && *end != separator && *end != '\t')
        end++;
    *rest = *end ? end + 1 : NULL;
    while (end > start && end[-1] == ' ')
        end--;
    *(quote ? quote : end) = 0;
    return start + (quote != NULL);
}

int ep_cells_split(ep_cells *cells, char *line, ep_error *err) {
    enum { STEP = 64 };
    cells->count = cells->filled = 0;
    while (line) {
        if (cells->count % STEP == 0) {
            char **at = ep_grow(&cells->pool, cells->at, cells->count + STEP, sizeof *at);
            if (!at)
                return ep_pool_check(&cells->pool, err);
            cells->at = at;
        }
        char *cell = cells->at[cells->count++] = take_cell(&line, cells->separator);
        if (*cell)
            cells->filled = cells->count;
    }
    if (cells->separator == ' ')
        cells->count = cells->filled;
    return 0;
}

int ep_cells_next(ep_cells *cells, ep_lines *lines, ep_error *err) {
    do {
        if (ep_lines_next(lines, err) || (lines->text && ep_cells_split(cells, lines->text, err)))
            return 1;
    } while (lines->text && (cells->filled == 0 || ep_starts_remark(cells->at[0])));
    return 0;
}

int ep_cells_check_width(const ep_cells *cells, const ep_lines *lines, int64_t columns,
                         ep_error *err) {
    return (cells->count < columns || cells->filled > columns) &&
           ep_lines_fail(lines, err, "expected %s columns, as on the other lines, found %s%s",
                         ep_count_text(columns).text, ep_count_text(cells->count).text,
                         lines->unended ? ". The file seems truncated" : "");
}

bool ep_starts_remark(const char *cell) {
    static const char *const ERRORS[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"};
    for (int k = 0; cell[0] == '#' && k < EP_COUNT(ERRORS); k++)
        if (strncmp(cell, ERRORS[k], strlen(ERRORS[k])) == 0)
            return false;
    return cell[0] == '#';
}
