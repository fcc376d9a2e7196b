#include "analysis/clean/kinship_search.h"

#include "base/compare.h"
#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

ep_sample_list ep_marked_samples(ep_sample_list list, const uint8_t *marked, int64_t *room) {
    int64_t count = 0;
    for (int64_t i = 0; i < list.count; i++)
        if (marked[list.sample[i]])
            room[count++] = list.sample[i];
    return (ep_sample_list){room, count};
}

double ep_sorted_quantile(double *values, int64_t count, double share) {
    qsort(values, count, sizeof *values, ep_compare_doubles);
    return values[llround(share * (double)(count - 1))];
}

double ep_stretch_dispersion(const double *hits, const double *trials, double chance) {
    double all_hits = 0, all_trials = 0, squares = 0, expected = 0;
    for (int s = 0; s < EP_STRETCHES; s++) {
        all_hits += hits[s];
        all_trials += trials[s];
    }
    for (int s = 0; s < EP_STRETCHES && all_trials > 0; s++) {
        double share = trials[s] / all_trials, excess = hits[s] - share * all_hits;
        squares += excess * excess;
        expected += chance * (1 - chance) * trials[s] * (1 - share);
    }
    return expected > 0 ? squares / expected : 1;
}

/* A degree d has a kinship of 2^-(d + 1), and reaches halfway to its neighbours on that scale. */
static int degree_of(double kinship) {
    return (int)fmin(fmax(0, ceil(-log2(kinship) - 1.5)), EP_UNRELATED - 1);
}

typedef struct {
    double kinship;
    int32_t sample, degree;
} relative;

/* One host's relatives: by degree, and within a degree as they were met. */
typedef struct {
    relative listed[EP_LISTED_RELATIVES];
    int count;
} relatives;

typedef struct {
    ep_pair_judge judge;
    relatives *of_slot;
    uint8_t *unlisted;
} collection;

static void list_relative(relatives *list, relative new, uint8_t *unlisted) {
    if (list->count == EP_LISTED_RELATIVES) {
        int furthest = list->listed[list->count - 1].degree;
        *unlisted = (uint8_t)ep_min(*unlisted, ep_max(furthest, new.degree));
        if (new.degree >= furthest)
            return;
        list->count--;
    }
    int place = list->count++;
    for (; place > 0 && list->listed[place - 1].degree > new.degree; place--)
        list->listed[place] = list->listed[place - 1];
    list->listed[place] = new;
}

static bool collect(void *context, const ep_meeting *meeting) {
    const collection *self = context;
    uint8_t *unlisted = self->unlisted + meeting->host;
    for (int64_t k = 0; k < meeting->guests.count && *unlisted != EP_DUPLICATE; k++) {
        double kinship = self->judge.kinship(self->judge.context, meeting, k);
        if (kinship > 0)
            list_relative(
                self->of_slot + meeting->slot,
                (relative){kinship, ep_int(meeting->guests.sample[k]), degree_of(kinship)},
                unlisted);
    }
    return *unlisted != EP_DUPLICATE;
}

/* The best called come first, and among equals the earlier. */
static void order_by_calls(const ep_kinship_search *search, ep_sample_list list, int64_t *order) {
    int64_t samples = search->everyone.count;
    for (int64_t i = 0; i < list.count; i++)
        order[i] = (search->markers - search->called[list.sample[i]]) * samples + list.sample[i];
    qsort(order, list.count, sizeof *order, ep_compare_int64s);
    for (int64_t i = 0; i < list.count; i++)
        order[i] %= samples;
}

/* Collective. Every rank fills its own part of the new pairs, and leaves the rest zero. */
static int share_pairs(ep_pair_list *found, const ep_sample_lines *lines, ep_sample_list hosts,
                       const relatives *of_slot, ep_error *err) {
    const ep_comm *comm = lines->comm;
    EP_SCOPED ep_pool scratch = {0};
    int64_t *end = ep_alloc(&scratch, comm->size, sizeof *end);
    if (ep_comm_check(comm, &scratch, err))
        return 1;
    int64_t mine = 0, held = ep_sample_lines_held(lines, hosts);
    for (int64_t slot = 0; slot < held; slot++)
        mine += of_slot[slot].count;
    for (int rank = comm->rank; rank < comm->size; rank++)
        end[rank] = mine;
    ep_comm_reduce(comm, end, comm->size, EP_INT64, EP_SUM);
    int64_t added = end[comm->size - 1];
    found->pairs = ep_grow(found->pool, found->pairs, found->count + added, sizeof *found->pairs);
    if (ep_comm_check(comm, found->pool, err))
        return 1;
    ep_related_pair *new = found->pairs + found->count, *next = new + end[comm->rank] - mine;
    memset(new, 0, added * sizeof *new);
    for (int64_t i = 0; i < hosts.count; i++) {
        int64_t host = hosts.sample[i];
        if (lines->line[host] < 0)
            continue;
        for (const relative *r = of_slot->listed; r < of_slot->listed + of_slot->count; r++)
            *next++ = (ep_related_pair){ep_min(host, r->sample), ep_max(host, r->sample),
                                        r->kinship, r->degree};
        of_slot++;
    }
    ep_comm_reduce(comm, new, added * (int64_t)sizeof *new, EP_UINT8, EP_OR);
    found->count += added;
    return 0;
}

int ep_pair_list_add(ep_pair_list *found, const ep_kinship_search *search, ep_sample_list suspects,
                     ep_pair_judge judge, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_sample_lines *lines = search->lines;
    int64_t *order = ep_alloc(&scratch, suspects.count, sizeof *order);
    collection self = {
        judge, ep_alloc(&scratch, ep_sample_lines_held(lines, suspects), sizeof *self.of_slot),
        found->unlisted};
    if (ep_comm_check(lines->comm, &scratch, err))
        return 1;
    order_by_calls(search, suspects, order);
    ep_sample_list hosts = {order, suspects.count};
    ep_sample_lines_sweep(lines, &(ep_sweep){.hosts = hosts,
                                             .guests = hosts,
                                             .triangle = true,
                                             .homozygous = judge.homozygous,
                                             .visit = collect,
                                             .context = &self});
    ep_comm_reduce(lines->comm, found->unlisted, lines->samples, EP_UINT8, EP_MIN);
    return share_pairs(found, lines, hosts, self.of_slot, err);
}
