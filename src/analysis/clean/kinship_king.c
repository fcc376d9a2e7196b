/* KING-robust kinship (Manichaikul et al. 2010) is (1 - D / D0) / 2. D is the pair's sum of squared
 * differences, and D0 is what strangers would have: twice the fewer heterozygous calls. Where a
 * population has too many heterozygotes, its strangers are closer than that, so D0 is lowered to
 * what either sample's peers show. */
#include "analysis/clean/kinship_search.h"

#include "base/sizes.h"

#include <math.h>

/* A marker is informative if both are heterozygous, or they are opposite homozygotes. Between
 * strangers, a third of those are of the second kind at any allele frequency. */
static const double OPPOSITE_SHARE = 1.0 / 3;
enum { LEAST_INFORMATIVE = 20 };

/* Against a stranger of its own population, D plus the stranger's heterozygous calls is 3 times a
 * sample's own. This ratio is the `spread`. It holds however inbred the stranger is, or however
 * many of its alleles dropped out, and it falls by 4 for each unit of kinship. */
static const double STRANGERS = 3;
/* As kinship: the least that a peer has, the least that a distant peer has, and the least that
 * makes a set of peers a family. */
static const double PEER = -0.0442, DISTANT_PEER = -0.25, FAMILY = 0.0625;
/* The most by which a distant peer's heterozygosity differs. */
static const double SIMILAR = 1.15;
/* The gap in kinship that parts relatives from the nearest peers: a constant, and a share of those
 * peers' kinship. */
static const double GAP = 0.025, GAP_SHARE = 0.2;
enum { DISTANT_PEERS = 256, WITNESSES = 4 };

typedef struct {
    double spread;    /* to its peers; 0 if they say nothing */
    double edge;      /* the spread that a relative is within */
    double inflation; /* of a variance, by LD */
} background;

typedef struct {
    double spread[EP_PEERS], error[EP_PEERS], dispersion[EP_PEERS];
    double unrelated[EP_PEERS]; /* the spreads to the peers that have no relative */
    int count, copies, distant, dispersions, unrelated_count;
    int64_t host;
} peers;

typedef struct {
    const ep_kinship_search *search;
    uint32_t *fewest_shared; /* per count of opposite homozygotes, to pass the screen */
    uint8_t *suspect;        /* per sample: plain KING gives it a relative */
    peers *of_slot;
    background *background; /* per sample */
} king;

static double informative(const ep_pair_counts *pair) {
    return pair->both_heterozygous + pair->opposite;
}

/* The standard error of D0 - D between strangers, at independent markers. */
static double distance_error(const ep_pair_counts *pair) {
    return 2 * sqrt(2 * informative(pair));
}

static double fewer_heterozygous(const ep_pair_counts *pair) {
    return fmin(pair->heterozygous[0], pair->heterozygous[1]);
}

/* The kinship if it is above the limit and beyond chance, and otherwise 0. */
static double related(const ep_kinship_search *search, const ep_pair_counts *pair, double strangers,
                      double inflation) {
    double excess = strangers - ep_pair_distance(pair);
    double chance = search->z * sqrt(inflation) * distance_error(pair);
    /* Strangers agree at under a third of the markers where either is heterozygous, so a pair that
     * agrees at nearly all is far rarer than the normal curve has it. */
    if (ep_pair_distance(pair) < EP_IDENTICAL * strangers)
        chance = fmin(chance, 2 * search->z * search->z * inflation);
    bool holds = excess > 2 * search->limit * strangers && excess > chance;
    return holds ? excess / (2 * strangers) : 0;
}

/* Of two strangers' heterozygous calls, at most half are shared. That bounds the kinship from the
 * screen's two counts alone, whatever calls are missing. On this `share` of the markers, a pair
 * must come within `slack` standard errors of the limit, and of what would be beyond chance. */
static bool may_be_related(const ep_kinship_search *search, double shared, double opposite,
                           double share, double slack) {
    double error = sqrt(2 * (shared + opposite));
    double needed = fmax(4 * fmin(search->limit, 0.125) * shared, search->z * sqrt(share) * error);
    return shared - 2 * opposite > needed - slack * error;
}

static void tabulate_screen(const king *self) {
    int64_t markers = self->search->markers;
    double share = self->search->lines->screened_share;
    for (int64_t opposite = 0, shared = 0; opposite <= markers; opposite++) {
        while (shared <= markers &&
               !may_be_related(self->search, (double)shared, (double)opposite, share, 1))
            shared++;
        self->fewest_shared[opposite] = (uint32_t)shared;
    }
}

static bool passes_screen(const king *self, const ep_meeting *meeting, int64_t k) {
    return meeting->both[k] >= self->fewest_shared[meeting->opposite[k]];
}

/* Most strangers that pass the screen fail on twice its markers, which is far quicker than all. */
static bool passes_again(const king *self, const ep_meeting *meeting, int64_t k) {
    ep_pair_counts more;
    ep_meeting_rescreen(meeting, k, &more);
    return may_be_related(self->search, (double)meeting->both[k] + more.both_heterozygous,
                          (double)meeting->opposite[k] + more.opposite,
                          fmin(1, 2 * self->search->lines->screened_share), 1.5);
}

