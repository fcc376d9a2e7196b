#include "analysis/diagnosis/axis_checks.h"
#include "analysis/plan/stages.h"
#include "matrix/view.h"

#include <math.h>

/* Comparing an axis's main contributors takes selections, a panel and every marker's counts. */
static double comparing_bytes(const ep_job *job) {
    /* Their bit planes and their pairs. */
    enum { KINSHIP_BYTES = 4 << 20 };
    double samples = (double)job->samples, columns = (double)job->used_columns;
    double selections = 3 * (samples + (double)job->named);
    double panel = ep_words(2.5 * (double)job->rows + columns + (double)job->used);
    return selections + panel + columns * sizeof(ep_genotype_counts) + ep_words(samples) +
           KINSHIP_BYTES;
}

ep_demand ep_diagnosis_demand(const ep_job *job, double room) {
    (void)room;
    /* The search for regions holds the loads of so many axes at a time. */
    enum { LOADED_AXES = 5 };
    double k = (double)ep_job_axes(job), members = (double)job->members, used = (double)job->used;
    double gathered = (k + 1) * ((job->grid_rows > 1) * members + (job->grid_columns > 1) * used);
    double held = ep_words(gathered + 5 * members + (double)job->used_columns) +
                  fmin(k, LOADED_AXES) * used * sizeof(float);
    double loci = used * sizeof(ep_locus) + ep_words((double)job->contigs);
    /* The check of missing calls sorts a copy of the markers' rates. */
    double checking = loci + fmax(ep_words(2 * used), comparing_bytes(job));
    return (ep_demand){.passing =
                           held + fmax(ep_genome_order_bytes(job->used, job->contigs), checking)};
}
