#include "api/genotypes.h"
#include "report/fit_summary.h"
#include "report/fit_tables.h"
#include "report/map_tables.h"
#include "report/output_demand.h"
#include "report/page/pages.h"
#include "report/sensitivity_summary.h"
#include "report/sensitivity_tables.h"

#define SAVED ".saved"
#define VIEW_TABLES(view)                                                                          \
    "." view ".variance.tsv", "." view ".scores.tsv", "." view ".map.tsv", "." view ".loadings.tsv"

enum { VARIANCE, SCORES, MAP, LOADINGS, TABLES };
static const char *const view_tables[EP_VIEWS][TABLES] = {{VIEW_TABLES("sampled")},
                                                          {VIEW_TABLES("target")}};

typedef struct {
    ep_genotypes genotypes;
    ep_sensitivity result;
    ep_diagnosis diagnosis;
    ep_map map[EP_VIEWS];
} analysis;

static void analysis_free(analysis *self) {
    for (int view = 0; view < EP_VIEWS; view++)
        ep_map_free(&self->map[view]);
    ep_diagnosis_free(&self->diagnosis);
    ep_sensitivity_free(&self->result);
    ep_genotypes_free(&self->genotypes);
}

/* Rank 0. */
static int write_view(ep_session *session, const ep_whole_fit *whole, const ep_map *map, int view,
                      ep_error *err) {
    ep_output *output = &session->output;
    const char *const *suffix = view_tables[view];
    return ep_write_variance(output, suffix[VARIANCE], whole->fit, err) ||
           ep_write_scores(output, suffix[SCORES], whole, err) ||
           ep_write_map(output, suffix[MAP], map, err) ||
           (session->options.loadings && ep_write_loadings(output, suffix[LOADINGS], whole, err));
}

static int finish_view(ep_session *session, analysis *self, int view, ep_error *err) {
    static const char *const names[EP_VIEWS] = {"sampled", "target's"};
    EP_CLEANUP(ep_whole_fit_free) ep_whole_fit whole = {0};
    const ep_fit *fit = &self->result.fit[view];
    if (ep_map_fit(&self->map[view], fit, self->genotypes.cleaning.kinship, err) ||
        ep_diagnose(&self->diagnosis, &self->genotypes.cleaning, fit, names[view], err))
        return 1;
    ep_log_stage(session->log, EP_STAGE_WRITE);
    if (ep_whole_fit_gather(&whole, fit, self->map[view].scores, err))
        return 1;
    int failed = session->is_root && write_view(session, &whole, &self->map[view], view, err);
    return ep_comm_agree(&session->world, failed, err);
}

/* Rank 0. */
static int write_comparison(ep_session *session, const analysis *self, ep_error *err) {
    const ep_sensitivity *result = &self->result;
    const ep_cleaning *cleaning = &self->genotypes.cleaning;
    json_t *fits = json_object();
    for (int view = 0; view < EP_VIEWS; view++)
        json_object_set_new(fits, ep_view_names[view], ep_record_fit(&result->fit[view]));
    ep_record_cohort(session->record, cleaning);
    json_object_set_new(session->record, "fits", fits);
    json_object_set_new(session->record, "sensitivity", ep_record_sensitivity(result));
    ep_summarise_cohort(session->summary, cleaning);
    ep_summarise_sensitivity(session->summary, cleaning, result);
    return ep_write_sensitivity(&session->output, cleaning, result, err) ||
           ep_session_report_selection(session, cleaning, &self->diagnosis, err) ||
           ep_write_sensitivity_page(&session->output, session->record, session->log, cleaning,
                                     result, self->map, err);
}

static int run(ep_session *session, ep_error *err) {
    EP_CLEANUP(analysis_free) analysis self = {0};
    const ep_options *options = &session->options;
    ep_sensitivity_settings settings = {
        .pca = ep_session_pca_settings(session),
        .replicates = options->replicates,
        .per_group = options->per_group,
        .teams = options->teams,
        .seed = (uint64_t)options->seed,
        .saved = options->out ? ep_format(&session->pool, "%s" SAVED, options->out) : NULL};

    if (ep_comm_check(&session->world, &session->pool, err) ||
        ep_session_open_genotypes(session, &self.genotypes, err))
        return 1;
    if (self.genotypes.target.settings.rule == EP_TARGET_SAMPLED)
        return ep_wrong_call(err, "--target sampled leaves nothing to compare the sampled mixture "
                                  "with. Give equal, or a file of shares");
    self.genotypes.settings.compares_mixtures = true;
    ep_request request = {&self.genotypes.target, &self.genotypes.settings, &settings.pca,
                          &settings, ep_output_demand};
    ep_cleaning *cleaning = &self.genotypes.cleaning;
    if (ep_plan_load(&self.genotypes.dataset, cleaning, &request, err))
        return 1;
    settings.kinship = cleaning->kinship;
    return ep_sensitivity_run(&self.result, cleaning->baseline, &cleaning->weights, &settings,
                              err) ||
           finish_view(session, &self, EP_VIEW_SAMPLED, err) ||
           finish_view(session, &self, EP_VIEW_TARGET, err) ||
           ep_comm_agree(&session->world, session->is_root && write_comparison(session, &self, err),
                         err);
}

const ep_command ep_command_sensitivity = {
    .name = "sensitivity",
    .bit = EP_SENSITIVITY,
    .purpose = "a verdict on each axis: how much does it owe to who was sampled?",
    .usage = "INPUT... --groups FILE --out PREFIX [options]",
    .details =
        "Compares the axes as sampled with those of the weighted target and of many balanced\n"
        "draws. Finished draws go to PREFIX.saved, from which the same command resumes.\n\n"
        "Example: evenpca sensitivity cohort.bed --groups labels.tsv --out check",
    .least_inputs = 1,
    .most_inputs = 1 << 20,
    .outputs =
        (const char *const[]){VIEW_TABLES("sampled"), VIEW_TABLES("target"), EP_SENSITIVITY_TABLES,
                              EP_SELECTION_OUTPUTS, SAVED, ".html", ".run.json", NULL},
    .run = run,
};
