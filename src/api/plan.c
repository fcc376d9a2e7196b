#include "analysis/plan/plan.h"
#include "api/advice.h"
#include "api/genotypes.h"
#include "api/parse.h"
#include "base/plural.h"
#include "base/sizes.h"
#include "format/model.h"
#include "format/survey.h"
#include "report/plan_summary.h"

#include <math.h>

enum { USUAL_RANKS_PER_NODE = 4 };
/* A lone process has not loaded MPI's transports. */
enum { TRANSPORT_BYTES = 3 << 20 };

int ep_planned_command(const ep_options *options) {
    bool replicates =
        ep_option_given(options, "replicates") || options->per_group || options->teams;
    static const int commands[] = {EP_PCA, EP_SENSITIVITY, EP_PROJECT};
    if (ep_option_given(options, "analysis"))
        return commands[options->analysis];
    return options->model ? EP_PROJECT : replicates ? EP_SENSITIVITY : EP_PCA;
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

static int job_from_sizes(const ep_session *session, ep_job *job, ep_error *err) {
    const ep_options *options = &session->options;
    if (!options->samples || !options->markers || (options->inputs.count > 0 && !options->config))
        return ep_wrong_call(err, "give either an input, or --samples and --markers");
    ep_session_size_job(session, options->samples, options->markers, options->populations, job);
    job->seekable = true;
    job->held = ep_catalog_bytes(job->samples, job->markers);
    return 0;
}

static int job_from_input(ep_session *session, ep_job *job, ep_error *err) {
    EP_CLEANUP(ep_genotypes_free) ep_genotypes genotypes = {0};
    int64_t markers = session->options.markers;
    session->resources.grid_rows = 0;
    ep_job asked = *job;
    ep_request request = {&genotypes.target, &asked.cleaning, &asked.pca,
                          asked.analysis == EP_JOB_SENSITIVITY ? &asked.sensitivity : NULL,
                          asked.output};
    if (ep_session_open_genotypes(session, &genotypes, err) ||
        ep_plan_job(job, &genotypes.dataset, &request, err))
        return 1;
    job->analysis = asked.analysis;
    job->reading = (double)ep_memory_peak() - job->held;
    if (job->markers < 0 && !markers)
        return ep_wrong_call(err, "%s does not state how many markers it has. Add --markers M",
                             genotypes.dataset.settings.input.paths[0]);
    if (job->markers < 0) {
        job->named = job->markers = markers;
        job->held += ep_catalog_bytes(0, markers);
    }
    job->used = markers ? ep_min(markers, job->markers) : job->markers;
    return 0;
}

/* Without a model, it is taken to have -k axes at the job's markers. */
static int size_model(const ep_session *session, ep_job *job, ep_error *err) {
    enum { USUAL_NAME_BYTES = 32 };
    job->model_bytes =
        (double)job->used *
        (sizeof(float) * (double)(job->pca.axes + EP_MODEL_LOADINGS) + USUAL_NAME_BYTES);
    return session->options.model && ep_session_size_model(session, job, err);
}

static int run(ep_session *session, ep_error *err) {
    ep_options *options = &session->options;
    int command = ep_planned_command(options), ranks, per_node;
    if (command == EP_SENSITIVITY && !ep_option_given(options, "target"))
        options->target = "equal";
    /* --memory is the limit of the run that is planned. */
    ep_memory_set_limit(INT64_MAX);
    ep_job job;
    if (lay_out(options, &ranks, &per_node, err) || ep_session_job(session, command, &job, err) ||
        (options->inputs.count > 0 && !options->samples ? job_from_input(session, &job, err)
                                                        : job_from_sizes(session, &job, err)) ||
        ep_comm_agree(&session->world, command == EP_PROJECT && size_model(session, &job, err),
                      err))
        return 1;

    ep_resources *rank = &job.resources;
    job.grid_rows = options->grid.rows ? options->grid.rows
                                       : ep_grid_best_rows(ranks, job.samples, job.markers);
    job.grid_columns = ranks / job.grid_rows;
    rank->threads =
        ep_int(options->threads ? options->threads : ep_max(1, rank->threads / per_node));
    rank->memory /= options->memory ? 1 : per_node;
    rank->process += ranks > 1 ? TRANSPORT_BYTES : 0;
    rank->mappable = INFINITY;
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
