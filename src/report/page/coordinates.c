#include "report/page/coordinates.h"

#include "base/sizes.h"

#include <math.h>

json_t *ep_page_table_map(const ep_points *plotted, int map, const ep_coordinates *table) {
    json_t *axes = json_array();
    for (int64_t a = 0; a < plotted->axes; a++)
        json_array_append_new(axes, ep_page_axis(table->axis[a].number, NAN));
    return ep_points_map(plotted, map, axes);
}

void ep_say_table_axes(FILE *out, const ep_coordinates *table) {
    bool in_a_run = table->axes > 2;
    for (int a = 1; a < table->axes; a++)
        in_a_run &= table->axis[a].number == table->axis[0].number + a;
    if (in_a_run)
        fprintf(out, "PC%d to PC%d", table->axis[0].number, table->axis[table->axes - 1].number);
    for (int a = 0; a < table->axes && !in_a_run; a++)
        fprintf(out, "%sPC%d", ep_say_between(a, table->axes), table->axis[a].number);
}

void ep_say_table(FILE *out, const ep_coordinates *table) {
    int64_t groups = 0;
    for (int64_t g = 0; g < table->groups.count; g++)
        groups += table->group_size[g] > 0;
    ep_say_count(out, table->placed, "sample");
    if (groups > 0) {
        fputs(" in ", out);
        ep_say_count(out, groups, "group");
    }
    fputs(" on ", out);
    ep_say_table_axes(out, table);
}

void ep_say_origin(FILE *out, const ep_coordinates *table) {
    fputs("\nThe map has ", out);
    ep_say_table(out, table);
    fprintf(out, ", from %s. ", table->samples.path);
    if (table->placed < table->samples.count) {
        fputs("It leaves out ", out);
        ep_say_count(out, table->samples.count - table->placed, "sample");
        fputs(" without coordinates. ", out);
    }
}
