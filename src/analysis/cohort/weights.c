#include "analysis/cohort/weights.h"

#include "format/tables/examples.h"
#include "format/tables/labels.h"

#include <math.h>
#include <string.h>

static int read_target(ep_cohort *cohort, ep_error *err) {
    const ep_cohort_settings *settings = &cohort->settings;
    if (ep_target_is_by_group(settings->target) && cohort->group_count == 0)
        return ep_wrong_call(err, "a target of group shares needs groups. Give --groups FILE, or "
                                  "--group-column FID if the family IDs are the groups");
    if (settings->target == EP_TARGET_SHARES)
        return ep_target_read(settings->target_file, &cohort->groups, cohort->group_share,
                              cohort->grid.log, err);
    return settings->target == EP_TARGET_WEIGHTS &&
           ep_weights_read(settings->target_file, &cohort->samples, cohort->weight,
                           cohort->grid.log, err);
}

int ep_weights_read_target(ep_cohort *cohort, ep_error *err) {
    int failed = ep_grid_is_root(&cohort->grid) && read_target(cohort, err);
    return ep_comm_agree(&cohort->grid.all, failed, err);
}

static int check_members_listed(const ep_cohort *cohort, ep_error *err) {
    const ep_cohort_settings *settings = &cohort->settings;
    bool by_group = ep_target_is_by_group(settings->target);
    ep_examples unlisted = {0};
    for (int64_t i = 0; i < cohort->sample_count; i++)
        if (cohort->standing[i] == EP_MEMBER &&
            (by_group ? cohort->group[i] == cohort->group_count : isnan(cohort->weight[i])))
            ep_examples_add(&unlisted, cohort->samples.iid.at[i]);
    if (unlisted.count == 0)
        return 0;
    const char *labels = settings->groups ? settings->groups : cohort->samples.path;
    return ep_fail(err,
                   "%s: no %s for %s. Every member needs one%s. Add them, or leave them out with "
                   "--reference or --remove",
                   by_group ? labels : settings->target_file, by_group ? "group label" : "weight",
                   unlisted.text, by_group ? " under a group target" : "");
}

static int check_shares(const ep_cohort *cohort, ep_error *err) {
    ep_examples omitted = {0}, empty = {0};
    for (int64_t g = 0; g < cohort->group_count; g++) {
        if (cohort->group_members[g] > 0 && isnan(cohort->group_share[g]))
            ep_examples_add(&omitted, cohort->groups.at[g]);
        if (cohort->group_members[g] == 0 && cohort->group_share[g] > 0)
            ep_examples_add(&empty, cohort->groups.at[g]);
    }
    if (omitted.count > 0)
        return ep_fail(err,
                       "%s: the target omits %s. Give each group with members a share; with 0 it "
                       "is only placed",
                       cohort->settings.target_file, omitted.text);
    if (empty.count > 0)
        ep_log_note(cohort->grid.log,
                    "The target's other shares were scaled up to make 1, since no member is left "
                    "in %s.",
                    empty.text);
    return 0;
}

static double given_weight(const ep_cohort *cohort, int64_t sample) {
    double group_size = (double)cohort->group_members[cohort->group[sample]];
    switch (cohort->settings.target) {
    case EP_TARGET_EQUAL:
        return 1 / group_size;
    case EP_TARGET_SHARES:
        return cohort->group_share[cohort->group[sample]] / group_size;
    case EP_TARGET_WEIGHTS:
        return cohort->weight[sample];
    default:
        return 1;
    }
}

/* Rank 0. Weights are first divided by the largest, so that their sum cannot overflow. */
static int weigh(ep_cohort *cohort, ep_error *err) {
    if (check_members_listed(cohort, err) ||
        (cohort->settings.target == EP_TARGET_SHARES && check_shares(cohort, err)))
        return 1;
    double *weight = cohort->weight, largest = 0, sum = 0;
    for (int64_t i = 0; i < cohort->sample_count; i++) {
        weight[i] = cohort->standing[i] == EP_MEMBER ? given_weight(cohort, i) : 0;
        largest = fmax(largest, weight[i]);
    }
    if (largest == 0)
        return ep_fail(err, "%s: it gives every member a weight of zero",
                       cohort->settings.target_file);
    for (int64_t i = 0; i < cohort->sample_count; i++)
        sum += weight[i] /= largest;
    for (int64_t i = 0; i < cohort->sample_count; i++)
        weight[i] /= sum;
    return 0;
}

int ep_weights_settle(ep_cohort *cohort, ep_error *err) {
    const ep_comm *all = &cohort->grid.all;
    if (ep_comm_agree(all, all->rank == 0 && weigh(cohort, err), err))
        return 1;
    ep_comm_bcast(all, cohort->weight, cohort->sample_count * (int64_t)sizeof *cohort->weight);
    memset(cohort->group_share, 0, (cohort->group_count + 1) * sizeof *cohort->group_share);
    for (int64_t i = 0; i < cohort->sample_count; i++) {
        cohort->group_share[cohort->group[i]] += cohort->weight[i];
        if (cohort->standing[i] == EP_MEMBER && cohort->weight[i] == 0)
            cohort->standing[i] = EP_WEIGHTLESS;
    }
    return 0;
}
