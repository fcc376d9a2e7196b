#include "analysis/sensitivity/draws.h"

#include "base/compare.h"
#include "base/random.h"
#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>

/* Lets a count that should be whole survive the rounding of the weights. */
static const double NUDGE = 1 + 1e-9;

static void list_members(ep_draws *draws, const ep_dataset *dataset, const ep_weights *weights) {
    for (int64_t s = 0; s < draws->strata; s++)
        draws->start[s + 1] = draws->start[s] + weights->group_count[s];
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (weights->standing[i] == EP_MEMBER) {
            int32_t s = dataset->group[i];
            draws->sample[draws->start[s] + draws->count[s]++] = i;
        }
}

/* Nobody may be more than certain to be drawn. With equal weights, that is the whole stratum. */
static int64_t capacity(const ep_draws *draws, int64_t stratum) {
    double sum = 0, largest = 0;
    for (int64_t at = draws->start[stratum]; at < draws->start[stratum + 1]; at++) {
        sum += draws->weight[draws->sample[at]];
        largest = fmax(largest, draws->weight[draws->sample[at]]);
    }
    return sum > 0 ? (int64_t)(sum / largest * NUDGE) : 0;
}

/* The stratum that runs out first, and the size of the draw at which it does. */
static int64_t tightest(const ep_draws *draws, const double *share, double *most) {
    int64_t found = 0;
    *most = INFINITY;
    for (int64_t s = 0; s < draws->strata; s++)
        if (share[s] > 0 && (double)capacity(draws, s) / share[s] * NUDGE < *most) {
            *most = (double)capacity(draws, s) / share[s];
            found = s;
        }
    return found;
}

static int refuse_one_group(const ep_dataset *dataset, const ep_weights *weights, int64_t group,
                            ep_error *err) {
    const ep_dataset_settings *settings = &dataset->settings;
    int64_t small = 0;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        small += weights->standing[i] == EP_SMALL_GROUP;
    ep_error_set(err, EP_FAILED,
                 "%s: every member is in the group \"%.100s\", and sensitivity needs at least two "
                 "groups to balance",
                 settings->groups ? settings->groups : dataset->samples.path,
                 ep_group_name(dataset, group));
    if (small > 0)
        ep_error_add(err, ". %s samples are in groups of fewer than %s; lower --min-group",
                     ep_count_text(small).text, ep_count_text(weights->target.min_group).text);
    return 1;
}

static int refuse_large(const ep_draws *draws, const ep_dataset *dataset, const ep_weights *weights,
                        int64_t stratum, int64_t per_group, int64_t most, ep_error *err) {
    int64_t members = weights->group_count[stratum], room = capacity(draws, stratum);
    ep_error_set(err, EP_FAILED, "--per-group %s: a draw needs %s from ",
                 ep_count_text(per_group).text, ep_count_text(draws->count[stratum]).text);
    if (stratum < dataset->group_count)
        ep_error_add(err, "the group \"%.100s\", which has %s", dataset->groups.at[stratum],
                     ep_count_text(members).text);
    else
        ep_error_add(err, "the %s members without a group", ep_count_text(members).text);
    if (room < members)
        ep_error_add(err, ", and whose unequal weights allow %s", ep_count_text(room).text);
    if (most > 0)
        ep_error_add(err, ". Use --per-group %s or less", ep_count_text(most).text);
    else
        ep_error_add(err, ". Leave --per-group out");
    if (ep_target_is_by_group(weights->target.rule))
        ep_error_add(err, ", or set small groups aside with --min-group");
    return 1;
}

static void note_odd_counts(const ep_draws *draws, const ep_dataset *dataset,
                            const ep_weights *weights) {
    int64_t left_out = 0;
    for (int64_t s = 0; s < draws->strata; s++)
        left_out += weights->group_count[s] > 0 && draws->count[s] == 0;
    if (left_out > 0)
        ep_log_note(dataset->grid.log,
                    "The replicates take nobody from %s of the groups, whose shares come to less "
                    "than half a person in a draw of %s.",
                    ep_count_text(left_out).text, ep_count_text(draws->size).text);
    if (draws->size == weights->count)
        ep_log_note(dataset->grid.log,
                    "Every replicate holds all the members, so they do not differ. A smaller "
                    "--per-group shows what the choice of people does.");
}

