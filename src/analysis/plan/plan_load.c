#include "base/resident.h"
#include "base/sizes.h"
#include "evenpca/plan.h"
#include "matrix/matrix.h"

#include <malloc.h>
#include <math.h>

/* Collective. Measured, since MPI, the readers and the names take what they take. */
static double held_bytes(const ep_dataset *dataset) {
    malloc_trim(0);
    int64_t bytes = ep_resident_bytes() - ep_store_resident_bytes(&dataset->matrix->store);
    ep_comm_reduce(&dataset->grid.all, &bytes, 1, MPI_INT64_T, MPI_MAX);
    return (double)bytes;
}

/* Small groups are in every draw, and large ones are seldom used up. */
static int64_t expected_drawn(const ep_dataset *dataset, const ep_weights *weights, int64_t draw,
                              int64_t replicates) {
    double drawn = 0;
    for (int64_t g = 0; g <= dataset->group_count; g++) {
        double size = (double)weights->group_count[g],
               each = (double)draw * weights->group_share[g];
        drawn += size > each ? size * (1 - pow(1 - each / size, (double)replicates)) : size;
    }
    return ep_max(draw, llround(drawn));
}

/* Collective. */
static ep_job job_of(const ep_selection *selection, const ep_weights *weights, int64_t markers,
                     const ep_request *request) {
    const ep_dataset *dataset = selection->dataset;
    const ep_sensitivity_settings *sensitivity = request->sensitivity;
    ep_job job = {.samples = dataset->sample_count,
                  .members = selection->member_count,
                  .groups = dataset->group_count,
                  .markers = markers,
                  .used = markers,
                  .weighted = !weights->even,
                  .people = weights->people,
                  .seekable = dataset->source->shape.seekable,
                  .pruned = request->cleaning->prune.r2.set,
                  .grid_rows = dataset->grid.rows,
                  .grid_columns = dataset->grid.columns,
                  .threads = dataset->resources.threads,
                  .memory = dataset->resources.memory,
                  .held = held_bytes(dataset),
                  .pca = *request->pca,
                  .sensitivity = sensitivity};
    if (sensitivity) {
        job.draw = ep_sensitivity_sizes_of(dataset, weights, job.members, markers,
                                           sensitivity->per_group, 0)
                       .draw;
        job.drawn = expected_drawn(dataset, weights, job.draw, sensitivity->replicates);
    }
    return job;
}

/* Until the calls are read, the members are all the candidates. The target may not suit those, as
 * when some lack a label, and the plan is then for the mixture as sampled. */
int ep_plan_job(ep_job *job, const ep_dataset *dataset, const ep_request *request, ep_error *err) {
    EP_CLEANUP(ep_selection_free) ep_selection candidates = {0};
    EP_CLEANUP(ep_weights_free) ep_weights weights = {0};
    if (ep_selection_init(&candidates, dataset, err))
        return 1;
    ep_selection_keep_candidates(&candidates, request->target);
    if (ep_weights_make(&weights, &candidates, request->target, err)) {
        ep_weights_free(&weights);
        if (ep_weights_make(&weights, &candidates, NULL, err))
            return 1;
    }
    *job = job_of(&candidates, &weights, dataset->source->shape.markers, request);
    job->weighted = request->target->settings.rule != EP_TARGET_SAMPLED;
    return 0;
}

/* Collective. The same job, now that the filters have acted and the weights are known. */
static ep_job settled_job(const ep_cleaning *cleaning, const ep_request *request) {
    const ep_panel *panel = &cleaning->panel;
    int64_t columns = panel->columns;
    ep_comm_reduce(&panel->grid->all, &columns, 1, MPI_INT64_T, MPI_MAX);
    ep_job job = job_of(&cleaning->selection, &cleaning->weights, panel->marker_count, request);
    job.loaded = true;
    job.markers = columns * job.grid_columns;
    return job;
}

/* Whether options may leave far fewer markers than the source counts. */
static bool may_shrink(const ep_dataset *dataset, const ep_cleaning_settings *cleaning) {
    const ep_dataset_settings *lists = &dataset->settings;
    bool by_name = lists->chromosomes || lists->extract || lists->exclude || lists->exclude_regions;
    return cleaning->geno.set || cleaning->maf.set || cleaning->prune.r2.set ||
           (by_name && !dataset->source->shape.seekable);
}

int ep_plan_load(ep_dataset *dataset, ep_cleaning *cleaning, const ep_request *request,
                 ep_error *err) {
    ep_job job;
    if (ep_plan_job(&job, dataset, request, err))
        return 1;
    ep_job smallest = job;
    if (may_shrink(dataset, request->cleaning))
        smallest.used = ep_min(job.used, 1);
    if (request->cleaning->mind.set)
        smallest.members = 2;
    ep_plan plan;
    ep_error cause;
    bool fits = !ep_plan_make(&plan, &job, err);
    if (!fits && ep_plan_make(&plan, &smallest, &cause))
        return 1;

    /* Genotypes that would have to make way later go to the scratch file at once. */
    bool final = job.used >= 0 && smallest.used == job.used && smallest.members == job.members;
    dataset->resources.memory = (int64_t)plan.load_memory;
    if (ep_dataset_load(dataset, (int64_t)fmin(plan.load_room, final ? plan.room : INFINITY),
                        err) ||
        ep_clean(cleaning, dataset, request->target, request->cleaning, err))
        return 1;

    dataset->resources.memory = job.memory;
    job = settled_job(cleaning, request);
    if (ep_plan_make(&plan, &job, err))
        return 1;
    dataset->resources.memory = (int64_t)plan.analysis_memory;
    dataset->matrix->budget = (int64_t)plan.room;
    int failed = ep_store_fit(&dataset->matrix->store, dataset->matrix->budget, err);
    return ep_comm_agree(&dataset->grid.all, failed, err) ||
           ep_panel_list_missing(&cleaning->panel, err);
}
