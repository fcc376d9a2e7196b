/* A result as named columns, which borrow its arrays. Each result describes its columns once, and
 * the files and the page both read that description. */
#ifndef EVENPCA_REPORT_TABLE_H
#define EVENPCA_REPORT_TABLE_H

#include "base/dense.h"
#include "report/record.h"

typedef enum {
    EP_COLUMN_TEXT,    /* const char *; NULL is NA */
    EP_COLUMN_WORD,    /* an enum, which `words` spells */
    EP_COLUMN_FLAG,    /* bool, as yes or no */
    EP_COLUMN_RANK,    /* the row's number, from 1 */
    EP_COLUMN_INTEGER, /* int64_t */
    EP_COLUMN_NUMBER,  /* double; NAN is NA */
    EP_COLUMN_PRECISE  /* likewise, and written with all its digits */
} ep_column_kind;

/* Row r holds the value at first + stride * (index ? index[r] : r). */
typedef struct {
    const char *name;
    ep_column_kind kind;
    const void *first;
    int64_t stride; /* bytes */
    const int64_t *index;
    int64_t series; /* if not 0, so many doubles side by side: NAME1, NAME2 and on */
    const char *const *words;
} ep_column;

enum { EP_MOST_COLUMNS = 24 };

/* The columns end at the first without a name. */
typedef struct {
    int64_t rows;
    ep_column column[EP_MOST_COLUMNS];
} ep_table;

/* A column from an array, and one from a field of an array of structs. */
#define EP_ARRAY(title, type, array)                                                               \
    .name = (title), .kind = EP_COLUMN_##type, .first = (array), .stride = sizeof *(array)
#define EP_FIELD(title, type, array, field)                                                        \
    .name = (title), .kind = EP_COLUMN_##type, .first = &(array)->field, .stride = sizeof *(array)

static inline ep_column ep_column_series(const char *stem, ep_dense values) {
    return (ep_column){.name = stem,
                       .kind = EP_COLUMN_NUMBER,
                       .first = values.at,
                       .stride = values.stride * (int64_t)sizeof(double),
                       .series = values.columns};
}

static inline const void *ep_column_cell(const ep_column *column, int64_t row) {
    return (const char *)column->first +
           column->stride * (column->index ? column->index[row] : row);
}

/* Writes PREFIX + suffix, safe for a spreadsheet. */
EP_CHECKED int ep_table_write(ep_output *output, const char *suffix, const ep_table *table,
                              ep_error *err);
/* The same for a file that programs read, with text exactly as given. */
EP_CHECKED int ep_table_write_plain(ep_output *output, const char *suffix, const ep_table *table,
                                    ep_error *err);

#endif
