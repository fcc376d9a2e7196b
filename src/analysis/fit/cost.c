#include "analysis/fit/cost.h"

#include "analysis/dataset/genome.h"
#include "analysis/fit/baseline.h"
#include "analysis/fit/patterns.h"
#include "base/dense.h"
#include "base/rates.h"
#include "base/sizes.h"
#include "solver/iterative.h"

#include <math.h>

double ep_member_rows(const ep_job *job) {
    return (double)ep_min(job->rows, job->members);
}

static bool is_pairwise(const ep_job *job) {
    const ep_cleaning_settings *asked = &job->cleaning;
    return !job->complete &&
           (asked->pairwise == EP_STEP_DEFAULT ? asked->automatic : asked->pairwise == EP_STEP_ON);
}

double ep_mixture_bytes(const ep_job *job) {
    double rows = ep_member_rows(job), columns = (double)job->used_columns;
    return ep_words(3 * rows + columns + is_pairwise(job) * (2 * rows + columns)) +
           columns * sizeof(ep_values);
}

double ep_fit_bytes(const ep_job *job, int64_t axes) {
    double k = (double)axes;
    return ep_words((2 * k + 6) * ep_member_rows(job) +
                    (k + 3) * (double)(job->used_columns + job->groups));
}

/* The traffic of summing so many vectors over the markers, and so many over the samples. */
static double summed_bytes(const ep_job *job, double of_samples, double of_markers) {
    return ep_words(of_samples * ep_member_rows(job) * (job->grid_columns > 1) +
                    of_markers * (double)job->used_columns * (job->grid_rows > 1));
}

ep_demand ep_solve_demand(const ep_job *job, int64_t axes, bool diagonal, int64_t repeats,
                          double room) {
    double rows = ep_member_rows(job), start = ep_words(rows * (double)(axes + 2));
    ep_problem problem = {.samples = job->members,
                          .markers = job->used,
                          .axes = ep_min(axes, ep_min(job->members, job->used)),
                          .diagonal = diagonal,
                          .patterns = is_pairwise(job) && !job->usual ? EP_MOST_PATTERNS : 0,
                          .grid_rows = job->grid_rows,
                          .grid_columns = job->grid_columns,
                          .rows = (int64_t)rows,
                          .columns = job->used_columns};
    ep_solver_settings settings = {.solver = job->pca.solver,
                                   .memory = (int64_t)fmax(0, room - start),
                                   .threads = job->resources.threads,
                                   .repeats = repeats};
    ep_choice choice = ep_solver_plan(&problem, &settings);
    /* A vector is joined from the process columns' shares of the basis, and then multiplied. */
    double per_product = summed_bytes(job, 2, 1);
    return (ep_demand){.kept = choice.kept,
                       .passing = start + choice.bytes - choice.kept,
                       .seconds = choice.seconds * (job->dosages ? EP_DOSAGE_FACTOR : 1),
                       .passes = 2 * choice.products / (double)ep_iterative_block(axes),
                       .traffic = choice.products * per_product,
                       .solver = choice.solver};
}

/* Testing axes against the stretches of the genome. */
static double testing_bytes(const ep_job *job, int64_t axes) {
    double k = (double)axes, columns = (double)job->used_columns;
    return ep_words(ep_member_rows(job) * (EP_STRETCHES * (k + 1) + 4) + columns * (k + 1)) +
           columns * sizeof(ep_values);
}

static double testing_traffic(const ep_job *job, int64_t axes) {
    return summed_bytes(job, EP_STRETCHES * (double)(axes + 1), 0);
}

ep_demand ep_baseline_find_demand(const ep_job *job, int64_t axes, double room) {
    int64_t solved = ep_min(ep_baseline_axes(job->members, axes), ep_min(job->members, job->used));
    double rows = ep_member_rows(job), columns = (double)job->used_columns;
    double weights = (double)job->samples + ep_words((double)(job->samples + 2 * job->groups));
    double held = ep_mixture_bytes(job) + weights + ep_words(3 * rows) + columns;
    ep_demand sum = ep_solve_demand(job, solved, false, 1, room - held);
    double probes = (double)ep_baseline_probes(job->members);
    double probing = ep_words((probes + 1) * (rows + columns));
    double cutting = (double)job->used + ep_genome_order_bytes(job->used, job->contigs);
    double other = fmax(fmax(probing, cutting), testing_bytes(job, solved));
    sum.kept += held;
    sum.passing = fmax(sum.passing, other);
    sum.seconds += ep_job_pass_seconds(job, 5);
    sum.passes += 5;
    sum.traffic += summed_bytes(job, probes, probes) + testing_traffic(job, solved);
    return sum;
}

