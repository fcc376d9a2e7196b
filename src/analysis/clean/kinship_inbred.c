/* Duplicates among inbred, haploid and pseudo-haploid samples. A pair's mismatch is the share of
 * the markers homozygous in both where they differ. It is held against that of the pair's peers. */
#include "analysis/clean/kinship_search.h"

#include "base/sizes.h"

#include <math.h>

/* The share of the expected heterozygous calls below which a sample counts as inbred. */
static const double INBRED = 0.3;
/* A sample's reach is its mismatch with this nearest neighbour, which lies beyond its own
 * replicates. Its peers are the samples that it lies within the reach of, give or take. */
enum { NEIGHBOUR = 4 };
static const double WITHIN_REACH = 1.15;
/* Two or three samples that are alone may be a population with this share of the others' distance.
 */
static const double ALONE = 0.05;
/* Samples that are not far closer than their reach may be a population of little diversity, unless
 * they are within this share of their peers' mismatch. */
static const double CLONE = 0.01;
/* A pseudo-haploid call is one read, so two libraries of a person differ at half as many markers as
 * strangers do, and evenly along the genome. First-degree relatives have three quarters. */
static const double SAME_PERSON = 0.625, FIRST_DEGREE = 0.75;
static const double EVEN = 4, PSEUDO_HAPLOID_CALL_RATE = 0.9;
enum { LEAST_SHARED = 50 };
static const double BEYOND_CHANCE = 4, MOST = 0.75;

typedef struct {
    double nearest[NEIGHBOUR];         /* upper bounds of mismatches, ascending */
    double opposite, shared;           /* with everyone */
    double least;                      /* mismatch */
    double peer[EP_PEERS], dispersion; /* mismatches, and a sum over those peers */
    int neighbours, peers;
    int64_t host;
} neighbourhood;

typedef struct {
    double mismatch, inflation; /* with its peers; of a variance, by LD */
} background;

typedef struct {
    const ep_kinship_search *search;
    neighbourhood *of_slot;
    double *reach;          /* per sample */
    background *background; /* likewise */
    bool small_groups;      /* so many have a far nearer neighbour that those are no duplicates */
} inbred;

/* Bounds of a count, two standard errors away. */
static double at_most(double count) {
    return count + 2 + 2 * sqrt(count + 1);
}

static double at_least(double count) {
    return fmax(0, count - 2 * sqrt(count));
}

static void add_neighbour(neighbourhood *found, double mismatch) {
    int place = (int)ep_min(found->neighbours, NEIGHBOUR - 1);
    found->neighbours = place + 1;
    for (; place > 0 && found->nearest[place - 1] > mismatch; place--)
        found->nearest[place] = found->nearest[place - 1];
    found->nearest[place] = mismatch;
}

static bool find_neighbours(void *context, const ep_meeting *meeting) {
    neighbourhood *found = ((const inbred *)context)->of_slot + meeting->slot;
    found->host = meeting->host;
    for (int64_t k = 0; k < meeting->guests.count; k++) {
        double shared = (double)meeting->both[k], opposite = (double)meeting->opposite[k];
        if (shared < LEAST_SHARED || meeting->guests.sample[k] == meeting->host)
            continue;
        found->opposite += opposite;
        found->shared += shared;
        bool first = found->neighbours == 0, full = found->neighbours == NEIGHBOUR;
        if (full && opposite > found->nearest[NEIGHBOUR - 1] * shared)
            continue;
        found->least = fmin(first ? 1 : found->least, opposite / shared);
        if (!full || at_most(opposite) / shared < found->nearest[NEIGHBOUR - 1])
            add_neighbour(found, at_most(opposite) / shared);
    }
    return true;
}

static double dispersion_of(const ep_meeting *meeting, int64_t k) {
    ep_pair_counts pair;
    ep_meeting_compare(meeting, k, &pair);
    double opposite[EP_STRETCHES], trials[EP_STRETCHES];
    for (int s = 0; s < EP_STRETCHES; s++) {
        opposite[s] = (double)pair.stretches.opposite[s];
        trials[s] = (double)pair.stretches.called[s];
    }
    return ep_stretch_dispersion(opposite, trials, pair.opposite / pair.called);
}

static bool find_peers(void *context, const ep_meeting *meeting) {
    const inbred *self = context;
    neighbourhood *found = self->of_slot + meeting->slot;
    found->host = meeting->host;
    for (int64_t k = 0; k < meeting->guests.count && found->peers < EP_PEERS; k++) {
        double shared = (double)meeting->both[k], opposite = (double)meeting->opposite[k];
        int64_t guest = meeting->guests.sample[k];
        if (shared >= LEAST_SHARED && guest != meeting->host &&
            at_least(opposite) <= WITHIN_REACH * self->reach[guest] * shared) {
            found->peer[found->peers++] = opposite / shared;
            found->dispersion += dispersion_of(meeting, k);
        }
    }
    return found->peers < EP_PEERS;
}

static bool is_pseudo_haploid(const ep_kinship_search *search, int64_t sample) {
    return search->heterozygous[sample] == 0 &&
           (double)search->called[sample] < PSEUDO_HAPLOID_CALL_RATE * (double)search->markers;
}

/* Heterozygous calls that are errors coincide by chance alone, and true ones coincide in two copies
 * of a sample. Anything between is the sign of strangers from a population of little diversity. */
