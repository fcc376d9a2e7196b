/* An axis that rests on few people may be a small population, which is no fault. Their kinship
 * tells it from a family. */
#include "analysis/clean/kinship.h"
#include "analysis/diagnosis/axis_checks.h"
#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONTRIBUTORS = 128 };
static const double FEW_PEOPLE = 48, HANDFUL = 5;
static const double LEAST_RELATED_SHARE = 0.5, LEAST_OUTLIER_SHARE = 0.05;
/* Outliers are at most one member in this many. */
enum { MEMBERS_PER_OUTLIER = 5 };

typedef struct {
    int64_t count, member[MOST_CONTRIBUTORS], sample[MOST_CONTRIBUTORS];
} contributors;

/* The members with the largest shares, largest first, down to `least`. */
static contributors find_contributors(const ep_axis_checks *self, double least) {
    contributors list = {0};
    for (int64_t i = 0; i < self->panel->member_count; i++) {
        if (!(self->share[i] >= least))
            continue;
        int64_t place = list.count;
        list.count += list.count < MOST_CONTRIBUTORS;
        for (; place > 0 && self->share[list.member[place - 1]] < self->share[i]; place--)
            if (place < MOST_CONTRIBUTORS)
                list.member[place] = list.member[place - 1];
        if (place < MOST_CONTRIBUTORS)
            list.member[place] = i;
    }
    for (int64_t i = 0; i < list.count; i++)
        list.sample[i] = self->sample[list.member[i]];
    return list;
}

static int64_t place_in(const contributors *list, int64_t sample) {
    int64_t place = 0;
    while (list->sample[place] != sample)
        place++;
    return place;
}

static bool pull_together(const ep_axis_checks *self, const contributors *list,
                          const ep_related_pair *pair) {
    return self->score[list->member[place_in(list, pair->a)]] *
               self->score[list->member[place_in(list, pair->b)]] >
           0;
}

static int judge_relatives(ep_axis_checks *self, const contributors *list,
                           const ep_kinship *kinship, bool *found, ep_error *err) {
    bool related[MOST_CONTRIBUTORS] = {0};
    double share = 0;
    for (const ep_related_pair *pair = kinship->pairs; pair < kinship->pairs + kinship->count;
         pair++)
        if (pull_together(self, list, pair))
            related[place_in(list, pair->a)] = related[place_in(list, pair->b)] = true;
    for (int64_t i = 0; i < list->count; i++)
        share += related[i] ? self->share[list->member[i]] : 0;
    *found = share >= LEAST_RELATED_SHARE;
    if (!*found)
        return 0;
    ep_finding *finding = ep_axis_finding(self, EP_FOUND_RELATIVES);
    if (ep_axis_flag(self, EP_FOUND_RELATIVES, share, &finding, err))
        return 1;
    ep_pool *pool = &self->diagnosis->pool;
    finding->relation = ep_grow(pool, finding->relation, finding->relation_count + kinship->count,
                                sizeof(ep_relation));
    if (ep_pool_check(pool, err))
        return 1;
    for (const ep_related_pair *pair = kinship->pairs; pair < kinship->pairs + kinship->count;
         pair++)
        if (pull_together(self, list, pair))
            finding->relation[finding->relation_count++] =
                (ep_relation){{pair->a, pair->b}, pair->kinship};
    return 0;
}

/* Collective. */
static int compare(const ep_panel *panel, const contributors *list, ep_kinship *kinship,
                   ep_error *err) {
    EP_CLEANUP(ep_selection_free) ep_selection few = {0};
    EP_CLEANUP(ep_panel_free) ep_panel compared = {0};
    if (ep_selection_copy(&few, &panel->selection, err))
        return 1;
    memset(few.standing, EP_NOT_REFERENCE, panel->dataset->sample_count);
    for (int64_t i = 0; i < list->count; i++)
        few.standing[list->sample[i]] = EP_MEMBER;
    ep_selection_count(&few);
    return ep_panel_thin(&compared, panel, &few, INT64_MAX, INT64_MAX, err) ||
           ep_kinship_find(kinship, &compared, EP_SECOND_DEGREE, err);
}

