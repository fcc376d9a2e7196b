#include "report/page/pages.h"

#include "base/sizes.h"
#include "base/version.h"
#include "report/page/coordinates.h"

#include <math.h>

/* What the page holds for each sample. */
enum { LIKELIEST, PROBABILITY, FITS, DETAILS };
/* A group's row names this many of the sources that its samples went to. */
enum { SOURCES_NAMED = 5 };

static void say_worst_source(FILE *out, const ep_assignment *result) {
    int worst = -1, taken_for = -1;
    double most = 0;
    for (int s = 0; s < result->sources; s++) {
        int other = ep_assignment_mistaken_for(result, s);
        if (other < 0)
            continue;
        double share =
            (double)ep_confusion_row(result, s)[other] / (double)result->source[s].tested;
        if (share > most) {
            most = share;
            worst = s;
            taken_for = other;
        }
    }
    if (worst >= 0)
        fprintf(out, " The most confused source is %s, with %s of its %s members taken for %s.",
                result->source[worst].name,
                ep_count_text(ep_confusion_row(result, worst)[taken_for]).text,
                ep_count_text(result->source[worst].tested).text, result->source[taken_for].name);
}

static void say_finding(ep_page *page, const ep_assignment *result) {
    const ep_coordinates *table = result->table;
    FILE *out = page->finding.stream;
    fputs("On ", out);
    ep_say_table_axes(out, table);
    if (result->unassigned > 0)
        fprintf(out, ", %s of ", ep_count_text(table->placed - result->unassigned).text);
    else
        fputs(", all ", out);
    ep_say_count(out, table->placed, "sample");
    fprintf(out, " can be assigned to one of %d sources.", result->sources);
    if (result->unassigned > 0)
        fputs(result->unassigned == 1 ? " The other fits none." : " The others fit none.", out);
    if (result->tested > 0)
        fprintf(out, " Left out in turn, %s of the sources’ %s members return to their own group.",
                ep_count_text(result->correct).text, ep_count_text(result->tested).text);
    say_worst_source(out, result);
    ep_say_origin(out, table);
    fputs("A label says which source a sample resembles. It does not state identity or descent.",
          out);
}

static void say_methods(ep_page *page, const ep_assignment *result) {
    FILE *out = page->methods.stream;
    bool equal = true;
    for (int s = 1; s < result->sources; s++)
        equal &= result->source[s].prior == result->source[0].prior;
    fprintf(out,
            "Samples were assigned to %d source groups with evenpca " EP_VERSION
            ", by regularised quadratic discriminant analysis on ",
            result->sources);
    ep_say_table_axes(out, result->table);
    fprintf(out,
            ", with %s. A sample’s standard errors, where known, were added to each source’s "
            "covariance. A sample was left unassigned if it lay outside the prediction "
            "region of its most probable source, widened to admit closely related populations.",
            equal ? "equal priors" : "the shares of a target mixture as priors");
    if (result->tested > 0)
        fprintf(out, " Accuracy in leave-one-out cross-validation was %.1f%%.",
                100 * (double)result->correct / (double)result->tested);
}

/* {"none": count, "to": [[source, count], ...]}, with the largest counts first. Spoils `count`,
 * whose last entry is for no source. */
static json_t *list_outcomes(int64_t *count, int sources) {
    json_t *to = json_array();
    for (int named = 0; named < SOURCES_NAMED; named++) {
        int most = 0;
        for (int s = 1; s < sources; s++)
            most = count[s] > count[most] ? s : most;
        if (count[most] > 0)
            json_array_append_new(to, json_pack("[iI]", most, (json_int_t)count[most]));
        count[most] = 0;
    }
    return json_pack("{sI so}", "none", (json_int_t)count[sources], "to", to);
}

static json_t *list_groups(ep_page *page, const ep_points *plotted, const ep_assignment *result) {
    const ep_coordinates *table = result->table;
    int64_t width = result->sources + 1, rows = plotted->listed + 1;
    int64_t *count = ep_alloc(&page->pool, rows * width, sizeof *count);
    if (!count)
        return NULL;
    for (int64_t i = 0; i < table->samples.count; i++) {
        if (result->likeliest[i] < 0)
            continue;
        int64_t row = table->group[i] < 0 ? rows : plotted->page_group[table->group[i]];
        int64_t to = result->assigned[i] < 0 ? result->sources : result->assigned[i];
        count[ep_min(row, plotted->listed) * width + to]++;
    }
    json_t *groups = json_array();
    for (int64_t row = 0; row < rows; row++)
        json_array_append_new(groups, list_outcomes(count + row * width, result->sources));
    return groups;
}

static json_t *list_sources(ep_page *page, const ep_assignment *result) {
    int64_t *count = ep_alloc(&page->pool, result->sources + 1, sizeof *count);
    json_t *sources = count ? json_array() : NULL;
    for (int s = 0; sources && s < result->sources; s++) {
        const ep_assign_source *source = &result->source[s];
        for (int to = 0; to <= result->sources; to++)
            count[to] = to == s ? 0 : ep_confusion_row(result, s)[to];
        json_array_append_new(sources, json_pack("{so sf sI sI sI so}", "name",
                                                 ep_json_text(source->name), "prior", source->prior,
                                                 "tested", (json_int_t)source->tested, "correct",
                                                 (json_int_t)ep_confusion_row(result, s)[s],
                                                 "assigned", (json_int_t)source->assigned, "wrong",
                                                 list_outcomes(count, result->sources)));
    }
    return sources;
}

static const double *sample_details(ep_page *page, const ep_assignment *result) {
    int64_t samples = result->table->samples.count;
    double *details = ep_alloc(&page->pool, samples * DETAILS, sizeof *details);
    for (int64_t i = 0; details && i < samples; i++) {
        int64_t best = result->likeliest[i];
        details[i * DETAILS + LIKELIEST] = (double)best;
        details[i * DETAILS + PROBABILITY] =
            best < 0 ? NAN : result->probability[i * result->sources + best];
        details[i * DETAILS + FITS] = result->assigned[i] >= 0;
    }
    return details;
}

int ep_write_assignment_page(ep_output *output, const json_t *record, ep_log *log,
                             const ep_assignment *result, ep_error *err) {
    EP_CLEANUP(ep_page_free) ep_page page = {0};
    const ep_coordinates *table = result->table;
    ep_points plotted;
    if (ep_page_open(&page, output, record, log, err) ||
        ep_points_of_table(&plotted, &page, table, table->position, NULL,
                           sample_details(&page, result), DETAILS, err) ||
        ep_points_publish(&plotted, &page, &table->groups, err))
        return 1;
    say_finding(&page, result);
    say_methods(&page, result);
    ep_page_set(&page, "maps", json_pack("[o]", ep_page_table_map(&plotted, 0, table)));
    ep_page_set(&page, "assignment",
                json_pack("{so so so}", "sources", list_sources(&page, result), "groups",
                          list_groups(&page, &plotted, result), "details",
                          ep_points_details(&plotted)));
    return ep_page_write(&page, "Assignment to groups", err);
}
