/* What project takes, from reading the model to placing the samples. */
#include "analysis/map/harmonise.h"
#include "analysis/map/placement.h"
#include "analysis/map/streaming.h"
#include "analysis/plan/stages.h"
#include "matrix/pieces.h"

#include <math.h>

/* The model is read into a list that doubles, and indexed under each key. */
static double model_bytes(const ep_job *job) {
    enum { KEY_BYTES = 80 };
    double markers = (double)job->used;
    return 3 * job->model_bytes +
           markers * (sizeof(ep_model_marker) + (double)EP_KEYS * KEY_BYTES + sizeof(ep_links));
}

ep_demand ep_projection_demand(const ep_job *job, double room) {
    int64_t axes = ep_job_axes(job);
    double rows = (double)job->rows, samples = (double)job->samples;
    double width = (double)ep_sums_width(axes), parts = job->seekable ? 1 : 2 * EP_KEYS;
    ep_matrix_shape shape = ep_job_matrix(job);
    double links = (double)(job->named + EP_PAIR_COLUMNS * (int64_t)job->grid_columns);
    double streaming = (double)ep_pieces_bytes(shape, !job->seekable) +
                       ep_summer_bytes(axes, job->resources.threads) +
                       links * (sizeof(ep_links) + 1 + sizeof(ep_marker_run));
    double placing =
        ep_words((rows + samples) * (double)(ep_result_width(axes) + 2 * axes + EP_TALLIES + 8) +
                 job->resources.threads * (double)(axes * axes));
    ep_demand sum = ep_load_demand(job, room);
    sum.passing = ep_words(rows * (parts * (width + EP_TALLIES) + 4)) + fmax(streaming, placing);
    sum.passing = fmax(sum.passing, job->reading);
    sum.kept =
        model_bytes(job) + ep_map_bytes(job->samples, axes) + ep_words(2 * samples * (double)axes);
    sum.seconds += ep_placing_seconds(job, 1) + ep_job_pass_seconds(job, 2);
    sum.traffic += ep_words(rows * width) * (job->grid_columns > 1);
    return sum;
}
