/* An output table as typed columns: the reverse of report/tsv.c. */
#include "api/host.h"
#include "base/sizes.h"
#include "report/tsv.h"

#include <evenpca.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Columns of users' names, which stay text though they may look like numbers. In the first kind,
 * NA is a name like any other. */
static const char *const IDENTIFIERS[] = {"FID", "IID", "FID1", "IID1", "FID2", "IID2", "ID", NULL};
static const char *const LABELS[] = {
    "group", "group_a", "group_b", "source", "assigned", "plain_neighbour", "rescaled_neighbour",
    "CHROM", "counted", "other",   NULL};

typedef struct {
    const char *name, **texts;
    double *numbers;
    int64_t *integers;
} typed_column;

struct evenpca_table {
    int64_t rows, columns;
    typed_column *column;
    ep_pool pool;
};

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

/* Cuts the next cell off the text, in place. Sets *end to the tab or line end after it, or 0. */
static const char *next_cell(char **text, char *end) {
    char *cell = *text, *from = cell, *to = cell;
    bool quoted = *from == '"';
    for (from += quoted; *from && (quoted || (*from != '\t' && *from != '\n')); from++) {
        if (quoted && *from == '"' && from[1] != '"') {
            quoted = false;
            continue;
        }
        from += quoted && *from == '"';
        *to++ = *from;
    }
    *end = *from;
    *text = from + (*from != '\0');
    *to = '\0';
    return cell + (*cell == '\'' && ep_tsv_looks_like_formula(cell + 1));
}

static int64_t count_of(const char *text, char wanted) {
    int64_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

static bool split(evenpca_table *table, char *text) {
    int64_t most_rows = count_of(text, '\n');
    char end = *text ? '\t' : '\n';
    for (; end == '\t'; table->columns++) {
        table->column =
            ep_grow(&table->pool, table->column, table->columns + 1, sizeof *table->column);
        const char **texts = ep_alloc(&table->pool, most_rows, sizeof *texts);
        if (!table->column || !texts)
            return false;
        table->column[table->columns] =
            (typed_column){.name = next_cell(&text, &end), .texts = texts};
    }
    for (; *text; table->rows++)
        for (int64_t c = 0; c < table->columns; c++) {
            table->column[c].texts[table->rows] = next_cell(&text, &end);
            if (end != (c + 1 < table->columns ? '\t' : '\n'))
                return false;
        }
    return end == '\n';
}

static bool give_type(typed_column *column, int64_t rows, ep_pool *pool) {
    if (is_among(column->name, IDENTIFIERS))
        return true;
    double *numbers = ep_alloc(pool, rows, sizeof *numbers);
    int64_t *integers = ep_alloc(pool, rows, sizeof *integers);
    if (!numbers || !integers)
        return false;
    bool numeric = !is_among(column->name, LABELS), whole = rows > 0;
    for (int64_t row = 0; row < rows; row++) {
        const char *text = column->texts[row];
        bool missing = strcmp(text, "NA") == 0;
        char *end = NULL;
        column->texts[row] = missing ? NULL : text;
        numbers[row] = missing || !numeric ? NAN : strtod(text, &end);
        numeric = numeric && (missing || (*text && !*end));
        whole =
            whole && numeric && !text[strspn(text, "-0123456789")] && fabs(numbers[row]) < 0x1p53;
        integers[row] = whole ? (int64_t)numbers[row] : 0;
    }
    column->numbers = numeric ? numbers : NULL;
    column->integers = whole ? integers : NULL;
    return true;
}

evenpca_table *evenpca_table_new(const void *bytes, int64_t size) {
    EP_CLEANUP(ep_locale_leave) locale_t callers = ep_locale_enter();
    evenpca_table *table = bytes && size >= 0 ? calloc(1, sizeof *table) : NULL;
    char *text = table ? ep_alloc(&table->pool, size + 1, 1) : NULL;
    bool sound = text && !memchr(bytes, 0, size) && split(table, memcpy(text, bytes, size));
    for (int64_t c = 0; sound && c < table->columns; c++)
        sound = give_type(&table->column[c], table->rows, &table->pool);
    if (sound)
        return table;
    evenpca_table_free(table);
    return NULL;
}

void evenpca_table_free(evenpca_table *table) {
    if (table)
        ep_pool_free(&table->pool);
    free(table);
}

int64_t evenpca_table_rows(const evenpca_table *table) {
    return table ? table->rows : 0;
}

static typed_column column_at(const evenpca_table *table, int64_t index) {
    return table && index >= 0 && index < table->columns ? table->column[index] : (typed_column){0};
}

const char *evenpca_table_column_name(const evenpca_table *table, int64_t index) {
    return column_at(table, index).name;
}

int64_t evenpca_table_column(const evenpca_table *table, const char *name) {
    for (int64_t c = 0; table && name && c < table->columns; c++)
        if (strcmp(table->column[c].name, name) == 0)
            return c;
    return -1;
}

const char *const *evenpca_table_texts(const evenpca_table *table, int64_t index) {
    return column_at(table, index).texts;
}

const double *evenpca_table_numbers(const evenpca_table *table, int64_t index) {
    return column_at(table, index).numbers;
}

const int64_t *evenpca_table_integers(const evenpca_table *table, int64_t index) {
    return column_at(table, index).integers;
}
