#include "report/plan_summary.h"

#include "base/plural.h"
#include "base/sizes.h"

#include <math.h>

/* A request leaves room for a fabric's buffers and a busy file system. */
static const double SPARE_SHARE = 0.15, SPARE_BYTES = 256 << 20, TIME_FACTOR = 3,
                    SPARE_MINUTES = 10;

static void put_calls(FILE *stream, const ep_plan *plan) {
    fprintf(stream, "Calls    %s per rank, ", ep_bytes_text(plan->packed).text);
    if (plan->streamed > 0)
        fprintf(stream, "of which %s stream from a scratch file; --memory %.0fM would hold all\n",
                ep_bytes_text(plan->streamed).text, ceil(plan->enough / 0x1p20));
    else
        fputs("all in memory\n", stream);
}

static void put_needs(FILE *stream, const ep_job *job, const ep_plan *plan) {
    fprintf(stream, "Memory   %s per rank at the peak, of %s allowed; the lowest --memory is %s\n",
            ep_bytes_text(plan->bytes).text, ep_bytes_text((double)job->resources.memory).text,
            ep_bytes_text(plan->least).text);
    if (job->analysis != EP_JOB_PROJECT)
        put_calls(stream, plan);
    if (plan->traffic > 0)
        fprintf(stream, "Traffic  about %s per rank\n", ep_bytes_text(plan->traffic).text);
    int unit = (plan->seconds > 100) + (plan->seconds > 6000);
    double time = fmax(1, round(plan->seconds / pow(60, unit)));
    fprintf(stream, "Time     roughly %.0f %s%s\n", time,
            (const char *[]){"second", "minute", "hour"}[unit], ep_plural((int64_t)time));
}

static void put_requests(FILE *stream, const ep_job *job, const ep_plan *plan, int per_node) {
    int nodes = job->grid_rows * job->grid_columns / per_node;
    double limit =
        fmin((double)job->resources.memory, (1 + SPARE_SHARE) * plan->enough + SPARE_BYTES);
    double bytes = limit / EP_USABLE_MEMORY_SHARE;
    double per_thread = ceil(bytes / job->resources.threads / 0x1p20),
           cores = (double)per_node * job->resources.threads;
    double minutes = ceil(TIME_FACTOR * plan->seconds / 60 + SPARE_MINUTES);
    char time[64];
    snprintf(time, sizeof time, "%02.0f:%02.0f:00", floor(minutes / 60), fmod(minutes, 60));
    fprintf(stream,
            "\n#SBATCH --nodes=%d\n#SBATCH --ntasks-per-node=%d\n#SBATCH --cpus-per-task=%d\n"
            "#SBATCH --mem-per-cpu=%.0fM\n#SBATCH --time=%s\n",
            nodes, per_node, job->resources.threads, per_thread, time);
    fprintf(stream,
            "\n#PBS -l select=%d:ncpus=%.0f:mpiprocs=%d:ompthreads=%d:mem=%.0fmb\n"
            "#PBS -l walltime=%s\n",
            nodes, cores, per_node, job->resources.threads, cores * per_thread, time);
    fprintf(stream, "\nRun it with --memory %.0fM --grid %dx%d, as flags or in its config.\n",
            ceil(limit / 0x1p20), job->grid_rows, job->grid_columns);
}

void ep_summarise_plan(FILE *stream, const ep_job *job, const ep_plan *plan, int ranks_per_node) {
    int ranks = job->grid_rows * job->grid_columns;
    fprintf(stream, "Run      %s%s of %s samples at %s marker%s, with -k %d\n",
            job->weighted && job->analysis == EP_JOB_PCA ? "weighted " : "",
            (const char *[]){"pca", "sensitivity", "project"}[job->analysis],
            ep_count_text(job->samples).text, ep_count_text(job->used).text, ep_plural(job->used),
            ep_int(job->pca.axes));
    if (job->analysis == EP_JOB_SENSITIVITY)
        fprintf(stream, "Draws    %s of %s people, by %d team%s\n",
                ep_count_text(job->sensitivity.replicates).text, ep_count_text(job->draw).text,
                plan->teams, ep_plural(plan->teams));
    if (job->analysis != EP_JOB_PROJECT)
        fprintf(stream, "Solver   %s\n", ep_solver_name(plan->solver));
    fprintf(stream, "Grid     %dx%d: %d rank%s of %d thread%s\n", job->grid_rows, job->grid_columns,
            ranks, ep_plural(ranks), job->resources.threads, ep_plural(job->resources.threads));
    put_needs(stream, job, plan);
    put_requests(stream, job, plan, ranks_per_node);
}
