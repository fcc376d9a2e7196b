#include "api/coordinates.h"

#include "base/plural.h"
#include "base/sizes.h"

/* Labels that are given in the samples' order need their names first. */
static int name_samples(const ep_session *session, ep_coordinates_source source, ep_error *err) {
    EP_CLEANUP(ep_coordinates_free) ep_coordinates table = {0};
    EP_CLEANUP(ep_log_free) ep_log unheard = {0};
    source.groups = source.group_column = NULL;
    return session->given->waiting && (ep_coordinates_read(&table, &source, &unheard, err) ||
                                       ep_given_name_samples(session->given, &table.samples, err));
}

int ep_session_coordinates(ep_session *session, ep_coordinates *table, ep_error *err) {
    const ep_options *options = &session->options;
    ep_coordinates_source source = {.path = options->inputs.at[0],
                                    .axes = options->axes,
                                    .groups = options->groups,
                                    .group_column = options->group_column};
    ep_log_stage(session->log, EP_STAGE_LOAD);
    if (name_samples(session, source, err) ||
        ep_coordinates_read(table, &source, session->log, err))
        return 1;
    int64_t groups = table->groups.count;
    fprintf(session->summary, "%s sample%s in %s group%s, on ", ep_count_text(table->placed).text,
            ep_plural(table->placed), groups ? ep_count_text(groups).text : "no",
            ep_plural(groups));
    json_t *axes = json_array();
    for (int k = 0; k < table->axes; k++) {
        json_array_append_new(axes, json_integer(table->axis[k].number));
        fprintf(session->summary, "%sPC%d", k ? ", " : "", table->axis[k].number);
    }
    fputs(".\n", session->summary);
    json_object_set_new(session->record, "axes", axes);
    json_object_set_new(session->record, "counts",
                        json_pack("{sIsIsI}", "samples", (json_int_t)table->samples.count, "placed",
                                  (json_int_t)table->placed, "groups", (json_int_t)groups));
    ep_log_stage(session->log, EP_STAGE_MAP);
    return 0;
}