static bool differ_in_true_heterozygotes(const ep_pair_counts *pair) {
    double a = pair->heterozygous[0], b = pair->heterozygous[1];
    return pair->both_heterozygous > BEYOND_CHANCE * a * b / pair->called &&
           pair->both_heterozygous < MOST * fmin(a, b);
}

static bool is_copy(const ep_meeting *meeting, int64_t k, double reach, double mismatch) {
    ep_pair_counts pair;
    ep_meeting_compare(meeting, k, &pair);
    double apart = ep_pair_distance(&pair) / (4 * pair.called);
    return apart < CLONE * mismatch ||
           (apart < EP_IDENTICAL * fmin(reach, mismatch) && !differ_in_true_heterozygotes(&pair));
}

static double kinship_of(const void *context, const ep_meeting *meeting, int64_t k) {
    const inbred *self = context;
    const ep_kinship_search *search = self->search;
    int64_t host = meeting->host, guest = meeting->guests.sample[k];
    background a = self->background[host], b = self->background[guest];
    double mismatch = fmin(a.mismatch, b.mismatch), opposite = (double)meeting->opposite[k];
    double expected = mismatch * (double)meeting->both[k];
    if (opposite >= SAME_PERSON * expected ||
        expected - opposite <=
            search->z * sqrt(fmax(a.inflation, b.inflation) * expected * (1 - mismatch)))
        return 0;
    double reach = fmax(self->reach[host], self->reach[guest]);
    if (opposite < EP_IDENTICAL * expected)
        return is_copy(meeting, k, reach, mismatch) ? (1 - opposite / expected) / 2 : 0;
    bool one_read = is_pseudo_haploid(search, host) || is_pseudo_haploid(search, guest);
    bool stands_out = opposite < SAME_PERSON * reach * (double)meeting->both[k];
    return one_read && stands_out && !self->small_groups && dispersion_of(meeting, k) < EVEN
               ? fmin(0.5, 1 - opposite / expected)
               : 0;
}

/* Collective. Marks the samples that have a neighbour far nearer than their average one. */
static int measure_reach(inbred *self, ep_sample_list list, uint8_t *suspect, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_sample_lines *lines = self->search->lines;
    int64_t held = ep_sample_lines_held(lines, list);
    self->of_slot = ep_alloc(&scratch, held, sizeof *self->of_slot);
    if (ep_comm_check(lines->comm, &scratch, err))
        return 1;
    ep_sample_lines_sweep(lines, &(ep_sweep){list, list, false, true, find_neighbours, self});
    int64_t paired = 0;
    for (const neighbourhood *found = self->of_slot; found < self->of_slot + held; found++) {
        self->reach[found->host] = found->nearest[ep_max(0, found->neighbours - 1)];
        suspect[found->host] = found->least * found->shared < SAME_PERSON * found->opposite;
        paired += found->nearest[0] < FIRST_DEGREE * self->reach[found->host];
    }
    ep_comm_reduce(lines->comm, &paired, 1, EP_INT64, EP_SUM);
    self->small_groups = 2 * paired > list.count;
    ep_comm_sum(lines->comm, self->reach, lines->samples);
    ep_comm_reduce(lines->comm, suspect, lines->samples, EP_UINT8, EP_MAX);
    return 0;
}

/* Collective. */
static int measure_backgrounds(inbred *self, ep_sample_list suspects, ep_sample_list list,
                               ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_sample_lines *lines = self->search->lines;
    int64_t held = ep_sample_lines_held(lines, suspects);
    self->of_slot = ep_alloc(&scratch, held, sizeof *self->of_slot);
    if (ep_comm_check(lines->comm, &scratch, err))
        return 1;
    ep_sample_lines_sweep(lines, &(ep_sweep){suspects, list, false, true, find_peers, self});
    for (neighbourhood *found = self->of_slot; found < self->of_slot + held; found++)
        self->background[found->host] = (background){
            found->peers < EP_LEAST_PEERS ? ALONE * self->reach[found->host]
                                          : ep_sorted_quantile(found->peer, found->peers, 0.5),
            fmax(1, found->dispersion / fmax(1, found->peers))};
    ep_comm_reduce(lines->comm, self->background, 2 * lines->samples, EP_FLOAT64, EP_SUM);
    return 0;
}

int ep_kinship_inbred(const ep_kinship_search *search, ep_pair_list *found, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t samples = search->everyone.count;
    inbred self = {.search = search,
                   .reach = ep_alloc(&scratch, samples, sizeof *self.reach),
                   .background = ep_alloc(&scratch, samples, sizeof *self.background)};
    uint8_t *is_inbred = ep_alloc(&scratch, samples, sizeof *is_inbred);
    uint8_t *suspect = ep_alloc(&scratch, samples, sizeof *suspect);
    int64_t *room = ep_alloc(&scratch, 2 * samples, sizeof *room);
    if (ep_comm_check(search->lines->comm, &scratch, err))
        return 1;
    for (int64_t i = 0; i < samples; i++)
        is_inbred[i] = (double)search->heterozygous[i] <
                       INBRED * search->expected_heterozygosity * (double)search->called[i];
    ep_sample_list list = ep_marked_samples(search->everyone, is_inbred, room);
    if (measure_reach(&self, list, suspect, err))
        return 1;
    ep_sample_list suspects = ep_marked_samples(list, suspect, room + samples);
    return measure_backgrounds(&self, suspects, list, err) ||
           ep_pair_list_add(found, search, suspects, (ep_pair_judge){kinship_of, &self, true}, err);
}
