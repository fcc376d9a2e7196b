#include "report/page/methods.h"

#include "analysis/clean/kinship.h"
#include "analysis/thresholds.h"
#include "base/sizes.h"
#include "base/version.h"
#include "matrix/matrix.h"
#include "report/cleaning_summary.h"
#include "report/page/finding.h"

#include <math.h>

void ep_say_likelihood_methods(FILE *out) {
    fputs("Genotype likelihoods were turned into dosages, with priors from each sample’s position "
          "on the leading components (after Meisner and Albrechtsen 2018, Genetics 210:719–731). A "
          "sample’s information is the share of genotype variance that its reads resolved. ",
          out);
}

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

static void say_relatives(FILE *out, const ep_cleaning *cleaning) {
    if (!cleaning->kinship) {
        fputs("Relatives were not looked for. ", out);
        return;
    }
    fprintf(out,
            "Kinship was estimated by KING-robust (Manichaikul et al. 2010, Bioinformatics "
            "26:2867–2873)%s, except that any inbred or pseudo-haploid samples were only screened "
            "for duplicates. It exceeded both %g and its chance level in ",
            cleaning->dataset->matrix->dosages ? " from dosages rounded to whole genotypes" : "",
            cleaning->applied.kinship.value);
    ep_say_count(out, cleaning->kinship->count, "pair");
    fputs(cleaning->applied.families
              ? ". As families made up much of the cohort, only duplicates were set aside. "
              : ". ",
          out);
}

static void say_standing(FILE *out, const ep_cleaning *cleaning, ep_standing standing) {
    static const char *const kinds[EP_STANDINGS] = {
        [EP_NOT_REFERENCE] = "were outside the reference set",
        [EP_SPARSE] = "had almost no calls",
        [EP_PSEUDO_HAPLOID] = "were pseudo-haploid",
        [EP_RELATIVE] = "were related to a sample that was kept",
        [EP_WEIGHTLESS] = "had a weight of zero"};
    if (standing == EP_OUTLIER)
        fprintf(out, "lay over %g standard deviations out on a leading component",
                cleaning->settings.outliers.value);
    else if (standing == EP_SMALL_GROUP)
        fprintf(out, "were in groups of fewer than %s",
                ep_count_text(cleaning->weights.target.min_group).text);
    else
        fputs(kinds[standing] ? kinds[standing] : ep_standing_reasons[standing].words, out);
}

static void say_samples(FILE *out, const ep_cleaning *cleaning) {
    const int64_t *standings = cleaning->selection.standings;
    bool any = false;
    if (cleaning->settings.mind.set)
        fprintf(out, "Samples missing over %g%% of their %s were removed (n = %s). ",
                100 * cleaning->settings.mind.value,
                cleaning->dataset->information ? "information" : "calls",
                ep_count_text(standings[EP_FAILED_MIND]).text);
    say_relatives(out, cleaning);
    for (ep_standing s = EP_FAILED_MIND + 1; s < EP_STANDINGS; s++)
        if (standings[s] > 0) {
            fputs(any ? " or " : "Samples took no part in the components if they ", out);
            say_standing(out, cleaning, s);
            fprintf(out, " (n = %s)", ep_count_text(standings[s]).text);
            any = true;
        }
    fputs(any ? ". " : "", out);
}

/* Markers on scaffolds or without a place may lie anywhere, so the rest are not called autosomal.
 */
static void say_sex_chromosomes(FILE *out, const ep_cleaning *cleaning) {
    int64_t count = cleaning->selection.marker_fates[EP_NOT_AUTOSOMAL];
    if (count == 0)
        return;
    fputs("We excluded ", out);
    ep_say_count(out, count, "marker");
    fputs(" on sex chromosomes or organelles. ", out);
}

static void say_marker_limits(FILE *out, const ep_cleaning *cleaning) {
    const ep_cleaning_settings *asked = &cleaning->settings;
    const struct {
        ep_limit limit;
        double factor;
        const char *before, *after;
        ep_marker_fate fate;
    } rules[] = {
        {asked->geno, 100, "were missing in over ", "% of the samples", EP_FAILED_GENO},
        {cleaning->applied.maf, 1, "had a minor allele frequency below ", "", EP_FAILED_MAF},
        {cleaning->applied.mac, 1, "had fewer than ", " copies of the minor allele", EP_FAILED_MAC},
        {asked->hwe, 1, "departed from Hardy–Weinberg proportions, given the structure, at p < ",
         "", EP_FAILED_HWE}};
    bool any = false;
    for (int64_t i = 0; i < EP_COUNT(rules); i++)
        if (rules[i].limit.set) {
            fprintf(out, "%s%s%g%s (n = %s)", any ? " or " : "Markers were removed if they ",
                    rules[i].before, rules[i].factor * rules[i].limit.value, rules[i].after,
                    ep_count_text(cleaning->selection.marker_fates[rules[i].fate]).text);
            any = true;
        }
    int64_t constant = cleaning->selection.marker_fates[EP_CONSTANT];
    if (constant > 0)
        fprintf(out, "%sdid not vary (n = %s)", any ? " or " : "Markers were removed if they ",
                ep_count_text(constant).text);
    fputs(any || constant > 0 ? ". " : "", out);
}

