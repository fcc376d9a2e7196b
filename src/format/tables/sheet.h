/* A user's table, as people save them: cells of text, with no meaning given to any row yet.
 * docs/tables.md states the rules. */
#ifndef EVENPCA_FORMAT_TABLES_SHEET_H
#define EVENPCA_FORMAT_TABLES_SHEET_H

#include "base/names.h"
#include "format/cells.h"

typedef struct {
    int64_t first; /* index into the sheet's cells */
    int32_t line;  /* in the file, from 1 */
    int32_t cells; /* up to the last one that is not empty */
    int32_t width; /* empty ones included */
} ep_sheet_row;

typedef struct {
    const char *path; /* borrowed */
    char separator;   /* a space stands for any run of spaces and tabs */
    int64_t rows;     /* empty rows are left out */
    int64_t columns;  /* of the widest row */
    ep_sheet_row *row;
    ep_names cells; /* without quotes or surrounding space */

    int64_t header;    /* the row of headings, or -1 */
    int64_t body;      /* the first row below the title and the header */
    ep_names headings; /* by column, once there is a header */
    ep_pool pool;
} ep_sheet;

/* EP_SHEET sheet = {0}; */
#define EP_SHEET EP_CLEANUP(ep_sheet_free) ep_sheet

/* Reads plain or compressed text once, so the path may be a pipe. */
EP_CHECKED int ep_sheet_read(ep_sheet *sheet, const char *path, ep_error *err);
/* The same, but a line that is one of these indexed names is one cell, whatever it holds. */
EP_CHECKED int ep_sheet_read_list(ep_sheet *sheet, const char *path, const ep_names *whole,
                                  ep_error *err);
void ep_sheet_free(ep_sheet *sheet);

/* Empty beyond either end of the row. */
static inline const char *ep_sheet_cell(const ep_sheet *sheet, int64_t row, int64_t column) {
    const ep_sheet_row *at = &sheet->row[row];
    return column >= 0 && column < at->cells ? sheet->cells.at[at->first + column] : "";
}

static inline bool ep_sheet_is_comment(const ep_sheet *sheet, int64_t row) {
    return ep_starts_remark(ep_sheet_cell(sheet, row, 0));
}

/* Fails with "PATH, line N: " and then the message. */
#define ep_sheet_fail(sheet, at, err, ...)                                                         \
    (ep_error_set(err, EP_FAILED, "%s, line %lld: ", (sheet)->path,                                \
                  (long long)(sheet)->row[at].line),                                               \
     ep_error_add(err, __VA_ARGS__), 1)

/* Fails if the cells of these rows (-1 for none) may not stand in their columns: a name holds the
 * separator, or the columns were lined up by eye. A row may end after column `key`. */
EP_CHECKED int ep_sheet_check_widths(const ep_sheet *sheet, const int64_t *rows, int64_t count,
                                     int64_t key, ep_error *err);
/* Fails if a row's first cell is one of the indexed names and more, which the separator has not
 * cut off. Names that have a row already, by `row_of`, do not count. */
EP_CHECKED int ep_sheet_check_split(const ep_sheet *sheet, const ep_names *names,
                                    const int64_t *row_of, ep_error *err);

/* Takes a row as the header. Its first cell heads column `shift`: R gives row names no heading. */
EP_CHECKED int ep_sheet_set_header(ep_sheet *sheet, int64_t row, int64_t shift, ep_error *err);
/* Sets the header, if there is one, and the body. Above `first`, a row of data, stand a title, a
 * header and rows about other things, in that order. A title is one cell, or a sentence between
 * spaces. The header has one of the `words`, or else is the top row without a number. */
EP_CHECKED int ep_sheet_find_header(ep_sheet *sheet, int64_t first, const char *words,
                                    ep_error *err);
/* Whether the column is the first and has an empty heading, as a data frame's row names have. */
bool ep_sheet_is_row_names(const ep_sheet *sheet, int64_t column);
/* Empty if the column has none. */
const char *ep_sheet_heading(const ep_sheet *sheet, int64_t column);
/* The place of the text among words such as "pop population", by its letters and digits alone and
 * in either case; or -1. */
int ep_word_rank(const char *text, const char *words);
/* The column whose heading comes first among the words, or -1. */
int64_t ep_sheet_column(const ep_sheet *sheet, const char *words);
/* For messages: `2 (pop)`, or `2` where there is no heading. */
typedef struct {
    char text[96];
} ep_column_text;
ep_column_text ep_sheet_column_text(const ep_sheet *sheet, int64_t column);

/* Empty, NA, and the like. */
bool ep_cell_is_missing(const char *text);
/* The value of the text with this decimal mark, a point or a comma; or NAN. */
double ep_cell_number(const char *text, char decimal);
/* True if some convention for writing numbers reads the text as one. */
bool ep_cell_is_number(const char *text);
int64_t ep_sheet_count_numbers(const ep_sheet *sheet, int64_t row);
/* Reads a column's cells in the given rows as finite numbers, with NAN for a missing one or a row
 * of -1. The column as a whole settles what a comma means. 5% is 0.05. */
EP_CHECKED int ep_sheet_numbers(const ep_sheet *sheet, int64_t column, const int64_t *rows,
                                int64_t count, double *values, ep_error *err);

/* Whether the path ends with an extension such as ".fam", in either case, gzipped or not. */
bool ep_has_extension(const char *path, const char *extension);

#endif
