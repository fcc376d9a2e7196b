#include "evenpca/plan.h"
#include "base/plural.h"
#include "base/resident.h"
#include "base/sizes.h"
#include "cli/genotypes.h"
#include "cli/parse.h"
#include "report/plan_summary.h"

#include <math.h>
#include <strings.h>

enum { USUAL_RANKS_PER_NODE = 4 };
/* A lone process has not loaded MPI's transports. */
static const double TRANSPORT_BYTES = 3 << 20;

int ep_planned_command(const ep_options *options) {
    bool replicates =
        ep_option_given(options, "replicates") || options->per_group || options->teams;
    bool sensitivity = ep_option_given(options, "analysis") ? options->analysis : replicates;
    return sensitivity ? EP_SENSITIVITY : EP_PCA;
}

static int lay_out(const ep_options *options, int *ranks, int *per_node, ep_error *err) {
    int cells = options->grid.rows * options->grid.columns;
    *ranks = options->ranks ? ep_int(options->ranks) : cells ? cells : 1;
    if (cells && cells != *ranks)
        return ep_wrong_call(err, "--grid %dx%d needs %d ranks, and --ranks is %d",
                             options->grid.rows, options->grid.columns, cells, *ranks);
    *per_node = options->ranks_per_node ? ep_int(options->ranks_per_node) : USUAL_RANKS_PER_NODE;
    while (!options->ranks_per_node && *ranks % *per_node != 0)
        --*per_node;
    if (*ranks % *per_node != 0)
        return ep_wrong_call(err, "--ranks-per-node: %d does not divide %d rank%s", *per_node,
                             *ranks, ep_plural(*ranks));
    return 0;
}

static int job_from_sizes(const ep_options *options, ep_job *job, ep_error *err) {
    if (!options->samples || !options->markers || (options->inputs.count > 0 && !options->config))
        return ep_wrong_call(err, "give either an input, or --samples and --markers");
    job->samples = job->members = options->samples;
    job->markers = job->used = options->markers;
    job->groups = ep_min(options->populations, options->samples);
    job->weighted = options->weights || strcasecmp(options->target, "sampled") != 0;
    job->people = (double)job->members;
    job->seekable = true;
    job->pruned = !isnan(options->prune);
    job->held = (double)ep_resident_bytes() + ep_plan_name_bytes(job->samples, job->markers);
    job->draw =
        options->per_group ? ep_min(job->samples, options->per_group * job->groups) : job->samples;
    return 0;
}

static int job_from_input(ep_session *session, ep_job *job, ep_error *err) {
    EP_CLEANUP(ep_genotypes_free) ep_genotypes genotypes = {0};
    int64_t markers = session->options.markers;
    session->resources.grid_rows = 0;
    ep_request request = {&genotypes.target, &genotypes.settings, &job->pca, job->sensitivity};
    if (ep_session_open_genotypes(session, &genotypes, err) ||
        ep_plan_job(job, &genotypes.dataset, &request, err))
        return 1;
    if (job->markers < 0 && !markers)
        return ep_wrong_call(err, "%s does not state how many markers it has. Add --markers M",
                             genotypes.dataset.settings.input.paths[0]);
    if (job->markers < 0) {
        job->markers = markers;
        job->held += ep_plan_name_bytes(0, markers);
    }
    job->used = markers ? ep_min(markers, job->markers) : job->markers;
    return 0;
}

static int run(ep_session *session, ep_error *err) {
    ep_options *options = &session->options;
    ep_sensitivity_settings sensitivity = {.pca = ep_session_pca_settings(session),
                                           .replicates = options->replicates,
                                           .per_group = options->per_group,
                                           .teams = options->teams};
    ep_job job = {.pca = sensitivity.pca};
    if (ep_planned_command(options) == EP_SENSITIVITY) {
        job.sensitivity = &sensitivity;
        options->target = ep_option_given(options, "target") ? options->target : "equal";
    }
    int ranks, per_node;
    if (lay_out(options, &ranks, &per_node, err) ||
        (options->inputs.count > 0 && !options->samples ? job_from_input(session, &job, err)
                                                        : job_from_sizes(options, &job, err)))
        return 1;

    const ep_resources *node = &session->resources;
    job.grid_rows = options->grid.rows ? options->grid.rows
                                       : ep_grid_best_rows(ranks, job.samples, job.markers);
    job.grid_columns = ranks / job.grid_rows;
    job.threads = options->threads ? node->threads : ep_int(ep_max(1, node->threads / per_node));
    job.memory = options->memory ? node->memory : node->memory / per_node;
    job.held += ranks > 1 ? TRANSPORT_BYTES : 0;
    ep_plan plan;
    if (ep_comm_agree(&session->world, ep_plan_make(&plan, &job, err), err))
        return 1;
    ep_summarise_plan(session->summary, &job, &plan, per_node);
    if (!options->memory || !options->threads)
        ep_log_note(session->log,
                    "This assumes nodes like this machine. Give --memory and --threads, both per "
                    "rank, for others.");
    return 0;
}

const ep_command ep_command_plan = {
    .name = "plan",
    .bit = EP_PLAN,
    .purpose = "what a run would need, and how to ask a scheduler for it",
    .usage = "INPUT... | --samples N --markers M [options]",
    .details = "Prints the solver, the grid, the memory per rank and a rough time. It takes the\n"
               "options of the run that it plans, reads no genotypes and writes no file.\n\n"
               "Example: evenpca plan --samples 500000 --markers 600000 --ranks 32 --memory 8G",
    .most_inputs = 1 << 20,
    .run = run,
};
