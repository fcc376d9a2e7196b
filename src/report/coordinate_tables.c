#include "report/coordinate_tables.h"

void ep_tsv_sample(ep_tsv *tsv, const ep_coordinates *table, int64_t i) {
    ep_tsv_text(tsv, table->samples.fid.at[i]);
    ep_tsv_text(tsv, table->samples.iid.at[i]);
    ep_tsv_text(tsv, table->group[i] < 0 ? "NA" : table->groups.at[table->group[i]]);
}

/* The plain_PC columns are also how readers know a rescaled table. */
static void put_axis_headings(ep_tsv *tsv, const ep_coordinates *table) {
    for (int k = 0; k < 2 * table->axes; k++) {
        char heading[32];
        snprintf(heading, sizeof heading, "%sPC%d", k < table->axes ? "" : "plain_",
                 table->axis[k % table->axes].number);
        ep_tsv_text(tsv, heading);
    }
}

static int write_rescaled(ep_output *output, const ep_rescaling *result, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, ".rescaled.tsv", "FID IID group", err))
        return 1;
    put_axis_headings(&tsv, table);
    ep_tsv_end_row(&tsv);
    for (int64_t i = 0; i < table->samples.count; i++) {
        ep_tsv_sample(&tsv, table, i);
        ep_tsv_numbers(&tsv, result->rescaled.position + i * table->axes, table->axes);
        ep_tsv_numbers(&tsv, result->plain.position + i * table->axes, table->axes);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}

static int write_centres(ep_output *output, const ep_rescaling *result, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, ".centres.tsv", "group", err))
        return 1;
    put_axis_headings(&tsv, table);
    ep_tsv_text(&tsv, "samples");
    ep_tsv_end_row(&tsv);
    for (int64_t g = 0; g < table->groups.count; g++) {
        ep_tsv_text(&tsv, table->groups.at[g]);
        ep_tsv_numbers(&tsv, result->rescaled.centre + g * table->axes, table->axes);
        ep_tsv_numbers(&tsv, result->plain.centre + g * table->axes, table->axes);
        ep_tsv_integer(&tsv, table->group_size[g]);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}

static int write_distances(ep_output *output, const ep_rescaling *result, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, ".distances.tsv", "group_a group_b plain rescaled", err))
        return 1;
    ep_tsv_end_row(&tsv);
    for (int64_t a = 0; a < table->groups.count; a++)
        for (int64_t b = a + 1; b < table->groups.count; b++) {
            if (table->group_size[a] == 0 || table->group_size[b] == 0)
                continue;
            ep_tsv_text(&tsv, table->groups.at[a]);
            ep_tsv_text(&tsv, table->groups.at[b]);
            ep_tsv_number(&tsv, ep_centre_distance(result, &result->plain, a, b));
            ep_tsv_number(&tsv, ep_centre_distance(result, &result->rescaled, a, b));
            ep_tsv_end_row(&tsv);
        }
    return 0;
}

static void put_neighbour(ep_tsv *tsv, const ep_coordinates *table, ep_neighbour neighbour) {
    ep_tsv_text(tsv, table->groups.at[neighbour.group]);
    ep_tsv_number(tsv, neighbour.distance);
}

static int write_neighbours(ep_output *output, const ep_rescaling *result, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, ".neighbours.tsv",
                    "group rank plain_neighbour plain rescaled_neighbour rescaled", err))
        return 1;
    ep_tsv_end_row(&tsv);
    for (int64_t g = 0; g < table->groups.count; g++)
        for (int rank = 0; table->group_size[g] > 0 && rank < result->neighbours; rank++) {
            ep_tsv_text(&tsv, table->groups.at[g]);
            ep_tsv_integer(&tsv, rank + 1);
            put_neighbour(&tsv, table, result->plain.neighbour[g * result->neighbours + rank]);
            put_neighbour(&tsv, table, result->rescaled.neighbour[g * result->neighbours + rank]);
            ep_tsv_end_row(&tsv);
        }
    return 0;
}

int ep_write_rescaling(ep_output *output, const ep_rescaling *result, ep_error *err) {
    return write_rescaled(output, result, err) || write_centres(output, result, err) ||
           write_distances(output, result, err) || write_neighbours(output, result, err);
}

static void end_share_header(ep_tsv *tsv, const ep_ancestry *result, const char *next,
                             const char *last) {
    for (int s = 0; s < result->sources; s++)
        ep_tsv_text(tsv, result->name[s]);
    ep_tsv_text(tsv, next);
    ep_tsv_text(tsv, last);
    ep_tsv_end_row(tsv);
}

int ep_write_ancestry(ep_output *output, const ep_ancestry *result, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, ".ancestry.tsv", "FID IID group", err))
        return 1;
    end_share_header(&tsv, result, "distance", "limit");
    for (int64_t i = 0; i < table->samples.count; i++) {
        ep_tsv_sample(&tsv, table, i);
        ep_tsv_numbers(&tsv, result->share + i * result->sources, result->sources);
        ep_tsv_number(&tsv, result->distance[i]);
        ep_tsv_number(&tsv, result->limit[i]);
        ep_tsv_end_row(&tsv);
    }
    if (ep_tsv_open(&tsv, output, ".ancestry_groups.tsv", "group", err))
        return 1;
    end_share_header(&tsv, result, "samples", "fitted");
    for (int64_t g = 0; g < table->groups.count; g++) {
        ep_tsv_text(&tsv, table->groups.at[g]);
        ep_tsv_numbers(&tsv, result->group_share + g * result->sources, result->sources);
        ep_tsv_integer(&tsv, table->group_size[g]);
        ep_tsv_integer(&tsv, result->group_fitted[g]);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}