/* Rank 0, which has the names for a refusal. */
static int choose_counts(ep_draws *draws, const ep_dataset *dataset, const ep_weights *weights,
                         int64_t per_group, ep_error *err) {
    int64_t filled = 0;
    for (int64_t s = 0; s < draws->strata; s++)
        filled += weights->group_count[s] > 0;
    double most;
    int64_t limit = tightest(draws, weights->group_share, &most);
    if (filled < 2 && weights->target.rule != EP_TARGET_WEIGHTS)
        return refuse_one_group(dataset, weights, limit, err);
    double total = per_group > 0 ? (double)per_group * (double)filled : most;
    for (int64_t s = 0; s < draws->strata; s++) {
        draws->count[s] = llround(total * weights->group_share[s]);
        draws->size += draws->count[s];
    }
    for (int64_t i = 0, s = limit; i < draws->strata; i++, s = (s + 1) % draws->strata)
        if (draws->count[s] > capacity(draws, s))
            return refuse_large(draws, dataset, weights, s, per_group,
                                (int64_t)(most / (double)filled * NUDGE), err);
    if (draws->size < 2)
        return ep_fail(err,
                       "a draw in the target's proportions holds one person, which gives no axis. "
                       "%s",
                       per_group > 0 ? "Raise --per-group"
                                     : "One sample has over half of the weight; spread it wider");
    note_odd_counts(draws, dataset, weights);
    return 0;
}

int ep_draws_init(ep_draws *draws, const ep_dataset *dataset, const ep_weights *weights,
                  int64_t per_group, uint64_t seed, ep_error *err) {
    const ep_comm *all = &dataset->grid.all;
    *draws =
        (ep_draws){.strata = dataset->group_count + 1, .seed = seed, .weight = weights->of_sample};
    draws->count = ep_alloc(&draws->pool, draws->strata, sizeof *draws->count);
    draws->start = ep_alloc(&draws->pool, draws->strata + 1, sizeof *draws->start);
    draws->sample = ep_alloc(&draws->pool, weights->count, sizeof *draws->sample);
    draws->shuffled = ep_alloc(&draws->pool, weights->count, sizeof *draws->shuffled);
    if (ep_comm_check(all, &draws->pool, err))
        return 1;
    list_members(draws, dataset, weights);
    if (ep_comm_agree(all, all->rank == 0 && choose_counts(draws, dataset, weights, per_group, err),
                      err))
        return 1;
    ep_comm_bcast(all, &draws->size, sizeof draws->size);
    ep_comm_bcast(all, draws->count, draws->strata * (int64_t)sizeof *draws->count);
    return 0;
}

void ep_draws_free(ep_draws *draws) {
    ep_pool_free(&draws->pool);
}

/* Lays the members end to end in a random order, each as long as its weight, and takes those under
 * evenly spaced points. So a member's chance follows its weight, and nobody is taken twice. */
static void draw_stratum(const ep_draws *draws, int64_t stratum, ep_random random, int64_t *taken) {
    int64_t members = draws->start[stratum + 1] - draws->start[stratum];
    int64_t wanted = draws->count[stratum], *order = draws->shuffled;
    double length = 0;
    for (int64_t i = 0; i < members; i++) {
        int64_t sample = draws->sample[draws->start[stratum] + i];
        int64_t other = ep_random_below(&random, i + 1);
        order[i] = order[other];
        order[other] = sample;
        length += draws->weight[sample];
    }
    double offset = ep_random_uniform(&random), passed = 0;
    for (int64_t i = 0, count = 0; count < wanted; i++) {
        passed += draws->weight[order[i]] / length * (double)wanted;
        if (passed > (double)count + offset || members - i == wanted - count)
            taken[count++] = order[i];
    }
}

/* A stratum's stream is named by its first member, which the order of the labels cannot change. */
void ep_draws_make(const ep_draws *draws, int64_t replicate, int64_t *samples) {
    uint64_t seed = ep_random_stream(draws->seed, (uint64_t)replicate).state;
    for (int64_t s = 0, at = 0; s < draws->strata; at += draws->count[s++])
        if (draws->count[s] > 0)
            draw_stratum(draws, s, ep_random_stream(seed, (uint64_t)draws->sample[draws->start[s]]),
                         samples + at);
    qsort(samples, draws->size, sizeof *samples, ep_compare_int64s);
}
