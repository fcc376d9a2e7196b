#include "analysis/map/concordance.h"

#include "analysis/map/placement.h"
#include "base/plural.h"
#include "base/sizes.h"
#include "format/tables/examples.h"

#include <math.h>
#include <string.h>

/* Fewer sites or calls than this show nothing. */
enum { TELLING = 100 };
/* A VCF with a smaller share of 0/0 among its calls has none but by accident. */
static const double LEAST_ZEROS = 0.01;
/* Sites without a variant were left out if under the first share of those expected are there. That
 * matters if they would be the second share of all sites. */
static const double LEAST_INVARIANT = 0.05, WEIGHTY_INVARIANT = 0.02;
/* An allele is rare below this frequency among the members. */
static const double RARE = 0.25;
/* Rare alleles are half of the calls that belong to other sites, and most of inverted ones. */
static const double AS_BY_CHANCE = 0.4, INVERTED = 0.6;
/* A small, distinct group of members has the rare alleles too, but the axes explain that. Strange
 * calls leave this many times the members' residual; pseudo-haploid ones leave twice. */
static const double STRANGE_RESIDUAL = 2.5;
/* One sample's agreement with the members' frequencies is 1 if its calls are true, 0 if they belong
 * to other sites and -1 if they are inverted. It is told from 0 by this much, once the squared
 * skews of its calls sum to the second number. */
static const double CHANCE_AGREEMENT = 0.25, TELLING_SKEW = 50;
/* A list of variants lacks at least this share of the calls. */
static const double LEAST_UNLISTED = 0.1;

void ep_concordance_add_site(ep_concordance *concordance, const ep_model *model, ep_link link,
                             ep_genotype_counts counts) {
    double *sum = concordance->sum;
    double calls = (double)(counts.zero + counts.one + counts.two);
    if (calls == 0)
        return;
    double found = (double)(counts.one + 2 * counts.two) / (2 * calls);
    double usual = ep_model_row(model, link.marker)[EP_MODEL_MEAN] / 2.0;
    usual = link.swapped ? 1 - usual : usual;
    sum[EP_CONCORDANCE_CALLS] += calls;
    sum[EP_CONCORDANCE_ZEROS] += (double)counts.zero;
    sum[EP_CONCORDANCE_SITES]++;
    sum[EP_CONCORDANCE_SKEW] += pow(ep_site_skew(model, link), 2);
    sum[EP_CONCORDANCE_UNCONFIRMED] += link.lone || link.disputed;
    sum[EP_CONCORDANCE_INVARIANT] += found == 0 || link.lone;
    sum[EP_CONCORDANCE_EXPECTED] += pow(1 - usual, 2 * calls);
    if (usual < RARE || usual > 1 - RARE) {
        sum[EP_CONCORDANCE_LOPSIDED]++;
        sum[EP_CONCORDANCE_RARE] += usual < RARE ? found : 1 - found;
    }
}

/* An absent site counts as missing although it is mostly 0/0, and calls that are missing for their
 * alleles move a sample. Most of the members together vary everywhere, as the model's sites were
 * chosen for that. */
static int check_invariant_sites(const double *sum, const ep_projection *projection,
                                 ep_error *err) {
    const char *path = projection->settings.input.paths[0];
    double expected = sum[EP_CONCORDANCE_EXPECTED], sites = sum[EP_CONCORDANCE_SITES];
    bool vcf = strstr(projection->format, "VCF") || strstr(projection->format, "BCF");
    if (vcf && sum[EP_CONCORDANCE_CALLS] >= TELLING &&
        sum[EP_CONCORDANCE_ZEROS] < LEAST_ZEROS * sum[EP_CONCORDANCE_CALLS])
        ep_error_set(err, EP_FAILED, "%s: %s of its %s calls are 0/0", path,
                     ep_count_text((int64_t)sum[EP_CONCORDANCE_ZEROS]).text,
                     ep_count_text((int64_t)sum[EP_CONCORDANCE_CALLS]).text);
    else if (expected >= fmax(TELLING, WEIGHTY_INVARIANT * sites) &&
             sum[EP_CONCORDANCE_INVARIANT] < LEAST_INVARIANT * expected &&
             (double)projection->model.markers - sites >= expected / 2 &&
             2 * projection->samples.count <= projection->model.members)
        ep_error_set(err, EP_FAILED,
                     "%s: at %s of its %s matched sites nobody has the alternative allele, where "
                     "%s such sites are expected",
                     path, ep_count_text((int64_t)sum[EP_CONCORDANCE_INVARIANT]).text,
                     ep_count_text((int64_t)sites).text, ep_count_text((int64_t)expected).text);
    else
        return 0;
    ep_error_add(err, ", so it lists only variants, and its samples would be misplaced. Call "
                      "genotypes at the model's sites (pca --loadings lists them), whether they "
                      "vary or not");
    return 1;
}