double ep_region_search_bytes(const ep_job *job, int64_t axes) {
    /* The loads of a few axes at a time, and two lists. */
    enum { SEARCH_WORDS = 7 };
    double used = (double)job->used;
    return ep_words((double)axes * ((double)job->used_columns + (job->grid_columns > 1) * used) +
                    SEARCH_WORDS * used) +
           ep_genome_order_bytes(job->used, job->contigs);
}

ep_job ep_thinned_job(const ep_job *job, int64_t members, int64_t markers) {
    ep_job thinned = *job;
    thinned.members = ep_min(job->members, members);
    thinned.markers = thinned.used = ep_min(job->used, markers);
    thinned.columns = thinned.used_columns = ep_min(job->used_columns, markers);
    thinned.complete = true;
    thinned.may_widen = false;
    thinned.pca.solver = EP_SOLVER_ITERATIVE;
    return thinned;
}

ep_demand ep_thinning_demand(const ep_job *thinned) {
    ep_matrix_shape shape = ep_job_matrix(thinned);
    double selections = 2 * (double)(thinned->samples + thinned->named);
    double numbers = ep_words(5 * (double)thinned->rows + 9 * (double)thinned->used);
    return (ep_demand){.kept = selections + numbers + (double)thinned->columns +
                               (double)ep_matrix_least_bytes(shape),
                       .copied = (double)ep_matrix_calls_bytes(shape)};
}

/* The members' patterns of missing calls come from axes of a thinned panel. */
static ep_demand patterns_demand(const ep_job *job) {
    ep_job thinned = ep_thinned_job(job, INT64_MAX, EP_PATTERN_MARKERS);
    ep_demand sum = ep_thinning_demand(&thinned);
    ep_demand solve = ep_solve_demand(&thinned, EP_MOST_PATTERNS, true, 1, 0);
    double counting = ep_words((EP_MOST_PATTERNS + 4) * (double)(job->used_columns + job->members));
    return (ep_demand){.passing = fmax(counting, sum.kept + 2 * solve.kept + solve.passing +
                                                     ep_mixture_bytes(&thinned)),
                       .copied = sum.copied,
                       .seconds = solve.seconds + ep_job_pass_seconds(job, 2)};
}

/* The fit as sampled, which cleaning may repeat. It usually does so once at most. */
ep_demand ep_baseline_demand(const ep_job *job, double room) {
    const ep_cleaning_settings *asked = &job->cleaning;
    bool refits = asked->automatic || asked->local_axes == EP_STEP_ON || asked->outliers.set ||
                  asked->hwe.set;
    int64_t axes = ep_baseline_axes(job->members, ep_job_axes(job));
    /* Each fit leaves a rate, a factor and a pattern for every sample. */
    double rates = is_pairwise(job) * (job->usual ? 2 : 12) * 17 * (double)job->samples;
    double held = rates + refits * ep_words((double)(job->rows * axes));
    ep_demand sum = ep_baseline_find_demand(job, ep_job_axes(job), room - held);
    if (refits)
        sum.passing =
            fmax(sum.passing, ep_region_search_bytes(job, axes) +
                                  ep_words((double)((axes + 2) * (job->members + job->rows))));
    if (is_pairwise(job)) {
        ep_demand patterns = patterns_demand(job);
        sum.passing = fmax(sum.passing, patterns.passing - sum.kept);
        sum.copied = patterns.copied;
        sum.seconds += patterns.seconds;
    }
    sum.kept += held;
    return sum;
}

/* The target's mixture is solved, unless it is the baseline's. Only the fit outlasts the stage. */
ep_demand ep_fit_demand(const ep_job *job, double room) {
    int64_t axes = ep_job_axes(job);
    double fit = ep_fit_bytes(job, axes), rows = ep_member_rows(job);
    double building =
        ep_words(rows * (double)(axes + 12) + (double)(axes * (3 * axes + EP_TURN_ROWS)));
    if (!job->weighted && job->pca.noise != EP_NOISE_NONE && !is_pairwise(job))
        return (ep_demand){.kept = fit, .passing = building};
    bool diagonal = job->pca.noise != EP_NOISE_KEEP && (double)job->used > job->people;
    double begun = ep_fit_bytes(job, 0);
    double held = ep_mixture_bytes(job) + begun +
                  ep_words(rows * (double)(ep_baseline_axes(job->members, axes) + 1));
    ep_demand sum = ep_solve_demand(job, axes, diagonal, 1, room - held);
    double other = fmax(testing_bytes(job, axes), fit - begun + building);
    sum.passing = held + sum.kept + fmax(sum.passing, other) - fit;
    sum.kept = fit;
    sum.seconds += ep_job_pass_seconds(job, 4);
    sum.passes += 4;
    sum.traffic += testing_traffic(job, axes);
    return sum;
}
