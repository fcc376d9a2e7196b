/* What cleaning takes. Its steps share the selection, the panel and the scaling. */
#include "analysis/clean/ld_window.h"
#include "analysis/dataset/genome.h"
#include "analysis/plan/stages.h"
#include "base/rates.h"

#include <math.h>

/* A window in base pairs is planned for a marker in every so many. */
static const double BASES_PER_MARKER = 500;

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
    double counting = columns * (1 + sizeof(ep_genotype_counts)) + ep_words(4 * rows + samples);
    return (ep_demand){.kept = selections + weights + missing + panel + scaling,
                       .passing = unfiltered + counting,
                       .seconds = ep_job_pass_seconds(job, 3),
                       .passes = 3};
}

/* The window is moved when it grows, and has room for half as many markers again. */
ep_demand ep_pruning_demand(const ep_job *job, double room) {
    const ep_pruning *prune = &job->cleaning.prune;
    if (!prune->r2.set)
        return (ep_demand){0};
    double markers = (double)job->markers, rows = (double)job->rows;
    double window =
        fmin(markers, (double)prune->window / (prune->window_in_bases ? BASES_PER_MARKER : 1));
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
