#include "evenpca/cohort.h"

#include "analysis/cohort/markers.h"
#include "analysis/cohort/members.h"
#include "analysis/cohort/samples.h"
#include "base/sizes.h"
#include "matrix/matrix.h"

#include <string.h>

int ep_cohort_open(ep_cohort *cohort, const ep_cohort_settings *settings,
                   const ep_resources *resources, const ep_comm *comm, ep_error *err) {
    ep_log_stage(comm->log, EP_STAGE_LOAD);
    cohort->settings = *settings;
    cohort->resources = *resources;
    cohort->source = ep_alloc(&cohort->pool, 1, sizeof *cohort->source);
    cohort->matrix = ep_alloc(&cohort->pool, 1, sizeof *cohort->matrix);
    if (ep_comm_check(comm, &cohort->pool, err) ||
        ep_source_open(cohort->source, &cohort->settings.input, &cohort->samples, &cohort->markers,
                       comm, err) ||
        ep_samples_select(cohort->source, &cohort->samples, settings->selection.keep,
                          settings->selection.remove, comm, cohort->sample_fates, err) ||
        ep_markers_select_unread(cohort, comm, err))
        return 1;
    ep_source_grid(cohort->source, comm, resources->grid_rows, &cohort->grid);
    cohort->sample_count = cohort->source->shape.samples;
    memcpy(cohort->format, cohort->source->shape.format, sizeof cohort->format);
    return ep_members_read_tables(cohort, err);
}

int ep_cohort_load(ep_cohort *cohort, int64_t budget, ep_error *err) {
    ep_log_stage(cohort->grid.log, EP_STAGE_LOAD);
    if (ep_matrix_load(cohort->matrix, cohort->source, &cohort->grid, &cohort->resources, budget,
                       err))
        return 1;
    ep_source_close(cohort->source);
    ep_log_stage(cohort->grid.log, EP_STAGE_SELECT);
    return ep_markers_select_read(cohort, err) || ep_members_choose(cohort, err) ||
           ep_markers_standardise(cohort, err) ||
           (cohort->marker_fates[EP_FAILED_GENO] > 0 && ep_members_recount(cohort, err));
}

bool ep_cohort_may_shrink(const ep_cohort *cohort) {
    const ep_selection *asked = &cohort->settings.selection;
    bool by_name = asked->chromosomes || asked->extract || asked->exclude || asked->exclude_regions;
    return asked->geno.set || asked->maf.set || asked->prune.set ||
           (by_name && !cohort->source->shape.seekable);
}

void ep_cohort_free(ep_cohort *cohort) {
    if (cohort->matrix)
        ep_matrix_free(cohort->matrix);
    if (cohort->source)
        ep_source_close(cohort->source);
    ep_grid_free(&cohort->grid);
    ep_samples_free(&cohort->samples);
    ep_markers_free(&cohort->markers);
    ep_names_free(&cohort->groups);
    ep_pool_free(&cohort->pool);
    *cohort = (ep_cohort){0};
}

void ep_reasons_add(ep_error *message, const char *heading, const int64_t *counts,
                    const ep_reason *reasons, int reason_count) {
    for (int i = 1; i < reason_count; i++)
        if (counts[i] > 0) {
            ep_error_add(message, "%s%s %s", heading, ep_count_text(counts[i]).text,
                         reasons[i].words);
            heading = ", ";
        }
}

const char *ep_cohort_group_name(const ep_cohort *cohort, int64_t group) {
    return group < cohort->group_count ? cohort->groups.at[group] : "NA";
}

/* `along` holds one copy of each row; only the communicator that has rank 0 takes part. */
static int collect(const ep_cohort *cohort, const ep_comm *along, bool has_root,
                   const int64_t *place, int64_t total, ep_dense mine, ep_pool *pool,
                   ep_dense *whole, ep_error *err) {
    const ep_grid *grid = &cohort->grid;
    *whole = mine;
    if (along->size == 1)
        return 0;
    *whole = ep_dense_new(pool, ep_grid_is_root(grid) ? total : 0, mine.columns);
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    int failed =
        has_root && ep_comm_gatherv(along, mine.at, place, mine.rows, mine.columns, whole->at, err);
    return ep_comm_agree(&grid->all, failed, err);
}

int ep_cohort_collect_members(const ep_cohort *cohort, ep_dense mine, ep_pool *pool,
                              ep_dense *whole, ep_error *err) {
    return collect(cohort, &cohort->grid.column, cohort->grid.my_column == 0, cohort->member,
                   cohort->member_count, mine, pool, whole, err);
}

int ep_cohort_collect_markers(const ep_cohort *cohort, ep_dense mine, ep_pool *pool,
                              ep_dense *whole, ep_error *err) {
    return collect(cohort, &cohort->grid.row, cohort->grid.my_row == 0, cohort->used,
                   cohort->marker_count, mine, pool, whole, err);
}
