#include "report/cleaning_summary.h"

#include "analysis/clean/kinship.h"
#include "analysis/thresholds.h"
#include "base/plural.h"
#include "base/sizes.h"

static bool is_depleted(const ep_cleaning *cleaning, int64_t group) {
    return 2 * cleaning->selection.group_members[group] < cleaning->group_candidates[group];
}

bool ep_say_depleted_groups(FILE *stream, const char *heading, const ep_cleaning *cleaning) {
    enum { MOST_NAMED = 12 };
    int64_t count = 0;
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        if (is_depleted(cleaning, g) && count++ < MOST_NAMED)
            fprintf(stream, "%s%s (%s of %s left)", count > 1 ? ", " : heading,
                    ep_group_name(cleaning->dataset, g),
                    ep_count_text(cleaning->selection.group_members[g]).text,
                    ep_count_text(cleaning->group_candidates[g]).text);
    if (count > MOST_NAMED)
        fprintf(stream, ", and %s more that run.json lists",
                ep_count_text(count - MOST_NAMED).text);
    return count > 0;
}

static void list_steps(FILE *stream, const ep_cleaning *cleaning) {
    const ep_cleaning_steps *steps = &cleaning->applied;
    bool automatic = cleaning->settings.automatic;
    fputs(automatic ? "Cleaning auto" : "Cleaning none", stream);
    if (steps->maf.set)
        fprintf(stream, "; minor allele from %g%%", 100 * steps->maf.value);
    if (steps->mac.set)
        fprintf(stream, "%s %g copies", steps->maf.set ? " and" : "; minor allele from",
                steps->mac.value);
    if (cleaning->kinship)
        fprintf(stream, "; %s pair%s with kinship over %g",
                ep_count_text(cleaning->kinship->count).text, ep_plural(cleaning->kinship->count),
                steps->kinship.value);
    if (steps->prune.r2.set)
        fprintf(stream, "; pruned at r2 %g%s", steps->prune.r2.value,
                automatic ? " beyond structure" : "");
    fputc('\n', stream);
}

void ep_summarise_cleaning(FILE *stream, const ep_cleaning *cleaning) {
    const ep_pairwise *pairwise = &cleaning->scaling.pairwise;
    list_steps(stream, cleaning);
    if (ep_say_depleted_groups(stream, "Groups   that lost over half of their members: ", cleaning))
        fputc('\n', stream);
    fprintf(stream, "Missing  %.*f%% of the members' calls", cleaning->missing_rate < 0.01 ? 2 : 1,
            100 * cleaning->missing_rate);
    if (cleaning->missing_rate > 0)
        fputs(pairwise->rate ? "; each pair is compared where both are called"
                             : ", each taken as its marker's mean",
              stream);
    if (pairwise->pattern)
        fprintf(stream, ", in %d call patterns", pairwise->patterns);
    fputc('\n', stream);
}

static json_t *record_limit(ep_limit limit) {
    return limit.set ? json_real(limit.value) : json_null();
}

json_t *ep_record_cleaning(const ep_cleaning *cleaning) {
    const ep_cleaning_steps *steps = &cleaning->applied;
    json_t *depleted = json_array();
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        if (is_depleted(cleaning, g))
            json_array_append_new(depleted, ep_json_text(ep_group_name(cleaning->dataset, g)));
    return json_pack("{so so so so ss ss sf si sI sb sb so}", "maf", record_limit(steps->maf),
                     "mac", record_limit(steps->mac), "kinship", record_limit(steps->kinship),
                     "prune", record_limit(steps->prune.r2), "local_axes",
                     steps->drops_local_axes ? "drop" : "keep", "missing",
                     steps->pairwise ? "pairwise" : "mean", "missing_rate", cleaning->missing_rate,
                     "call_patterns", cleaning->scaling.pairwise.patterns, "related_pairs",
                     (json_int_t)(cleaning->kinship ? cleaning->kinship->count : 0), "few_markers",
                     steps->few_markers, "families_are_structure", steps->families,
                     "groups_that_lost_most", depleted);
}

json_t *ep_record_thresholds(void) {
    json_t *record = json_object();
#define RECORD(name, value) json_object_set_new(record, #name, json_real(value));
    EP_THRESHOLDS(RECORD)
#undef RECORD
    return record;
}
