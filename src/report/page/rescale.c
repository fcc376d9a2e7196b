#include "base/sizes.h"
#include "base/version.h"
#include "report/page/coordinates.h"
#include "report/page/pages.h"

#include <math.h>

enum { MOST_PAIRED = 200, NEIGHBOURS_SHOWN = 3, CHANGES_NAMED = 3 };

static int32_t nearest(const ep_rescaling *result, const ep_group_map *map, int64_t g) {
    return map->neighbour[g * result->neighbours].group;
}

static bool has_changed(const ep_rescaling *result, int64_t g) {
    return result->neighbours > 0 && result->table->group_size[g] > 0 &&
           nearest(result, &result->plain, g) != nearest(result, &result->rescaled, g);
}

static void say_changes(FILE *out, const ep_rescaling *result) {
    const ep_names *groups = &result->table->groups;
    fprintf(out, "Rescaling changes the nearest neighbour of %s of the %s groups",
            result->changed ? ep_count_text(result->changed).text : "none",
            ep_count_text(result->placed_groups).text);
    int64_t named = 0, most = result->changed > CHANGES_NAMED ? 1 : CHANGES_NAMED;
    for (int64_t g = 0; g < groups->count && named < most; g++)
        if (has_changed(result, g))
            fprintf(out, "%s %s is nearest to %s instead of %s",
                    named++                  ? ";"
                    : result->changed > most ? ". For example,"
                                             : ":",
                    groups->at[g], groups->at[nearest(result, &result->rescaled, g)],
                    groups->at[nearest(result, &result->plain, g)]);
    fputc('.', out);
}

static void say_rescaling(ep_page *page, const ep_rescaling *result) {
    FILE *out = page->finding.stream;
    if (result->neighbours > 0)
        say_changes(out, result);
    else
        fputs("The samples were rescaled. Distances between groups need two groups or more.", out);
    ep_say_origin(out, result->table);
    if (result->factor == 1)
        fprintf(out, "Coordinates are used as given, and the farthest is %.3g.", result->farthest);
    else
        fprintf(out, "Coordinates are first multiplied by %.4g, so that the farthest is %g.",
                result->factor, result->farthest);
    fputs(" Rescaled values are positions, not ancestry shares.", out);

    out = page->methods.stream;
    fputs("The coordinates of ", out);
    ep_say_table(out, result->table);
    fputs(" were rescaled by entropy with evenpca " EP_VERSION ", after Taleb, Zalloua, "
          "Elbassioni, Hatzikirou, Henschel and Platt (2025, “Informational rescaling of PCA maps "
          "with "
          "application to genetic distance”, Computational and Structural Biotechnology Journal "
          "27:48–56, doi:10.1016/j.csbj.2024.11.042). ",
          out);
    if (result->factor != 1)
        fprintf(out, "All were first multiplied by %.6g, which made the largest in size %g. ",
                result->factor, result->farthest);
    fputs("Each sample’s coordinate ρ on each axis was replaced by −sign(ρ) ln(1 − ρ²) / 2.", out);
    if (result->neighbours > 0)
        fputs(" Samples were then averaged within groups, and Euclidean distances were taken "
              "between the group centres.",
              out);
}

static json_t *rescaling_map(const ep_points *plotted, const ep_rescaling *result, int which) {
    const ep_group_map *map = which ? &result->rescaled : &result->plain;
    json_t *entry = ep_page_table_map(plotted, which, result->table);
    json_object_update_new(
        entry,
        json_pack("{ss so}", "title", which ? "Rescaled" : "Plain", "centres",
                  ep_points_group_rows(plotted, map->centre, result->table->axes, plotted->axes)));
    return entry;
}

/* The pairs of the largest groups, in the order (1, 0), (2, 0), (2, 1), ... */
static json_t *list_pairs(ep_page *page, const ep_points *plotted, const ep_rescaling *result) {
    int64_t groups = ep_min(plotted->listed, MOST_PAIRED), count = 0;
    double *plain = ep_alloc(&page->pool, groups * groups, sizeof *plain);
    double *rescaled = ep_alloc(&page->pool, groups * groups, sizeof *rescaled);
    if (!plain || !rescaled)
        return NULL;
    for (const int64_t *a = plotted->source; a < plotted->source + groups; a++)
        for (const int64_t *b = plotted->source; b < a; b++) {
            plain[count] = ep_centre_distance(result, &result->plain, *a, *b);
            rescaled[count++] = ep_centre_distance(result, &result->rescaled, *a, *b);
        }
    return json_pack("{sI so so}", "groups", (json_int_t)groups, "plain",
                     ep_page_column(plain, count), "rescaled", ep_page_column(rescaled, count));
}

static json_t *neighbours_on(const ep_points *plotted, const ep_rescaling *result,
                             const ep_group_map *map, int64_t g) {
    json_t *list = json_array();
    const ep_neighbour *near = map->neighbour + g * result->neighbours;
    for (int i = 0; i < ep_min(result->neighbours, NEIGHBOURS_SHOWN); i++)
        json_array_append_new(
            list, json_pack("[if]", (int)plotted->page_group[near[i].group], near[i].distance));
    return list;
}

static json_t *list_neighbours(const ep_points *plotted, const ep_rescaling *result) {
    json_t *list = json_array();
    for (const int64_t *g = plotted->source; g < plotted->source + plotted->listed; g++)
        json_array_append_new(list, json_pack("{so so sb}", "plain",
                                              neighbours_on(plotted, result, &result->plain, *g),
                                              "rescaled",
                                              neighbours_on(plotted, result, &result->rescaled, *g),
                                              "changed", has_changed(result, *g)));
    return list;
}

static json_t *reach_of(const ep_rescaling *result) {
    double low = NAN, high = NAN;
    for (int64_t i = 0; i < result->table->samples.count * result->table->axes; i++) {
        low = fmin(low, result->plain.position[i]);
        high = fmax(high, result->plain.position[i]);
    }
    return json_pack("[ff]", low, high);
}

int ep_write_rescaling_page(ep_output *output, const json_t *record, ep_log *log,
                            const ep_rescaling *result, ep_error *err) {
    EP_CLEANUP(ep_page_free) ep_page page = {0};
    ep_points plotted;
    if (ep_page_open(&page, output, record, log, err) ||
        ep_points_of_table(&plotted, &page, result->table, result->plain.position,
                           result->rescaled.position, NULL, 0, err) ||
        ep_points_publish(&plotted, &page, &result->table->groups, err))
        return 1;
    say_rescaling(&page, result);
    ep_page_set(
        &page, "maps",
        json_pack("[oo]", rescaling_map(&plotted, result, 0), rescaling_map(&plotted, result, 1)));
    ep_page_set(&page, "rescaling",
                json_pack("{so so so}", "reach", reach_of(result), "pairs",
                          list_pairs(&page, &plotted, result), "neighbours",
                          list_neighbours(&plotted, result)));
    return ep_page_write(&page, "Entropy rescaling", err);
}
