#include "analysis/clean/filters.h"
#include "analysis/clean/limits.h"

#include <math.h>

void ep_filter_geno(ep_selection *selection, const ep_scaling *scaling, ep_limit geno) {
    for (int64_t j = 0; j < scaling->columns; j++)
        if (ep_limit_exceeded(geno, ep_marker_missing(scaling, j)))
            selection->fate[scaling->marker[j]] = EP_FAILED_GENO;
    ep_selection_merge(selection);
}

static ep_marker_fate judge(ep_moments moments, ep_limit maf, ep_limit mac) {
    double copies = ep_minor_copies(moments);
    if (moments.called > 0 && ep_limit_missed(maf, copies / (2 * moments.called)))
        return EP_FAILED_MAF;
    return !ep_marker_varies(moments)     ? EP_CONSTANT
           : ep_limit_missed(mac, copies) ? EP_FAILED_MAC
                                          : EP_USED;
}

void ep_filter_rare(ep_selection *selection, const ep_scaling *scaling, ep_limit maf,
                    ep_limit mac) {
    for (int64_t j = 0; j < scaling->columns; j++)
        if (selection->fate[scaling->marker[j]] == EP_USED)
            selection->fate[scaling->marker[j]] = judge(scaling->moments[j], maf, mac);
    ep_selection_merge(selection);
}

/* The variance of the members' expected dosages, less what fitting the axes to noise adds. */
static double structured_variance(const ep_baseline *baseline, int64_t j) {
    const ep_mixture *mixture = &baseline->mixture;
    ep_moments moments = mixture->scaling->moments[j];
    double unit = mixture->scaling->scale[j] / (mixture->coverage ? mixture->coverage[j] : 1);
    double explained = 0, axes = 0,
           total = moments.squares / moments.called - pow(moments.sum / moments.called, 2);
    for (int64_t a = 0; a < baseline->eigen.count; a++)
        if (baseline->test[a].above_noise) {
            explained += pow(unit * ep_dense_row(baseline->eigen.image, j)[a], 2);
            axes++;
        }
    return fmax(0, explained - fmax(0, total - explained) * axes / fmax(1, moments.called - axes));
}

/* A likelihood-ratio test with one degree of freedom, which unlike chi-squared holds for rare
 * alleles. Structure moves half of its variance from the heterozygotes to the homozygotes. */
static double hwe_p_value(ep_genotype_counts counts, double variance) {
    double seen[] = {(double)counts.zero, (double)counts.one, (double)counts.two};
    double called = seen[0] + seen[1] + seen[2], p = (seen[1] / 2 + seen[2]) / called,
           statistic = 0;
    double moved = fmin(variance / 4, p * (1 - p) - 0.25 / called);
    double expected[] = {(1 - p) * (1 - p) + moved, 2 * (p * (1 - p) - moved), p * p + moved};
    for (int g = 0; g < 3; g++)
        statistic += seen[g] > 0 ? 2 * seen[g] * log(seen[g] / (called * expected[g])) : 0;
    return erfc(sqrt(fmax(0, statistic) / 2));
}

int ep_filter_hwe(ep_selection *selection, const ep_baseline *baseline, double limit,
                  ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = baseline->mixture.panel;
    ep_genotype_counts *counts;
    if (ep_view_count_genotypes(panel->members, &scratch, &counts, err))
        return 1;
    for (int64_t j = 0; j < panel->columns; j++)
        if (hwe_p_value(counts[j], structured_variance(baseline, j)) < limit)
            selection->fate[panel->marker[j]] = EP_FAILED_HWE;
    ep_selection_merge(selection);
    return 0;
}
