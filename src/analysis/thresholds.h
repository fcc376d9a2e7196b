/* The thresholds that decide a verdict or a removal. They stand together here, and every run
 * records them in run.json. Those that an option can change are its default. */
#ifndef EVENPCA_ANALYSIS_THRESHOLDS_H
#define EVENPCA_ANALYSIS_THRESHOLDS_H

// clang-format off
#define EP_THRESHOLDS(X) \
    /* Fewer varying markers cannot tell LD or kinship, so only missing calls are treated. */ \
    X(least_markers_to_clean, 1000) \
    X(minor_allele_frequency, 0.01) \
    X(minor_allele_copies, 3) \
    /* The lower end of the third degree, 2^-4.5. */ \
    X(kinship, 0.0442) \
    X(ld_r2, 0.2) \
    /* Among n people, two unlinked markers pass an r-squared of 1 - exp(-this / n) about once in \
     * 25,000 pairs. */ \
    X(ld_chance, 17) \
    /* Among fewer members, unlinked markers often have the very same calls. */ \
    X(least_members_to_prune, 12) \
    /* A sample with less than this share of the usual call rate is sparse. */ \
    X(sparse_call_rate, 0.1) \
    /* A sample without a heterozygote, where this many are expected, has one allele a call. With \
     * less than the next share of the diploids' call rate it is pseudo-haploid, and else inbred. */ \
    X(expected_heterozygotes, 20) \
    X(pseudo_haploid_call_rate, 0.9) \
    /* With this share it is an inbred line even if most others like it are pseudo-haploid. */ \
    X(inbred_call_rate, 0.98) \
    /* If a group's call rate is off the mean by this share, weights follow call rates only within \
     * groups, so that a poorly called group does not count as a small one. */ \
    X(group_call_rate_gap, 0.1) \
    /* Samples that share fewer markers cannot be compared. */ \
    X(least_shared_markers, 20) \
    /* An axis is above noise if its p-value is below this, and it rests on so many people, or on a \
     * small group: so many members with at least half of the largest score. */ \
    X(axis_p_value, 0.001) \
    X(axis_people, 5) \
    X(axis_small_group, 3) \
    /* A region carries an axis with this share of its squared loadings. It needs the second if the \
     * axis is above noise, the third if it is barely past the edge of the noise, and the fourth \
     * before pruning, among many blocks of LD. */ \
    X(region_share, 0.1) \
    X(region_share_above_noise, 0.2) \
    X(region_share_near_noise, 0.25) \
    X(region_share_unpruned, 0.5) \
    /* Scattered markers carry an axis if each has this many times the mean squared loading, they \
     * are at most the next share of all, and hold the one after that of the axis, where chance \
     * gives 1%. The other markers must show only noise along it. */ \
    X(outlying_load, 11) \
    X(outlying_marker_share, 0.02) \
    X(outlying_axis_share, 0.05) \
    /* The scan needs so many markers for each axis to tell what is usual. A marker stands out if \
     * its p-value is below the next, divided by the number of tested markers. */ \
    X(scan_markers_per_axis, 50) \
    X(scan_family_error, 0.05) \
    /* If a larger share of the markers are outliers, its p-values come from their ranks. */ \
    X(scan_outlier_share, 0.1) \
    /* An axis that turns by no more than this keeps its direction. */ \
    X(stable_degrees, 10) \
    /* The control is this percentile of the turns that chance gives. Its own error reaches to the \
     * next, two standard errors further among 400 resamples, and at least to the share after that, \
     * since resamples are approximated. */ \
    X(control_percentile, 95) \
    X(control_high_percentile, 97.2) \
    X(control_least_error, 0.05) \
    /* An axis that falls into the target's noise is lost if it keeps less of its variance. */ \
    X(lost_variance_share, 0.5) \
    /* The groups named for an unclear axis hold this share of its turning by chance. */ \
    X(small_groups_share, 0.5) \
    /* Draws agree with the weights if their scores have this median correlation. */ \
    X(agreeing_correlation, 0.95)
// clang-format on

#define EP_THRESHOLD_FIELD(name, value) double name;
#define EP_THRESHOLD_VALUE(name, value) value,

static const struct {
    EP_THRESHOLDS(EP_THRESHOLD_FIELD)
} ep_threshold = {EP_THRESHOLDS(EP_THRESHOLD_VALUE)};

#endif
