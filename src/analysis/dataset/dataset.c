#include "analysis/dataset/dataset.h"

#include "analysis/dataset/markers.h"
#include "analysis/dataset/named_markers.h"
#include "analysis/dataset/samples.h"
#include "analysis/likelihood/priors.h"
#include "base/sizes.h"
#include "format/tables/labels.h"
#include "matrix/information.h"

#include <string.h>

/* Collective. Sets what the name and place of each of so many markers decide. */
static int judge_names(ep_dataset *dataset, const ep_comm *comm, int64_t count, ep_error *err) {
    uint8_t *fate = dataset->marker_fate = ep_alloc(&dataset->pool, count, sizeof *fate);
    dataset->marker_count = count;
    int failed = ep_pool_check(&dataset->pool, err) ||
                 (comm->rank == 0 && ep_markers_judge_names(&dataset->markers, &dataset->settings,
                                                            fate, comm->log, err));
    if (ep_comm_agree(comm, failed, err))
        return 1;
    ep_comm_bcast(comm, fate, count);
    return ep_markers_check_left(dataset, fate, err);
}

/* Collective. A seekable input's markers that are ruled out are never read. */
static int skip_markers(ep_dataset *dataset, const ep_comm *comm, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_source *source = dataset->source;
    if (!source->shape.seekable)
        return ep_comm_agree(
            comm, comm->rank == 0 && ep_marker_lists_check(&dataset->settings, err), err);
    bool *chosen = ep_alloc(&scratch, source->shape.markers, sizeof *chosen);
    if (ep_comm_check(comm, &scratch, err) ||
        judge_names(dataset, comm, source->shape.markers, err))
        return 1;
    for (int64_t j = 0; j < dataset->marker_count; j++)
        chosen[j] = dataset->marker_fate[j] == EP_USED;
    return ep_comm_agree(comm, ep_source_choose_markers(source, chosen, err), err);
}

/* Collective. Sets *label to each sample's, or to *count if it has none. */
static int read_labels(ep_dataset *dataset, bool of_batches, ep_names *names, int32_t **label,
                       int64_t *count, ep_error *err) {
    const ep_comm *all = &dataset->grid.all;
    const ep_dataset_settings *settings = &dataset->settings;
    const ep_samples *samples = &dataset->samples;
    *label = ep_alloc(&dataset->pool, dataset->sample_count, sizeof **label);
    int failed =
        ep_pool_check(&dataset->pool, err) ||
        (all->rank == 0 &&
         (of_batches ? ep_batches_read(settings->batches, samples, names, *label, all->log, err)
                     : ep_groups_read(settings->groups, settings->group_column, samples, names,
                                      *label, all->log, err)));
    if (ep_comm_agree(all, failed, err))
        return 1;
    *count = names->count;
    ep_comm_bcast(all, count, sizeof *count);
    ep_comm_bcast(all, *label, dataset->sample_count * (int64_t)sizeof **label);
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if ((*label)[i] < 0)
            (*label)[i] = ep_int(*count);
    return 0;
}

static int number_cells(ep_dataset *dataset, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names cells = {0};
    dataset->cell = ep_alloc(&dataset->pool, dataset->sample_count, sizeof *dataset->cell);
    if (ep_pool_check(&dataset->pool, err))
        return 1;
    for (int64_t i = 0, number; i < dataset->sample_count; i++) {
        ep_short_text pair;
        snprintf(pair.text, sizeof pair.text, "%d %d", dataset->group[i], dataset->batch[i]);
        if (ep_names_intern(&cells, pair.text, &number, err))
            return 1;
        dataset->cell[i] = ep_int(number);
    }
    dataset->cell_count = cells.count;
    return 0;
}

/* Collective. */
static int read_groups(ep_dataset *dataset, ep_error *err) {
    if (read_labels(dataset, false, &dataset->groups, &dataset->group, &dataset->group_count, err))
        return 1;
    return dataset->settings.batches &&
           (read_labels(dataset, true, &dataset->batches, &dataset->batch, &dataset->batch_count,
                        err) ||
            ep_comm_agree(&dataset->grid.all, number_cells(dataset, err), err));
}

int ep_dataset_open(ep_dataset *dataset, const ep_dataset_settings *settings,
                    const ep_resources *resources, const ep_comm *comm, ep_error *err) {
    ep_log_stage(comm->log, EP_STAGE_LOAD);
    dataset->settings = *settings;
    dataset->resources = *resources;
    dataset->source = ep_alloc(&dataset->pool, 1, sizeof *dataset->source);
    dataset->matrix = ep_alloc(&dataset->pool, 1, sizeof *dataset->matrix);
    if (ep_comm_check(comm, &dataset->pool, err) ||
        ep_source_open(dataset->source, &dataset->settings.input, &dataset->samples,
                       &dataset->markers, comm, err) ||
        ep_samples_choose(dataset->source, &settings->input, &dataset->samples, settings->keep,
                          settings->remove, comm, dataset->sample_fates, err) ||
        skip_markers(dataset, comm, err))
        return 1;
    ep_source_grid(dataset->source, comm, resources->grid_rows, &dataset->grid);
    dataset->sample_count = dataset->source->shape.samples;
    memcpy(dataset->format, dataset->source->shape.format, sizeof dataset->format);
    return read_groups(dataset, err);
}

/* Collective. */
static int load_likelihoods(ep_dataset *dataset, ep_error *err) {
    const ep_comm *all = &dataset->grid.all;
    dataset->information = ep_alloc(&dataset->pool, dataset->sample_count, sizeof(double));
    return ep_comm_check(all, &dataset->pool, err) ||
           ep_likelihoods_load(dataset->source, all, dataset->resources.scratch, err) ||
           ep_likelihoods_to_dosages(dataset->source->likelihoods, NULL, 0, dataset->information,
                                     err);
}

int ep_dataset_load(ep_dataset *dataset, int64_t budget, ep_error *err) {
    ep_log_stage(dataset->grid.log, EP_STAGE_LOAD);
    if ((dataset->source->has_likelihoods && load_likelihoods(dataset, err)) ||
        ep_matrix_load(dataset->matrix, dataset->source, &dataset->grid, &dataset->resources,
                       budget, err) ||
        (dataset->information &&
         ep_matrix_set_information(dataset->matrix, dataset->information, err)))
        return 1;
    ep_source_close(dataset->source);
    ep_log_stage(dataset->grid.log, EP_STAGE_SELECT);
    return !dataset->source->shape.seekable &&
           (judge_names(dataset, &dataset->grid.all, dataset->matrix->markers, err) ||
            ep_dataset_compact(dataset, dataset->marker_fate, err));
}

int ep_dataset_compact(ep_dataset *dataset, const uint8_t *fate, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool *keep = ep_markers_mark_used(dataset->matrix, fate, &scratch);
    return ep_comm_check(&dataset->grid.all, &scratch, err) ||
           ep_matrix_compact(dataset->matrix, keep, err);
}

void ep_dataset_free(ep_dataset *dataset) {
    if (dataset->matrix)
        ep_matrix_free(dataset->matrix);
    if (dataset->source)
        ep_source_close(dataset->source);
    ep_grid_free(&dataset->grid);
    ep_samples_free(&dataset->samples);
    ep_markers_free(&dataset->markers);
    ep_names_free(&dataset->groups);
    ep_names_free(&dataset->batches);
    ep_pool_free(&dataset->pool);
    *dataset = (ep_dataset){0};
}

const char *ep_group_name(const ep_dataset *dataset, int64_t group) {
    return group < dataset->group_count ? dataset->groups.at[group] : "NA";
}
