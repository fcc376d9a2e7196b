#include "report/page/points.h"

#include "base/sizes.h"
#include "report/page/thinning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DOTS = 25000, DOT_BYTES = 5000000, MOST_GROUPS = 2000, MOST_UNPLACED = 2000 };

static void add_unplaced(ep_points *plotted, ep_page *page, ep_unplaced sample) {
    if (plotted->unplaced_count == 0)
        plotted->unplaced = ep_alloc(&page->pool, MOST_UNPLACED, sizeof *plotted->unplaced);
    if (plotted->unplaced && plotted->unplaced_count < MOST_UNPLACED)
        plotted->unplaced[plotted->unplaced_count] = sample;
    plotted->unplaced_count++;
}

int ep_points_add_map(ep_points *plotted, ep_page *page, const ep_map *map, int64_t markers,
                      ep_names *groups, ep_error *err) {
    plotted->dot =
        ep_grow(&page->pool, plotted->dot, plotted->count + map->count, sizeof *plotted->dot);
    if (ep_pool_check(&page->pool, err))
        return 1;
    for (int64_t i = 0; i < map->count; i++) {
        const ep_map_entry *entry = &map->entry[i];
        int64_t group = -1;
        float called = (float)entry->called / (float)markers;
        if (entry->role == EP_ROLE_UNPLACED) {
            add_unplaced(
                plotted, page,
                (ep_unplaced){entry->fid, entry->iid, entry->reason, entry->group, called});
            continue;
        }
        if (entry->group && ep_names_intern(groups, entry->group, &group, err))
            return 1;
        bool placed = entry->role == EP_ROLE_PLACED;
        plotted->dot[plotted->count++] = (ep_dot){.fid = entry->fid,
                                                  .iid = entry->iid,
                                                  .reason = entry->reason,
                                                  .position = {ep_dense_row(map->position, i)},
                                                  .error = {ep_dense_row(map->error, i)},
                                                  .called = called,
                                                  .group = (int32_t)group,
                                                  .placed = placed};
        plotted->has_errors |= ep_dense_row(map->error, i)[0] > 0;
    }
    return ep_pool_check(&page->pool, err);
}

static void add_table_errors(ep_points *plotted, ep_page *page, const ep_coordinates *table) {
    for (int64_t i = 0; i < table->samples.count; i++)
        plotted->has_errors |= ep_coordinate_error(table, i, 0) > 0;
    ep_dense errors =
        ep_dense_new(&page->pool, plotted->has_errors * plotted->count, plotted->axes);
    for (int64_t i = 0, row = 0; errors.at && row < errors.rows; i++) {
        if (isnan(table->position[i * table->axes]))
            continue;
        for (int64_t a = 0; a < errors.columns; a++)
            ep_dense_row(errors, row)[a] = table->error[a * table->samples.count + i];
        plotted->dot[row].error[0] = ep_dense_row(errors, row);
        row++;
    }
}

int ep_points_of_table(ep_points *plotted, ep_page *page, const ep_coordinates *table,
                       const double *position, const double *second, const double *detail,
                       int64_t width, ep_error *err) {
    *plotted = (ep_points){.dot = ep_alloc(&page->pool, table->samples.count, sizeof *plotted->dot),
                           .maps = second ? 2 : 1,
                           .distinct_maps = 1,
                           .axes = ep_min(table->axes, EP_PAGE_AXES),
                           .details = width};
    if (ep_pool_check(&page->pool, err))
        return 1;
    for (int64_t i = 0; i < table->samples.count; i++) {
        int64_t row = i * table->axes;
        if (!isnan(position[row]))
            plotted->dot[plotted->count++] =
                (ep_dot){.fid = table->samples.fid.at[i],
                         .iid = table->samples.iid.at[i],
                         .position = {position + row, second ? second + row : NULL},
                         .detail = detail ? detail + i * width : NULL,
                         .called = NAN,
                         .group = table->group[i]};
        else
            add_unplaced(
                plotted, page,
                (ep_unplaced){table->samples.fid.at[i], table->samples.iid.at[i], NULL,
                              table->group[i] < 0 ? NULL : table->groups.at[table->group[i]], NAN});
    }
    if (!second)
        add_table_errors(plotted, page, table);
    return ep_pool_check(&page->pool, err);
}

typedef struct {
    int64_t source, size, members;
} tally;

