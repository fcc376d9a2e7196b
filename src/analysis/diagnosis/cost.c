#include "analysis/diagnosis/axis_checks.h"
#include "analysis/plan/stages.h"

ep_demand ep_diagnosis_demand(const ep_job *job, double room) {
    (void)room;
    /* The bit planes of an axis's main contributors, and their pairs. */
    enum { KINSHIP_BYTES = 4 << 20 };
    double k = (double)ep_job_axes(job), members = (double)job->members, used = (double)job->used;
    double gathered = (k + 1) * ((job->grid_rows > 1) * members + (job->grid_columns > 1) * used);
    double checks = 5 * members + (double)job->samples + 4 * used + (double)job->used_columns;
    return (ep_demand){.passing = ep_words(gathered + checks) + KINSHIP_BYTES +
                                  ep_genome_order_bytes(job->used, job->contigs)};
}
