#include "api/genotypes.h"
#include "report/fit_summary.h"
#include "report/map_tables.h"
#include "report/marker_tables.h"
#include "report/model_summary.h"
#include "report/output_demand.h"
#include "report/page/pages.h"

/* Rank 0. The .evec is one of the fit's own tables, so it has every axis. */
static int write_model(ep_session *session, const ep_whole_fit *whole, const ep_map *map,
                       const ep_diagnosis *diagnosis, ep_error *err) {
    EP_CLEANUP(ep_model_free) ep_model model = {0};
    ep_withheld withheld = {0};
    FILE *stream;
    if (ep_model_make(&model, whole, map, err) ||
        (session->options.evec && ep_write_evec(&session->output, map, &model, err)) ||
        (session->options.model_axes == EP_MODEL_SHAREABLE &&
         ep_model_withhold(&model, whole, diagnosis, &withheld, err)) ||
        ep_output_open(&session->output, ".model", &stream, err))
        return 1;
    ep_model_write(&model, stream);
    ep_summarise_model(session->summary, &model, map->axes, withheld);
    json_object_set_new(session->record, "model", ep_record_model(&model, withheld));
    return 0;
}

/* Rank 0. */
static int write_results(ep_session *session, const ep_cleaning *cleaning,
                         const ep_whole_fit *whole, const ep_map *map,
                         const ep_diagnosis *diagnosis, const ep_fst *fst, const ep_scan *scan,
                         ep_error *err) {
    ep_output *output = &session->output;
    ep_summarise_cohort(session->summary, cleaning);
    ep_summarise_map(session->summary, map);
    ep_summarise_fit(session->summary, cleaning, whole->fit);
    ep_record_cohort(session->record, cleaning);
    json_object_set_new(session->record, "fit", ep_record_fit(whole->fit));
    json_object_set_new(session->record, "map", ep_record_map(map));
    return ep_write_variance(output, ".variance.tsv", whole->fit, err) ||
           ep_write_scores(output, ".scores.tsv", whole, err) ||
           ep_write_map(output, ".map.tsv", map, err) ||
           write_model(session, whole, map, diagnosis, err) ||
           (session->options.loadings && ep_write_loadings(output, ".loadings.tsv", whole, err)) ||
           ep_write_plink(output, whole, map, !cleaning->settings.automatic, err) ||
           (fst && ep_report_fst(output, session->summary, session->record, fst, err)) ||
           (scan && ep_report_scan(output, session->summary, session->record, scan, err)) ||
           ep_session_report_selection(session, cleaning, diagnosis, err) ||
           ep_write_pca_page(output, session->record, session->log, cleaning, whole, map, fst, scan,
                             err);
}

static int run(ep_session *session, ep_error *err) {
    EP_CLEANUP(ep_genotypes_free) ep_genotypes genotypes = {0};
    EP_CLEANUP(ep_fit_free) ep_fit fit = {0};
    EP_CLEANUP(ep_map_free) ep_map map = {0};
    EP_CLEANUP(ep_whole_fit_free) ep_whole_fit whole = {0};
    EP_CLEANUP(ep_diagnosis_free) ep_diagnosis diagnosis = {0};
    EP_CLEANUP(ep_fst_free) ep_fst fst = {0};
    EP_CLEANUP(ep_scan_free) ep_scan scan = {0};
    bool with_fst = session->options.pairwise_fst, with_scan = session->options.scan;
    ep_pca_settings settings = ep_session_pca_settings(session);
    ep_request request = {&genotypes.target, &genotypes.settings, &settings, NULL,
                          ep_output_demand};
    ep_cleaning *cleaning = &genotypes.cleaning;
    if (ep_session_open_genotypes(session, &genotypes, err) ||
        ep_plan_load(&genotypes.dataset, cleaning, &request, err) ||
        ep_pca_on(&fit, cleaning->baseline, &cleaning->weights, &settings, err) ||
        ep_diagnose(&diagnosis, cleaning, &fit, NULL, err) ||
        ep_map_fit(&map, &fit, cleaning->kinship, err) ||
        (with_fst && ep_fst_find(&fst, cleaning, err)) ||
        (with_scan && ep_scan_find(&scan, cleaning, &fit, err)))
        return 1;
    ep_log_stage(session->log, EP_STAGE_WRITE);
    if (ep_whole_fit_gather(&whole, &fit, map.scores, err))
        return 1;
    int failed =
        session->is_root && write_results(session, cleaning, &whole, &map, &diagnosis,
                                          with_fst ? &fst : NULL, with_scan ? &scan : NULL, err);
    return ep_comm_agree(&session->world, failed, err);
}

const ep_command ep_command_pca = {
    .name = "pca",
    .bit = EP_PCA,
    .purpose = "principal components for the mixture of groups that you choose",
    .usage = "INPUT... --out PREFIX [options]",
    .details = "INPUT is a genotype file, a fileset's prefix, or one of those per chromosome.\n\n"
               "Example: evenpca pca cohort.bed --groups labels.tsv --target equal --out equal",
    .least_inputs = 1,
    .most_inputs = 1 << 20,
    .outputs =
        (const char *const[]){".variance.tsv", ".scores.tsv", ".map.tsv", ".model", ".evec",
                              ".loadings.tsv", ".covar", ".eigenvec", ".eigenval", ".fst.tsv",
                              ".markers.tsv", EP_SELECTION_OUTPUTS, ".html", ".run.json", NULL},
    .run = run,
};
