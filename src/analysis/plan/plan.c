#include "evenpca/plan.h"

#include "analysis/plan/needs.h"
#include "base/sizes.h"
#include "matrix/store.h"

#include <math.h>

/* Kept free, for what the model misses. */
static const double MARGIN_BYTES = 4 << 20, MARGIN_SHARE = 0.08;
/* Pruning may take this share of what the process leaves. */
static const double PRUNING_SHARE = 0.25;
/* If there is room, missing calls are also listed, at 2 bytes each. As a share of the genotypes,
 * that is this much if 1% are missing, and at most. */
static const double USUAL_MISSING_SHARE = 0.08, MOST_MISSING_SHARE = 0.26;
/* Bytes a second from the scratch file. */
static const double SCRATCH_RATE = 1e9;
static const int64_t MOST_MEMORY = INT64_C(1) << 56;
enum { MOST_RANKS = 1 << 14 };

static double with_margin(double bytes) {
    return MARGIN_BYTES + (1 + MARGIN_SHARE) * bytes;
}

static double slab_bytes(const ep_needs *needs, double room) {
    return fmin((double)ep_store_slab_bytes(needs->rows, needs->step, (int64_t)room),
                needs->packed);
}

/* The analysis gets what that many bytes of genotypes leave. */
static ep_needs needs_beside(const ep_job *job, const ep_needs *known, double genotypes,
                             double slab) {
    double left = (double)job->memory - known->held - genotypes - MARGIN_BYTES;
    return ep_needs_of(job, left / (1 + MARGIN_SHARE), slab);
}

static double all_but_genotypes(const ep_needs *needs) {
    return needs->held + with_margin(fmax(needs->loading, needs->working));
}

static double room_beside(const ep_job *job, const ep_needs *needs) {
    return (double)job->memory - needs->held - with_margin(needs->working) + 1;
}

/* Narrower slabs need smaller buffers in the kernels. What that frees is not given to the
 * genotypes, whose slabs would only widen again. */
static ep_needs needs_to_stream(const ep_job *job, const ep_needs *known, double *room) {
    double least = slab_bytes(known, 0);
    ep_needs wide = needs_beside(job, known, least, INFINITY);
    *room = fmax(least, room_beside(job, &wide));
    return *room >= known->packed
               ? wide
               : needs_beside(job, known, *room, EP_SLAB_SLACK * slab_bytes(known, *room));
}

/* The plan under the job's limit, whether or not it fits. Where the analysis has a choice, keeping
 * the genotypes in memory comes first. */
static ep_plan draft(const ep_job *job) {
    double memory = (double)job->memory;
    ep_needs needs = ep_needs_of(job, 0, 0);
    double slab = slab_bytes(&needs, 0);
    double room = (1 + MOST_MISSING_SHARE) * needs.packed + MARGIN_BYTES;
    needs = needs_beside(job, &needs, needs.packed, INFINITY);
    if (all_but_genotypes(&needs) + needs.packed > memory + 1)
        needs = needs_to_stream(job, &needs, &room);
    ep_plan plan = {.solver = needs.solver,
                    .teams = needs.teams,
                    .enough = all_but_genotypes(&needs) + needs.packed,
                    .least = needs.addressable ? all_but_genotypes(&needs) + slab - 1 : INFINITY,
                    .packed = needs.packed,
                    .traffic = needs.traffic};
    plan.load_memory = memory - needs.held - with_margin(needs.loading);
    plan.load_room = plan.load_memory * (1 - job->pruned * PRUNING_SHARE);
    plan.room = fmin(room, room_beside(job, &needs));
    plan.analysis_memory = memory - needs.held - needs.beside_solver - MARGIN_BYTES -
                           MARGIN_SHARE * needs.working - fmax(0, plan.room - needs.packed) + 2;

    double resident = fmin(plan.room, (1 + USUAL_MISSING_SHARE) * needs.packed);
    if (needs.packed > plan.room) {
        slab = slab_bytes(&needs, plan.room);
        resident = slab * fmax(1, floor(plan.room / slab));
        plan.streamed = needs.packed - resident + slab;
    }
    plan.bytes = needs.held + fmax(needs.loading, needs.working - needs.untouched) + resident;
    plan.seconds = needs.seconds + needs.passes * plan.streamed / SCRATCH_RATE;
    return plan;
}

