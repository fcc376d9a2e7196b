#include "analysis/clean/filters.h"
#include "analysis/plan/phases.h"
#include "analysis/sensitivity/sensitivity_cost.h"
#include "base/rates.h"
#include "base/sizes.h"
#include "matrix/matrix.h"

#include <math.h>

/* The calls of an input of unknown length leave the rest of the memory to its lists of markers. */
static const double STREAM_SHARE = 0.75;

ep_demand ep_load_demand(const ep_job *job, double room) {
    (void)room;
    ep_matrix_shape shape = ep_job_matrix(job);
    double calls = (double)ep_matrix_calls_bytes(shape);
    double sharing = fmax(1, (double)job->grid_rows * job->grid_columns / EP_FILE_SYSTEM_RANKS);
    double parsed = job->seekable ? 0 : (double)job->samples * (double)job->markers;
    /* The fates of a streamed input's markers, and the marks that lead to them. */
    double fates = job->seekable ? 0 : (double)job->named;
    return (ep_demand){.kept = (double)ep_matrix_held_bytes(shape) + fates,
                       .passing = (double)ep_distributor_bytes(shape) + 2 * fates,
                       .seconds = calls * sharing / EP_DISK_RATE + parsed / EP_PARSE_RATE,
                       .traffic = calls * (1 - 1.0 / job->grid_rows)};
}

ep_job ep_job_of(const ep_request *request) {
    ep_job job = {.analysis = request->sensitivity ? EP_JOB_SENSITIVITY : EP_JOB_PCA,
                  .cleaning = *request->cleaning,
                  .pca = *request->pca,
                  .output = request->output};
    if (request->sensitivity)
        job.sensitivity = *request->sensitivity;
    return job;
}

/* Collective. */
static int64_t most_of(const ep_dataset *dataset, int64_t mine) {
    ep_comm_reduce(&dataset->grid.all, &mine, 1, EP_INT64, EP_MAX);
    return mine;
}

static int64_t held_beside_calls(const ep_dataset *dataset) {
    return ep_memory_held() - ep_store_resident_bytes(&dataset->matrix->store);
}

/* Collective. */
static ep_job job_of(const ep_selection *selection, const ep_weights *weights,
                     const ep_request *request) {
    const ep_dataset *dataset = selection->dataset;
    ep_job job = ep_job_of(request);
    job.samples = dataset->sample_count;
    job.members = selection->member_count;
    job.groups = dataset->group_count;
    job.contigs = most_of(dataset, dataset->markers.chromosomes.count);
    job.named = dataset->marker_count;
    job.markers = job.used = selection->marker_count;
    job.weighted = !weights->even;
    job.people = weights->people;
    job.seekable = dataset->source->shape.seekable;
    job.dosages = dataset->source->shape.kind != EP_CALLS;
    job.resources = dataset->resources;
    job.grid_rows = dataset->grid.rows;
    job.grid_columns = dataset->grid.columns;
    job.held = (double)most_of(dataset, held_beside_calls(dataset));
    if (request->sensitivity)
        ep_expect_draws(&job, weights);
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
    *job = job_of(&candidates, &weights, request);
    job->weighted = request->target->settings.rule != EP_TARGET_SAMPLED;
    job->may_widen = dataset->source->shape.may_widen;
    if (!dataset->marker_fate)
        job->named = job->markers = job->used = dataset->source->shape.markers;
    return 0;
}

/* Collective. The job's rows and columns are now those of the fullest rank's matrix. */
static void take_layout(ep_job *job, const ep_dataset *dataset) {
    job->may_widen = false;
    job->dosages = dataset->matrix->dosages;
    job->rows = most_of(dataset, dataset->matrix->rows);
    job->columns = job->used_columns = most_of(dataset, dataset->matrix->columns);
}

/* The job if its filters leave next to nothing. */
static ep_job smallest_of(ep_job job, const ep_dataset *dataset) {
    const ep_dataset_settings *lists = &dataset->settings;
    const ep_cleaning_settings *cleaning = &job.cleaning;
    bool by_name = lists->chromosomes || lists->extract || lists->exclude || lists->exclude_regions;
    if (cleaning->automatic || cleaning->mac.set || cleaning->geno.set || cleaning->maf.set ||
        cleaning->prune.r2.set || (by_name && !dataset->marker_fate))
        job.used = job.used_columns = 1;
    if (cleaning->mind.set)
        job.members = 2;
    return job;
}

/* A job that might not fit is still tried if `hoped` would, with as few calls in memory as its own
 * plan leaves. The pools then decide. */
static int plan_or_hope(ep_plan *plan, const ep_job *job, ep_job hoped, ep_phase from,
                        ep_error *err) {
    ep_error cause;
    hoped.usual = true;
    return ep_plan_from(plan, job, from, err) && ep_plan_from(&(ep_plan){0}, &hoped, from, &cause);
}

/* Sets the budget for the calls until the filters have acted. Calls that would have to make way
 * later go to the scratch file at once. */
