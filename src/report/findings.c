#include "report/findings.h"

#include "base/plural.h"
#include "base/sizes.h"
#include "report/page/page.h"
#include "report/selection_lists.h"
#include "report/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 6 };

typedef struct {
    const ep_cleaning *cleaning;
    const ep_finding *finding;
    const char *prefix;
    int64_t axes;              /* up to the finding's last */
    bool *affected;            /* per axis */
    int64_t listed;            /* samples in the list, from all findings */
    const ep_region *left_out; /* in place of a finding */
} subject;

static const char *degree_of(double kinship) {
    return kinship > EP_DUPLICATES     ? "duplicates"
           : kinship > EP_FIRST_DEGREE ? "first degree"
                                       : "second degree";
}

/* Where families repeat an IID, the FID is part of the name. */
static void put_sample(FILE *stream, const ep_cleaning *cleaning, int64_t sample) {
    const ep_samples *samples = &cleaning->dataset->samples;
    int64_t namesakes = 0;
    for (int64_t i = 0; i < samples->count; i++)
        namesakes += strcmp(samples->iid.at[i], samples->iid.at[sample]) == 0;
    if (namesakes > 1)
        fprintf(stream, "%s ", samples->fid.at[sample]);
    fputs(samples->iid.at[sample], stream);
}

static void put_rest(FILE *stream, int64_t count) {
    if (count > MOST_NAMED)
        fprintf(stream, ", and %s more", ep_count_text(count - MOST_NAMED).text);
    fputc('.', stream);
}

static void put_samples(FILE *stream, const subject *about) {
    const ep_cleaning *cleaning = about->cleaning;
    for (int64_t i = 0; i < ep_min(about->finding->sample_count, MOST_NAMED); i++) {
        int64_t sample = about->finding->sample[i];
        fputs(i ? ", " : ": ", stream);
        put_sample(stream, cleaning, sample);
        if (cleaning->dataset->group[sample] < cleaning->dataset->group_count)
            fprintf(stream, " (%s)",
                    ep_group_name(cleaning->dataset, cleaning->dataset->group[sample]));
    }
    put_rest(stream, about->finding->sample_count);
}

static void put_relations(FILE *stream, const subject *about) {
    const ep_finding *finding = about->finding;
    for (int64_t i = 0; i < ep_min(finding->relation_count, MOST_NAMED); i++) {
        fputs(i ? ", " : ": ", stream);
        put_sample(stream, about->cleaning, finding->relation[i].sample[0]);
        fputs(" and ", stream);
        put_sample(stream, about->cleaning, finding->relation[i].sample[1]);
        fprintf(stream, " (%s)", degree_of(finding->relation[i].kinship));
    }
    put_rest(stream, finding->relation_count);
}

/* Markers within so many base pairs come from one read or one RAD tag. */
static bool is_one_locus(const ep_region *region) {
    return region->last - region->first < 1000;
}

static void put_region(FILE *stream, const ep_dataset *dataset, const ep_region *region) {
    fprintf(stream, "one %s: chromosome %s from %s to %s, whose %s markers",
            is_one_locus(region) ? "locus" : "region, as an inversion or long-range LD would do",
            dataset->markers.chromosomes.at[region->chromosome], ep_count_text(region->first).text,
            ep_count_text(region->last).text, ep_count_text(region->markers).text);
}

static void put_left_out(FILE *stream, const subject *about) {
    fputs("An axis was carried by ", stream);
    put_region(stream, about->cleaning->dataset, about->left_out);
    fprintf(stream, " held %.0f%% of the squared loadings, and were left out.",
            100 * about->left_out->share);
}

static void put_way_back(FILE *stream, const subject *about) {
    const ep_dataset *dataset = about->cleaning->dataset;
    fputs("To see that axis, run with --local-axes keep --prune off --chr ", stream);
    ep_put_shell_word(stream, dataset->markers.chromosomes.at[about->left_out->chromosome]);
}