static void say_ld(FILE *out, const ep_cleaning *cleaning) {
    const ep_pruning *prune = &cleaning->applied.prune;
    const int64_t *fates = cleaning->selection.marker_fates;
    if (prune->r2.set)
        fprintf(out, "Markers were pruned to r² ≤ %g within windows of %s %s%s, which removed %s. ",
                prune->r2.value, ep_count_text(prune->window).text,
                prune->window_in_bases ? "bp" : "markers",
                cleaning->settings.automatic
                    ? ", counting only correlation beyond population structure and chance"
                    : "",
                fates[EP_PRUNED] ? ep_count_text(fates[EP_PRUNED]).text : "none");
    if (cleaning->region_count > 0) {
        fputs("We removed ", out);
        ep_say_count(out, fates[EP_IN_LOCAL_REGION], "marker");
        fputs(" in ", out);
        ep_say_count(out, cleaning->region_count, "genomic region");
        fputs(" that carried a component. ", out);
    }
    if (fates[EP_OUTLYING] > 0) {
        fputs("We removed ", out);
        ep_say_count(out, fates[EP_OUTLYING], "scattered marker");
        fputs(" that alone carried a component. ", out);
    }
}

static void say_missing(FILE *out, const ep_cleaning *cleaning) {
    if (cleaning->dataset->information) {
        fputs("The samples’ mean information was ", out);
        ep_say_percent(out, 1 - cleaning->missing_rate);
        fputs(cleaning->applied.pairwise ? ", and each sample’s was treated as its call rate, so "
                                           "that it counted in proportion. "
                                         : ". ",
              out);
    } else if (cleaning->missing_rate > 0) {
        fputs("Of the calls, ", out);
        ep_say_percent(out, cleaning->missing_rate);
        fputs(cleaning->applied.pairwise
                  ? " were missing. Each pair of samples was compared over the markers called in "
                    "both, and samples counted in proportion to their call rates. "
                  : " were missing, and were set to the marker’s mean. ",
              out);
    }
    if (cleaning->scaling.pairwise.keeps_shares)
        fputs("This moved no weight from one group to another. ", out);
}

void ep_say_cohort_methods(FILE *out, const ep_cleaning *cleaning) {
    say_lists(out, cleaning);
    say_sex_chromosomes(out, cleaning);
    if (cleaning->dataset->information)
        ep_say_likelihood_methods(out);
    say_samples(out, cleaning);
    if (ep_say_depleted_groups(out, "Over half of the samples were set aside in ", cleaning))
        fputs(". ", out);
    say_marker_limits(out, cleaning);
    say_ld(out, cleaning);
    fputs("\nPrincipal components were computed with evenpca " EP_VERSION " from ", out);
    ep_say_members(out, cleaning);
    fputs(", using ", out);
    ep_say_count(out, cleaning->selection.marker_count, "polymorphic marker");
    fputs(". ", out);
    ep_say_scaling(out, cleaning->settings.scale);
    say_missing(out, cleaning);
}

void ep_say_weight_methods(FILE *out, const ep_cleaning *cleaning, const ep_fit *fit) {
    static const char *const rules[] = {[EP_TARGET_EQUAL] = "so that each group had an equal share",
                                        [EP_TARGET_SHARES] =
                                            "so that each group had a specified share",
                                        [EP_TARGET_WEIGHTS] = "individually"};
    if (!fit->weighted) {
        fputs("Samples were not reweighted to a target mixture. ", out);
        return;
    }
    fprintf(out, "Samples were weighted %s (effective sample size %s)%s. ",
            rules[cleaning->weights.target.rule], ep_count_text(llround(fit->people)).text,
            fit->noise == EP_NOISE_EVEN
                ? ", and the diagonal of the relationship matrix was adjusted so that the weights "
                  "did not amplify each sample’s own noise"
                : "");
    int64_t weightless = cleaning->selection.member_count - cleaning->weights.count;
    if (weightless > 0)
        fprintf(out, "Samples had no weight (n = %s) if the target gave them none%s. ",
                ep_count_text(weightless).text,
                ep_target_is_by_group(cleaning->weights.target.rule)
                    ? ", or their group was too small"
                    : "");
}

void ep_say_noise_methods(FILE *out) {
    fprintf(out,
            "A component was taken to be above noise if its eigenvalue exceeded the "
            "Marchenko–Pastur edge at p < %g, "
            "and it rested on at least %g effective samples or set apart a group of at least %g. "
            "To allow for LD, each "
            "component’s edge was estimated from the scatter among stretches of the genome. ",
            ep_threshold.axis_p_value, ep_threshold.axis_people, ep_threshold.axis_small_group);
}

void ep_say_map_methods(FILE *out, const ep_map *map) {
    int64_t unplaced = ep_count_too_sparse(map);
    fputs("For plotting, each sample was fitted to ", out);
    ep_say_count(out, map->axes, "component");
    fprintf(out,
            " by least squares over its called markers. Samples that had built the components were "
            "corrected for their own contribution%s, and all "
            "coordinates were divided by the largest distance of such a sample from the mean, over "
            "all markers. ",
            ep_count_role(map, EP_ROLE_PLACED) > 0 ? ", to be comparable with projected ones" : "");
    if (unplaced > 0)
        fprintf(out,
                "Samples were not plotted (n = %s) if their calls were too few to bring the "
                "standard error on PC1 below the standard deviation of the reference samples. ",
                ep_count_text(unplaced).text);
}
