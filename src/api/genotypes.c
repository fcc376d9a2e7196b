#include "api/genotypes.h"

#include "api/compare.h"
#include "api/parse.h"
#include "base/sizes.h"
#include "report/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int spare_input(const ep_session *session, const ep_input *input, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names files = {0};
    if (ep_input_files(input, &files, err))
        return 1;
    for (int64_t i = 0; i < files.count; i++)
        if (ep_session_spare(session, files.at[i], err))
            return 1;
    return 0;
}

static int check_array_options(const ep_input *input, ep_error *err) {
    return ep_array_of(input->paths[0]) &&
           (input->coding || input->matrix_rows == EP_ROWS_MARKERS) &&
           ep_wrong_call(err, "--coding and --matrix-rows describe text files. An array has a row "
                              "for each sample and values from 0 to 2, so recode or transpose it");
}

/* Rank 0. Labels in the samples' order need their names before the input is read. */
static int name_samples(const ep_session *session, const ep_input *input, ep_error *err) {
    EP_CLEANUP(ep_samples_free) ep_samples samples = {0};
    EP_CLEANUP(ep_markers_free) ep_markers markers = {0};
    EP_CLEANUP(ep_reader_close) ep_reader *reader = NULL;
    if (!session->given->waiting)
        return 0;
    if (ep_array_of(input->paths[0]))
        return ep_array_name_samples(input->paths[0], &samples, err) ||
               ep_given_name_samples(session->given, &samples, err);
    ep_input first = *input;
    first.path_count = 1;
    struct stat status;
    if (strcmp(*first.paths, "-") == 0 ||
        (stat(*first.paths, &status) == 0 && S_ISFIFO(status.st_mode)))
        return ep_wrong_call(err, "%s can be read only once, so give labels by the samples' IDs",
                             *first.paths);
    return ep_reader_open(&reader, &first, &samples, &markers, err) ||
           ep_given_name_samples(session->given, &samples, err);
}

int ep_session_input(ep_session *session, ep_input *input, ep_error *err) {
    const ep_options *options = &session->options;
    int failed = 0;
    for (int64_t i = 0; i < options->inputs.count; i++)
        failed = failed || ep_input_expand(options->inputs.at[i], &session->paths, err);
    *input = (ep_input){.paths = session->paths.at,
                        .path_count = ep_int(session->paths.count),
                        .species = options->species,
                        .calls = options->calls,
                        .coding = options->coding,
                        .matrix_rows = options->matrix_rows,
                        .sample_names = options->sample_names,
                        .marker_names = options->marker_names,
                        .labels = options->groups,
                        .label_column = options->group_column,
                        .keep_filtered = options->keep_filtered};
    failed = failed || check_array_options(input, err) ||
             (session->is_root &&
              (spare_input(session, input, err) || name_samples(session, input, err)));
    return ep_comm_agree(&session->world, failed, err) ||
           ep_ranks_compare(&session->world, input->paths, input->path_count, err);
}

static bool is_word(const char *text, const char *word) {
    return text && strcasecmp(text, word) == 0;
}

static bool was_given(const ep_options *options, const char *text) {
    for (int i = 0; i < ep_option_count; i++)
        if (options->texts[i] == text)
            return true;
    return false;
}

static int choose_target(const ep_options *options, ep_target_settings *settings, ep_error *err) {
    *settings =
        (ep_target_settings){.reference = options->reference, .min_group = options->min_group};
    bool sampled = !options->target || is_word(options->target, "sampled");
    if (options->weights && !sampled && was_given(options, options->target))
        return ep_wrong_call(err, "--weights and --target both set the weights. Give one of them");
    settings->rule = options->weights                    ? EP_TARGET_WEIGHTS
                     : sampled                           ? EP_TARGET_SAMPLED
                     : is_word(options->target, "equal") ? EP_TARGET_EQUAL
                                                         : EP_TARGET_SHARES;
    settings->file = options->weights ? options->weights : options->target;
    return 0;
}

/* A command without the option leaves its field at 0, which would be a limit. */
static ep_limit limit_of(const ep_options *options, const double *field) {
    for (int i = 0; i < ep_option_count; i++)
        if (options->texts[i] &&
            (const char *)options + ep_option_table[i].offset == (const char *)field)
            return (ep_limit){.set = !isnan(*field), .value = *field, .off = isnan(*field)};
    return (ep_limit){0};
}

