/* What --pairwise-fst and --scan take. */
#include "analysis/dataset/genome.h"
#include "analysis/markers/effects.h"
#include "analysis/markers/fst.h"
#include "analysis/markers/landmarks.h"
#include "analysis/markers/scan.h"
#include "analysis/plan/stages.h"
#include "base/rates.h"
#include "matrix/ranges.h"

#include <math.h>

/* The job as these see it: with every marker that was read. */
static ep_job unfiltered(const ep_job *job) {
    ep_job whole = *job;
    whole.used_columns = job->columns;
    return whole;
}

/* The dataset keeps its calls, so the panel has a copy of those that it uses. */
ep_demand ep_panel_copy_demand(const ep_job *job, double room) {
    (void)room;
    if (!ep_cleaning_keeps_markers(&job->cleaning))
        return (ep_demand){0};
    ep_matrix_shape shape = ep_job_matrix(job);
    shape.markers = job->used;
    return (ep_demand){.kept =
                           (double)ep_matrix_least_bytes(shape) + ep_words((double)job->columns),
                       .copied = (double)ep_matrix_calls_bytes(shape),
                       .passes = 1};
}

ep_demand ep_fst_demand(const ep_job *job, double room) {
    if (!job->cleaning.pairwise_fst)
        return (ep_demand){0};
    ep_job whole = unfiltered(job);
    whole.markers = job->named;
    double groups = (double)job->groups, columns = (double)job->columns, named = (double)job->named;
    double selection = (double)job->samples + named + ep_words(groups);
    ep_demand kinship = ep_kinship_demand(&whole, room);
    double screening = kinship.kept + kinship.passing + selection +
                       ep_words(6 * (double)job->samples + 5 * (double)job->rows + columns + named);
    double blocks = named + ep_words(named) + ep_genome_order_bytes(job->named, job->contigs);
    double sums = ep_words((double)job->rows + 4 * groups * groups + 2 * groups) +
                  EP_MOMENTS_RANGE * groups * (sizeof(ep_moments) + ep_words(4));
    double counting = columns * sizeof(ep_genotype_counts);
    return (ep_demand){.kept = groups * groups / 2 * sizeof(ep_fst_pair),
                       .passing = selection + columns * sizeof(ep_moments) +
                                  fmax(fmax(counting, screening), blocks + sums),
                       .seconds = ep_job_pass_seconds(&whole, 3) + 4 * groups * groups * columns /
                                                                       job->grid_rows /
                                                                       EP_NARROW_DENSE_RATE,
                       .passes = 3,
                       .traffic = (job->grid_rows > 1) * 2 * groups * columns * sizeof(ep_moments)};
}

/* All the axes may be above noise. */
ep_demand ep_scan_demand(const ep_job *job, double room) {
    (void)room;
    if (!job->cleaning.scan)
        return (ep_demand){0};
    ep_job whole = unfiltered(job);
    double terms = (double)ep_job_axes(job) + 1, pairs = terms * (terms + 1) / 2;
    double landmarks = (double)ep_landmark_count(ep_job_axes(job));
    double rows = (double)job->rows, columns = (double)job->columns, named = (double)job->named;
    double padded = (double)ep_range_padded(job->columns);
    double regression =
        ep_words((rows + EP_EFFECTS_RANGE) * (terms + pairs) + landmarks * (terms + 1) +
                 2 * job->resources.threads * (terms * terms + landmarks)) +
        padded * (2 * sizeof(ep_values) + sizeof(ep_moments));
    double placing = ep_words((rows + landmarks) * terms + 2 * (double)job->members * (terms + 2));
    double products = rows * columns * (terms + pairs) * (job->dosages ? EP_DOSAGE_FACTOR : 1);
    return (ep_demand){.kept = named * sizeof(ep_scanned_marker),
                       .passing = ep_words(named + columns * terms) + regression +
                                  fmax(placing, padded * sizeof(ep_genotype_counts)),
                       .seconds = ep_job_pass_seconds(&whole, 1) +
                                  products / EP_PACKED_RATE / job->resources.threads +
                                  3 * named / EP_WRITE_RATE,
                       .passes = 3,
                       .traffic = (job->grid_rows > 1) * ep_words(columns * (terms + pairs))};
}
