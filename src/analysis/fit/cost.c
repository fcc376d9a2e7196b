#include "analysis/fit/cost.h"

#include "analysis/fit/baseline.h"
#include "base/rates.h"
#include "base/sizes.h"
#include "solver/iterative.h"

#include <math.h>

double ep_member_rows(const ep_job *job) {
    return (double)ep_min(job->rows, job->members);
}

double ep_mixture_bytes(const ep_job *job) {
    return ep_words(3 * ep_member_rows(job)) +
           (double)job->used_columns * (ep_words(1) + sizeof(ep_values));
}

double ep_baseline_bytes(const ep_job *job) {
    double weights = ep_words(1.125 * (double)job->samples + 2 * (double)job->groups);
    return ep_mixture_bytes(job) + weights + ep_words(2 * ep_member_rows(job));
}

double ep_fit_bytes(const ep_job *job, int64_t axes) {
    double k = (double)axes;
    return ep_words((2 * k + 3) * ep_member_rows(job) +
                    (k + 1) * (double)(job->used_columns + job->groups));
}

ep_demand ep_solve_demand(const ep_job *job, int64_t axes, bool diagonal, int64_t repeats,
                          double room) {
    double rows = ep_member_rows(job), start = ep_words(rows * (double)(axes + 2));
    ep_problem problem = {.samples = job->members,
                          .markers = job->used,
                          .axes = ep_min(axes, ep_min(job->members, job->used)),
                          .diagonal = diagonal,
                          .grid_rows = job->grid_rows,
                          .grid_columns = job->grid_columns,
                          .rows = (int64_t)rows,
                          .columns = job->used_columns};
    ep_solver_settings settings = {.solver = job->pca.solver,
                                   .memory = (int64_t)fmax(0, room - start),
                                   .threads = job->resources.threads,
                                   .repeats = repeats};
    ep_choice choice = ep_solver_plan(&problem, &settings);
    double summed =
        rows * (job->grid_columns > 1) + (double)job->used_columns * (job->grid_rows > 1);
    return (ep_demand){.kept = choice.kept,
                       .passing = start + choice.bytes - choice.kept,
                       .untouched = choice.untouched,
                       .seconds = choice.seconds * (job->dosages ? EP_DOSAGE_FACTOR : 1),
                       .passes = 2 * choice.products / (double)ep_iterative_block(axes),
                       .traffic = ep_words(choice.products * summed),
                       .solver = choice.solver};
}

/* The baseline is solved and probed, and then the target's mixture is solved unless it is the same.
 * Only the fit outlasts the stage. */
ep_demand ep_fit_demand(const ep_job *job, double room) {
    int64_t axes = ep_job_axes(job);
    double sides = ep_member_rows(job) + (double)job->used_columns;
    double held = ep_baseline_bytes(job), fit = ep_fit_bytes(job, axes);
    ep_demand sum =
        ep_solve_demand(job, ep_baseline_axes(job->members, axes), false, 1, room - held);
    held += sum.kept;
    double solving = held + sum.passing;
    double other = held + ep_words((double)(ep_baseline_probes(job->members) + 1) * sides);
    if (job->weighted || job->pca.noise == EP_NOISE_NONE) {
        bool diagonal = job->pca.noise != EP_NOISE_KEEP && (double)job->used > job->people;
        held += job->weighted * ep_mixture_bytes(job);
        double begun = ep_fit_bytes(job, 0) + ep_words(ep_member_rows(job) * 10);
        ep_demand target = ep_solve_demand(job, axes, diagonal, 1, room - held - begun);
        held += target.kept;
        solving = fmax(solving, held + begun + target.passing);
        sum.untouched = target.untouched;
        sum.seconds += target.seconds;
        sum.passes += target.passes;
        sum.traffic += target.traffic;
        sum.solver = target.solver;
    }
    other = fmax(other, held + fit +
                            ep_words(ep_member_rows(job) * (double)(axes + 12) +
                                     3.0 * (double)(axes * axes)));
    sum.kept = fit;
    sum.passing = fmax(solving, other) - fit;
    sum.untouched = fmin(sum.untouched, fmax(0, solving - other));
    sum.seconds += ep_job_pass_seconds(job, 3);
    sum.passes += 3;
    return sum;
}
