/* Keeps the sample with the fewest relatives left, places those, and repeats. This is exact where
 * the pairs form trees or cliques, as trios, sibships and clones do. */
#include "analysis/clean/relatives.h"

#include "base/sizes.h"

#include <string.h>

typedef struct {
    const ep_kinship *kinship;
    int64_t *start, *relative; /* sample i's are relative[start[i] .. start[i + 1]) */
    int64_t *left;             /* per sample: its relatives that are not yet placed */
    /* A tournament over the undecided samples: node n holds the better of nodes 2n and 2n + 1, the
     * leaves begin at node `samples`, and -1 is nobody. */
    int64_t *best;
} graph;

static bool counts(const ep_related_pair *pair, int degree, const bool *placed) {
    return pair->degree <= degree && !placed[pair->a] && !placed[pair->b];
}

static void link_pairs(graph *self, int degree, const bool *placed) {
    const ep_kinship *kinship = self->kinship;
    const ep_related_pair *end = kinship->pairs + kinship->count;
    memset(self->left, 0, kinship->samples * sizeof *self->left);
    for (const ep_related_pair *pair = kinship->pairs; pair < end; pair++)
        if (counts(pair, degree, placed)) {
            self->left[pair->a]++;
            self->left[pair->b]++;
        }
    int64_t links = 0;
    for (int64_t i = 0; i < kinship->samples; i++)
        self->start[i] = links += self->left[i];
    self->start[kinship->samples] = links;
    for (const ep_related_pair *pair = kinship->pairs; pair < end; pair++)
        if (counts(pair, degree, placed)) {
            self->relative[--self->start[pair->a]] = pair->b;
            self->relative[--self->start[pair->b]] = pair->a;
        }
}

static int64_t better(const graph *self, int64_t a, int64_t b) {
    const int64_t *called = self->kinship->called;
    if (a < 0 || b < 0)
        return ep_max(a, b);
    if (self->left[a] != self->left[b])
        return self->left[a] < self->left[b] ? a : b;
    if (called[a] != called[b])
        return called[a] > called[b] ? a : b;
    return ep_min(a, b);
}

static void enter(graph *self, int64_t sample, bool undecided) {
    int64_t node = self->kinship->samples + sample;
    self->best[node] = undecided ? sample : -1;
    for (node /= 2; node > 0; node /= 2)
        self->best[node] = better(self, self->best[2 * node], self->best[2 * node + 1]);
}

static bool is_undecided(const graph *self, int64_t sample) {
    return self->best[self->kinship->samples + sample] >= 0;
}

static void place(graph *self, int64_t sample, bool *placed) {
    placed[sample] = true;
    enter(self, sample, false);
    for (int64_t at = self->start[sample]; at < self->start[sample + 1]; at++)
        if (is_undecided(self, self->relative[at])) {
            self->left[self->relative[at]]--;
            enter(self, self->relative[at], true);
        }
}

/* Leaves no pair of that degree or closer, and returns how many are then placed. A sample with
 * more relatives than are listed is placed at once, which leaves every other pair known. */
static int64_t part_pairs(graph *self, int degree, bool *placed) {
    int64_t samples = self->kinship->samples, count = 0;
    for (int64_t i = 0; i < samples; i++)
        placed[i] = self->kinship->unlisted[i] <= degree;
    link_pairs(self, degree, placed);
    memset(self->best, -1, 2 * samples * sizeof *self->best);
    for (int64_t i = 0; i < samples; i++)
        if (self->left[i] > 0)
            enter(self, i, true);
    for (int64_t kept = self->best[1]; kept >= 0; kept = self->best[1]) {
        enter(self, kept, false);
        for (int64_t at = self->start[kept]; at < self->start[kept + 1]; at++)
            if (is_undecided(self, self->relative[at]))
                place(self, self->relative[at], placed);
    }
    for (int64_t i = 0; i < samples; i++)
        count += placed[i];
    return count;
}

int ep_relatives_choose(ep_relatives *choice, const ep_kinship *kinship, ep_pool *pool,
                        ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t samples = kinship->samples;
    graph self = {.kinship = kinship,
                  .start = ep_alloc(&scratch, samples + 1, sizeof *self.start),
                  .relative = ep_alloc(&scratch, 2 * kinship->count, sizeof *self.relative),
                  .left = ep_alloc(&scratch, samples, sizeof *self.left),
                  .best = ep_alloc(&scratch, 2 * samples, sizeof *self.best)};
    *choice = (ep_relatives){.placed = ep_alloc(pool, samples, sizeof *choice->placed)};
    if (ep_pool_check(&scratch, err) || ep_pool_check(pool, err))
        return 1;
    int64_t duplicates = part_pairs(&self, EP_DUPLICATE, choice->placed);
    choice->count = part_pairs(&self, EP_UNRELATED - 1, choice->placed);
    /* Many replicates beside a few relatives do not make a cohort of families. */
    choice->families = 3 * choice->count > kinship->candidates &&
                       4 * (choice->count - duplicates) > kinship->candidates - duplicates;
    if (choice->families) {
        choice->avoided = choice->count;
        choice->count = part_pairs(&self, EP_DUPLICATE, choice->placed);
    }
    return 0;
}
