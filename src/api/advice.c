#include "api/advice.h"

#include "analysis/map/project.h"
#include "api/genotypes.h"
#include "base/sizes.h"
#include "format/survey.h"
#include "report/output_demand.h"

#include <math.h>
#include <strings.h>
#include <sys/stat.h>

/* A survey may take as long as the run has, or this many seconds. It needs a few buffers even where
 * the limit leaves nothing. */
static const double SURVEY_SECONDS = 30;
enum { SURVEY_BYTES = 8 << 20, LEAST_GUESSED_GROUPS = 20, MOST_SCATTER_AXES = 100 };
/* simulate makes a round of markers, and gathers it. */
static const double SIMULATION_BYTES = 34 << 20;
/* Where a run needs more than its inputs explain, it is advised this many times what it wanted. */
static const double UNEXPLAINED_FACTOR = 2;

int ep_session_job(const ep_session *session, int command, ep_job *job, ep_error *err) {
    const ep_options *options = &session->options;
    ep_cleaning_settings cleaning = {0};
    ep_pca_settings pca = ep_session_pca_settings(session);
    ep_sensitivity_settings sensitivity = {.pca = pca,
                                           .replicates = options->replicates,
                                           .per_group = options->per_group,
                                           .teams = options->teams};
    if (command != EP_PROJECT && ep_session_cleaning_settings(options, &cleaning, err))
        return 1;
    *job = ep_job_of(&(ep_request){.cleaning = &cleaning,
                                   .pca = &pca,
                                   .sensitivity = command == EP_SENSITIVITY ? &sensitivity : NULL,
                                   .output = ep_output_demand});
    job->analysis = command == EP_PROJECT ? EP_JOB_PROJECT : job->analysis;
    job->resources = session->resources;
    return 0;
}

void ep_session_size_job(const ep_session *session, int64_t samples, int64_t markers,
                         int64_t groups, ep_job *job) {
    const ep_options *options = &session->options;
    job->samples = job->members = samples;
    job->named = job->markers = job->used = markers;
    job->groups = ep_min(groups, samples);
    job->weighted =
        options->weights || (options->target && strcasecmp(options->target, "sampled") != 0);
    job->people = job->weighted ? 1 : (double)samples;
    job->dosages = options->calls > EP_FIELD_GT;
    job->draw = options->per_group ? ep_min(samples, options->per_group * job->groups) : samples;
}

static double size_of(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (double)status.st_size
                                                                       : -1;
}

int ep_session_size_model(const ep_session *session, ep_job *job, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const char *path = session->options.model;
    ep_model model = {0};
    if (ep_model_read_header(&model, path, err))
        return 1;
    job->pca.axes = model.axes;
    job->used = model.markers;
    job->model_bytes = size_of(path);
    /* The fit's tables are read too, if they lie beside it. */
    ep_survey tables = {.deadline = INFINITY};
    const char *map = ep_beside_model(path, ".map.tsv", &scratch);
    if (size_of(map) > 0 && ep_survey_table(&tables, map))
        job->reading += 2 * tables.passing;
    return 0;
}

/* The options may also hold words, such as "equal". */
static bool survey_options(const ep_options *options, ep_survey *survey) {
    bool counted = true;
    for (int i = 0; counted && i < ep_option_count; i++) {
        const char *text = options->texts[i];
        struct stat status;
        if (text && ep_option_table[i].kind == EP_OPTION_INPUT && text != options->model &&
            text != options->config && stat(text, &status) == 0)
            counted = ep_survey_table(survey, text);
    }
    return counted;
}

