#include "analysis/plan/stages.h"

#include "base/rates.h"
#include "base/sizes.h"

#include <math.h>

#define IN(name) (1 << EP_STAGE_##name)
#define FOR(name) (1 << EP_JOB_##name)
enum { FITS = FOR(PCA) | FOR(SENSITIVITY) };

static ep_demand output_demand(const ep_job *job, double room) {
    return job->output ? job->output(job, room) : (ep_demand){0};
}

static const struct {
    ep_demand_of *demand;
    int analyses;
    ep_phase phase;
    int logged; /* the stages of the log that it runs in */
} STAGES[] = {
    {ep_load_demand, FITS, EP_PHASE_LOAD, IN(LOAD) | IN(SELECT)},
    {ep_cleaning_demand, FITS, EP_PHASE_CLEAN, IN(SELECT)},
    {ep_kinship_demand, FITS, EP_PHASE_CLEAN, IN(KINSHIP) | IN(SELECT)},
    {ep_pruning_demand, FITS, EP_PHASE_CLEAN, IN(PRUNE)},
    {ep_structure_demand, FITS, EP_PHASE_CLEAN, IN(PRUNE) | IN(SOLVE) | IN(AXES)},
    {ep_panel_copy_demand, FOR(PCA), EP_PHASE_ANALYSE, IN(SELECT)},
    {ep_baseline_demand, FITS, EP_PHASE_ANALYSE, IN(SELECT) | IN(SOLVE) | IN(AXES)},
    {ep_fit_demand, FOR(PCA), EP_PHASE_ANALYSE, IN(SOLVE) | IN(AXES)},
    {ep_sensitivity_demand, FOR(SENSITIVITY), EP_PHASE_ANALYSE,
     IN(SOLVE) | IN(AXES) | IN(CONTROLS) | IN(REPLICATES)},
    {ep_map_demand, FOR(SENSITIVITY), EP_PHASE_ANALYSE, IN(MAP)},
    {ep_diagnosis_demand, FOR(PCA), EP_PHASE_ANALYSE, IN(DIAGNOSE)},
    {ep_map_demand, FITS, EP_PHASE_ANALYSE, IN(MAP)},
    {ep_diagnosis_demand, FOR(SENSITIVITY), EP_PHASE_ANALYSE, IN(DIAGNOSE)},
    {ep_fst_demand, FOR(PCA), EP_PHASE_ANALYSE, IN(MARKERS)},
    {ep_scan_demand, FOR(PCA), EP_PHASE_ANALYSE, IN(MARKERS)},
    {ep_projection_demand, FOR(PROJECT), EP_PHASE_ANALYSE, IN(LOAD) | IN(SELECT) | IN(MAP)},
    {output_demand, FITS | FOR(PROJECT), EP_PHASE_ANALYSE, IN(WRITE) | IN(REPORT)},
};

ep_demands ep_demands_of(const ep_job *job, ep_phase from, double room) {
    ep_demands sum = {0};
    for (int i = 0; i < EP_COUNT(STAGES); i++) {
        if (STAGES[i].phase < from || !(STAGES[i].analyses & 1 << job->analysis))
            continue;
        ep_demand one = STAGES[i].demand(job, fmax(0, room - sum.all.kept));
        sum.all.kept += one.kept;
        sum.all.seconds += one.seconds;
        sum.all.passes += one.passes;
        sum.all.traffic += one.traffic;
        sum.all.solver = one.solver ? one.solver : sum.all.solver;
        sum.all.copied = fmax(sum.all.copied, one.copied);
        sum.all.teams += one.teams;
        double peak = sum.all.kept + one.passing;
        sum.peak = fmax(sum.peak, peak);
        sum.resident = fmax(sum.resident, peak + one.copied);
        if (STAGES[i].phase < EP_PHASE_ANALYSE)
            sum.before_fit = sum.peak;
        bool next = (STAGES[i].phase == EP_PHASE_ANALYSE) == (from == EP_PHASE_ANALYSE);
        for (int stage = 0; next && one.kept + one.passing > 0 && stage < EP_STAGES; stage++)
            if (STAGES[i].logged & 1 << stage)
                sum.at[stage] = fmax(sum.at[stage], peak);
    }
    return sum;
}

int64_t ep_job_axes(const ep_job *job) {
    bool fitted = job->analysis != EP_JOB_PROJECT;
    return ep_max(1, ep_min(job->pca.axes, fitted ? ep_min(job->members, job->used) : job->used));
}

ep_matrix_shape ep_job_matrix(const ep_job *job) {
    return (ep_matrix_shape){.samples = job->samples,
                             .markers = job->markers,
                             .block = job->resources.block,
                             .grid_rows = job->grid_rows,
                             .grid_columns = job->grid_columns,
                             .threads = job->resources.threads,
                             .seekable = job->seekable,
                             .dosages = job->dosages,
                             .may_widen = job->may_widen};
}

double ep_job_pass_seconds(const ep_job *job, double passes) {
    double calls = (double)job->rows * (double)job->used_columns;
    return passes * calls * (job->dosages ? EP_DOSAGE_FACTOR : 1) / EP_PASS_RATE /
           job->resources.threads;
}
