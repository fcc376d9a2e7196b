#include "report/output_demand.h"

#include "analysis/plan/stages.h"
#include "base/rates.h"
#include "format/model.h"

#include <math.h>

/* The record and the page are built by jansson, outside the pools. The page draws so many samples
 * at most, and the record lists every group. */
static const double PAGE_BYTES = 1 << 20, MOST_DRAWN = 25000, DRAWN_BYTES = 150, GROUP_BYTES = 1200;
/* Choosing the samples to draw. */
static const double SAMPLE_BYTES = 100;

double ep_report_bytes(int64_t samples, int64_t groups, int64_t axes) {
    double drawn = fmin(MOST_DRAWN, (double)samples) * (DRAWN_BYTES + ep_words((double)axes));
    return PAGE_BYTES + drawn + SAMPLE_BYTES * (double)samples + GROUP_BYTES * (double)groups;
}

ep_demand ep_output_demand(const ep_job *job, double room) {
    (void)room;
    int maps = job->analysis == EP_JOB_SENSITIVITY ? EP_VIEWS + 1 : 1;
    double k = (double)ep_job_axes(job), members = (double)job->members, used = (double)job->used;
    double report = ep_report_bytes(maps * job->samples, maps * job->groups, ep_job_axes(job)) +
                    ep_words(6 * (double)job->contigs + k * members);
    double whole = ep_words(2 * members + used + (job->grid_rows > 1) * members * (k + 1) +
                            (job->grid_columns > 1) * used * (k + 3));
    double model = used * (sizeof(ep_model_marker) + sizeof(float) * (k + EP_MODEL_LOADINGS));
    return (ep_demand){.passing = job->analysis == EP_JOB_PROJECT ? report + ep_words(2 * used)
                                  : job->analysis == EP_JOB_PCA   ? whole + fmax(model, report)
                                                                  : fmax(whole, report),
                       .seconds = maps * 4 * (double)job->samples * k / EP_WRITE_RATE};
}
