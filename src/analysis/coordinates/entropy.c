#include "analysis/coordinates/entropy.h"

#include "base/sizes.h"
#include "format/tables/sample_rows.h"

#include <math.h>

double ep_entropy(double rho) {
    return copysign(-0.5 * log1p(-rho * rho), rho);
}

double ep_centre_distance(const ep_rescaling *result, const ep_group_map *map, int64_t a,
                          int64_t b) {
    int axes = result->table->axes;
    return ep_distance(map->centre + a * axes, map->centre + b * axes, axes);
}

static double farthest_of(const double *values, int64_t count) {
    double farthest = 0;
    for (int64_t i = 0; i < count; i++)
        farthest = fmax(farthest, fabs(values[i]));
    return farthest;
}

static int refuse_outside(const ep_coordinates *table, double farthest, ep_error *err) {
    ep_examples outside = {0};
    for (int64_t i = 0; i < table->samples.count; i++)
        if (farthest_of(table->position + i * table->axes, table->axes) >= 1)
            ep_examples_add(&outside, table->samples.iid.at[i]);
    return ep_fail(err,
                   "in %s, %s of %s samples lie outside (-1, 1), where the entropy curve has no "
                   "value: %s; the farthest coordinate is %.4g. Give --edge RHO, such as --edge "
                   "0.95, to scale the axes first so that it becomes RHO",
                   table->samples.path, ep_count_text(outside.count).text,
                   ep_count_text(table->placed).text, outside.text, farthest);
}

/* Of equally near groups, the one that comes first in the table wins. */
static void find_neighbours(const ep_rescaling *result, ep_group_map *map, int64_t g) {
    const ep_coordinates *table = result->table;
    ep_neighbour *nearest = map->neighbour + g * result->neighbours;
    int held = 0;
    for (int32_t other = 0; other < table->groups.count; other++) {
        if (other == g || table->group_size[other] == 0)
            continue;
        double distance = ep_centre_distance(result, map, g, other);
        int place = held;
        held += held < result->neighbours;
        for (; place > 0 && distance < nearest[place - 1].distance; place--)
            if (place < held)
                nearest[place] = nearest[place - 1];
        if (place < held)
            nearest[place] = (ep_neighbour){other, distance};
    }
}

static int allocate(ep_rescaling *result, ep_group_map *map, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_pool *pool = &result->pool;
    int64_t groups = table->groups.count;
    map->position = ep_alloc(pool, table->samples.count * table->axes, sizeof *map->position);
    map->centre = ep_alloc(pool, groups * table->axes, sizeof *map->centre);
    map->neighbour = ep_alloc(pool, groups * result->neighbours, sizeof *map->neighbour);
    return ep_pool_check(pool, err);
}

static int compare_groups(ep_rescaling *result, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_group_map *plain = &result->plain, *rescaled = &result->rescaled;
    int64_t *counted = ep_alloc(&result->pool, table->groups.count, sizeof *counted);
    if (ep_pool_check(&result->pool, err))
        return 1;
    ep_group_means(table, plain->position, table->axes, plain->centre, counted);
    ep_group_means(table, rescaled->position, table->axes, rescaled->centre, counted);
    for (int64_t g = 0; result->neighbours > 0 && g < table->groups.count; g++) {
        if (counted[g] == 0)
            continue;
        find_neighbours(result, plain, g);
        find_neighbours(result, rescaled, g);
        int64_t first = g * result->neighbours;
        result->changed += plain->neighbour[first].group != rescaled->neighbour[first].group;
    }
    return 0;
}

int ep_rescale(ep_rescaling *result, const ep_coordinates *table, double edge, ep_error *err) {
    int64_t values = table->samples.count * table->axes;
    double farthest = farthest_of(table->position, values);
    bool scaled = !isnan(edge);
    *result = (ep_rescaling){.table = table,
                             .factor = scaled ? edge / farthest : 1,
                             .farthest = scaled ? edge : farthest};
    if (!scaled && farthest >= 1)
        return refuse_outside(table, farthest, err);
    if (!isfinite(result->factor))
        return ep_fail(err,
                       "every coordinate in %s is 0 on these axes, so --edge cannot scale them",
                       table->samples.path);
    if (table->groups.count > EP_MOST_RESCALED_GROUPS)
        return ep_fail(err,
                       "%s groups are too many for a table of all pairs; the limit is %s. Give "
                       "coarser groups with --groups or --group-column",
                       ep_count_text(table->groups.count).text,
                       ep_count_text(EP_MOST_RESCALED_GROUPS).text);
    for (int64_t g = 0; g < table->groups.count; g++)
        result->placed_groups += table->group_size[g] > 0;
    result->neighbours = ep_int(ep_min(EP_MOST_NEIGHBOURS, ep_max(result->placed_groups - 1, 0)));
    if (allocate(result, &result->plain, err) || allocate(result, &result->rescaled, err))
        return 1;

    /* Individuals first, and only then their means: the curve is not linear. */
    for (int64_t i = 0; i < values; i++) {
        double rho = scaled ? table->position[i] / farthest * edge : table->position[i];
        result->plain.position[i] = rho;
        result->rescaled.position[i] = ep_entropy(rho);
    }
    return compare_groups(result, err);
}

void ep_rescaling_free(ep_rescaling *result) {
    ep_pool_free(&result->pool);
}
