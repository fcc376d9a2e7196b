#include "analysis/plan/phases.h"
#include "base/rates.h"
#include "base/sizes.h"
#include "matrix/distribute.h"

#include <math.h>

/* For the allocations that are too small for any stage to state. */
static const double SMALL_BYTES = 1 << 20;
/* If there is room, missing calls are also listed, at 2 bytes each. As a share of the calls, that
 * is this much if 1% are missing, and at most. */
static const double USUAL_MISSING_SHARE = 0.08, MOST_MISSING_SHARE = 0.26;
enum { MOST_RANKS = 1 << 14 };

static ep_job laid_out(ep_job job) {
    if (job.rows > 0)
        return job;
    ep_matrix_shape shape = ep_job_matrix(&job);
    job.rows = ep_rounds_of(shape).rows;
    job.columns = ep_rounds_of(shape).columns;
    shape.markers = job.used;
    job.used_columns = ep_rounds_of(shape).columns;
    return job;
}

/* The bytes of a rank's calls: all of them, and the least that it can stream them through. */
typedef struct {
    double all, least;
} call_bytes;

static call_bytes calls_of(const ep_job *job) {
    if (job->analysis == EP_JOB_PROJECT)
        return (call_bytes){0, 0};
    ep_matrix_shape shape = ep_job_matrix(job);
    shape.markers = ep_max(shape.markers, job->columns * job->grid_columns);
    double least = (double)ep_matrix_least_bytes(shape);
    return (call_bytes){(double)ep_matrix_calls_bytes(shape), least};
}

/* The plan under the job's limit, whether or not it fits. Where a stage has a choice, keeping the
 * calls in memory comes first. */
static ep_plan draft(const ep_job *sizes, ep_phase from) {
    ep_job job = laid_out(*sizes);
    const ep_resources *resources = &job.resources;
    call_bytes calls = calls_of(&job);
    double held = job.held + SMALL_BYTES, room = ep_resources_pool_limit(resources) - held;
    double least = ep_demands_of(&job, from, 0).peak, whole = fmax(calls.all, calls.least);
    bool streams = least + whole > room;
    ep_demands demands = ep_demands_of(&job, from, room - (streams ? calls.least : whole));
    double wanted = (1 + MOST_MISSING_SHARE) * whole + demands.all.copied + SMALL_BYTES;
    ep_plan plan = {.solver = demands.all.solver,
                    .teams = demands.all.teams,
                    .traffic = demands.all.traffic,
                    .packed = calls.all,
                    .least_pools = held + fmax(job.reading, least + calls.least),
                    .load_budget = fmax(calls.least, room - demands.before_fit),
                    .budget = fmax(calls.least, fmin(wanted, room - demands.peak))};
    plan.streamed =
        fmin(calls.all, (plan.budget < calls.all) * (calls.all - plan.budget + calls.least));
    plan.seconds = demands.all.seconds + demands.all.passes * plan.streamed / EP_DISK_RATE +
                   plan.traffic / EP_NETWORK_RATE;
    double resident = fmin(plan.budget, (1 + USUAL_MISSING_SHARE) * calls.all);
    job.usual = true;
    double usual = ep_demands_of(&job, from, room - (streams ? calls.least : whole)).resident;
    plan.bytes = (double)resources->process + held + fmin(room, usual + resident);
    plan.least = ep_resources_memory_for(resources, plan.least_pools);
    plan.enough =
        fmax(plan.least,
             ep_resources_memory_for(resources, held + whole + (streams ? least : demands.peak)));
    double budget = from == EP_PHASE_ANALYSE ? plan.budget : fmin(plan.load_budget, wanted);
    for (int stage = 0; stage < EP_STAGES; stage++)
        plan.stage_peak[stage] = demands.at[stage] > 0 ? held + demands.at[stage] + budget : 0;
    return plan;
}

static bool fits(const ep_job *job, ep_phase from) {
    return draft(job, from).least_pools <= ep_resources_pool_limit(&job->resources);
}

/* Doubles the ranks until the job fits. 0 if it never does, as rank 0 holds names and results. */
static int ranks_that_fit(ep_job job, ep_phase from) {
    job.rows = 0;
    for (int ranks = 2 * job.grid_rows * job.grid_columns; ranks <= MOST_RANKS; ranks *= 2) {
        job.grid_rows = ep_grid_best_rows(ranks, job.samples, job.markers);
        job.grid_columns = ranks / job.grid_rows;
        if (fits(&job, from))
            return ranks;
    }
    return 0;
}

static int64_t members_that_fit(ep_job job, ep_phase from) {
    int64_t members = 0, most = job.members;
    for (int64_t step = 1 << 30; step > 0; step /= 2) {
        job.members = members + step;
        members += job.members < most && fits(&job, from) ? step : 0;
    }
    return members;
}

static void add_remedies(const ep_job *job, ep_phase from, const ep_plan *plan, ep_error *err) {
    const char *joint = ". It would fit with ";
    ep_job iterative = *job;
    iterative.pca.solver = EP_SOLVER_ITERATIVE;
    if (job->pca.solver == EP_SOLVER_EXACT && fits(&iterative, from)) {
        ep_error_add(err, "%s--solver iterative", joint);
        joint = ", or with ";
    }
    if (isfinite(plan->least)) {
        ep_error_add(err, "%s", joint);
        ep_resources_advise(&job->resources, plan->least_pools, err);
        joint = ", or with ";
    }
    int ranks = ranks_that_fit(*job, from);
    if (ranks > 0) {
        ep_error_add(err, "%s%s ranks of this much memory", joint, ep_count_text(ranks).text);
        joint = ", or with ";
    }
    int64_t members = members_that_fit(*job, from);
    if (members > ep_max(2, job->members / 100))
        ep_error_add(err, "%sabout %s members", joint, ep_count_text(members).text);
}

/* Groups are named if they are a reason. */
static void describe(const ep_job *job, ep_phase from, const ep_plan *plan, ep_error *err) {
    ep_job ungrouped = *job;
    ungrouped.groups = 0;
    bool projects = job->analysis == EP_JOB_PROJECT;
    ep_error_set(err, EP_FAILED, "%sa run of %s %s",
                 job->pca.solver == EP_SOLVER_EXACT ? "--solver exact: " : "",
                 ep_count_text(job->members).text, projects ? "samples" : "members");
    if (draft(&ungrouped, from).least_pools < 0.9 * plan->least_pools)
        ep_error_add(err, " in %s groups", ep_count_text(job->groups).text);
    ep_error_add(err, " at %s markers on a grid of %dx%d ", ep_count_text(job->used).text,
                 job->grid_rows, job->grid_columns);
}

int ep_plan_from(ep_plan *plan, const ep_job *job, ep_phase from, ep_error *err) {
    *plan = draft(job, from);
    if (fits(job, from))
        return 0;
    describe(job, from, plan, err);
    if (isfinite(plan->least))
        ep_error_add(err, "needs %s of memory per rank, and the limit is %s",
                     ep_bytes_text(plan->least).text,
                     ep_bytes_text(ep_resources_limit(&job->resources)).text);
    else
        ep_error_add(err, "is past ScaLAPACK's 32-bit sizes");
    add_remedies(job, from, plan, err);
    return 1;
}

int ep_plan_make(ep_plan *plan, const ep_job *job, ep_error *err) {
    return ep_plan_from(plan, job, EP_PHASE_LOAD, err);
}
