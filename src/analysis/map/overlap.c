#include "analysis/map/overlap.h"

#include "analysis/map/placement.h"
#include "base/sizes.h"
#include "format/tables/sheet.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Scores that differ by less than this share of the radius come from the same calls. */
static const double SAME_SCORE = 1e-5;
/* Other calls of a member put it near its score. Its squared distance from there, in standard
 * errors, may pass the mean by this many standard deviations; and it must be less than that from
 * its place on the map by 2 ln 1000, which is odds of 1000 to 1. */
static const double MOST_DEVIATIONS = 5, LEAST_EVIDENCE = 13.8;
/* Calls that disagree add an error of this share of the way from the score to the map. */
static const double DISCORD = 0.02;
/* The tables' rounding leaves their sums over the members within this share of the model's. */
static const double SAME_FIT = 1e-6;

/* The members, in the order of the table of scores. */
typedef struct {
    ep_sheet scored, mapped;
    ep_dense scores;
    ep_map map;
    int64_t *row; /* in one of the sheets */
    double *column;
    ep_names names;  /* each member's IID and FID_IID */
    int64_t *bearer; /* per name: its member, or -1 if several have it */
    bool *given;     /* per member: it is in the input again */
    bool *doubled;   /* per member: a sample of the input has its FID and IID */
    ep_pool pool;
} roster;

static void roster_free(roster *self) {
    ep_sheet_free(&self->scored);
    ep_sheet_free(&self->mapped);
    ep_map_free(&self->map);
    ep_names_free(&self->names);
    ep_pool_free(&self->pool);
}

const char *ep_beside_model(const char *model, const char *suffix, ep_pool *pool) {
    const char *dot = strrchr(model, '.');
    if (!dot || strcmp(dot, ".model") != 0)
        return NULL;
    return ep_format(pool, "%.*s%s", ep_int(dot - model), model, suffix);
}

static int open_table(ep_sheet *sheet, const char *path, ep_error *err) {
    if (ep_sheet_read(sheet, path, err) ||
        (sheet->rows > 0 && ep_sheet_set_header(sheet, 0, 0, err)))
        return 1;
    if (ep_sheet_column(sheet, "fid") != 0 || ep_sheet_column(sheet, "iid") != 1)
        return ep_fail(err, "%s does not begin with the columns FID and IID", path);
    return 0;
}

/* Fills self->column from the members' rows. */
static int read_column(roster *self, const ep_sheet *sheet, const char *name, ep_error *err) {
    int64_t column = ep_sheet_column(sheet, name);
    if (column < 0)
        return ep_fail(err, "%s has no column %s", sheet->path, name);
    return ep_sheet_numbers(sheet, column, self->row, self->map.count, self->column, err);
}

static int read_series(roster *self, const ep_sheet *sheet, const char *stem, ep_dense values,
                       ep_error *err) {
    for (int64_t a = 0; a < values.columns; a++) {
        ep_short_text name;
        snprintf(name.text, sizeof name.text, "%s%d", stem, (int)a + 1);
        if (read_column(self, sheet, name.text, err))
            return 1;
        for (int64_t i = 0; i < values.rows; i++)
            ep_dense_row(values, i)[a] = self->column[i];
    }
    return 0;
}

static int read_scores(roster *self, const ep_model *model, ep_error *err) {
    int64_t count = self->scored.rows - 1;
    if (count != model->members)
        return ep_fail(err, "%s is from another fit", self->scored.path);
    self->scores = ep_dense_new(&self->pool, count, model->axes);
    self->row = ep_alloc(&self->pool, count, sizeof *self->row);
    self->column = ep_alloc(&self->pool, count, sizeof *self->column);
    self->bearer = ep_alloc(&self->pool, 2 * count, sizeof *self->bearer);
    self->doubled = ep_alloc(&self->pool, count, sizeof *self->doubled);
    self->given = ep_alloc(&self->pool, count, sizeof *self->given);
    if (ep_pool_check(&self->pool, err) || ep_map_start(&self->map, count, model->axes, err))
        return 1;
    for (int64_t i = 0; i < count; i++)
        self->row[i] = i + 1;
    if (read_series(self, &self->scored, "pc", self->scores, err))
        return 1;
    for (int64_t a = 0; a < model->axes; a++) {
        double squares = 0, wanted = model->axis[a].score_squares;
        for (int64_t i = 0; i < count; i++)
            squares += pow(ep_dense_row(self->scores, i)[a], 2);
        if (!(fabs(squares - wanted) <= SAME_FIT * wanted))
            return ep_fail(err, "%s is from another fit", self->scored.path);
    }
    return 0;
}

