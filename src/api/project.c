#include "api/genotypes.h"
#include "base/sizes.h"
#include "report/member_tables.h"
#include "report/page/pages.h"
#include "report/projection_tables.h"

#include <unistd.h>

/* Rank 0. A fit's map belongs with its model and scores, whether or not this run uses them. */
static int spare_fit(ep_session *session, ep_error *err) {
    static const char *const suffixes[] = {".model", ".scores.tsv"};
    const char *prefix = session->options.out;
    for (int i = 0; prefix && i < EP_COUNT(suffixes); i++) {
        const char *path = ep_format(&session->pool, "%s%s", prefix, suffixes[i]);
        if (path && access(path, F_OK) == 0)
            return ep_wrong_call(err,
                                 "%s.map.tsv is the name of the map of the fit that wrote %s. "
                                 "Choose another --out",
                                 prefix, path);
    }
    return ep_pool_check(&session->pool, err);
}

/* Rank 0. Tables that cannot be used only leave a note. */
static int meet_members(ep_session *session, ep_projection *projection, ep_error *err) {
    EP_CLEANUP(ep_members_free) ep_members members = {0};
    ep_error cause;
    if (ep_members_read(&members, session->options.model, &projection->model, &cause) == 0)
        return members.map.entry && ep_projection_meet(projection, &members, err);
    /* The outputs must not depend on the memory. */
    if (ep_memory_wanted() > 0)
        return *err = cause, 1;
    ep_log_note(session->log,
                "The fit's members are neither shown nor recognised, because of its tables: %s.",
                cause.message);
    return 0;
}

/* Rank 0. */
static int write_results(ep_session *session, ep_projection *projection, ep_error *err) {
    if (meet_members(session, projection, err))
        return 1;
    ep_summarise_projection(session->summary, projection);
    ep_record_projection(session->record, projection);
    return ep_write_projection(&session->output, projection, session->options.evec, err) ||
           ep_write_projection_page(&session->output, session->record, session->log, projection,
                                    err);
}

static int run(ep_session *session, ep_error *err) {
    EP_CLEANUP(ep_projection_free) ep_projection projection = {0};
    const ep_options *options = &session->options;
    const ep_comm *world = &session->world;
    ep_project_settings settings = {.model = options->model,
                                    .groups = options->groups,
                                    .group_column = options->group_column,
                                    .keep = options->keep,
                                    .remove = options->remove};
    if (!options->model)
        return ep_wrong_call(err, "project needs --model FILE, the PREFIX.model of a pca run");
    if (ep_comm_agree(world, session->is_root && spare_fit(session, err), err) ||
        ep_session_input(session, &settings.input, err) ||
        ep_project(&projection, &settings, &session->resources, world, err))
        return 1;
    ep_log_stage(session->log, EP_STAGE_WRITE);
    return ep_comm_agree(world, session->is_root && write_results(session, &projection, err), err);
}

const ep_command ep_command_project = {
    .name = "project",
    .bit = EP_PROJECT,
    .purpose = "place further samples on the map of an earlier pca run",
    .usage = "INPUT... --model FILE --out PREFIX [options]",
    .details = "Markers are matched to the model's by position, or by ID across genome builds,\n"
               "and swapped alleles and strand flips are mended. If the fit's tables lie beside\n"
               "the model, its members are shown too.\n\n"
               "Example: evenpca project ancient.bed --model modern.model --out ancient",
    .least_inputs = 1,
    .most_inputs = 1 << 20,
    .outputs = (const char *const[]){".map.tsv", ".joint.tsv", ".variance.tsv", ".covar",
                                     ".eigenvec", ".evec", ".html", ".run.json", NULL},
    .run = run,
};
