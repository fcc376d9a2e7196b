#include "api/coordinates.h"
#include "format/tables/labels.h"
#include "report/assignment_tables.h"
#include "report/page/pages.h"

#include <string.h>

static void note_default_axes(const ep_coordinates *table, ep_log *log) {
    if (!table->noise_path)
        ep_log_note(log,
                    "No variance.tsv of its fit lies beside %s to tell which axes are above noise, "
                    "so all %d are used. Choose others with --axes.",
                    table->samples.path, table->axes);
    else if (table->axis[0].is_noise)
        ep_log_note(log,
                    "No axis is above noise in %s, so PC%d alone is used, and it can hardly tell "
                    "groups apart.",
                    table->noise_path, table->axis[0].number);
}

/* Leaves *share NULL for equal priors. */
static int read_target(ep_session *session, const ep_coordinates *table, double **share,
                       ep_error *err) {
    const char *target = session->options.target;
    if (strcmp(target, "equal") == 0)
        return 0;
    if (strcmp(target, "sampled") == 0)
        return ep_wrong_call(err, "assign takes --target equal or a file of shares. The sizes of "
                                  "the sources say nothing about where a sample is from");
    *share = ep_alloc(&session->pool, table->groups.count, sizeof **share);
    return ep_pool_check(&session->pool, err) ||
           ep_target_read(target, &table->groups, *share, session->log, err);
}

/* The session cannot do this itself, since the lists take their names from the groups. */
static int spare_inputs(const ep_session *session, const char *const *lists, ep_error *err) {
    const ep_options *options = &session->options;
    const char *inputs[] = {options->inputs.at[0], options->groups, options->target};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        if (inputs[i] && ep_output_spare(&session->output, lists, inputs[i], err))
            return 1;
    return 0;
}

static int assign(ep_session *session, ep_error *err) {
    EP_CLEANUP(ep_coordinates_free) ep_coordinates table = {0};
    EP_CLEANUP(ep_assignment_free) ep_assignment result = {0};
    double *share = NULL;
    const char **lists;
    if (ep_session_coordinates(session, &table, err) || read_target(session, &table, &share, err))
        return 1;
    if (!session->options.axes)
        note_default_axes(&table, session->log);
    if (ep_assign(&result, &table, session->options.sources, share, session->log, err) ||
        ep_name_keep_lists(&result, &lists, &session->pool, err) ||
        spare_inputs(session, lists, err))
        return 1;
    ep_summarise_assignment(session->summary, &result);
    json_object_set_new(session->record, "assignment", ep_record_assignment(&result, lists));
    ep_log_stage(session->log, EP_STAGE_WRITE);
    return ep_write_assignment(&session->output, &result, lists, err) ||
           ep_write_assignment_page(&session->output, session->record, session->log, &result, err);
}

static int run(ep_session *session, ep_error *err) {
    return ep_comm_agree(&session->world, session->is_root && assign(session, err), err);
}

const ep_command ep_command_assign = {
    .name = "assign",
    .bit = EP_ASSIGN,
    .purpose = "label each sample on a map with a source group and a probability",
    .usage = "TABLE --out PREFIX [--sources GROUP,GROUP] [options]",
    .details = "Learns the groups from the members' labels, on the axes above noise. A sample\n"
               "that fits no group is left unassigned. Each group gets a list for --keep.\n"
               "TABLE is a map.tsv or joint.tsv, or any other table that ancestry reads.\n\n"
               "Example: evenpca assign study.joint.tsv --out labels",
    .least_inputs = 1,
    .most_inputs = 1,
    .outputs = (const char *const[]){".assigned.tsv", ".confusion.tsv", ".html", ".run.json", NULL},
    .run = run,
};
