#include "analysis/map/map.h"

#include <math.h>

static void fill_markers(ep_model *model, const ep_whole_fit *whole) {
    const ep_markers *markers = &whole->fit->panel->dataset->markers;
#pragma omp parallel for schedule(static) if (model->markers > 1 << 16)
    for (int64_t used = 0; used < model->markers; used++) {
        int64_t j = whole->fit->panel->used_marker[used];
        model->marker[used] =
            (ep_model_marker){markers->chromosomes.at[markers->chromosome[j]], markers->id.at[j],
                              markers->counted.at[j], markers->other.at[j], markers->position[j]};
        float *row = ep_model_row(model, used);
        row[EP_MODEL_MEAN] = (float)whole->mean.at[used];
        row[EP_MODEL_SCALE] = (float)whole->scale.at[used];
        row[EP_MODEL_CENTRE] = (float)whole->centre.at[used];
        for (int64_t a = 0; a < model->axes; a++)
            row[EP_MODEL_LOADINGS + a] = (float)ep_dense_row(whole->loadings, used)[a];
    }
}

static void sum_members(ep_model *model, const ep_whole_fit *whole, const ep_map *map) {
    for (int64_t i = 0, member = 0; i < map->count; i++) {
        if (whole->fit->panel->selection.standing[i] != EP_MEMBER)
            continue;
        const double *score = ep_dense_row(whole->scores, member++);
        const double *position = ep_dense_row(map->position, i);
        for (int64_t a = 0; a < model->axes; a++) {
            model->axis[a].score_squares += score[a] * score[a];
            model->axis[a].score_by_position += isnan(position[a]) ? 0 : score[a] * position[a];
        }
    }
}

int ep_model_make(ep_model *model, const ep_whole_fit *whole, const ep_map *map, ep_error *err) {
    const ep_panel *panel = whole->fit->panel;
    const ep_fit *fit = whole->fit;
    *model = (ep_model){.axes = fit->axes,
                        .markers = panel->marker_count,
                        .input_markers = panel->dataset->markers.count,
                        .members = panel->member_count,
                        .personal = true,
                        .scale_rule = fit->scaling->rule,
                        .target = fit->weights->target.rule,
                        .noise_rule = fit->noise,
                        .trace = fit->trace,
                        .noise_edge = fit->noise_edge,
                        .scale = map->scale};
    model->axis = ep_alloc(&model->pool, model->axes, sizeof *model->axis);
    model->marker = ep_alloc(&model->pool, model->markers, sizeof *model->marker);
    model->numbers =
        ep_alloc(&model->pool, model->markers * (EP_MODEL_LOADINGS + model->axes), sizeof(float));
    if (ep_pool_check(&model->pool, err))
        return 1;
    for (int64_t g = 0; g < panel->dataset->group_count; g++)
        model->groups += panel->selection.group_members[g] > 0;
    for (int64_t a = 0; a < model->axes; a++) {
        const ep_axis *axis = &fit->axis[a];
        model->axis[a] = (ep_model_axis){.eigenvalue = axis->eigenvalue,
                                         .between_share = axis->between_share,
                                         .effective_samples = axis->effective_samples,
                                         .above_noise = axis->above_noise};
    }
    sum_members(model, whole, map);
    fill_markers(model, whole);
    return 0;
}