/* Both tables are in input order, so one walk finds each member's row of the map. */
static int find_rows(roster *self, ep_error *err) {
    const ep_sheet *sheet = &self->mapped;
    int64_t group = ep_sheet_column(sheet, "group"), role = ep_sheet_column(sheet, "role");
    for (int64_t i = 0, row = 1; i < self->map.count; i++, row++) {
        const char *fid = ep_sheet_cell(&self->scored, i + 1, 0);
        const char *iid = ep_sheet_cell(&self->scored, i + 1, 1);
        while (row < sheet->rows && (strcmp(ep_sheet_cell(sheet, row, 0), fid) != 0 ||
                                     strcmp(ep_sheet_cell(sheet, row, 1), iid) != 0))
            row++;
        if (row == sheet->rows ||
            strcmp(ep_sheet_cell(sheet, row, role), ep_role_names[EP_ROLE_PLACED]) == 0)
            return ep_fail(err, "%s does not list the members of %s in their order", sheet->path,
                           self->scored.path);
        const char *label = ep_sheet_cell(sheet, row, group);
        self->row[i] = row;
        self->map.entry[i] = (ep_map_entry){.fid = fid,
                                            .iid = iid,
                                            .group = ep_cell_is_missing(label) ? NULL : label,
                                            .reason = ep_standing_reasons[EP_MEMBER].key};
    }
    return 0;
}

static int read_places(roster *self, ep_error *err) {
    ep_map *map = &self->map;
    if (find_rows(self, err) || read_series(self, &self->mapped, "pc", map->position, err) ||
        read_series(self, &self->mapped, "se", map->error, err) ||
        read_column(self, &self->mapped, "called", err))
        return 1;
    for (int64_t i = 0; i < map->count; i++) {
        map->entry[i].called = (int64_t)fmin(fmax(self->column[i], 0), INT32_MAX);
        if (isnan(ep_dense_row(map->position, i)[0]))
            ep_map_unplace(map, i, "too_few_calls");
    }
    return 0;
}

/* Another fit of the same members, or a projection of them, would list the same names. */
static int check_places(const roster *self, const ep_model *model, ep_error *err) {
    for (int64_t a = 0; a < model->axes; a++) {
        double sum = 0, size = 0;
        for (int64_t i = 0; i < self->map.count; i++) {
            double term = ep_dense_row(self->scores, i)[a] * ep_dense_row(self->map.position, i)[a];
            sum += isnan(term) ? 0 : term;
            size += isnan(term) ? 0 : fabs(term);
        }
        if (!(fabs(sum - model->axis[a].score_by_position) <= SAME_FIT * size))
            return ep_fail(err, "%s is from another fit", self->mapped.path);
    }
    return 0;
}

static void copy_place(const ep_map *from, int64_t i, ep_map *to, int64_t j) {
    size_t bytes = to->axes * sizeof(double);
    to->entry[j].role = from->entry[i].role;
    to->entry[j].reason = from->entry[i].reason;
    memcpy(ep_dense_row(to->position, j), ep_dense_row(from->position, i), bytes);
    memcpy(ep_dense_row(to->error, j), ep_dense_row(from->error, i), bytes);
}

static bool scores_agree(const double *a, const double *b, const ep_model *model) {
    for (int64_t axis = 0; axis < model->axes; axis++)
        if (!(fabs(a[axis] - b[axis]) <= SAME_SCORE * model->scale.radius))
            return false;
    return true;
}

/* Whether sample i, placed as a newcomer, shows the own noise that only this member can have. */
static bool shows_own_noise(const roster *self, const ep_projection *projection, int64_t member,
                            int64_t i) {
    const ep_model *model = &projection->model;
    double axes = (double)model->axes, from_score = 0, from_map = 0, way = 0;
    double unit =
        (double)model->markers / ((double)self->map.entry[member].called * model->scale.radius);
    const double *score = ep_dense_row(self->scores, member);
    const double *mapped = ep_dense_row(self->map.position, member);
    for (int64_t a = 0; a < model->axes; a++)
        way += pow(unit * score[a] - mapped[a], 2) / axes;
    for (int64_t a = 0; a < model->axes; a++) {
        double position = ep_dense_row(projection->map.position, i)[a];
        double variance = pow(ep_dense_row(projection->map.error, i)[a], 2) +
                          pow(ep_dense_row(self->map.error, member)[a], 2) +
                          DISCORD * DISCORD * way;
        from_score += pow(position - unit * score[a], 2) / variance;
        from_map += pow(position - mapped[a], 2) / variance;
    }
    return from_score <= axes + MOST_DEVIATIONS * sqrt(2 * axes) &&
           from_map - from_score >= LEAST_EVIDENCE;
}

/* PLINK joins the two IDs with _ in a VCF, and EIGENSOFT with a colon. `fid` may be NULL. */
static char *joined_name(ep_pool *pool, const char *fid, const char *iid) {
    char *name = ep_format(pool, "%s%s%s", fid ? fid : "", fid ? "_" : "", iid);
    for (char *at = name; at && (at = strchr(at, ':'));)
        *at = '_';
    return name;
}

