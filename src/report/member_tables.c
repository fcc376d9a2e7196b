#include "report/member_tables.h"

#include "analysis/map/placement.h"
#include "analysis/map/relatives.h"
#include "base/memory_inputs.h"
#include "base/sizes.h"
#include "format/tables/sheet.h"
#include "report/map_tables.h"
#include "report/selection_lists.h"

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

/* Chooses every row below the header. */
static int open_table(reading *in, const char *path, ep_error *err) {
    ep_sheet *sheet = &in->sheet;
    if (ep_sheet_read(sheet, path, err))
        return 1;
    if (sheet->rows == 0)
        return ep_fail(err, "%s is empty", path);
    in->row = ep_alloc(&in->pool, sheet->rows, sizeof *in->row);
    in->numbers = ep_alloc(&in->pool, sheet->rows, sizeof *in->numbers);
    for (int64_t i = 0; in->row && i < sheet->rows; i++)
        in->row[i] = i + 1;
    return ep_pool_check(&in->pool, err) || ep_sheet_set_header(sheet, 0, 0, err);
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

/* The fit's map, and which of its rows have become entries. Name n belongs to row n + 1. */
typedef struct {
    reading in; /* its chosen rows are the entries' */
    int64_t entries;
    int64_t *entry; /* by row: 1 more than its entry, or 0 */
    ep_names names;
} map_reading;

static void map_reading_free(map_reading *map) {
    reading_free(&map->in);
    ep_names_free(&map->names);
}

/* In our tables an FID has its IID in the next column. */
static const char *full_name(const ep_sheet *sheet, int64_t row, int64_t fid, ep_pool *pool) {
    return ep_format(pool, "%s\t%s", ep_sheet_cell(sheet, row, fid),
                     ep_sheet_cell(sheet, row, fid + 1));
}

static int open_map(map_reading *map, const char *path, ep_error *err) {
    const ep_sheet *sheet = &map->in.sheet;
    int64_t fid;
    if (open_table(&map->in, path, err) || find_column(sheet, "FID", &fid, err))
        return 1;
    map->entry = ep_alloc(&map->in.pool, sheet->rows, sizeof *map->entry);
    for (int64_t row = 1; row < sheet->rows; row++) {
        EP_SCOPED ep_pool scratch = {0};
        const char *name = full_name(sheet, row, fid, &scratch);
        if (ep_pool_check(&scratch, err) || ep_names_add(&map->names, name, strlen(name), err))
            return 1;
    }
    return ep_pool_check(&map->in.pool, err) || ep_names_index(&map->names, err);
}

/* Sets *entry for the sample that a row of another table names, and makes one if it has none. */
static int enter(map_reading *map, const ep_sheet *sheet, int64_t row, const char *heading,
                 int64_t *entry, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t fid;
    if (find_column(sheet, heading, &fid, err))
        return 1;
    const char *name = full_name(sheet, row, fid, &scratch);
    if (ep_pool_check(&scratch, err))
        return 1;
    int64_t found = ep_names_find(&map->names, name) + 1;
    if (found == 0)
        return ep_fail(err, "%s is from another fit than %s", map->in.sheet.path, sheet->path);
    if (map->entry[found] == 0) {
        map->in.row[map->entries] = found;
        map->entry[found] = ++map->entries;
    }
    *entry = map->entry[found] - 1;
    return 0;
}

static int read_scores(ep_dense *scores, reading *in, const char *path, const ep_model *model,
                       ep_error *err) {
    if (open_table(in, path, err))
        return 1;
    if (in->sheet.rows - 1 != model->members)
        return ep_fail(err, "%s is from another fit", path);
    *scores = ep_dense_new(&in->pool, model->members, model->axes);
    ep_table table = {scores->rows, {ep_column_series("PC", *scores)}};
    if (ep_pool_check(&in->pool, err) || read_table(in, &table, &in->pool, err))
        return 1;
    for (int64_t a = 0; a < model->axes; a++) {
        double squares = 0, wanted = model->axis[a].score_squares;
        for (int64_t i = 0; i < model->members; i++)
            squares += pow(ep_dense_row(*scores, i)[a], 2);
        if (!(fabs(squares - wanted) <= SAME_FIT * wanted))
            return ep_fail(err, "%s is from another fit", path);
    }
    return 0;
}

/* The members come first, in the order of their scores. */
static int enter_members(map_reading *map, const ep_sheet *scores, ep_error *err) {
    for (int64_t row = 1, entry; row < scores->rows; row++) {
        if (enter(map, scores, row, "FID", &entry, err))
            return 1;
        if (entry != row - 1)
            return ep_sheet_fail(scores, row, err, "this member is listed twice");
    }
    return 0;
}

typedef struct {
    reading in;
    int64_t count;
    struct pair {
        int64_t a, b; /* entries */
        double kinship;
    } * at;
} pair_reading;

static void pair_reading_free(pair_reading *pairs) {
    reading_free(&pairs->in);
}

/* A fit that did not look for relatives has no such table. */
static int enter_relatives(map_reading *map, pair_reading *pairs, const char *path, ep_error *err) {
    reading *in = &pairs->in;
    if (access(ep_path_of(path), F_OK) != 0)
        return 0;
    if (open_table(in, path, err))
        return 1;
    pairs->count = in->sheet.rows - 1;
    pairs->at = ep_alloc(&in->pool, pairs->count + 1, sizeof *pairs->at);
    if (ep_pool_check(&in->pool, err))
        return 1;
    for (int64_t p = 0; p < pairs->count; p++)
        if (enter(map, &in->sheet, p + 1, "FID1", &pairs->at[p].a, err) ||
            enter(map, &in->sheet, p + 1, "FID2", &pairs->at[p].b, err))
            return 1;
    ep_table table = {pairs->count, {{EP_FIELD("kinship", NUMBER, pairs->at, kinship)}}};
    return read_table(in, &table, &in->pool, err);
}

static int read_places(ep_map *map, const map_reading *from, const ep_model *model, ep_error *err) {
    if (ep_map_start(map, from->entries, model->axes, err))
        return 1;
    ep_table table = ep_map_table(map);
    if (read_table(&from->in, &table, &map->pool, err))
        return 1;
    for (int64_t i = 0; i < map->count; i++) {
        ep_map_entry *entry = &map->entry[i];
        entry->group = ep_cell_is_missing(entry->group) ? NULL : entry->group;
        entry->role = isnan(ep_dense_row(map->position, i)[0]) ? EP_ROLE_UNPLACED
                      : i < model->members                     ? EP_ROLE_MEMBER
                                                               : EP_ROLE_PLACED;
    }
    return 0;
}

/* A relative has no score in the tables. It would be its place, with its share of the members' own
 * noise put back. */
static int give_scores(ep_members *members, ep_dense scores, const pair_reading *pairs,
                       const ep_model *model, ep_error *err) {
    ep_map *map = &members->map;
    double radius = model->scale.radius;
    members->scores = ep_dense_new(&map->pool, map->count, map->axes);
    if (ep_pool_check(&map->pool, err))
        return 1;
    for (int64_t i = 0; i < map->count; i++)
        for (int64_t a = 0; a < map->axes; a++)
            ep_dense_row(members->scores, i)[a] = i < model->members
                                                      ? ep_dense_row(scores, i)[a]
                                                      : radius * ep_dense_row(map->position, i)[a];
    for (const struct pair *pair = pairs->at; pair < pairs->at + pairs->count; pair++) {
        int64_t member = ep_min(pair->a, pair->b), relative = ep_max(pair->a, pair->b);
        if (map->entry[member].role != EP_ROLE_MEMBER || relative < model->members)
            continue;
        double share = ep_shared_noise_share(pair->kinship) * (double)map->entry[member].called /
                       (double)model->markers;
        for (int64_t a = 0; a < map->axes; a++)
            ep_dense_row(members->scores, relative)[a] +=
                share *
                (ep_dense_row(scores, member)[a] - radius * ep_dense_row(map->position, member)[a]);
    }
    return 0;
}

/* Another fit of the same members, or a projection of them, would list the same names. */
static int check_places(const ep_members *members, const char *path, const ep_model *model,
                        ep_error *err) {
    for (int64_t a = 0; a < model->axes; a++) {
        double sum = 0, size = 0;
        for (int64_t i = 0; i < model->members; i++) {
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
    EP_CLEANUP(reading_free) reading score_table = {0};
    EP_CLEANUP(map_reading_free) map_reading map = {0};
    EP_CLEANUP(pair_reading_free) pair_reading pairs = {0};
    ep_dense scores;
    const char *score_path = ep_beside_model(model_path, ".scores.tsv", &scratch);
    const char *map_path = ep_beside_model(model_path, ".map.tsv", &scratch);
    const char *pair_path = ep_beside_model(model_path, EP_KINSHIP_TABLE, &scratch);
    if (ep_pool_check(&scratch, err))
        return 1;
    if (!score_path ||
        (access(ep_path_of(score_path), F_OK) != 0 && access(ep_path_of(map_path), F_OK) != 0))
        return 0;
    return read_scores(&scores, &score_table, score_path, model, err) ||
           open_map(&map, map_path, err) || enter_members(&map, &score_table.sheet, err) ||
           enter_relatives(&map, &pairs, pair_path, err) ||
           read_places(&members->map, &map, model, err) ||
           give_scores(members, scores, &pairs, model, err) ||
           check_places(members, map_path, model, err);
}