static int larger_first(const void *left, const void *right) {
    const tally *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->source < b->source ? -1 : 1;
}

static json_t *group_entry(const char *name, bool named, tally counts) {
    return json_pack("{so sb sI sI}", "name", ep_json_text(name), "named", named, "size",
                     (json_int_t)counts.size, "members", (json_int_t)counts.members);
}

/* Lists the groups from the largest down, and gives the dots the page's numbers for them. */
static int publish_groups(ep_points *plotted, ep_page *page, const ep_names *names, ep_error *err) {
    tally *counts = ep_alloc(&page->pool, names->count + 1, sizeof *counts), others = {0};
    plotted->source = ep_alloc(&page->pool, MOST_GROUPS, sizeof *plotted->source);
    plotted->page_group = ep_alloc(&page->pool, names->count, sizeof *plotted->page_group);
    if (ep_pool_check(&page->pool, err))
        return 1;
    for (int64_t g = 0; g < names->count; g++)
        counts[g].source = g;
    for (const ep_dot *dot = plotted->dot; dot < plotted->dot + plotted->count; dot++) {
        tally *own = &counts[dot->group < 0 ? names->count : dot->group];
        own->size++;
        own->members += !dot->placed;
    }
    qsort(counts, names->count, sizeof *counts, larger_first);
    json_t *list = json_array();
    for (int64_t g = 0; g < names->count; g++) {
        int64_t source = counts[g].source;
        plotted->page_group[source] = (int32_t)plotted->listed;
        if (g < MOST_GROUPS && counts[g].size > 0) {
            plotted->source[plotted->listed++] = source;
            json_array_append_new(list, group_entry(names->at[source], true, counts[g]));
        } else {
            others.size += counts[g].size;
            others.members += counts[g].members;
        }
    }
    json_array_append_new(list, group_entry("(other groups)", false, others));
    json_array_append_new(list, group_entry(plotted->listed ? "(no group)" : "All samples", false,
                                            counts[names->count]));
    ep_page_set(page, "groups", list);
    for (ep_dot *dot = plotted->dot; dot < plotted->dot + plotted->count; dot++)
        dot->group =
            dot->group < 0 ? (int32_t)plotted->listed + 1 : plotted->page_group[dot->group];
    return 0;
}

/* Empty where the FID repeats the IID. */
static const char *family_of(const char *fid, const char *iid) {
    return strcmp(fid, iid) == 0 ? "" : fid;
}

static int64_t room_for_dots(const ep_points *plotted) {
    int sets = plotted->maps + plotted->has_errors * plotted->distinct_maps;
    double letters = 0, columns = (double)(sets * plotted->axes + plotted->details + 1);
    for (const ep_dot *dot = plotted->dot; dot < plotted->dot + plotted->count; dot++)
        letters += (double)(strlen(family_of(dot->fid, dot->iid)) + strlen(dot->iid));
    double each = letters / (double)ep_max(plotted->count, 1) + 15 + columns * 8 / 3;
    return ep_min(MOST_DOTS, (int64_t)(DOT_BYTES / each));
}

/* Texts that many samples share are listed once. */
typedef struct {
    ep_page *page;
    ep_names names;
} vocabulary;

static void vocabulary_free(vocabulary *words) {
    ep_names_free(&words->names);
}

static json_t *number_of(vocabulary *words, const char *text) {
    return json_integer(ep_page_intern(words->page, &words->names, text ? text : ""));
}

static json_t *list_words(const vocabulary *words) {
    return ep_json_texts(words->names.at, words->names.count);
}

static json_t *list_batches(const ep_points *plotted, ep_page *page) {
    EP_CLEANUP(vocabulary_free) vocabulary batches = {.page = page};
    json_t *of_sample = json_array();
    for (int64_t i = 0; i < plotted->count; i++)
        json_array_append_new(of_sample, number_of(&batches, plotted->dot[i].batch));
    return json_pack("{so so}", "names", list_words(&batches), "of_sample", of_sample);
}