static int choose_window(const ep_options *options, ep_cleaning_settings *settings, ep_error *err) {
    ep_pruning *prune = &settings->prune;
    static const double WIDEST = 1e12;
    const char *text = options->prune_window;
    if (!ep_step_is_asked(settings, prune->r2))
        return text && was_given(options, text) &&
               ep_wrong_call(err, "--prune-window does nothing without pruning; add --prune");
    char *unit;
    double size = strtod(text, &unit);
    unit += strspn(unit, " ");
    prune->window_in_bases = is_word(unit, "kb");
    bool sound = prune->window_in_bases ? size > 0 : !*unit && size >= 2 && size == floor(size);
    if (!sound || size > WIDEST)
        return ep_wrong_call(err,
                             "--prune-window: \"%s\" is neither a number of markers, from 2, nor a "
                             "length such as 500kb",
                             text);
    prune->window = llround(prune->window_in_bases ? 1000 * size : size);
    return 0;
}

/* For a choice whose first word turns a step on, and whose second turns it off. */
static ep_step step_of(const ep_options *options, const char *name, int choice) {
    return !ep_option_given(options, name) ? EP_STEP_DEFAULT
           : choice == 0                   ? EP_STEP_ON
                                           : EP_STEP_OFF;
}

int ep_session_cleaning_settings(const ep_options *options, ep_cleaning_settings *settings,
                                 ep_error *err) {
    *settings =
        (ep_cleaning_settings){.automatic = options->clean == 0,
                               .mac = limit_of(options, &options->mac),
                               .hwe = limit_of(options, &options->hwe),
                               .kinship = limit_of(options, &options->kinship),
                               .outliers = limit_of(options, &options->outliers),
                               .local_axes = step_of(options, "local-axes", options->local_axes),
                               .pairwise = step_of(options, "missing", options->missing_rule),
                               .mind = limit_of(options, &options->mind),
                               .geno = limit_of(options, &options->geno),
                               .maf = limit_of(options, &options->maf),
                               .prune.r2 = limit_of(options, &options->prune),
                               .scale = options->scale,
                               .pairwise_fst = options->pairwise_fst,
                               .scan = options->scan};
    return choose_window(options, settings, err);
}

int ep_session_open_genotypes(ep_session *session, ep_genotypes *genotypes, ep_error *err) {
    const ep_options *options = &session->options;
    ep_dataset_settings settings = {.groups = options->groups,
                                    .group_column = options->group_column,
                                    .batches = options->batch,
                                    .keep = options->keep,
                                    .remove = options->remove,
                                    .extract = options->extract,
                                    .exclude = options->exclude,
                                    .exclude_regions = options->exclude_regions,
                                    .chromosomes = options->chromosomes};
    ep_target_settings target;
    return choose_target(options, &target, err) ||
           ep_session_cleaning_settings(options, &genotypes->settings, err) ||
           ep_session_input(session, &settings.input, err) ||
           ep_dataset_open(&genotypes->dataset, &settings, &session->resources, &session->world,
                           err) ||
           ep_target_open(&genotypes->target, &genotypes->dataset, &target, err);
}

void ep_genotypes_free(ep_genotypes *genotypes) {
    ep_cleaning_free(&genotypes->cleaning);
    ep_target_free(&genotypes->target);
    ep_dataset_free(&genotypes->dataset);
}

ep_pca_settings ep_session_pca_settings(const ep_session *session) {
    const ep_options *options = &session->options;
    return (ep_pca_settings){options->axis_count, options->noise, options->solver,
                             options->tolerance};
}

int ep_session_report_selection(ep_session *session, const ep_cleaning *cleaning,
                                const ep_diagnosis *diagnosis, ep_error *err) {
    if (ep_record_findings(session->record, cleaning, diagnosis, session->output.prefix, err))
        return 1;
    ep_summarise_findings(session->summary, session->record);
    return ep_write_kinship(&session->output, cleaning, err) ||
           ep_write_pruned(&session->output, cleaning, err) ||
           ep_write_flagged(&session->output, cleaning, diagnosis, err);
}
