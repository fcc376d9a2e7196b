#include "report/fit_tables.h"

#include "report/map_tables.h"
#include "report/tsv.h"

#include <math.h>

ep_table ep_variance_table(const ep_axis *axis, int64_t count) {
    return (ep_table){count,
                      {{.name = "PC", .kind = EP_COLUMN_RANK},
                       {EP_FIELD("eigenvalue", PRECISE, axis, eigenvalue)},
                       {EP_FIELD("proportion", NUMBER, axis, proportion)},
                       {EP_FIELD("cumulative", NUMBER, axis, cumulative)},
                       {EP_FIELD("between_share", NUMBER, axis, between_share)},
                       {EP_FIELD("effective_samples", NUMBER, axis, effective_samples)},
                       {EP_FIELD("above_noise", FLAG, axis, above_noise)},
                       {EP_FIELD("residual", NUMBER, axis, residual)},
                       {EP_FIELD("eigenvalue_sampled", PRECISE, axis, eigenvalue_sampled)},
                       {EP_FIELD("p_value", NUMBER, axis, p_value)},
                       {EP_FIELD("batch_share", NUMBER, axis, batch_share)}}};
}

ep_table ep_scores_table(const ep_whole_fit *whole) {
    const ep_samples *samples = &whole->fit->panel->dataset->samples;
    return (ep_table){whole->scores.rows,
                      {{EP_ARRAY("FID", TEXT, samples->fid.at), .index = whole->sample},
                       {EP_ARRAY("IID", TEXT, samples->iid.at), .index = whole->sample},
                       {EP_ARRAY("group", TEXT, whole->group)},
                       {EP_ARRAY("weight", PRECISE, whole->weight.at)},
                       ep_column_series("PC", whole->scores)}};
}

ep_table ep_loadings_table(const ep_whole_fit *whole) {
    const ep_markers *markers = &whole->fit->panel->dataset->markers;
    const int64_t *used = whole->fit->panel->used_marker;
    return (ep_table){whole->loadings.rows,
                      {{EP_ARRAY("CHROM", TEXT, whole->chromosome)},
                       {EP_ARRAY("POS", INTEGER, markers->position), .index = used},
                       {EP_ARRAY("ID", TEXT, markers->id.at), .index = used},
                       {EP_ARRAY("counted", TEXT, markers->counted.at), .index = used},
                       {EP_ARRAY("other", TEXT, markers->other.at), .index = used},
                       {EP_ARRAY("mean", NUMBER, whole->mean.at)},
                       {EP_ARRAY("scale", NUMBER, whole->scale.at)},
                       ep_column_series("PC", whole->loadings)}};
}

int ep_write_variance(ep_output *output, const char *suffix, const ep_fit *fit, ep_error *err) {
    ep_table table = ep_variance_table(fit->axis, fit->axes);
    return ep_table_write(output, suffix, &table, err);
}

int ep_write_scores(ep_output *output, const char *suffix, const ep_whole_fit *whole,
                    ep_error *err) {
    ep_table table = ep_scores_table(whole);
    return ep_table_write(output, suffix, &table, err);
}

int ep_write_loadings(ep_output *output, const char *suffix, const ep_whole_fit *whole,
                      ep_error *err) {
    ep_table table = ep_loadings_table(whole);
    return ep_table_write(output, suffix, &table, err);
}

/* Sets each axis's length over the members. */
static void measure_axes(const ep_whole_fit *whole, const ep_map *map, double *length) {
    for (int64_t a = 0; a < map->axes; a++) {
        double squares = 0, products = 0;
        for (int64_t i = 0; i < whole->scores.rows; i++) {
            double score = ep_dense_row(whole->scores, i)[a],
                   position = ep_dense_row(map->position, whole->sample[i])[a];
            squares += score * score;
            products += isnan(position) ? 0 : score * position;
        }
        length[a] = ep_axis_length(squares, products, map->scale.radius);
    }
}

/* PLINK's own vectors: the scores, at unit length. */
static int write_unit_scores(ep_output *output, const ep_whole_fit *whole, const ep_map *map,
                             ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_dense scores = whole->scores, unit = ep_dense_new(&scratch, scores.rows, scores.columns);
    double *squared = ep_alloc(&scratch, scores.columns, sizeof *squared);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0; i < scores.rows; i++)
        for (int64_t a = 0; a < scores.columns; a++)
            squared[a] += pow(ep_dense_row(scores, i)[a], 2);
    for (int64_t i = 0; i < scores.rows; i++)
        for (int64_t a = 0; a < scores.columns; a++)
            ep_dense_row(unit, i)[a] = ep_dense_row(scores, i)[a] / sqrt(squared[a]);
    return ep_write_eigenvec(output, map, whole->sample, unit, err);
}

int ep_write_plink(ep_output *output, const ep_whole_fit *whole, const ep_map *map, bool plain,
                   ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = whole->fit->panel;
    double *length = ep_alloc(&scratch, map->axes, sizeof *length);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0; i < map->count; i++)
        plain = plain && map->entry[i].role != EP_ROLE_PLACED;
    measure_axes(whole, map, length);
    ep_tsv tsv;
    if (ep_write_covariates(output, map, plain ? NULL : length, err) ||
        (plain && write_unit_scores(output, whole, map, err)) ||
        ep_tsv_open(&tsv, output, ".eigenval", "", err))
        return 1;
    for (int64_t a = 0; a < whole->fit->axes; a++) {
        ep_tsv_precise(&tsv, whole->fit->axis[a].eigenvalue * (double)panel->member_count /
                                 (double)panel->marker_count);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}
