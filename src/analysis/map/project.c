#include "analysis/map/project.h"

#include "analysis/dataset/samples.h"
#include "analysis/likelihood/model_priors.h"
#include "analysis/map/blocks.h"
#include "analysis/map/placement.h"
#include "analysis/map/streaming.h"
#include "format/tables/labels.h"

#include <math.h>
#include <string.h>

/* Collective. Every rank gets the numbers, since it cannot know yet which markers it will see. */
static int load_model(ep_model *model, const char *path, const ep_comm *comm, ep_error *err) {
    double started = ep_now();
    int failed = comm->rank == 0 && (ep_model_read(model, path, err) ||
                                     ep_model_check_use(model, path, comm->log, err));
    ep_log_io(comm->log, started);
    if (ep_comm_agree(comm, failed, err))
        return 1;
    ep_comm_bcast(comm, &model->axes, sizeof model->axes);
    ep_comm_bcast(comm, &model->markers, sizeof model->markers);
    ep_comm_bcast(comm, &model->scale, sizeof model->scale);
    int64_t count = model->markers * (EP_MODEL_LOADINGS + model->axes);
    if (comm->rank != 0)
        model->numbers = ep_alloc(&model->pool, count, sizeof *model->numbers);
    if (ep_comm_check(comm, &model->pool, err))
        return 1;
    ep_comm_bcast(comm, model->numbers, count * (int64_t)sizeof *model->numbers);
    return 0;
}

/* Rank 0. */
static int read_groups(ep_projection *projection, int32_t **group, ep_log *log, ep_error *err) {
    const ep_project_settings *settings = &projection->settings;
    *group = ep_alloc(&projection->pool, projection->samples.count, sizeof **group);
    return ep_pool_check(&projection->pool, err) ||
           ep_groups_read(settings->groups, settings->group_column, &projection->samples,
                          &projection->groups, *group, log, err);
}

/* The scores that the samples would have had in the fit, where a missing call counts as -centre.
 * After them come the sums that a pairwise fit would have solved for its scores.
 * `lacking` is zeroed work space for one row. */
static void find_scores(const ep_model *model, ep_dense sums, double *lacking, ep_dense scores) {
    for (int64_t j = 0; j < model->markers; j++) {
        const float *row = ep_model_row(model, j);
        for (int64_t a = 0; a < model->axes; a++)
            lacking[a] += (double)row[EP_MODEL_CENTRE] * row[EP_MODEL_LOADINGS + a];
    }
    for (int64_t i = 0; i < sums.rows; i++) {
        const double *row = ep_dense_row(sums, i), *called = ep_sums_centre(row, model->axes);
        for (int64_t a = 0; a < model->axes; a++)
            ep_dense_row(scores, i)[a] = row[EP_SUM_AXES + a] - (lacking[a] - called[a]);
        memcpy(ep_dense_row(scores, i) + model->axes, row + EP_SUM_AXES, model->axes * sizeof *row);
    }
}

/* Completes each sample's tallies from its sums and its position. A sample without a position
 * leaves all of its squares unexplained. */
static void finish_tallies(const ep_model *model, ep_dense sums, ep_dense results,
                           ep_dense tallies) {
    for (int64_t i = 0; i < sums.rows; i++) {
        const double *row = ep_dense_row(sums, i);
        const double *position = ep_dense_row(results, i) + EP_RESULT_AXES;
        double *tally = ep_dense_row(tallies, i);
        tally[EP_TALLY_CALLS] = row[EP_SUM_CALLED];
        tally[EP_TALLY_HETEROZYGOUS] = row[EP_SUM_HETEROZYGOUS];
        for (int64_t a = 0; a < model->axes && !isnan(position[a]); a++)
            tally[EP_TALLY_EXPLAINED] += model->scale.radius * position[a] * row[EP_SUM_AXES + a];
        tally[EP_TALLY_RESIDUAL] = row[EP_SUM_SQUARES] - tally[EP_TALLY_EXPLAINED];
    }
}

