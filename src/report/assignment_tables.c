#include "report/assignment_tables.h"

#include "base/sizes.h"
#include "report/coordinate_tables.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_STEM = 60, SOURCES_SHOWN = 30 };

/* ASCII letters, digits and hyphens stay, and each run of other bytes becomes one underscore. */
static void make_stem(const char *name, char stem[LONGEST_STEM + 1]) {
    int length = 0;
    for (; *name && length < LONGEST_STEM; name++)
        if (isalnum((unsigned char)*name) || *name == '-')
            stem[length++] = *name;
        else if (length == 0 || stem[length - 1] != '_')
            stem[length++] = '_';
    stem[length] = '\0';
}

int ep_name_keep_lists(const ep_assignment *result, const char ***lists, ep_pool *pool,
                       ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names taken = {0};
    *lists = ep_alloc(pool, result->sources + 1, sizeof **lists);
    for (int s = 0; *lists && s < result->sources; s++) {
        char stem[LONGEST_STEM + 1], folded[LONGEST_STEM + 1] = "";
        int64_t known = taken.count, number;
        make_stem(result->source[s].name, stem);
        for (int at = 0; stem[at]; at++)
            folded[at] = (char)tolower(stem[at]);
        if (ep_names_intern(&taken, folded, &number, err))
            return 1;
        (*lists)[s] = number < known ? ep_format(pool, ".%s.%d.keep", stem, s + 1)
                                     : ep_format(pool, ".%s.keep", stem);
    }
    return ep_pool_check(pool, err);
}

static void put_source_names(ep_tsv *tsv, const ep_assignment *result) {
    for (int s = 0; s < result->sources; s++)
        ep_tsv_text(tsv, result->source[s].name);
}

static int write_assigned(ep_output *output, const ep_assignment *result, ep_error *err) {
    const ep_coordinates *table = result->table;
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, ".assigned.tsv", "FID IID group assigned probability", err))
        return 1;
    put_source_names(&tsv, result);
    ep_tsv_end_row(&tsv);
    for (int64_t i = 0; i < table->samples.count; i++) {
        const double *probability = result->probability + i * result->sources;
        ep_tsv_sample(&tsv, table, i);
        ep_tsv_text(&tsv,
                    result->assigned[i] < 0 ? "NA" : result->source[result->assigned[i]].name);
        ep_tsv_number(&tsv, result->likeliest[i] < 0 ? NAN : probability[result->likeliest[i]]);
        ep_tsv_numbers(&tsv, probability, result->sources);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}

static double accuracy(int64_t correct, int64_t tested) {
    return tested > 0 ? (double)correct / (double)tested : NAN;
}

static double source_accuracy(const ep_assignment *result, int s) {
    return accuracy(ep_confusion_row(result, s)[s], result->source[s].tested);
}

static int write_confusion(ep_output *output, const ep_assignment *result, ep_error *err) {
    ep_tsv tsv;
    if (ep_tsv_open(&tsv, output, ".confusion.tsv", "source tested accuracy", err))
        return 1;
    put_source_names(&tsv, result);
    ep_tsv_text(&tsv, "unassigned");
    ep_tsv_end_row(&tsv);
    for (int s = 0; s < result->sources; s++) {
        ep_tsv_text(&tsv, result->source[s].name);
        ep_tsv_integer(&tsv, result->source[s].tested);
        ep_tsv_number(&tsv, source_accuracy(result, s));
        for (int to = 0; to <= result->sources; to++)
            ep_tsv_integer(&tsv, ep_confusion_row(result, s)[to]);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}

static int write_list(ep_output *output, const ep_assignment *result, int source,
                      const char *suffix, ep_error *err) {
    const ep_samples *samples = &result->table->samples;
    ep_tsv tsv;
    if (ep_tsv_open_plain(&tsv, output, suffix, "", err))
        return 1;
    for (int64_t i = 0; i < samples->count; i++)
        if (result->assigned[i] == source) {
            ep_tsv_text(&tsv, samples->fid.at[i]);
            ep_tsv_text(&tsv, samples->iid.at[i]);
            ep_tsv_end_row(&tsv);
        }
    return 0;
}

int ep_write_assignment(ep_output *output, const ep_assignment *result, const char *const *lists,
                        ep_error *err) {
    if (write_assigned(output, result, err) || write_confusion(output, result, err))
        return 1;
    for (int s = 0; s < result->sources; s++)
        if (write_list(output, result, s, lists[s], err))
            return 1;
    return 0;
}

/* Names come last, so that their length and accents cannot bend the columns. */
static void summarise_source(FILE *out, const ep_assignment *result, int s) {
    const ep_assign_source *source = &result->source[s];
    int mistaken = ep_assignment_mistaken_for(result, s);
    fprintf(out, "  %5.3f  %7s  ", source->prior, ep_count_text(source->members).text);
    if (source->tested > 0)
        fprintf(out, "%7.1f%%", 100 * source_accuracy(result, s));
    else
        fprintf(out, "%8s", "NA");
    fprintf(out, "  %8s  %s", ep_count_text(source->assigned).text, source->name);
    if (mistaken >= 0)
        fprintf(out, " (%s taken for %s)",
                ep_count_text(ep_confusion_row(result, s)[mistaken]).text,
                result->source[mistaken].name);
    fputc('\n', out);
}

void ep_summarise_assignment(FILE *out, const ep_assignment *result) {
    int64_t placed = result->table->placed;
    fprintf(out, "Assigned to one of %d sources: %s of %s samples. Fitting none, and so NA: %s.\n",
            result->sources, ep_count_text(placed - result->unassigned).text,
            ep_count_text(placed).text, ep_count_text(result->unassigned).text);
    if (result->tested > 0)
        fprintf(out,
                "Cross-validated accuracy: %.1f%% of the sources' %s members, or %.1f%% with each "
                "source counting alike.\n",
                100 * accuracy(result->correct, result->tested), ep_count_text(result->tested).text,
                100 * result->balanced_accuracy);
    fputs("\n  prior  members  accuracy  assigned  source\n", out);
    for (int s = 0; s < ep_min(result->sources, SOURCES_SHOWN); s++)
        summarise_source(out, result, s);
    if (result->sources > SOURCES_SHOWN)
        fprintf(out, "  and %s more sources\n",
                ep_count_text(result->sources - SOURCES_SHOWN).text);
}

json_t *ep_record_assignment(const ep_assignment *result, const char *const *lists) {
    const char *noise_path = result->table->noise_path;
    json_t *sources = json_array();
    for (int s = 0; s < result->sources; s++) {
        const ep_assign_source *source = &result->source[s];
        json_array_append_new(
            sources, json_pack("{so sf sI sI so sI ss}", "name", ep_json_text(source->name),
                               "prior", source->prior, "members", (json_int_t)source->members,
                               "strays", (json_int_t)source->strays, "accuracy",
                               ep_json_number(source_accuracy(result, s)), "assigned",
                               (json_int_t)source->assigned, "list", lists[s]));
    }
    return json_pack("{so so so sI so}", "sources", sources, "accuracy",
                     ep_json_number(accuracy(result->correct, result->tested)), "balanced_accuracy",
                     ep_json_number(result->balanced_accuracy), "unassigned",
                     (json_int_t)result->unassigned, "variance_table",
                     noise_path ? ep_json_text(noise_path) : json_null());
}
