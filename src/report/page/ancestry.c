#include "base/sizes.h"
#include "base/version.h"
#include "report/page/coordinates.h"
#include "report/page/pages.h"

#include <math.h>

/* A group with more than this from one source is not called mixed. */
static const double MIXED = 0.9;

static void say_sources(FILE *out, const ep_ancestry *result) {
    for (int s = 0; s < result->sources; s++)
        fprintf(out, "%s%s", ep_say_between(s, result->sources), result->name[s]);
}

static void say_most_mixed(FILE *out, const ep_ancestry *result) {
    const ep_names *groups = &result->table->groups;
    int64_t best = -1;
    double least = MIXED;
    for (int64_t g = 0; g < groups->count; g++) {
        double main_share = NAN;
        for (int s = 0; s < result->sources; s++)
            main_share = fmax(main_share, result->group_share[g * result->sources + s]);
        if (main_share < least) {
            least = main_share;
            best = g;
        }
    }
    if (best < 0)
        return;
    fprintf(out, " The most mixed group, %s, averages ", groups->at[best]);
    for (int s = 0; s < result->sources; s++)
        fprintf(out, "%s%.0f%% %s", ep_say_between(s, result->sources),
                100 * result->group_share[best * result->sources + s], result->name[s]);
    if (result->group_fitted[best] < result->table->group_size[best])
        fprintf(out, ", over the %s of its %s samples with shares",
                ep_count_text(result->group_fitted[best]).text,
                ep_count_text(result->table->group_size[best]).text);
    fputc('.', out);
}

static void say_finding(FILE *out, const ep_ancestry *result) {
    const ep_coordinates *table = result->table;
    fputs("On ", out);
    ep_say_table_axes(out, table);
    if (result->far > 0)
        fprintf(out, ", %s of ", ep_count_text(table->placed - result->far).text);
    else
        fputs(", all ", out);
    ep_say_count(out, table->placed, "sample");
    fputs(" can be described as mixes of ", out);
    say_sources(out, result);
    fputc('.', out);
    if (result->far > 0)
        fprintf(out, " The other %s far from every mix, and %s no shares.",
                result->far == 1 ? "lies" : "samples lie", result->far == 1 ? "has" : "have");
    say_most_mixed(out, result);
    ep_say_origin(out, table);
    if (result->from_ends)
        fputs("Shares run from one end of PC1 to the other. ", out);
    double error = NAN;
    for (int s = 0; s < result->sources; s++)
        error = fmax(error, result->share_error[s]);
    if (!isnan(error))
        fprintf(out,
                "Among the sources’ own samples, a share has a standard deviation of up to %.1f "
                "percentage points. ",
                100 * error);
    fputs("Shares describe positions on this map; they are not a model of descent.", out);
}

static void say_methods(FILE *out, const ep_ancestry *result) {
    fputs("Ancestry shares were derived with evenpca " EP_VERSION " from the coordinates of ", out);
    ep_say_table(out, result->table);
    if (result->from_ends) {
        fprintf(out,
                ". PC1 was mapped linearly onto shares from 0 to 1, between its minimum (%s) and "
                "its maximum (%s). ",
                result->name[0], result->name[1]);
    } else {
        fputs(". Each sample was given the non-negative shares, summing to 1, whose mix of the "
              "centres of ",
              out);
        say_sources(out, result);
        fputs(" lay nearest to it. ", out);
    }
    if (result->far > 0) {
        fputs("No shares were given to ", out);
        ep_say_count(out, result->far, "sample");
        fputs(result->from_ends
                  ? " whose distance from PC1 exceeded a tenth of its range plus three times the "
                    "upper quartile of such distances. "
                  : " whose distance from that mix, on the axes above noise, exceeded what the "
                    "sources’ own scatter, the sample’s standard errors and an allowance for "
                    "related populations could explain. ",
              out);
    }
    fputs("The shares describe positions on these axes, and rest on no model of admixture.", out);
}

static json_t *list_shares(const ep_points *plotted, const ep_ancestry *result) {
    json_t *sources = json_array(), *fitted = json_array();
    for (int64_t s = 0; s < result->sources; s++)
        json_array_append_new(
            sources,
            json_pack("{so so}", "name", ep_json_text(result->name[s]), "position",
                      ep_page_numbers(result->centre + s * result->table->axes, plotted->axes)));
    for (int64_t g = 0; g < plotted->listed; g++)
        json_array_append_new(fitted, json_integer(result->group_fitted[plotted->source[g]]));
    return json_pack(
        "{so so so so}", "sources", sources, "fitted", fitted, "share", ep_points_details(plotted),
        "means",
        ep_points_group_rows(plotted, result->group_share, result->sources, result->sources));
}

int ep_write_ancestry_page(ep_output *output, const json_t *record, ep_log *log,
                           const ep_ancestry *result, ep_error *err) {
    EP_CLEANUP(ep_page_free) ep_page page = {0};
    const ep_coordinates *table = result->table;
    ep_points plotted;
    if (ep_page_open(&page, output, record, log, err) ||
        ep_points_of_table(&plotted, &page, table, table->position, NULL, result->share,
                           result->sources, err) ||
        ep_points_publish(&plotted, &page, &table->groups, err))
        return 1;
    say_finding(page.finding.stream, result);
    say_methods(page.methods.stream, result);
    ep_page_set(&page, "maps", json_pack("[o]", ep_page_table_map(&plotted, 0, table)));
    ep_page_set(&page, "ancestry", list_shares(&plotted, result));
    return ep_page_write(&page, "Ancestry shares", err);
}