static int index_members(roster *self, ep_error *err) {
    for (int64_t i = 0; i < 2 * self->map.count; i++) {
        EP_SCOPED ep_pool scratch = {0};
        const ep_map_entry *entry = &self->map.entry[i / 2];
        const char *name = joined_name(&scratch, i % 2 ? entry->fid : NULL, entry->iid);
        int64_t known = self->names.count, number;
        if (ep_pool_check(&scratch, err) || ep_names_intern(&self->names, name, &number, err))
            return 1;
        self->bearer[number] = number < known ? -1 : i / 2;
    }
    return 0;
}

/* Sets *member to the one with the sample's FID and IID, or else with its IID alone; or to -1. */
static int find_namesake(const roster *self, const ep_map_entry *entry, int64_t *member,
                         ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const char *names[] = {joined_name(&scratch, entry->fid, entry->iid),
                           joined_name(&scratch, NULL, entry->iid)};
    if (ep_pool_check(&scratch, err))
        return 1;
    *member = -1;
    for (int n = 0; n < EP_COUNT(names) && *member < 0; n++) {
        int64_t number = ep_names_find(&self->names, names[n]);
        *member = number < 0 ? -1 : self->bearer[number];
    }
    return 0;
}

static int recognise(roster *self, ep_projection *projection, ep_dense scores, ep_error *err) {
    ep_map *map = &projection->map;
    int64_t namesakes = 0;
    for (int64_t i = 0; i < map->count; i++) {
        ep_map_entry *entry = &map->entry[i];
        int64_t member;
        if (find_namesake(self, entry, &member, err))
            return 1;
        if (member < 0)
            continue;
        self->doubled[member] |= strcmp(entry->fid, self->map.entry[member].fid) == 0 &&
                                 strcmp(entry->iid, self->map.entry[member].iid) == 0;
        bool same_calls = scores_agree(ep_dense_row(scores, i), ep_dense_row(self->scores, member),
                                       &projection->model);
        if (!same_calls && !shows_own_noise(self, projection, member, i)) {
            namesakes += entry->role == EP_ROLE_PLACED;
            entry->reason = entry->role == EP_ROLE_PLACED ? "member_id_only" : entry->reason;
            continue;
        }
        copy_place(&self->map, member, map, i);
        if (!same_calls)
            entry->reason = "member_other_calls";
        if (!entry->group && self->map.entry[member].group)
            entry->group = ep_format(&map->pool, "%s", self->map.entry[member].group);
        self->given[member] = true;
    }
    if (namesakes > 0)
        ep_log_note(projection->grid.log,
                    "Samples that have a member's ID, but whose calls do not show them to be that "
                    "member, are placed as newcomers: %s here.",
                    ep_count_text(namesakes).text);
    return ep_pool_check(&map->pool, err);
}

static int keep_others(const roster *self, ep_projection *projection, ep_error *err) {
    ep_map *members = &projection->members;
    int64_t count = 0;
    for (int64_t i = 0; i < self->map.count; i++)
        count += !self->given[i];
    if (ep_map_start(members, count, self->map.axes, err))
        return 1;
    members->scale = projection->model.scale;
    for (int64_t i = 0, j = 0; i < self->map.count; i++) {
        const ep_map_entry *entry = &self->map.entry[i];
        if (self->given[i])
            continue;
        members->entry[j] = (ep_map_entry){
            .fid = ep_format(&members->pool, "%s", entry->fid),
            .iid = ep_format(&members->pool, "%s%s", entry->iid, self->doubled[i] ? ".member" : ""),
            .group = entry->group ? ep_format(&members->pool, "%s", entry->group) : NULL,
            .called = entry->called};
        copy_place(&self->map, i, members, j++);
    }
    return ep_pool_check(&members->pool, err);
}

int ep_overlap_find(ep_projection *projection, ep_dense scores, ep_error *err) {
    EP_CLEANUP(roster_free) roster self = {0};
    const char *scored = ep_beside_model(projection->settings.model, ".scores.tsv", &self.pool);
    const char *mapped = ep_beside_model(projection->settings.model, ".map.tsv", &self.pool);
    ep_error cause;
    if (ep_pool_check(&self.pool, err))
        return 1;
    if (!scored || (access(scored, F_OK) != 0 && access(mapped, F_OK) != 0))
        return 0;
    if (open_table(&self.scored, scored, &cause) || open_table(&self.mapped, mapped, &cause) ||
        read_scores(&self, &projection->model, &cause) || read_places(&self, &cause) ||
        check_places(&self, &projection->model, &cause)) {
        ep_log_note(
            projection->grid.log,
            "The fit's members are neither shown nor recognised, because of its tables: %s.",
            cause.message);
        return 0;
    }
    return index_members(&self, err) || recognise(&self, projection, scores, err) ||
           keep_others(&self, projection, err);
}