static void put_text(FILE *stream, const subject *about) {
    const ep_finding *finding = about->finding;
    bool one = finding->axis_count == 1;
    const char *verb = one ? "is" : "are", *up_to = one ? "" : "up to ";
    if (finding->fit)
        fprintf(stream, "In the %s fit, ", finding->fit);
    ep_say_axes(stream, about->affected, about->axes);
    if (finding->kind == EP_FOUND_REGION) {
        fprintf(stream, " %s carried by ", verb);
        put_region(stream, about->cleaning->dataset, &finding->region);
        fprintf(stream, " hold %s%.0f%% of the squared loadings.", up_to, 100 * finding->strength);
    } else if (finding->kind == EP_FOUND_RELATIVES) {
        int64_t pairs = finding->relation_count;
        fprintf(stream, " %s carried by %s pair%s of %s", verb, ep_count_text(pairs).text,
                ep_plural(pairs),
                finding->relation[pairs - 1].kinship > EP_DUPLICATES ? "duplicates"
                : finding->relation->kinship > EP_DUPLICATES         ? "duplicates or relatives"
                                                                     : "relatives");
        put_relations(stream, about);
    } else if (finding->kind == EP_FOUND_OUTLIERS) {
        fprintf(stream, " %s carried by %s outlier%s, with %s%.0f%% of the variance", verb,
                ep_count_text(finding->sample_count).text, ep_plural(finding->sample_count), up_to,
                100 * finding->strength);
        put_samples(stream, about);
    } else {
        fprintf(stream,
                " follow%s missingness (correlation %s%.2f), which is highest in %s sample%s "
                "(%.1f%% of calls, against %.1f%% in the rest)",
                one ? "s" : "", up_to, finding->strength, ep_count_text(finding->sample_count).text,
                ep_plural(finding->sample_count), 100 * finding->missing,
                100 * finding->missing_elsewhere);
        put_samples(stream, about);
    }
}

static void put_list(FILE *stream, const subject *about, const char *option, const char *suffix,
                     const char *given) {
    fprintf(stream, "--%s ", option);
    ep_put_shell_word(stream, about->prefix);
    fputs(suffix, stream);
    if (given)
        fprintf(stream, ", after adding the lines of %s to it", given);
}

static void put_remedy(FILE *stream, const subject *about) {
    const ep_finding *finding = about->finding;
    const ep_dataset_settings *asked = &about->cleaning->dataset->settings;
    if (finding->kind == EP_FOUND_REGION) {
        const ep_cleaning *cleaning = about->cleaning;
        fputs(!cleaning->settings.automatic && !cleaning->applied.prune.r2.set
                  ? "Thin it with --prune, or leave it out with "
              : cleaning->applied.drops_local_axes
                  ? "Leave it out with "
                  : "Leave it out with --local-axes drop, or with ",
              stream);
        put_list(stream, about, "exclude-regions", EP_FLAGGED_REGIONS, asked->exclude_regions);
        return;
    }
    if (!isnan(finding->geno))
        fprintf(stream, "Leave out the markers concerned with --geno %g, or the samples with ",
                finding->geno);
    else if (finding->kind == EP_FOUND_RELATIVES)
        fprintf(stream, "Leave out %s of these people, so that no pair stays, with ",
                ep_count_text(finding->sample_count).text);
    else if (finding->kind == EP_FOUND_OUTLIERS)
        fputs("A small population looks the same, and belongs in the analysis. Leave out only "
              "faulty samples, with ",
              stream);
    else
        fprintf(stream, "Leave %s out with ", finding->sample_count == 1 ? "it" : "them");
    if (!isnan(finding->mind))
        fprintf(stream, "--mind %g or ", finding->mind);
    put_list(stream, about, "remove", EP_FLAGGED_SAMPLES, asked->remove);
    if (about->listed > finding->sample_count)
        fprintf(stream, " (that file lists %s samples, with those of the other warnings)",
                ep_count_text(about->listed).text);
}

/* NULL without memory. */
static json_t *sentence(void (*put)(FILE *, const subject *), const subject *about) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    put(stream, about);
    json_t *value = fclose(stream) == 0 ? ep_json_text(text) : NULL;
    free(text);
    return value;
}

static json_t *record_sample(const ep_cleaning *cleaning, int64_t sample) {
    return json_pack("{so so}", "FID", ep_json_text(cleaning->dataset->samples.fid.at[sample]),
                     "IID", ep_json_text(cleaning->dataset->samples.iid.at[sample]));
}

static json_t *record_region(const ep_dataset *dataset, const ep_region *region) {
    return json_pack("{so sI sI sI}", "chromosome",
                     ep_json_text(dataset->markers.chromosomes.at[region->chromosome]), "first",
                     (json_int_t)region->first, "last", (json_int_t)region->last, "markers",
                     (json_int_t)region->markers);
}

