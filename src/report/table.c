#include "report/table.h"

#include "base/sizes.h"
#include "report/tsv.h"

static const char *text_of(const ep_column *column, const void *cell) {
    return column->kind == EP_COLUMN_WORD ? column->words[*(const int *)cell]
                                          : *(const char *const *)cell;
}

static void put_cell(ep_tsv *tsv, const ep_column *column, int64_t row) {
    if (column->kind == EP_COLUMN_RANK) {
        ep_tsv_integer(tsv, row + 1);
        return;
    }
    const void *cell = ep_column_cell(column, row);
    if (column->kind == EP_COLUMN_NUMBER)
        ep_tsv_numbers(tsv, cell, ep_max(1, column->series));
    else if (column->kind == EP_COLUMN_PRECISE)
        ep_tsv_precise(tsv, *(const double *)cell);
    else if (column->kind == EP_COLUMN_INTEGER)
        ep_tsv_integer(tsv, *(const int64_t *)cell);
    else if (column->kind == EP_COLUMN_FLAG)
        ep_tsv_text(tsv, *(const bool *)cell ? "yes" : "no");
    else
        ep_tsv_text(tsv, text_of(column, cell) ? text_of(column, cell) : "NA");
}

static void put_table(ep_tsv *tsv, const ep_table *table) {
    for (const ep_column *column = table->column; column->name; column++)
        if (column->series > 0)
            ep_tsv_series(tsv, column->name, ep_int(column->series));
        else
            ep_tsv_text(tsv, column->name);
    ep_tsv_end_row(tsv);
    for (int64_t row = 0; row < table->rows; row++) {
        for (const ep_column *column = table->column; column->name; column++)
            put_cell(tsv, column, row);
        ep_tsv_end_row(tsv);
    }
}

int ep_table_write(ep_output *output, const char *suffix, const ep_table *table, ep_error *err) {
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, suffix, "", err))
        return 1;
    put_table(&tsv, table);
    return 0;
}

int ep_table_write_plain(ep_output *output, const char *suffix, const ep_table *table,
                         ep_error *err) {
    ep_tsv tsv;
    if (ep_tsv_open_plain(&tsv, output, suffix, "", err))
        return 1;
    put_table(&tsv, table);
    return 0;
}