static bool fits(const ep_job *job) {
    return draft(job).least <= (double)job->memory;
}

static bool fits_whole(const ep_job *job) {
    return fits(job) && draft(job).streamed == 0;
}

/* What a job takes depends on its limit, so the lowest limit that passes is searched for. */
static double lowest_limit(ep_job job, bool (*passes)(const ep_job *)) {
    int64_t failing = 0;
    for (int64_t step = MOST_MEMORY; step >= 1 << 16; step /= 2) {
        job.memory = failing + step;
        failing += passes(&job) ? 0 : step;
    }
    return failing >= MOST_MEMORY ? INFINITY : (double)(failing + (1 << 16));
}

/* Doubles the ranks until the job fits. 0 if it never does, as rank 0 holds names and results. */
static int ranks_that_fit(ep_job job) {
    for (int ranks = 2 * job.grid_rows * job.grid_columns; ranks <= MOST_RANKS; ranks *= 2) {
        job.grid_rows = ep_grid_best_rows(ranks, job.samples, job.markers);
        job.grid_columns = ranks / job.grid_rows;
        if (fits(&job))
            return ranks;
    }
    return 0;
}

static int64_t members_that_fit(ep_job job) {
    int64_t members = 0, most = job.members;
    for (int64_t step = 1 << 30; step > 0; step /= 2) {
        job.members = members + step;
        members += job.members < most && fits(&job) ? step : 0;
    }
    return members;
}

static void add_remedies(const ep_job *job, const ep_plan *plan, ep_error *err) {
    const char *joint = ". It would fit with ";
    ep_job iterative = *job;
    iterative.pca.solver = EP_SOLVER_ITERATIVE;
    if (job->pca.solver == EP_SOLVER_EXACT && fits(&iterative)) {
        ep_error_add(err, "%s--solver iterative", joint);
        joint = ", or with ";
    }
    /* What the process holds differs a little from run to run. */
    if (isfinite(plan->least)) {
        ep_error_add(err, "%s--memory %.0fM", joint, ceil(1.02 * plan->least / 0x1p20) + 2);
        joint = ", or with ";
    }
    int ranks = ranks_that_fit(*job);
    if (ranks > 0) {
        ep_error_add(err, "%s%s ranks of this much memory", joint, ep_count_text(ranks).text);
        joint = ", or with ";
    }
    int64_t members = members_that_fit(*job);
    if (members > ep_max(2, job->members / 100))
        ep_error_add(err, "%sabout %s members", joint, ep_count_text(members).text);
}

int ep_plan_make(ep_plan *plan, const ep_job *job, ep_error *err) {
    bool known = job->markers >= 0;
    ep_job sized = *job;
    if (!known)
        sized.markers = sized.used = 1;
    *plan = draft(&sized);
    bool fitting = plan->least <= (double)job->memory;
    plan->least = lowest_limit(sized, fits);
    if (plan->streamed > 0)
        plan->enough = lowest_limit(sized, fits_whole);
    if (fitting)
        return 0;
    ep_error_set(err, EP_FAILED, "%sa run of %s members",
                 job->pca.solver == EP_SOLVER_EXACT ? "--solver exact: " : "",
                 ep_count_text(job->members).text);
    if (known)
        ep_error_add(err, " at %s markers", ep_count_text(job->used).text);
    ep_error_add(err, " on a grid of %dx%d ", job->grid_rows, job->grid_columns);
    if (isfinite(plan->least))
        ep_error_add(err, "needs %s%s of memory per rank, and the limit is %s",
                     known ? "" : "over ", ep_bytes_text(plan->least).text,
                     ep_bytes_text((double)job->memory).text);
    else
        ep_error_add(err, "is past ScaLAPACK's 32-bit sizes");
    if (known)
        add_remedies(job, plan, err);
    else
        ep_error_add(err, ". Use more memory or ranks; evenpca plan --markers M says how much");
    return 1;
}