/* What cleaning has settled is still a finding: someone may be looking for that inversion. */
static int record_left_out(json_t *findings, const ep_cleaning *cleaning, const ep_region *region) {
    subject about = {.cleaning = cleaning, .left_out = region};
    json_t *entry = json_pack("{ss sn s[] sf so so sb}", "kind", "region", "fit", "axes",
                              "strength", region->share, "text", sentence(put_left_out, &about),
                              "remedy", sentence(put_way_back, &about), "left_out", true);
    return json_array_append_new(findings, entry) ||
           json_object_update_new(entry, record_region(cleaning->dataset, region));
}

static json_t *record_details(const ep_cleaning *cleaning, const ep_finding *finding) {
    if (finding->kind == EP_FOUND_REGION)
        return record_region(cleaning->dataset, &finding->region);
    json_t *samples = json_array();
    for (int64_t i = 0; i < finding->sample_count; i++)
        json_array_append_new(samples, record_sample(cleaning, finding->sample[i]));
    if (finding->kind == EP_FOUND_OUTLIERS)
        return json_pack("{so}", "samples", samples);
    if (finding->kind == EP_FOUND_MISSINGNESS)
        return json_pack("{sf sf so so so}", "missing", finding->missing, "missing_elsewhere",
                         finding->missing_elsewhere, "mind", ep_json_number(finding->mind), "geno",
                         ep_json_number(finding->geno), "samples", samples);
    json_t *relations = json_array();
    for (int64_t i = 0; i < finding->relation_count; i++) {
        const ep_relation *pair = finding->relation + i;
        json_array_append_new(
            relations, json_pack("{s[oo] sf ss}", "pair", record_sample(cleaning, pair->sample[0]),
                                 record_sample(cleaning, pair->sample[1]), "kinship", pair->kinship,
                                 "degree", degree_of(pair->kinship)));
    }
    return json_pack("{so so}", "relations", relations, "samples", samples);
}

int ep_record_findings(json_t *record, const ep_cleaning *cleaning, const ep_diagnosis *diagnosis,
                       const char *prefix, ep_error *err) {
    static const char *const kinds[EP_FINDING_KINDS] = {"region", "relatives", "outliers",
                                                        "missingness"};
    int64_t listed;
    if (ep_count_flagged(diagnosis, cleaning->dataset->sample_count, &listed, err))
        return 1;
    json_t *findings = json_array();
    int failed = json_object_set_new(record, "findings", findings);
    for (int64_t i = 0; !failed && i < cleaning->region_count; i++)
        failed = record_left_out(findings, cleaning, cleaning->region + i);
    for (int64_t i = 0; !failed && i < diagnosis->count; i++) {
        const ep_finding *finding = diagnosis->finding + i;
        EP_SCOPED ep_pool scratch = {0};
        int64_t end = finding->axis[finding->axis_count - 1] + 1;
        subject about = {cleaning, finding, prefix, end, ep_alloc(&scratch, end, sizeof(bool)),
                         listed,   NULL};
        if (ep_pool_check(&scratch, err))
            return 1;
        json_t *axes = json_array();
        for (int64_t a = 0; a < finding->axis_count; a++) {
            about.affected[finding->axis[a]] = true;
            json_array_append_new(axes, json_integer(finding->axis[a] + 1));
        }
        json_t *entry =
            json_pack("{ss ss? so sf so so}", "kind", kinds[finding->kind], "fit", finding->fit,
                      "axes", axes, "strength", finding->strength, "text",
                      sentence(put_text, &about), "remedy", sentence(put_remedy, &about));
        failed = json_array_append_new(findings, entry) ||
                 json_object_update_new(entry, record_details(cleaning, finding));
    }
    return failed && ep_fail(err, "out of memory while describing the axes");
}

void ep_summarise_findings(FILE *stream, const json_t *record) {
    const json_t *findings = json_object_get(record, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *entry = json_array_get(findings, i);
        fprintf(stream, "\n%s: %s\n  %s\n",
                json_object_get(entry, "left_out") ? "Found" : "Warning",
                json_string_value(json_object_get(entry, "text")),
                json_string_value(json_object_get(entry, "remedy")));
    }
}
