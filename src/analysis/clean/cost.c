/* What cleaning takes. Its steps share the selection, the panel and the scaling. */
#include "analysis/fit/cost.h"
#include "analysis/clean/kinship.h"
#include "analysis/clean/ld_window.h"
#include "analysis/clean/structure.h"
#include "analysis/dataset/genome.h"
#include "analysis/plan/stages.h"
#include "base/rates.h"
#include "base/sizes.h"

#include <math.h>

/* A window in base pairs is planned for a marker in every so many. */
static const double BASES_PER_MARKER = 500;
/* The markers of a thread's piece of the genome, with those that lead up to it. */
static const double LD_PIECE = 2400;
enum { USUAL_STRUCTURE_AXES = 10 };

ep_demand ep_cleaning_demand(const ep_job *job, double room) {
    (void)room;
    double samples = (double)job->samples, groups = (double)job->groups + 1;
    double rows = (double)job->rows, columns = (double)job->columns;
    double selections = 2 * (samples + (double)job->named + ep_words(groups));
    double weights = samples + ep_words(samples + 2 * groups), missing = ep_words(samples);
    double panel = ep_words(2.5 * rows + (double)job->used_columns + (double)job->used);
    double scaling = columns * sizeof(ep_moments) + ep_words(3 * columns);
    double unfiltered = ep_words(columns + (double)job->markers) -
                        ep_words((double)(job->used_columns + job->used));
    double counting =
        columns * (1 + sizeof(ep_genotype_counts)) + ep_words(4 * rows + 6 * samples + 2 * columns);
    return (ep_demand){.kept = selections + weights + missing + panel + scaling,
                       .passing = unfiltered + counting,
                       .seconds = ep_job_pass_seconds(job, 3),
                       .passes = 3};
}

ep_demand ep_kinship_demand(const ep_job *job, double room) {
    (void)room;
    if (!ep_step_is_asked(&job->cleaning, job->cleaning.kinship))
        return (ep_demand){0};
    ep_kinship_shape shape = {job->samples, job->markers, job->grid_rows, job->grid_columns,
                              job->resources.threads};
    double pairs = (double)job->samples * (sizeof(ep_related_pair) + ep_words(2));
    /* The search among those who are no candidates has its own pairs, selection and panel. */
    double outsiders = pairs + 2 * (double)(job->samples + job->named) +
                       ep_words(3 * (double)job->rows + (double)(job->columns + job->markers));
    return (ep_demand){.kept = pairs,
                       .passing = ep_kinship_bytes(shape) + outsiders +
                                  (double)job->columns * sizeof(ep_moments),
                       .seconds = ep_kinship_seconds(shape),
                       .passes = 2};
}

static double window_of(const ep_job *job) {
    const ep_pruning *prune = &job->cleaning.prune;
    return fmin((double)job->markers,
                (double)prune->window / (prune->window_in_bases ? BASES_PER_MARKER : 1));
}

/* Each thread holds a piece of the genome as planes and numbers. Every process row sends its own
 * planes and a copy of the numbers, from a buffer that may be moved as it grows. */
static double pieces_bytes(const ep_job *job, double people, int64_t axes) {
    double ranks = (double)job->grid_rows * job->grid_columns, markers = (double)job->markers;
    double threads = fmin(job->resources.threads, ceil(markers / ranks / (LD_PIECE / 2)));
    double planes = (people + job->grid_rows * EP_BLOCK_BITS) / 4,
           numbers = ep_words((double)axes + 7);
    double message = planes + job->grid_rows * numbers;
    double window = EP_LINE_PLANES * planes / 2 + ep_words(EP_LINE_BATCH);
    return threads * LD_PIECE * window +
           fmin(markers, threads * LD_PIECE) * (planes + numbers + message * (ranks > 1 ? 4 : 1));
}

/* Pruning beyond structure: a small fit, and then every marker's part along its axes. */
ep_demand ep_structure_demand(const ep_job *sizes, double room) {
    if (!sizes->cleaning.automatic || sizes->cleaning.prune.r2.off)
        return (ep_demand){0};
    ep_job job = *sizes;
    job.used = job.markers;
    job.used_columns = job.columns;
    ep_job thinned = ep_thinned_job(&job, EP_LD_MEMBERS, EP_STRUCTURE_MARKERS);
    int64_t most = job.usual ? 0 : ep_min(EP_MOST_STRUCTURE_AXES, thinned.members / 2);
    int64_t axes = ep_min(thinned.members, ep_max(USUAL_STRUCTURE_AXES, most));
    ep_demand panel = ep_thinning_demand(&thinned),
              rough = ep_baseline_find_demand(&thinned, axes, room);
    ep_demand fine = ep_solve_demand(&thinned, axes, false, 1, room);
    double columns = (double)job.columns, k = (double)axes, people = (double)thinned.members;
    double measured = columns * (ep_words(k) + sizeof(ep_genotype_counts));
    double pruning =
        ep_words(columns * (k + 7) + 4 * (double)job.markers) +
        fmax(pieces_bytes(&job, people, axes), ep_genome_order_bytes(job.markers, job.contigs));
    double after = measured + fmax(fmax(pruning, ep_region_search_bytes(&job, axes)),
                                   fine.kept + columns * sizeof(ep_values));
    double cores = (double)job.grid_rows * job.grid_columns * job.resources.threads;
    return (ep_demand){.passing = panel.kept + rough.kept +
                                  fmax(fmax(rough.passing, fine.kept + fine.passing), after),
                       .copied = panel.copied,
                       .seconds =
                           (double)job.markers * window_of(&job) * people / EP_LD_RATE / cores +
                           ep_job_pass_seconds(&job, 1),
                       .passes = 4};
}

/* The window is moved when it grows, and has room for half as many markers again. */
ep_demand ep_pruning_demand(const ep_job *job, double room) {
    const ep_pruning *prune = &job->cleaning.prune;
    if (!prune->r2.set || job->cleaning.automatic)
        return (ep_demand){0};
    double markers = (double)job->markers, rows = (double)job->rows;
    double window = window_of(job);
    double blocks = ceil(ceil(rows / EP_BLOCK_BITS) / job->grid_columns);
    double line = blocks * EP_LINE_PLANES * EP_BLOCK_BITS / 8 +
                  EP_LINE_BATCH * (12 + sizeof(ep_hidden_calls)) + 64;
    double least = ep_genome_order_bytes(job->markers, job->contigs) + ep_words(2 * markers) +
                   (double)job->columns * sizeof(ep_genotype_counts) +
                   2.75 * (window + 2 * EP_LINE_BATCH) * line;
    /* The fetch takes a quarter of what is left, but no less than a batch. */
    double batch = EP_LINE_BATCH * (rows + EP_BLOCK_BITS) / 2;
    double fetch = fmax(least / 3 + batch, fmin(room - least, fmin(32 << 20, markers * rows / 2)));
    return (ep_demand){.passing = least + fetch,
                       .seconds = markers * window * rows / job->grid_columns / EP_LD_RATE /
                                      job->resources.threads +
                                  ep_job_pass_seconds(job, 4),
                       .passes = 2,
                       .traffic = rows * (double)job->columns / 4 * (1 - 1.0 / job->grid_columns)};
}
