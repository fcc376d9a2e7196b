#include "api/coordinates.h"
#include "base/sizes.h"
#include "report/coordinate_tables.h"
#include "report/page/pages.h"

#include <math.h>
#include <string.h>

enum { GROUPS_SHOWN = 30, SHARE_WIDTH = 5 };

static int column_width(const char *name) {
    return ep_int(ep_max(SHARE_WIDTH, (int64_t)strlen(name)));
}

/* Names come last, so that their length and accents cannot bend the columns. */
static void summarise_groups(FILE *out, const ep_ancestry *result) {
    const ep_coordinates *table = result->table;
    fputc('\n', out);
    for (int s = 0; s < result->sources; s++)
        fprintf(out, "  %*s", column_width(result->name[s]), result->name[s]);
    fputs("  samples   fitted  group\n", out);
    for (int64_t g = 0; g < ep_min(table->groups.count, GROUPS_SHOWN); g++) {
        for (int s = 0; s < result->sources; s++) {
            double share = result->group_share[g * result->sources + s];
            if (isnan(share))
                fprintf(out, "  %*s", column_width(result->name[s]), "NA");
            else
                fprintf(out, "  %*.3f", column_width(result->name[s]), share);
        }
        fprintf(out, "  %7s  %7s  %s\n", ep_count_text(table->group_size[g]).text,
                ep_count_text(result->group_fitted[g]).text, table->groups.at[g]);
    }
    if (table->groups.count > GROUPS_SHOWN)
        fprintf(out, "  and %s more groups\n",
                ep_count_text(table->groups.count - GROUPS_SHOWN).text);
    fputc('\n', out);
}

static void summarise(FILE *out, const ep_ancestry *result) {
    double error = NAN;
    for (int s = 0; s < result->sources; s++)
        error = fmax(error, result->share_error[s]);
    if (result->from_ends)
        fprintf(out,
                "Shares run along PC1, from %s at its minimum to %s at its maximum.\n"
                "PC1 has %.1f times the variance of any other axis.\n",
                result->name[0], result->name[1], result->dominance);
    else
        fprintf(out, "Shares are those of the nearest mix of %d source groups' centres.\n",
                result->sources);
    if (!isnan(error))
        fprintf(out, "Among the sources' own samples, a share scatters by up to %.3f (SD).\n",
                error);
    if (result->far > 0)
        fprintf(out, "Far from every mix, and so NA: %s of %s samples.\n",
                ep_count_text(result->far).text, ep_count_text(result->table->placed).text);
    if (result->table->groups.count > 0)
        summarise_groups(out, result);
    fputs("Shares describe positions on this map; they are not a model of descent.\n", out);
}

static json_t *record(const ep_ancestry *result) {
    json_t *errors = json_array();
    for (int s = 0; s < result->sources; s++)
        json_array_append_new(errors, ep_json_number(result->share_error[s]));
    return json_pack("{sssosososI}", "method", result->from_ends ? "ends" : "sources", "sources",
                     ep_json_texts(result->name, result->sources), "share_error", errors,
                     "dominance", ep_json_number(result->dominance), "far",
                     (json_int_t)result->far);
}

static int find_shares(ep_session *session, ep_error *err) {
    EP_CLEANUP(ep_coordinates_free) ep_coordinates table = {0};
    EP_CLEANUP(ep_ancestry_free) ep_ancestry result = {0};
    if (ep_session_coordinates(session, &table, err) ||
        ep_ancestry_fit(&result, &table, session->options.sources, session->log, err))
        return 1;
    summarise(session->summary, &result);
    json_object_set_new(session->record, "ancestry", record(&result));
    ep_log_stage(session->log, EP_STAGE_WRITE);
    return ep_write_ancestry(&session->output, &result, err) ||
           ep_write_ancestry_page(&session->output, session->record, session->log, &result, err);
}

static int run(ep_session *session, ep_error *err) {
    return ep_comm_agree(&session->world, session->is_root && find_shares(session, err), err);
}

const ep_command ep_command_ancestry = {
    .name = "ancestry",
    .bit = EP_ANCESTRY,
    .purpose = "describe each sample on a map as a mix of source groups",
    .usage = "TABLE --out PREFIX [--sources GROUP,GROUP] [options]",
    .details =
        "Finds the mix of the sources' centres that lies nearest to each sample; one that is\n"
        "far from every mix gets NA. Without sources, shares run between the ends of PC1,\n"
        "if it clearly dominates. TABLE is a map.tsv or scores.tsv, a smartpca .evec, a\n"
        "PLINK .eigenvec or a Global25-style sheet.\n\n"
        "Example: evenpca ancestry run.map.tsv --sources CEU,YRI --out shares",
    .least_inputs = 1,
    .most_inputs = 1,
    .outputs =
        (const char *const[]){".ancestry.tsv", ".ancestry_groups.tsv", ".html", ".run.json", NULL},
    .run = run,
};
