#include "report/member_tables.h"

#include "analysis/map/placement.h"
#include "base/memory_inputs.h"
#include "base/sizes.h"
#include "format/tables/sheet.h"
#include "report/map_tables.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The tables' rounding leaves their sums over the members within this share of the model's. */
static const double SAME_FIT = 1e-6;

/* Chosen rows of one of our tables. */
typedef struct {
    ep_sheet sheet;
    int64_t *row;
    double *numbers; /* room for a column */
    ep_pool pool;
} reading;

static void reading_free(reading *in) {
    ep_sheet_free(&in->sheet);
    ep_pool_free(&in->pool);
}

static int open_table(reading *in, const char *path, int64_t rows, ep_error *err) {
    ep_sheet *sheet = &in->sheet;
    if (ep_sheet_read(sheet, path, err) ||
        (sheet->rows > 0 && ep_sheet_set_header(sheet, 0, 0, err)))
        return 1;
    if (sheet->rows <= rows)
        return ep_fail(err, "%s is from another fit", path);
    in->row = ep_alloc(&in->pool, rows, sizeof *in->row);
    in->numbers = ep_alloc(&in->pool, rows, sizeof *in->numbers);
    return ep_pool_check(&in->pool, err);
}

static int find_column(const ep_sheet *sheet, const char *name, int64_t *at, ep_error *err) {
    for (*at = 0; *at < sheet->columns; ++*at)
        if (strcasecmp(ep_sheet_heading(sheet, *at), name) == 0)
            return 0;
    return ep_fail(err, "%s has no column %s", sheet->path, name);
}

/* Fills a column, or one part of a series, from the cells under its name. */
static int read_column(const reading *in, const ep_column *column, int64_t part, int64_t rows,
                       ep_pool *pool, ep_error *err) {
    ep_short_text name;
    int64_t at;
    snprintf(name.text, sizeof name.text, "%s%.0d", column->name,
             column->series ? ep_int(part + 1) : 0);
    if (find_column(&in->sheet, name.text, &at, err) ||
        (column->kind != EP_COLUMN_TEXT &&
         ep_sheet_numbers(&in->sheet, at, in->row, rows, in->numbers, err)))
        return 1;
    for (int64_t i = 0; i < rows; i++) {
        void *cell = (void *)ep_column_cell(column, i);
        if (column->kind == EP_COLUMN_TEXT)
            *(const char **)cell = ep_format(pool, "%s", ep_sheet_cell(&in->sheet, in->row[i], at));
        else if (column->kind == EP_COLUMN_INTEGER)
            *(int64_t *)cell = (int64_t)fmin(fmax(in->numbers[i], 0), INT32_MAX);
        else
            ((double *)cell)[part] = in->numbers[i];
    }
    return ep_pool_check(pool, err);
}

/* The reverse of ep_table_write, for texts, integers and numbers. The pool owns the texts. */
static int read_table(const reading *in, const ep_table *table, ep_pool *pool, ep_error *err) {
    for (const ep_column *column = table->column; column->name; column++)
        for (int64_t part = 0; column->kind != EP_COLUMN_WORD && part < ep_max(1, column->series);
             part++)
            if (read_column(in, column, part, table->rows, pool, err))
                return 1;
    return 0;
}

/* The scores' table names its samples and axes as the map's does. */
static int read_scores(ep_members *members, const char *path, const ep_model *model,
                       ep_error *err) {
    EP_CLEANUP(reading_free) reading in = {0};
    if (open_table(&in, path, model->members, err) ||
        ep_map_start(&members->map, model->members, model->axes, err))
        return 1;
    members->scores = ep_dense_new(&members->map.pool, model->members, model->axes);
    if (in.sheet.rows - 1 != model->members)
        return ep_fail(err, "%s is from another fit", path);
    for (int64_t i = 0; i < model->members; i++)
        in.row[i] = i + 1;
    ep_table map = ep_map_table(&members->map);
    ep_table table = {map.rows,
                      {map.column[0], map.column[1], ep_column_series("PC", members->scores)}};
    if (ep_pool_check(&members->map.pool, err) || read_table(&in, &table, &members->map.pool, err))
        return 1;
    for (int64_t a = 0; a < model->axes; a++) {
        double squares = 0, wanted = model->axis[a].score_squares;
        for (int64_t i = 0; i < model->members; i++)
            squares += pow(ep_dense_row(members->scores, i)[a], 2);
        if (!(fabs(squares - wanted) <= SAME_FIT * wanted))
            return ep_fail(err, "%s is from another fit", path);
    }
    return 0;
}

/* Both tables are in input order, so one walk finds each member's row of the map. */
static int find_rows(reading *in, const ep_map *map, const ep_table *table, ep_error *err) {
    const ep_sheet *sheet = &in->sheet;
    int64_t fid, iid;
    if (find_column(sheet, table->column[0].name, &fid, err) ||
        find_column(sheet, table->column[1].name, &iid, err))
        return 1;
    for (int64_t i = 0, row = 1; i < map->count; i++, row++) {
        while (row < sheet->rows &&
               (strcmp(ep_sheet_cell(sheet, row, fid), map->entry[i].fid) != 0 ||
                strcmp(ep_sheet_cell(sheet, row, iid), map->entry[i].iid) != 0))
            row++;
        if (row == sheet->rows)
            return ep_fail(err, "%s does not list the fit's members in their order", sheet->path);
        in->row[i] = row;
    }
    return 0;
}

static int read_places(ep_map *map, const char *path, ep_error *err) {
    EP_CLEANUP(reading_free) reading in = {0};
    ep_table table = ep_map_table(map);
    if (open_table(&in, path, map->count, err) || find_rows(&in, map, &table, err) ||
        read_table(&in, &table, &map->pool, err))
        return 1;
    for (int64_t i = 0; i < map->count; i++) {
        ep_map_entry *entry = &map->entry[i];
        entry->group = ep_cell_is_missing(entry->group) ? NULL : entry->group;
        entry->role = isnan(ep_dense_row(map->position, i)[0]) ? EP_ROLE_UNPLACED : EP_ROLE_MEMBER;
    }
    return 0;
}

/* Another fit of the same members, or a projection of them, would list the same names. */
static int check_places(const ep_members *members, const char *path, const ep_model *model,
                        ep_error *err) {
    for (int64_t a = 0; a < model->axes; a++) {
        double sum = 0, size = 0;
        for (int64_t i = 0; i < members->map.count; i++) {
            double term =
                ep_dense_row(members->scores, i)[a] * ep_dense_row(members->map.position, i)[a];
            sum += isnan(term) ? 0 : term;
            size += isnan(term) ? 0 : fabs(term);
        }
        if (!(fabs(sum - model->axis[a].score_by_position) <= SAME_FIT * size))
            return ep_fail(err, "%s is from another fit", path);
    }
    return 0;
}

int ep_members_read(ep_members *members, const char *model_path, const ep_model *model,
                    ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const char *scores = ep_beside_model(model_path, ".scores.tsv", &scratch);
    const char *map = ep_beside_model(model_path, ".map.tsv", &scratch);
    if (ep_pool_check(&scratch, err))
        return 1;
    if (!scores || (access(ep_path_of(scores), F_OK) != 0 && access(ep_path_of(map), F_OK) != 0))
        return 0;
    return read_scores(members, scores, model, err) || read_places(&members->map, map, err) ||
           check_places(members, map, model, err);
}
