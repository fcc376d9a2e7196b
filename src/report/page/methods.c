#include "report/page/methods.h"

#include "base/sizes.h"
#include "evenpca/version.h"
#include "report/page/fit.h"

#include <math.h>

static void say_lists(FILE *out, const ep_cleaning *cleaning) {
    const int64_t *fates = cleaning->selection.marker_fates;
    int64_t samples =
        cleaning->dataset->sample_fates[EP_NOT_KEPT] + cleaning->dataset->sample_fates[EP_REMOVED];
    int64_t markers = fates[EP_OTHER_CHROMOSOME] + fates[EP_NOT_EXTRACTED] + fates[EP_EXCLUDED] +
                      fates[EP_IN_EXCLUDED_REGION];
    if (samples + markers == 0)
        return;
    fputs("We first excluded ", out);
    if (samples > 0)
        ep_say_count(out, samples, "sample");
    fputs(samples > 0 && markers > 0 ? " and " : "", out);
    if (markers > 0)
        ep_say_count(out, markers, "marker");
    fprintf(out, " by name%s. ", markers > 0 ? " or genomic position" : "");
}

static void say_set_aside(FILE *out, const ep_cleaning *cleaning) {
    static const char *const kinds[EP_STANDINGS] = {
        [EP_NOT_REFERENCE] = "were outside the reference set",
        [EP_SPARSE] = "lacked over half of their calls",
        [EP_PSEUDO_HAPLOID] = "were pseudo-haploid",
        [EP_SMALL_GROUP] = "were in groups of fewer than ",
        [EP_WEIGHTLESS] = "had a weight of zero"};
    const char *start = "Samples took no part in the components if they ";
    bool any = false;
    for (int s = 0; s < EP_STANDINGS; s++) {
        if (!kinds[s] || cleaning->selection.standings[s] == 0)
            continue;
        fprintf(out, "%s%s%s (n = %s)", any ? " or " : start, kinds[s],
                s == EP_SMALL_GROUP ? ep_count_text(cleaning->weights.target.min_group).text : "",
                ep_count_text(cleaning->selection.standings[s]).text);
        any = true;
    }
    fputs(any ? ". " : "", out);
}

/* In the order in which they act. */
static void say_selection(FILE *out, const ep_cleaning *cleaning) {
    const ep_cleaning_settings *selection = &cleaning->settings;
    say_lists(out, cleaning);
    if (selection->mind.set)
        fprintf(out, "Samples missing over %g%% of their calls were removed (n = %s). ",
                100 * selection->mind.value,
                ep_count_text(cleaning->selection.standings[EP_FAILED_MIND]).text);
    say_set_aside(out, cleaning);
    if (selection->geno.set)
        fprintf(out, "Markers missing in over %g%% of the samples were removed. ",
                100 * selection->geno.value);
    if (selection->maf.set)
        fprintf(out, "Markers with a minor allele frequency below %g were removed. ",
                selection->maf.value);
    if (selection->prune.r2.set)
        fprintf(out, "Markers were pruned to r² ≤ %g within windows of %s %s. ",
                selection->prune.r2.value, ep_count_text(selection->prune.window).text,
                selection->prune.window_in_bases ? "bp" : "markers");
}

void ep_say_cohort_methods(FILE *out, const ep_cleaning *cleaning) {
    say_selection(out, cleaning);
    fputs("Principal components were computed with evenpca " EP_VERSION " from ", out);
    ep_say_members(out, cleaning);
    fputs(", using ", out);
    ep_say_count(out, cleaning->selection.marker_count, "polymorphic autosomal marker");
    fputs(". ", out);
    ep_say_scaling(out, cleaning->settings.scale);
    fputs("Missing calls were set to the marker’s mean. ", out);
}

void ep_say_weight_methods(FILE *out, const ep_cleaning *cleaning, const ep_fit *fit) {
    static const char *const rules[] = {[EP_TARGET_EQUAL] = "so that each group had an equal share",
                                        [EP_TARGET_SHARES] =
                                            "so that each group had a specified share",
                                        [EP_TARGET_WEIGHTS] = "individually"};
    if (!fit->weighted) {
        fputs("All samples had the same weight. ", out);
        return;
    }
    fprintf(out, "Samples were weighted %s (effective sample size %s)%s. ",
            rules[cleaning->weights.target.rule], ep_count_text(llround(fit->people)).text,
            fit->noise == EP_NOISE_EVEN
                ? ", and the diagonal of the relationship matrix was adjusted so that the weights "
                  "did not amplify each sample’s own noise"
                : "");
}

void ep_say_noise_methods(FILE *out) {
    fputs("A component was taken to be above noise if it rested on at least 5 effective samples, "
          "and its eigenvalue exceeded the Marchenko–Pastur edge for the estimated number of "
          "independent markers by a Tracy–Widom margin (p = 0.001). ",
          out);
}

void ep_say_map_methods(FILE *out, const ep_map *map, int64_t removed) {
    int64_t unplaced = ep_count_role(map, EP_ROLE_UNPLACED) - removed;
    fputs("For plotting, each sample was fitted to ", out);
    ep_say_count(out, map->axes, "component");
    fprintf(out,
            " by least squares over its called markers. Samples that had built the components were "
            "corrected for their own contribution%s, and all "
            "coordinates were divided by the largest distance of such a sample from the mean. ",
            ep_count_role(map, EP_ROLE_PLACED) > 0 ? ", to be comparable with projected ones" : "");
    if (unplaced > 0)
        fprintf(out,
                "Samples were not plotted (n = %s) if their calls were too few to bring the "
                "standard error on PC1 below the standard deviation of the reference samples. ",
                ep_count_text(unplaced).text);
}