static bool is_marked(const uint8_t *mark) {
    return __atomic_load_n(mark, __ATOMIC_RELAXED);
}

static bool find_suspects(void *context, const ep_meeting *meeting) {
    const king *self = context;
    for (int64_t k = 0; k < meeting->guests.count; k++) {
        if (!passes_screen(self, meeting, k))
            continue;
        uint8_t *host = self->suspect + meeting->host;
        uint8_t *guest = self->suspect + meeting->guests.sample[k];
        if ((is_marked(host) && is_marked(guest)) || !passes_again(self, meeting, k))
            continue;
        ep_pair_counts pair;
        ep_meeting_compare(meeting, k, &pair);
        if (related(self->search, &pair, 2 * fewer_heterozygous(&pair), 1) > 0) {
            __atomic_store_n(host, 1, __ATOMIC_RELAXED);
            __atomic_store_n(guest, 1, __ATOMIC_RELAXED);
        }
    }
    return true;
}

static double spread_of(const ep_pair_counts *pair) {
    return (ep_pair_distance(pair) + pair->heterozygous[1]) / pair->heterozygous[0];
}

static double spread_error(const ep_pair_counts *pair) {
    return distance_error(pair) / pair->heterozygous[0];
}

static bool is_within(const ep_pair_counts *pair, double kinship) {
    return pair->heterozygous[0] > 0 &&
           spread_of(pair) < STRANGERS - 4 * kinship + 2 * spread_error(pair);
}

/* Where all have too few heterozygotes, a sample's only peers are its family. Its population then
 * shows as samples a little further off, as heterozygous as it is, and without relatives. */
static bool is_distant_peer(const king *self, const ep_pair_counts *pair, int64_t guest) {
    return !self->suspect[guest] && is_within(pair, DISTANT_PEER) &&
           fmax(pair->heterozygous[0], pair->heterozygous[1]) < SIMILAR * fewer_heterozygous(pair);
}

static double dispersion_of(const ep_pair_counts *pair) {
    double opposite[EP_STRETCHES], trials[EP_STRETCHES];
    for (int s = 0; s < EP_STRETCHES; s++) {
        opposite[s] = (double)pair->stretches.opposite[s];
        trials[s] = opposite[s] + (double)pair->stretches.both_heterozygous[s];
    }
    return ep_stretch_dispersion(opposite, trials, OPPOSITE_SHARE);
}

static void consider_peer(const king *self, const ep_meeting *meeting, int64_t k, peers *found) {
    ep_pair_counts pair;
    ep_meeting_screen(meeting, k, &pair);
    if (pair.heterozygous[0] >= LEAST_INFORMATIVE && !is_within(&pair, DISTANT_PEER))
        return;
    ep_meeting_compare(meeting, k, &pair);
    if (informative(&pair) < LEAST_INFORMATIVE)
        return;
    if (is_within(&pair, PEER)) {
        found->spread[found->count] = spread_of(&pair);
        found->error[found->count++] = spread_error(&pair);
        found->copies += ep_pair_distance(&pair) < EP_IDENTICAL * 2 * fewer_heterozygous(&pair);
        if (!self->suspect[meeting->guests.sample[k]])
            found->unrelated[found->unrelated_count++] =
                spread_of(&pair) + 1.5 * spread_error(&pair);
    } else if (is_distant_peer(self, &pair, meeting->guests.sample[k])) {
        found->distant++;
    } else {
        return;
    }
    if (found->dispersions < EP_PEERS)
        found->dispersion[found->dispersions++] = dispersion_of(&pair);
}

static bool wants_more(const peers *found) {
    return found->count < EP_PEERS && found->distant < DISTANT_PEERS;
}

static bool find_peers(void *context, const ep_meeting *meeting) {
    const king *self = context;
    peers *found = self->of_slot + meeting->slot;
    found->host = meeting->host;
    for (int64_t k = 0; k < meeting->guests.count && wants_more(found); k++)
        if (meeting->guests.sample[k] != meeting->host)
            consider_peer(self, meeting, k, found);
    return wants_more(found);
}

/* Calls that were imputed or drawn to a prior make samples alike by degrees, and the worst of them
 * very alike. Relatives stand apart. So this follows the ascending spreads inwards from the
 * background's until it meets a gap. */
static double edge_of(const double *spreads, int count, double spread) {
    for (;; spread = fmin(spread, spreads[--count])) {
        double edge = spread - 4 * GAP - GAP_SHARE * fmax(0, STRANGERS - spread);
        if (count == 0 || spreads[count - 1] < edge)
            return edge;
    }
}

/* Up to three peers in four may be relatives. Where none is, the upper quartile is too far by
 * chance alone, and the median is taken. */
