#include "api/coordinates.h"
#include "base/sizes.h"
#include "report/coordinate_tables.h"
#include "report/page/pages.h"

#include <math.h>

enum { CHANGES_SHOWN = 8 };
/* Up to here the curve is within 15% of a signed square. */
static const double NEARLY_SQUARE = 0.49;

static void summarise_neighbours(FILE *out, const ep_rescaling *result) {
    const ep_names *groups = &result->table->groups;
    fprintf(out, "Rescaling changes the nearest neighbour of %s of %s groups%c\n",
            ep_count_text(result->changed).text, ep_count_text(result->placed_groups).text,
            result->changed ? ':' : '.');
    for (int64_t g = 0, shown = 0; g < groups->count && shown < CHANGES_SHOWN; g++) {
        int32_t plain = result->plain.neighbour[g * result->neighbours].group;
        int32_t rescaled = result->rescaled.neighbour[g * result->neighbours].group;
        if (result->table->group_size[g] == 0 || plain == rescaled)
            continue;
        fprintf(out, "  %s: from %s to %s\n", groups->at[g], groups->at[plain],
                groups->at[rescaled]);
        shown++;
    }
    if (result->changed > CHANGES_SHOWN)
        fprintf(out, "  and %s more\n", ep_count_text(result->changed - CHANGES_SHOWN).text);
}

static void summarise(ep_session *session, const ep_rescaling *result) {
    FILE *out = session->summary;
    if (isnan(session->options.edge))
        fprintf(out, "Coordinates are used as given; the farthest is %.3g.\n", result->farthest);
    else
        fprintf(out, "Coordinates are first multiplied by %.6g, so that the farthest is %g.\n",
                result->factor, result->farthest);
    if (result->neighbours > 0)
        summarise_neighbours(out, result);
    fputs("Rescaled values are positions, not ancestry shares, and their sizes cannot be compared\n"
          "with those of the plain map.\n",
          out);
    if (result->farthest < NEARLY_SQUARE && isnan(session->options.edge))
        ep_log_note(session->log, "This close to 0 the curve is nearly a signed square. "
                                  "--edge 0.95 brings its steep end into play.");
    if (result->table->groups.count == 0)
        ep_log_note(session->log,
                    "The samples have no groups, so the tables about groups are empty. Give "
                    "--groups FILE, or --group-column with FID, IID or a column of the table.");
    json_object_set_new(session->record, "rescaling",
                        json_pack("{sfsfsI}", "factor", result->factor, "farthest",
                                  result->farthest, "changed_neighbours",
                                  (json_int_t)result->changed));
}

static int rescale(ep_session *session, ep_error *err) {
    EP_CLEANUP(ep_coordinates_free) ep_coordinates table = {0};
    EP_CLEANUP(ep_rescaling_free) ep_rescaling result = {0};
    double edge = session->options.edge;
    if (edge <= 0 || edge >= 1)
        return ep_wrong_call(err, "--edge must be above 0 and below 1, such as 0.95");
    if (ep_session_coordinates(session, &table, err) || ep_rescale(&result, &table, edge, err))
        return 1;
    summarise(session, &result);
    ep_log_stage(session->log, EP_STAGE_WRITE);
    return ep_write_rescaling(&session->output, &result, err) ||
           ep_write_rescaling_page(&session->output, session->record, session->log, &result, err);
}

static int run(ep_session *session, ep_error *err) {
    return ep_comm_agree(&session->world, session->is_root && rescale(session, err), err);
}

const ep_command ep_command_rescale = {
    .name = "rescale",
    .bit = EP_RESCALE,
    .purpose = "rescale a map by entropy, and compare the distances between groups",
    .usage = "TABLE --out PREFIX [options]",
    .details = "Replaces each sample's coordinate rho by sign(rho) * -ln(1 - rho^2) / 2, and then\n"
               "averages the groups. TABLE is a map.tsv or scores.tsv, a smartpca .evec, a PLINK\n"
               ".eigenvec or a Global25-style sheet.\n\n"
               "Example: evenpca rescale run.map.tsv --axes 1,2 --edge 0.95 --out rescaled",
    .least_inputs = 1,
    .most_inputs = 1,
    .outputs = (const char *const[]){".rescaled.tsv", ".centres.tsv", ".distances.tsv",
                                     ".neighbours.tsv", ".html", ".run.json", NULL},
    .run = run,
};
