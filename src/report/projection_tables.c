#include "report/projection_tables.h"

#include "analysis/map/placement.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "report/fit_summary.h"
#include "report/map_tables.h"

#include <string.h>

static void copy_entries(const ep_map *from, ep_map *to, int64_t first) {
    if (from->count == 0)
        return;
    memcpy(to->entry + first, from->entry, from->count * sizeof *from->entry);
    ep_dense_copy(from->position, ep_dense_rows(to->position, first, from->count));
    ep_dense_copy(from->error, ep_dense_rows(to->error, first, from->count));
}

/* The columns of the fit's table that the model holds. They tell later commands the axes' worth. */
static int write_variance(ep_output *output, const ep_model *model, ep_error *err) {
    const ep_model_axis *axis = model->axis;
    ep_table table = {model->axes,
                      {{.name = "PC", .kind = EP_COLUMN_RANK},
                       {EP_FIELD("eigenvalue", PRECISE, axis, eigenvalue)},
                       {EP_FIELD("between_share", NUMBER, axis, between_share)},
                       {EP_FIELD("effective_samples", NUMBER, axis, effective_samples)},
                       {EP_FIELD("above_noise", FLAG, axis, above_noise)}}};
    return ep_table_write(output, ".variance.tsv", &table, err);
}

static int write_covariates(ep_output *output, const ep_projection *projection, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_model *model = &projection->model;
    double *length = ep_alloc(&scratch, model->axes, sizeof *length);
    for (int64_t a = 0; length && a < model->axes; a++)
        length[a] = ep_axis_length(model->axis[a].score_squares, model->axis[a].score_by_position,
                                   model->scale.radius);
    return ep_pool_check(&scratch, err) ||
           ep_write_covariates(output, &projection->map, length, err);
}

int ep_write_projection(ep_output *output, const ep_projection *projection, bool evec,
                        ep_error *err) {
    EP_CLEANUP(ep_map_free) ep_map joint = {0};
    const ep_map *map = &projection->map, *members = &projection->members;
    if (ep_map_start(&joint, members->count + map->count, map->axes, err))
        return 1;
    copy_entries(members, &joint, 0);
    copy_entries(map, &joint, members->count);
    return ep_write_map(output, ".map.tsv", map, err) ||
           write_covariates(output, projection, err) ||
           write_variance(output, &projection->model, err) ||
           (members->entry && ep_write_map(output, ".joint.tsv", &joint, err)) ||
           (evec && ep_write_evec(output, &joint, &projection->model, err));
}

static void list_cases(FILE *stream, const char *heading, const ep_match *match, int first,
                       int end) {
    const char *joint = heading;
    for (int c = first; c < end; c++)
        if (match->cases[c] > 0) {
            fprintf(stream, "%s%s %s", joint, ep_count_text(match->cases[c]).text,
                    ep_match_reasons[c].words);
            joint = ", ";
        }
    if (joint != heading)
        fputc('\n', stream);
}

void ep_summarise_projection(FILE *stream, const ep_projection *projection) {
    const ep_model *model = &projection->model;
    const ep_match *match = &projection->match;
    ep_summarise_input(stream, &projection->settings.input, projection->format);
    fprintf(stream, "Model    %s: %d %s from %s members\n", projection->settings.model,
            (int)model->axes, model->axes == 1 ? "axis" : "axes",
            ep_count_text(model->members).text);
    fprintf(stream, "Markers  %s of the model's %s match, by %s\n",
            ep_count_text(match->matched).text, ep_count_text(model->markers).text,
            match->by_id ? "ID and alleles" : "position and alleles");
    list_cases(stream, "Used     ", match, EP_MATCH_SAME, EP_MATCH_AMBIGUOUS);
    list_cases(stream, "Dropped  ", match, EP_MATCH_AMBIGUOUS, EP_MATCH_CASES);
    ep_summarise_map(stream, &projection->map);
}

void ep_record_projection(json_t *record, const ep_projection *projection) {
    const ep_match *match = &projection->match;
    json_t *cases = json_pack("{ss sb}", "by", match->by_id ? "id" : "position", "strands_differ",
                              match->strands_differ);
    for (int c = 0; c < EP_MATCH_CASES; c++)
        json_object_set_new(cases, ep_match_reasons[c].key, json_integer(match->cases[c]));
    json_t *counts = json_pack("{sI sI sI sI}", "samples", (json_int_t)projection->samples.count,
                               "markers", (json_int_t)projection->markers.count, "model_markers",
                               (json_int_t)projection->model.markers, "markers_used",
                               (json_int_t)match->matched);
    json_object_update_new(
        record, json_pack("{ss so so so s{si si sI} ss}", "format", projection->format, "counts",
                          counts, "match", cases, "map", ep_record_map(&projection->map), "grid",
                          "rows", projection->grid.rows, "columns", projection->grid.columns,
                          "block", (json_int_t)projection->block, "kernel", projection->kernel));
}