static background background_of(peers *found) {
    double inflation = 0;
    for (int i = 0; i < found->dispersions; i++)
        inflation += found->dispersion[i] / found->dispersions;
    inflation = fmax(1, inflation);
    /* A clone may have no peers but its own copies. */
    if (found->count < EP_LEAST_PEERS || 4 * found->copies >= 3 * found->count)
        return (background){.inflation = inflation};
    double error = sqrt(inflation) * ep_sorted_quantile(found->error, found->count, 0.5);
    double spread = fmax(ep_sorted_quantile(found->spread, found->count, 0.5),
                         ep_sorted_quantile(found->spread, found->count, 0.75) - error);
    bool family = found->distant >= 2 * found->count && spread < STRANGERS - 4 * FAMILY;
    if (family)
        return (background){.inflation = inflation};
    /* Hybrids look like siblings, but they are as close to the strangers of the parent species. */
    if (found->unrelated_count >= WITNESSES)
        spread = fmin(spread, ep_sorted_quantile(found->unrelated, found->unrelated_count,
                                                 (WITNESSES - 1.0) / (found->unrelated_count - 1)));
    return (background){spread, edge_of(found->spread, found->count, spread), inflation};
}

static double kinship_of(const void *context, const ep_meeting *meeting, int64_t k) {
    const king *self = context;
    if (!passes_screen(self, meeting, k) || !passes_again(self, meeting, k))
        return 0;
    ep_pair_counts pair;
    ep_meeting_compare(meeting, k, &pair);
    const background of[] = {self->background[meeting->host],
                             self->background[meeting->guests.sample[k]]};
    double strangers = 2 * fewer_heterozygous(&pair);
    double apart = ep_pair_distance(&pair), inflation = fmax(of[0].inflation, of[1].inflation);
    bool stands_out = true;
    for (int i = 0; i < 2; i++)
        if (of[i].spread > 0) {
            double own = pair.heterozygous[i], other = pair.heterozygous[1 - i];
            strangers = fmin(strangers, of[i].spread * own - other);
            stands_out = stands_out && apart + other < of[i].edge * own;
        }
    double kinship = stands_out ? related(self->search, &pair, strangers, inflation) : 0;
    /* Peers that are a little closer may be so by chance. They decide, but the value stays KING's.
     */
    double plain = 2 * fewer_heterozygous(&pair);
    return kinship > 0 && strangers > 0.9 * plain ? (1 - apart / plain) / 2 : kinship;
}

/* Collective. */
static int measure_backgrounds(king *self, ep_sample_list suspects, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_sample_lines *lines = self->search->lines;
    int64_t held = ep_sample_lines_held(lines, suspects);
    self->of_slot = ep_alloc(&scratch, held, sizeof *self->of_slot);
    if (ep_comm_check(lines->comm, &scratch, err))
        return 1;
    ep_sample_lines_sweep(lines, &(ep_sweep){.hosts = suspects,
                                             .guests = self->search->everyone,
                                             .visit = find_peers,
                                             .context = self});
#pragma omp parallel for schedule(static)
    for (int64_t slot = 0; slot < held; slot++)
        self->background[self->of_slot[slot].host] = background_of(self->of_slot + slot);
    ep_comm_reduce(lines->comm, self->background,
                   lines->samples * (int64_t)(sizeof(background) / sizeof(double)), EP_FLOAT64,
                   EP_SUM);
    return 0;
}

/* The pairs to screen. `chosen` and `room` have a place for each sample. */
static ep_sweep pairs_to_screen(const ep_kinship_search *search, uint8_t *chosen, int64_t *room) {
    ep_sample_list side[2];
    for (int outside = 0; outside < 2; outside++) {
        for (int64_t i = 0; i < search->everyone.count; i++)
            chosen[i] = search->heterozygous[i] >= LEAST_INFORMATIVE &&
                        (search->outside && search->outside[i]) == outside;
        side[outside] = ep_marked_samples(search->everyone, chosen, room);
        room += side[outside].count;
    }
    return (ep_sweep){
        .hosts = side[search->outside != NULL], .guests = side[0], .triangle = !search->outside};
}

int ep_kinship_king(const ep_kinship_search *search, ep_pair_list *found, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_sample_lines *lines = search->lines;
    king self = {.search = search,
                 .fewest_shared = ep_alloc(&scratch, search->markers + 1, sizeof(uint32_t)),
                 .suspect = ep_alloc(&scratch, lines->samples, sizeof *self.suspect),
                 .background = ep_alloc(&scratch, lines->samples, sizeof *self.background)};
    uint8_t *chosen = ep_alloc(&scratch, lines->samples, sizeof *chosen);
    int64_t *room = ep_alloc(&scratch, lines->samples, sizeof *room);
    if (ep_comm_check(lines->comm, &scratch, err))
        return 1;
    tabulate_screen(&self);
    ep_sweep screen = pairs_to_screen(search, chosen, room);
    screen.visit = find_suspects;
    screen.context = &self;
    ep_sample_lines_sweep(lines, &screen);
    ep_comm_reduce(lines->comm, self.suspect, lines->samples, EP_UINT8, EP_MAX);
    ep_sample_list suspects = ep_marked_samples(search->everyone, self.suspect, room);
    return measure_backgrounds(&self, suspects, err) ||
           ep_pair_list_add(found, search, suspects, (ep_pair_judge){kinship_of, &self, false},
                            err);
}