static int plan_before_filters(const ep_job *job, const ep_dataset *dataset, ep_phase from,
                               ep_plan *plan, ep_error *err) {
    ep_job smallest = smallest_of(*job, dataset);
    if (plan_or_hope(plan, job, smallest, from, err))
        return 1;
    if (smallest.used != job->used || smallest.members != job->members || job->may_widen)
        plan->budget = plan->load_budget;
    return 0;
}

/* Collective. Nothing can be advised before the markers are counted. So what the job needs even for
 * one is asked of a pool, and a refusal is that of any input that outgrows the memory. */
static int plan_for_unknown_length(const ep_job *job, const ep_dataset *dataset, ep_plan *plan,
                                   ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_job shortest = smallest_of(*job, dataset);
    shortest.named = shortest.markers = shortest.used = 1;
    shortest.usual = true;
    int failed = ep_plan_make(plan, &shortest, err);
    if (failed && isfinite(plan->least_pools))
        ep_reserve(&scratch, (int64_t)plan->least_pools - ep_memory_held());
    plan->budget = STREAM_SHARE * plan->load_budget;
    return ep_comm_check(&dataset->grid.all, &scratch, err) || failed;
}

/* The log keeps what each stage may take, to compare with its peak. */
static void log_plan(const ep_plan *plan, ep_log *log) {
    for (int stage = 0; stage < EP_STAGES; stage++)
        log->cost[stage].planned_bytes =
            fmax(log->cost[stage].planned_bytes, plan->stage_peak[stage]);
}

/* Collective. */
static int follow(const ep_plan *plan, ep_dataset *dataset, ep_error *err) {
    ep_matrix *matrix = dataset->matrix;
    log_plan(plan, dataset->grid.log);
    matrix->budget = (int64_t)plan->budget;
    return ep_comm_agree(&dataset->grid.all, ep_store_fit(&matrix->store, matrix->budget, err),
                         err);
}

/* Collective. */
static int load(ep_dataset *dataset, const ep_request *request, ep_error *err) {
    ep_job job;
    ep_plan plan;
    if (ep_plan_job(&job, dataset, request, err) ||
        (job.markers < 0 ? plan_for_unknown_length(&job, dataset, &plan, err)
                         : plan_before_filters(&job, dataset, EP_PHASE_LOAD, &plan, err)))
        return 1;
    /* While their size is unknown, the calls and their names may take all that there is. */
    if (job.markers < 0 || job.may_widen)
        plan.stage_peak[EP_STAGE_LOAD] = plan.stage_peak[EP_STAGE_SELECT] =
            ep_resources_pool_limit(&job.resources);
    log_plan(&plan, dataset->grid.log);
    if (ep_dataset_load(dataset, (int64_t)plan.budget, err))
        return 1;
    if (job.seekable && !job.may_widen)
        return 0;
    if (ep_plan_job(&job, dataset, request, err))
        return 1;
    take_layout(&job, dataset);
    return plan_before_filters(&job, dataset, EP_PHASE_CLEAN, &plan, err) ||
           follow(&plan, dataset, err);
}

/* Collective. A panel's copy is read far more often than the dataset's calls, so it has the first
 * claim on the budget. */
static int follow_with_copy(const ep_plan *plan, ep_dataset *dataset, ep_matrix *copy,
                            ep_error *err) {
    ep_store *whole = &dataset->matrix->store;
    int64_t budget = dataset->matrix->budget = (int64_t)plan->budget;
    int64_t copied = ep_store_bytes(&copy->store);
    log_plan(plan, dataset->grid.log);
    int failed = budget - copied < ep_store_resident_bytes(whole) &&
                 ep_store_fit(whole, ep_max(0, budget - copied), err);
    copy->budget = ep_max(0, budget - ep_store_resident_bytes(whole));
    return ep_comm_agree(&dataset->grid.all,
                         failed || ep_store_fit(&copy->store, copy->budget, err), err);
}

static bool lacks_calls(const ep_scaling *scaling) {
    for (int64_t j = 0; j < scaling->columns; j++)
        if (ep_marker_missing(scaling, j) > 0)
            return true;
    return false;
}

int ep_plan_load(ep_dataset *dataset, ep_cleaning *cleaning, const ep_request *request,
                 ep_error *err) {
    if (load(dataset, request, err) ||
        ep_clean(cleaning, dataset, request->target, request->cleaning, err))
        return 1;
    ep_job job = job_of(&cleaning->selection, &cleaning->weights, request);
    take_layout(&job, dataset);
    ep_matrix *copy = cleaning->panel.copy;
    if (copy) {
        job.used_columns = most_of(dataset, copy->columns);
        job.held = (double)most_of(dataset, held_beside_calls(dataset) -
                                                ep_store_resident_bytes(&copy->store));
    }
    ep_plan plan;
    job.complete = most_of(dataset, lacks_calls(&cleaning->scaling)) == 0;
    return plan_or_hope(&plan, &job, job, EP_PHASE_ANALYSE, err) ||
           (copy ? follow_with_copy(&plan, dataset, copy, err) : follow(&plan, dataset, err)) ||
           ep_clean_axes(cleaning, dataset, request->target, request->pca, err);
}