static double least_for(const ep_session *session, const ep_survey *survey, int64_t samples,
                        int64_t markers) {
    ep_job job;
    ep_plan plan;
    ep_error cause;
    if (ep_session_job(session, session->command->bit, &job, &cause))
        return NAN;
    ep_session_size_job(session, samples, markers, ep_max(LEAST_GUESSED_GROUPS, survey->groups),
                        &job);
    job.contigs = survey->contigs;
    job.seekable = !survey->streamed;
    job.may_widen = survey->streamed;
    /* The dataset's and the target's arrays, and the groups' names. */
    job.held = survey->kept + (double)markers + 64 * (double)samples;
    job.reading = survey->passing;
    int ranks = session->world.size;
    job.grid_rows = job.resources.grid_rows ? job.resources.grid_rows
                                            : ep_grid_best_rows(ranks, samples, markers);
    job.grid_columns = ranks / job.grid_rows;
    if (job.analysis == EP_JOB_PROJECT &&
        (size_of(session->options.model) < 0 || ep_session_size_model(session, &job, &cause)))
        return NAN;
    /* A stream's lists are read while its calls hold most of the memory. */
    job.reading *= survey->streamed && job.analysis != EP_JOB_PROJECT ? 2 : 1;
    return ep_plan_make(&plan, &job, &cause) && !isfinite(plan.least_pools) ? NAN
                                                                            : plan.least_pools;
}

/* Rank 0. What the pools of the whole run would take at most, or NAN if that cannot be told. */
static double survey_run(ep_session *session) {
    const ep_options *options = &session->options;
    double now = ep_now();
    ep_survey survey = {.deadline = now + fmax(SURVEY_SECONDS, now - session->log->started)};
    ep_error cause;
    if (session->command->bit == EP_SIMULATE)
        return SIMULATION_BYTES + (double)(options->samples * session->world.size);
    if (!survey_options(options, &survey))
        return NAN;
    if (session->command->bit & (EP_PCA | EP_SENSITIVITY | EP_PROJECT)) {
        EP_CLEANUP(ep_names_free) ep_names paths = {0};
        for (int64_t i = 0; i < options->inputs.count; i++)
            if (ep_input_expand(options->inputs.at[i], &paths, &cause))
                return NAN;
        ep_input input = {
            .paths = paths.at, .path_count = ep_int(paths.count), .calls = options->calls};
        if (!ep_survey_genotypes(&survey, &input))
            return NAN;
        int64_t samples = ep_max(2, survey.samples), markers = ep_max(2, survey.markers);
        double least = least_for(session, &survey, samples, markers);
        return survey.either_way ? fmax(least, least_for(session, &survey, markers, samples))
                                 : least;
    }
    double lists = survey.passing;
    for (int64_t i = 0; i < options->inputs.count; i++)
        if (!ep_survey_table(&survey, options->inputs.at[i]))
            return NAN;
    /* Any group may be a source, with a share in every sample and a scatter on the axes. */
    int64_t axes = ep_min(survey.columns, MOST_SCATTER_AXES),
            sources = session->command->bit == EP_RESCALE ? 0 : survey.groups;
    double shares =
        sizeof(double) * (double)(sources * (survey.rows + 2 * survey.groups + 2 * axes * axes));
    return lists + survey.passing + shares + ep_report_bytes(survey.rows, survey.groups, 0);
}

void ep_session_advise(ep_session *session, ep_error *err) {
    int64_t wanted = ep_memory_wanted(), limit = ep_memory_limit();
    ep_comm_reduce(&session->world, &wanted, 1, EP_INT64, EP_MAX);
    if (wanted == 0 || !session->is_root)
        return;
    ep_memory_start(ep_max(limit, SURVEY_BYTES));
    double least = survey_run(session);
    ep_memory_set_limit(limit);
    const ep_resources *resources = &session->resources;
    ep_short_text allowed = ep_bytes_text(ep_resources_limit(resources));
    if (isnan(least)) {
        ep_error_add(err,
                     " above %s. The input cannot be counted in advance, but evenpca plan "
                     "--samples N --markers M says how much it needs",
                     allowed.text);
        return;
    }
    least = least > (double)wanted ? least : UNEXPLAINED_FACTOR * (double)wanted;
    ep_error_add(
        err, ": the run needs up to %s of memory per rank, and the limit is %s. It would fit with ",
        ep_bytes_text(ep_resources_memory_for(resources, least)).text, allowed.text);
    ep_resources_advise(resources, least, err);
}
