#include "analysis/dataset/reasons.h"

#include "base/sizes.h"

const ep_reason ep_sample_reasons[EP_SAMPLE_FATES] = {[EP_KEPT] = {"kept", "kept"},
                                                      [EP_NOT_KEPT] = {"keep", "not in --keep"},
                                                      [EP_REMOVED] = {"remove", "in --remove"}};

const ep_reason ep_standing_reasons[EP_STANDINGS] = {
    [EP_MEMBER] = {"member", "members"},
    [EP_FAILED_MIND] = {"mind", "missing more calls than --mind allows"},
    [EP_NOT_REFERENCE] = {"not_reference", "outside the reference"},
    [EP_SPARSE] = {"sparse", "with almost no calls"},
    [EP_PSEUDO_HAPLOID] = {"pseudo_haploid", "pseudo-haploid"},
    [EP_RELATIVE] = {"relative", "related to a member"},
    [EP_OUTLIER] = {"outlier", "beyond --outliers"},
    [EP_SMALL_GROUP] = {"small_group", "in groups below --min-group"},
    [EP_WEIGHTLESS] = {"zero_weight", "with a weight of zero"}};

const ep_reason ep_marker_reasons[EP_MARKER_FATES] = {
    [EP_USED] = {"used", "used"},
    [EP_OTHER_CHROMOSOME] = {"chr", "outside --chr"},
    [EP_NOT_EXTRACTED] = {"extract", "not in --extract"},
    [EP_EXCLUDED] = {"exclude", "in --exclude"},
    [EP_IN_EXCLUDED_REGION] = {"exclude_regions", "in --exclude-regions"},
    [EP_NOT_AUTOSOMAL] = {"not_autosomal", "not on an autosome"},
    [EP_FAILED_GENO] = {"geno", "missing more calls than --geno allows"},
    [EP_FAILED_MAF] = {"maf", "rarer than --maf"},
    [EP_CONSTANT] = {"constant", "without variation among the members"},
    [EP_FAILED_MAC] = {"mac", "with fewer copies than --mac"},
    [EP_IN_LOCAL_REGION] = {"region", "in a region that carried an axis"},
    [EP_PRUNED] = {"prune", "pruned"},
    [EP_FAILED_HWE] = {"hwe", "failing --hwe"},
    [EP_OUTLYING] = {"local_axis", "carrying an axis by themselves"}};

void ep_reasons_add(ep_error *message, const char *heading, const int64_t *counts,
                    const ep_reason *reasons, int reason_count) {
    for (int i = 1; i < reason_count; i++)
        if (counts[i] > 0) {
            ep_error_add(message, "%s%s %s", heading, ep_count_text(counts[i]).text,
                         reasons[i].words);
            heading = ", ";
        }
}