/* Where both alleles confirm the pairs, calls like chance may be a distant outgroup's. */
static int check_rare_alleles(const double *sum, ep_dense tallies, const ep_projection *projection,
                              ep_error *err) {
    double residual = 0;
    for (int64_t i = 0; i < tallies.rows; i++)
        residual += ep_dense_row(tallies, i)[EP_TALLY_RESIDUAL] / sum[EP_CONCORDANCE_CALLS];
    double share = sum[EP_CONCORDANCE_RARE] / sum[EP_CONCORDANCE_LOPSIDED];
    if (sum[EP_CONCORDANCE_LOPSIDED] < TELLING || share <= AS_BY_CHANCE ||
        residual <= STRANGE_RESIDUAL * projection->model.scale.noise)
        return 0;
    if (share <= INVERTED && 2 * sum[EP_CONCORDANCE_UNCONFIRMED] <= sum[EP_CONCORDANCE_SITES]) {
        ep_log_note(projection->grid.log,
                    "Alleles that are rare among the members make up %.0f%% of the calls at their "
                    "sites, about as by chance. Unless the samples are a distant outgroup, the "
                    "calls do not belong to the listed markers, and the positions mean nothing.",
                    100 * share);
        return 0;
    }
    return ep_fail(err,
                   "%s matches %s poorly: at %s sites where one allele is rare among the members, "
                   "it makes up %.0f%% of the calls. %s",
                   projection->settings.input.paths[0], projection->settings.model,
                   ep_count_text((int64_t)sum[EP_CONCORDANCE_LOPSIDED]).text, 100 * share,
                   share > INVERTED
                       ? "The calls seem to count the other allele than the one named. Check "
                         "the order of the alleles, and the strand of A/T and C/G markers"
                       : "The markers seem to meet by chance. Check the genome build and the "
                         "marker IDs");
}

typedef enum { VARIANTS_ONLY, OTHER_ALLELE, LIKE_CHANCE, SOUND } flaw;

/* Someone from one side of a cross can lack a homozygote too, but then the axes explain that. */
static bool lists_only_variants(const double *tally, const double *sum, double noise) {
    double calls = tally[EP_TALLY_CALLS];
    double zeros = (calls - tally[EP_TALLY_HETEROZYGOUS] - tally[EP_TALLY_EXCESS]) / 2;
    return calls >= TELLING && zeros < LEAST_ZEROS * calls &&
           calls < (1 - LEAST_UNLISTED) * sum[EP_CONCORDANCE_SITES] &&
           tally[EP_TALLY_RESIDUAL] > fmax(tally[EP_TALLY_EXPLAINED], calls * noise / 2);
}

static flaw find_flaw(const double *tally, const double *sum, double noise) {
    double calls = tally[EP_TALLY_CALLS];
    double skew = calls * sum[EP_CONCORDANCE_SKEW] / sum[EP_CONCORDANCE_SITES];
    if (lists_only_variants(tally, sum, noise))
        return VARIANTS_ONLY;
    if (!(skew >= TELLING_SKEW) || tally[EP_TALLY_RESIDUAL] <= STRANGE_RESIDUAL * noise * calls)
        return SOUND;
    double agreement = -tally[EP_TALLY_SKEWED] / skew;
    return agreement > CHANCE_AGREEMENT    ? SOUND
           : agreement < -CHANCE_AGREEMENT ? OTHER_ALLELE
                                           : LIKE_CHANCE;
}

/* Calls like chance keep their position, since they may be a distant outgroup's. */
static void check_samples(const double *sum, ep_dense tallies, ep_projection *projection) {
    static const ep_reason reasons[SOUND] = {
        {"variants_only", "is left unplaced, since it has no 0/0 calls, as in a list of variants"},
        {"other_allele", "is left unplaced, since its calls seem to count the other allele"},
        {"like_chance", "has the members' rare alleles about as by chance. Unless it is a distant "
                        "outgroup, its calls belong to other markers and its position means "
                        "nothing"}};
    ep_examples flawed[SOUND] = {{0}};
    ep_map *map = &projection->map;
    for (int64_t i = 0; i < map->count; i++) {
        flaw found = find_flaw(ep_dense_row(tallies, i), sum, projection->model.scale.noise);
        if (found == SOUND || map->entry[i].role == EP_ROLE_UNPLACED)
            continue;
        ep_examples_add(&flawed[found], map->entry[i].iid);
        map->entry[i].reason = reasons[found].key;
        if (found != LIKE_CHANCE)
            ep_map_unplace(map, i, reasons[found].key);
    }
    for (int kind = 0; kind < SOUND; kind++)
        if (flawed[kind].count > 0)
            ep_log_note(projection->grid.log, "%s%s sample%s (%s) %s.",
                        flawed[kind].count > 1 ? "Each of " : "",
                        ep_count_text(flawed[kind].count).text, ep_plural(flawed[kind].count),
                        flawed[kind].text, reasons[kind].words);
}

int ep_concordance_check(const ep_concordance *concordance, ep_dense tallies,
                         ep_projection *projection, ep_error *err) {
    if (check_invariant_sites(concordance->sum, projection, err) ||
        check_rare_alleles(concordance->sum, tallies, projection, err))
        return 1;
    check_samples(concordance->sum, tallies, projection);
    return 0;
}