static json_t *list_samples(const ep_points *plotted, int64_t total, vocabulary *reasons) {
    EP_SCOPED ep_pool scratch = {0};
    char *placed = ep_alloc(&scratch, plotted->count + 1, 1);
    char *outlier = ep_alloc(&scratch, plotted->count + 1, 1);
    double *called = ep_alloc(&scratch, plotted->count, sizeof *called);
    if (!placed || !outlier || !called)
        return NULL;
    json_t *fid = json_array(), *iid = json_array(), *group = json_array(), *reason = json_array();
    for (int64_t i = 0; i < plotted->count; i++) {
        const ep_dot *dot = &plotted->dot[i];
        json_array_append_new(fid, ep_json_text(family_of(dot->fid, dot->iid)));
        json_array_append_new(iid, ep_json_text(dot->iid));
        json_array_append_new(group, json_integer(dot->group));
        json_array_append_new(reason, number_of(reasons, dot->reason));
        placed[i] = dot->placed ? '1' : '0';
        outlier[i] = dot->outlier ? '1' : '0';
        called[i] = dot->called;
    }
    return json_pack("{sI so so so so ss ss so}", "total", (json_int_t)total, "fid", fid, "iid",
                     iid, "group", group, "reason", reason, "placed", placed, "outlier", outlier,
                     "called", ep_page_column(called, plotted->count));
}

static json_t *list_unplaced(const ep_points *plotted, vocabulary *reasons) {
    json_t *fid = json_array(), *iid = json_array(), *group = json_array(), *reason = json_array();
    double called[MOST_UNPLACED];
    int64_t count = ep_min(plotted->unplaced_count, MOST_UNPLACED);
    for (int64_t i = 0; i < count; i++) {
        const ep_unplaced *sample = &plotted->unplaced[i];
        json_array_append_new(fid, ep_json_text(family_of(sample->fid, sample->iid)));
        json_array_append_new(iid, ep_json_text(sample->iid));
        json_array_append_new(group, ep_json_text(sample->group ? sample->group : ""));
        json_array_append_new(reason, number_of(reasons, sample->reason));
        called[i] = sample->called;
    }
    return json_pack("{sI so so so so so}", "total", (json_int_t)plotted->unplaced_count, "fid",
                     fid, "iid", iid, "group", group, "reason", reason, "called",
                     ep_page_column(called, count));
}

int ep_points_publish(ep_points *plotted, ep_page *page, const ep_names *groups, ep_error *err) {
    int64_t total = plotted->count;
    if (publish_groups(plotted, page, groups, err) ||
        ep_points_thin(plotted, room_for_dots(plotted), &page->named, err))
        return 1;
    EP_CLEANUP(vocabulary_free) vocabulary reasons = {.page = page};
    ep_page_set(page, "samples", list_samples(plotted, total, &reasons));
    ep_page_set(page, "unplaced", list_unplaced(plotted, &reasons));
    ep_page_set(page, "reasons", list_words(&reasons));
    if (plotted->has_batches)
        ep_page_set(page, "batches", list_batches(plotted, page));
    return 0;
}

typedef enum { POSITIONS, ERRORS, DETAILS } row_kind;

static json_t *columns_of(const ep_points *plotted, row_kind kind, int map, int64_t width) {
    EP_SCOPED ep_pool scratch = {0};
    double *values = ep_alloc(&scratch, plotted->count, sizeof *values);
    json_t *columns = values ? json_array() : NULL;
    for (int64_t a = 0; columns && a < width; a++) {
        for (int64_t i = 0; i < plotted->count; i++) {
            const ep_dot *dot = &plotted->dot[i];
            const double *row = kind == POSITIONS ? dot->position[map]
                                : kind == ERRORS  ? dot->error[map]
                                                  : dot->detail;
            values[i] = row ? row[a] : NAN;
        }
        json_array_append_new(columns, ep_page_column(values, plotted->count));
    }
    return columns;
}

json_t *ep_points_map(const ep_points *plotted, int map, json_t *axes) {
    bool has_errors = plotted->has_errors && map < plotted->distinct_maps;
    return json_pack("{so so so}", "axes", axes, "position",
                     columns_of(plotted, POSITIONS, map, plotted->axes), "error",
                     has_errors ? columns_of(plotted, ERRORS, map, plotted->axes) : json_null());
}

json_t *ep_points_details(const ep_points *plotted) {
    return columns_of(plotted, DETAILS, 0, plotted->details);
}

json_t *ep_points_group_rows(const ep_points *plotted, const double *rows, int64_t stride,
                             int64_t width) {
    json_t *array = json_array();
    for (int64_t g = 0; g < plotted->listed; g++)
        json_array_append_new(array, ep_page_numbers(rows + plotted->source[g] * stride, width));
    return array;
}
