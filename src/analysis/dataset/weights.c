#include "analysis/dataset/weights.h"

#include "format/tables/examples.h"

#include <math.h>
#include <string.h>

static void count_groups(ep_weights *weights, const ep_dataset *dataset) {
    memset(weights->group_count, 0, (dataset->group_count + 1) * sizeof *weights->group_count);
    weights->count = 0;
    for (int64_t i = 0; i < dataset->sample_count; i++) {
        weights->group_count[dataset->group[i]] += weights->standing[i] == EP_MEMBER;
        weights->count += weights->standing[i] == EP_MEMBER;
    }
}

static void leave_out_small_groups(ep_weights *weights, const ep_selection *selection) {
    const ep_dataset *dataset = selection->dataset;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (weights->standing[i] == EP_MEMBER && dataset->group[i] < dataset->group_count &&
            selection->group_members[dataset->group[i]] < weights->target.min_group)
            weights->standing[i] = EP_SMALL_GROUP;
}

/* Collective. */
static int check_enough(const ep_weights *weights, const ep_selection *selection, ep_error *err) {
    EP_CLEANUP(ep_selection_free) ep_selection weighted = {0};
    if (weights->count >= 2)
        return 0;
    if (ep_selection_copy(&weighted, selection, err))
        return 1;
    memcpy(weighted.standing, weights->standing, selection->dataset->sample_count);
    ep_selection_count(&weighted);
    return ep_selection_check(&weighted, err);
}

/* Rank 0. */
static int check_members_listed(const ep_weights *weights, const ep_dataset *dataset,
                                const double *given, ep_error *err) {
    bool by_group = ep_target_is_by_group(weights->target.rule);
    ep_examples unlisted = {0};
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (weights->standing[i] == EP_MEMBER &&
            (by_group ? dataset->group[i] == dataset->group_count : isnan(given[i])))
            ep_examples_add(&unlisted, dataset->samples.iid.at[i]);
    if (unlisted.count == 0)
        return 0;
    const char *labels =
        dataset->settings.groups ? dataset->settings.groups : dataset->samples.path;
    return ep_fail(err,
                   "%s: no %s for %s. Every member needs one%s. Add them, or leave them out with "
                   "--reference or --remove",
                   by_group ? labels : weights->target.file, by_group ? "group label" : "weight",
                   unlisted.text, by_group ? " under a group target" : "");
}

/* Rank 0. */
static int check_shares(const ep_weights *weights, const ep_dataset *dataset, const double *share,
                        ep_error *err) {
    ep_examples omitted = {0}, empty = {0};
    for (int64_t g = 0; g < dataset->group_count; g++) {
        if (weights->group_count[g] > 0 && isnan(share[g]))
            ep_examples_add(&omitted, dataset->groups.at[g]);
        if (weights->group_count[g] == 0 && share[g] > 0)
            ep_examples_add(&empty, dataset->groups.at[g]);
    }
    if (omitted.count > 0)
        return ep_fail(err,
                       "%s: the target omits %s. Give each group with members a share; with 0 it "
                       "is only placed",
                       weights->target.file, omitted.text);
    if (empty.count > 0)
        ep_log_note(dataset->grid.log,
                    "The target's other shares were scaled up to make 1, since no member is left "
                    "in %s.",
                    empty.text);
    return 0;
}

static double given_weight(const ep_weights *weights, const double *given, int64_t sample,
                           int32_t group) {
    switch (weights->target.rule) {
    case EP_TARGET_EQUAL:
        return 1 / (double)weights->group_count[group];
    case EP_TARGET_SHARES:
        return given[group] / (double)weights->group_count[group];
    case EP_TARGET_WEIGHTS:
        return given[sample];
    default:
        return 1;
    }
}

/* Weights are first divided by the largest, so that their sum cannot overflow. */
static int weigh(ep_weights *weights, const ep_dataset *dataset, const double *given,
                 ep_error *err) {
    double *weight = weights->of_sample, largest = 0, sum = 0, squares = 0;
    for (int64_t i = 0; i < dataset->sample_count; i++) {
        if (weights->standing[i] == EP_MEMBER)
            weight[i] = given ? given_weight(weights, given, i, dataset->group[i]) : 1;
        largest = fmax(largest, weight[i]);
    }
    if (largest == 0)
        return ep_fail(err, "%s: it gives every member a weight of zero", weights->target.file);
    for (int64_t i = 0; i < dataset->sample_count; i++)
        sum += weight[i] /= largest;
    for (int64_t i = 0; i < dataset->sample_count; i++) {
        weight[i] /= sum;
        squares += weight[i] * weight[i];
        weights->group_share[dataset->group[i]] += weight[i];
        if (weights->standing[i] == EP_MEMBER && weight[i] == 0)
            weights->standing[i] = EP_WEIGHTLESS;
    }
    weights->people =
        weights->target.rule == EP_TARGET_SAMPLED ? (double)weights->count : 1 / squares;
    return 0;
}

static bool are_even(const ep_weights *weights, const ep_selection *selection) {
    for (int64_t i = 0; i < selection->dataset->sample_count; i++)
        if (selection->standing[i] == EP_MEMBER &&
            fabs(weights->of_sample[i] * (double)selection->member_count - 1) > 1e-12)
            return false;
    return true;
}

int ep_weights_make(ep_weights *weights, const ep_selection *selection, const ep_target *target,
                    ep_error *err) {
    static const ep_target as_sampled = {0};
    const ep_dataset *dataset = selection->dataset;
    const ep_comm *all = &dataset->grid.all;
    target = target ? target : &as_sampled;
    ep_target_rule rule = target->settings.rule;
    *weights = (ep_weights){.target = target->settings};
    ep_pool *pool = &weights->pool;
    weights->of_sample = ep_alloc(pool, dataset->sample_count, sizeof *weights->of_sample);
    weights->standing = ep_alloc(pool, dataset->sample_count, sizeof *weights->standing);
    weights->group_count = ep_alloc(pool, dataset->group_count + 1, sizeof *weights->group_count);
    weights->group_share = ep_alloc(pool, dataset->group_count + 1, sizeof *weights->group_share);
    if (ep_comm_check(all, pool, err))
        return 1;
    memcpy(weights->standing, selection->standing, dataset->sample_count);
    if (ep_target_is_by_group(rule))
        leave_out_small_groups(weights, selection);
    count_groups(weights, dataset);
    if (check_enough(weights, selection, err))
        return 1;
    int failed = all->rank == 0 && rule != EP_TARGET_SAMPLED &&
                 (check_members_listed(weights, dataset, target->given, err) ||
                  (rule == EP_TARGET_SHARES && check_shares(weights, dataset, target->given, err)));
    if (ep_comm_agree(all, failed, err) || weigh(weights, dataset, target->given, err))
        return 1;
    count_groups(weights, dataset);
    weights->even = are_even(weights, selection);
    return check_enough(weights, selection, err);
}

void ep_weights_free(ep_weights *weights) {
    ep_pool_free(&weights->pool);
    *weights = (ep_weights){0};
}