/* Collective. Starts the map, and gives rank 0 everyone's scores and tallies. */
static int place(ep_projection *projection, ep_streamed *streamed, int64_t count, ep_dense *tallies,
                 ep_error *err) {
    const ep_grid *grid = &projection->grid;
    const ep_model *model = &projection->model;
    ep_placer placer = {.axes = model->axes, .markers = model->markers, .scale = model->scale};
    placer.leading = ep_grid_is_root(grid) ? ep_leading_axes(model) : 0;
    ep_comm_bcast(&grid->all, &placer.leading, sizeof placer.leading);
    ep_placer_prepare(&placer, &streamed->pool);
    int64_t rows = streamed->sums.rows, axes = model->axes;
    ep_dense results = ep_dense_new(&streamed->pool, rows, ep_result_width(axes));
    ep_dense mine = ep_dense_new(&streamed->pool, rows, 2 * axes);
    double *work = ep_alloc(&streamed->pool, axes, sizeof *work);
    projection->scores =
        ep_dense_new(&projection->pool, ep_grid_is_root(grid) ? count : 0, mine.columns);
    *tallies = ep_dense_new(&streamed->pool, projection->scores.rows, EP_TALLIES);
    if (ep_comm_check(&grid->all, &streamed->pool, err) ||
        ep_comm_check(&grid->all, &projection->pool, err))
        return 1;
    find_scores(model, streamed->sums, work, mine);
#pragma omp parallel for schedule(static) if (rows > EP_PAIR_ROWS)
    for (int64_t i = 0; i < rows; i++)
        ep_place(&placer, false, ep_dense_row(streamed->sums, i), ep_dense_row(results, i),
                 ep_dense_row(mine, i) + axes);
    finish_tallies(model, streamed->sums, results, streamed->tallies);
    projection->map.scale = model->scale;
    int failed = grid->my_column == 0 &&
                 (ep_comm_gatherv(&grid->column, mine.at, streamed->sample, rows, mine.columns,
                                  projection->scores.at, err) ||
                  ep_comm_gatherv(&grid->column, streamed->tallies.at, streamed->sample, rows,
                                  EP_TALLIES, tallies->at, err));
    return ep_comm_agree(&grid->all, failed, err) ||
           ep_map_collect(&projection->map, grid, results, streamed->sample, count, err);
}

/* Rank 0. */
static void give_roles(ep_projection *projection, const int32_t *group) {
    ep_map *map = &projection->map;
    for (int64_t i = 0; i < map->count; i++) {
        ep_map_entry *entry = &map->entry[i];
        entry->fid = projection->samples.fid.at[i];
        entry->iid = projection->samples.iid.at[i];
        entry->group = group[i] >= 0 ? projection->groups.at[group[i]] : NULL;
        entry->role = EP_ROLE_PLACED;
        entry->reason = "projected";
        ep_map_judge(map, i);
    }
}

/* Collective. Makes each sample's sums. Likelihoods count by how much they tell. */
static int sum_samples(ep_streamed *streamed, ep_projection *projection, ep_source *source,
                       const ep_resources *resources, const ep_comm *comm, ep_error *err) {
    double *information = NULL;
    if (comm->rank == 0)
        ep_blocks_want(source->reader, &projection->model);
    if ((source->has_likelihoods &&
         ep_likelihoods_for_model(source, projection, resources, comm, &information, err)) ||
        ep_stream_project(streamed, projection, source, resources, comm, err))
        return 1;
    if (information)
        ep_likelihoods_weigh_sums(streamed->sums, projection->model.axes, streamed->sample,
                                  information);
    return 0;
}

int ep_project(ep_projection *projection, const ep_project_settings *settings,
               const ep_resources *resources, const ep_comm *comm, ep_error *err) {
    EP_CLEANUP(ep_source_close) ep_source source = {0};
    EP_CLEANUP(ep_streamed_free) ep_streamed streamed = {0};
    bool root = comm->rank == 0;
    int32_t *group = NULL;
    ep_dense tallies;
    projection->settings = *settings;
    ep_log_stage(comm->log, EP_STAGE_LOAD);
    if (load_model(&projection->model, settings->model, comm, err) ||
        ep_source_open(&source, &projection->settings.input, &projection->samples,
                       &projection->markers, comm, err) ||
        ep_samples_choose(&source, &projection->settings.input, &projection->samples,
                          settings->keep, settings->remove, comm, projection->sample_fates, err) ||
        ep_comm_agree(comm, root && read_groups(projection, &group, comm->log, err), err) ||
        sum_samples(&streamed, projection, &source, resources, comm, err) ||
        place(projection, &streamed, source.shape.samples, &tallies, err))
        return 1;
    memcpy(projection->format, source.shape.format, sizeof projection->format);
    projection->likelihoods = source.has_likelihoods;
    if (root)
        give_roles(projection, group);
    int failed = root && (ep_blocks_check(source.reader, projection, err) ||
                          (!source.has_likelihoods &&
                           ep_concordance_check(&streamed.concordance, tallies, projection, err)));
    return ep_comm_agree(comm, failed, err);
}

void ep_projection_free(ep_projection *projection) {
    ep_grid_free(&projection->grid);
    ep_model_free(&projection->model);
    ep_samples_free(&projection->samples);
    ep_markers_free(&projection->markers);
    ep_names_free(&projection->groups);
    ep_map_free(&projection->map);
    ep_map_free(&projection->members);
    ep_pool_free(&projection->pool);
}