/* Where cleaning has compared everyone, no pair is left, or families are the structure. */
int ep_check_relatives(ep_axis_checks *self, bool *found, ep_error *err) {
    EP_CLEANUP(ep_kinship_free) ep_kinship kinship = {0};
    const ep_comm *all = &self->panel->grid->all;
    contributors list = {0};
    if (self->cleaning->kinship)
        return 0;
    if (all->rank == 0 && self->fit->axis[self->axis].effective_samples <= FEW_PEOPLE)
        list = find_contributors(self, 0);
    ep_comm_bcast(all, &list, sizeof list);
    return list.count >= 2 &&
           (compare(self->panel, &list, &kinship, err) ||
            ep_comm_agree(all, all->rank == 0 && judge_relatives(self, &list, &kinship, found, err),
                          err));
}

static int closest_first(const void *left, const void *right) {
    const ep_relation *a = left, *b = right;
    if (a->kinship != b->kinship)
        return a->kinship > b->kinship ? -1 : 1;
    int side = a->sample[0] == b->sample[0];
    return (a->sample[side] > b->sample[side]) - (a->sample[side] < b->sample[side]);
}

/* Who goes first: the one with more relatives left, then with more missing calls, then the later.
 */
static bool goes_before(const double *missing, const int64_t *relatives, int64_t a, int64_t b) {
    if (relatives[a] != relatives[b])
        return relatives[a] > relatives[b];
    return missing[a] != missing[b] ? missing[a] > missing[b] : a > b;
}

int ep_settle_relatives(ep_axis_checks *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_finding *finding = ep_axis_finding(self, EP_FOUND_RELATIVES);
    if (!finding)
        return 0;
    int64_t *relatives = ep_alloc(&scratch, self->panel->dataset->sample_count, sizeof *relatives);
    if (ep_pool_check(&scratch, err))
        return 1;
    ep_relation *relation = finding->relation;
    qsort(relation, finding->relation_count, sizeof *relation, closest_first);
    int64_t count = 0;
    for (int64_t i = 0; i < finding->relation_count; i++)
        if (count == 0 || closest_first(relation + count - 1, relation + i) != 0) {
            relatives[relation[i].sample[0]]++;
            relatives[relation[i].sample[1]]++;
            relation[count++] = relation[i];
        }
    finding->relation_count = count;
    for (;;) {
        int64_t next = relation->sample[0];
        for (int64_t i = 0; i < 2 * count; i++)
            if (goes_before(self->cleaning->missing, relatives, relation[i / 2].sample[i % 2],
                            next))
                next = relation[i / 2].sample[i % 2];
        if (relatives[next] <= 0)
            return 0;
        for (int64_t i = 0; i < 2 * count; i++)
            relatives[relation[i / 2].sample[1 - i % 2]] -= relation[i / 2].sample[i % 2] == next;
        relatives[next] = 0;
        if (ep_axis_flag_sample(self, finding, next, err))
            return 1;
    }
}

/* Those who are most of their group are that population, however small it is. Without a label, a
 * few who resemble each other all along the genome may be one too. */
static void spare_populations(const ep_axis_checks *self, contributors *list) {
    const ep_dataset *dataset = self->panel->dataset;
    const ep_axis *axis = &self->fit->axis[self->axis];
    contributors all = *list;
    list->count = 0;
    for (int64_t i = 0; i < all.count; i++) {
        int32_t group = dataset->group[all.sample[i]];
        int64_t alike = 0;
        for (int64_t j = 0; j < all.count; j++)
            alike += dataset->group[all.sample[j]] == group;
        bool population =
            group < dataset->group_count
                ? alike > 1 && 2 * alike > self->panel->selection.group_members[group]
                : axis->above_noise || (alike > 1 && axis->p_value < ep_threshold.axis_p_value);
        list->member[list->count] = all.member[i];
        list->sample[list->count] = all.sample[i];
        list->count += !population;
    }
}

int ep_check_outliers(ep_axis_checks *self, bool *found, ep_error *err) {
    const ep_axis *axis = &self->fit->axis[self->axis];
    if (axis->effective_samples >= HANDFUL || axis->eigenvalue <= self->fit->noise_edge)
        return 0;
    contributors list = find_contributors(self, LEAST_OUTLIER_SHARE);
    spare_populations(self, &list);
    *found = list.count > 0 && list.count * MEMBERS_PER_OUTLIER <= self->panel->member_count;
    if (!*found)
        return 0;
    double share = 0;
    for (int64_t i = 0; i < list.count; i++)
        share += self->share[list.member[i]];
    ep_finding *finding = ep_axis_finding(self, EP_FOUND_OUTLIERS);
    int failed = ep_axis_flag(self, EP_FOUND_OUTLIERS, share, &finding, err);
    for (int64_t i = 0; i < list.count; i++)
        failed = failed || ep_axis_flag_sample(self, finding, list.sample[i], err);
    return failed;
}
