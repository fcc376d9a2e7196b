/* A marker's load is its squared loading over the mean of all. A chromosome's candidate is the
 * stretch with the greatest excess: the sum of its markers' loads, less a toll for each. */
#include "analysis/diagnosis/axis_checks.h"
#include "base/sizes.h"

#include <math.h>

/* A region with a third of all markers cannot pay the usual toll, however much it carries. It must
 * then be told from the rest of the genome by its LD: its markers' mean r-squared with the
 * axis. So must any region on an axis that already has another cause. */
static const struct {
    double toll, least_share, least_r2;
} rules[] = {{1.5, 0.8, 0.25}, {3, 0.1, 0}};
static const double LEAST_R2_AS_SECOND_CAUSE = 0.1;
/* Among m unlinked markers, chance pays the usual toll and leaves this about once in 10^10 / m. */
static const double LEAST_EXCESS = 50;
enum { LEAST_MARKERS = 3 };

typedef struct {
    int64_t first, end; /* loci */
    double excess;
} stretch;

static float *loads_of(const ep_axis_checks *self, int64_t axis) {
    return self->loads + axis % EP_LOADED_AXES * self->loadings.rows;
}

/* For this axis and the next few, since their loadings share a cache line. */
static void find_loads(const ep_axis_checks *self) {
    int64_t markers = self->loadings.rows,
            end = ep_min(self->fit->axes, self->axis + EP_LOADED_AXES);
    for (int64_t at = 0; at < markers; at++) {
        const double *loading = ep_dense_row(self->loadings, self->loci[at].index);
        for (int64_t axis = self->axis; axis < end; axis++)
            loads_of(self, axis)[at] = (float)(loading[axis] * loading[axis] * (double)markers);
    }
}

static stretch heaviest(const float *load, const ep_locus *loci, int64_t first, int64_t end,
                        double toll) {
    stretch best = {0}, open = {0};
    for (int64_t at = first; at < end; at++) {
        if (open.excess <= 0)
            open = (stretch){.first = at};
        open.excess += loci[at].position > 0 ? load[at] - toll : 0;
        open.end = at + 1;
        if (open.excess > best.excess)
            best = open;
    }
    return best;
}

static int flag(ep_axis_checks *self, stretch region, double share, int64_t chromosome_first,
                int64_t chromosome_end, ep_error *err) {
    const ep_panel *panel = self->panel;
    const ep_locus *loci = self->loci;
    int32_t chromosome =
        panel->dataset->markers.chromosome[panel->used_marker[loci[chromosome_first].index]];
    int64_t first = loci[region.first].position, last = loci[region.end - 1].position;
    ep_finding *finding = NULL;
    for (int64_t i = self->first; !finding && i < self->diagnosis->count; i++) {
        ep_finding *other = self->diagnosis->finding + i;
        if (other->kind == EP_FOUND_REGION && other->chromosome == chromosome &&
            other->first <= last && first <= other->last) {
            finding = other;
            first = ep_min(first, other->first);
            last = ep_max(last, other->last);
        }
    }
    if (ep_axis_flag(self, EP_FOUND_REGION, share, &finding, err))
        return 1;
    finding->chromosome = chromosome;
    finding->first = first;
    finding->last = last;
    finding->markers = 0;
    for (int64_t at = chromosome_first; at < chromosome_end; at++)
        finding->markers += loci[at].position >= first && loci[at].position <= last;
    return 0;
}

static int examine_chromosome(ep_axis_checks *self, int64_t first, int64_t end, double least_r2,
                              bool *found, ep_error *err) {
    double proportion = self->fit->axis[self->axis].eigenvalue / self->fit->trace;
    const float *loads = loads_of(self, self->axis);
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int64_t at = first; at < end; at++)
        total += loads[at];
    for (int i = 0; i < EP_COUNT(rules); i++) {
        if (total < rules[i].least_share * (double)self->loadings.rows)
            continue;
        stretch region = heaviest(loads, self->loci, first, end, rules[i].toll);
        double count = (double)(region.end - region.first);
        double load = region.excess + rules[i].toll * count,
               share = load / (double)self->loadings.rows;
        if (region.excess >= LEAST_EXCESS && share >= rules[i].least_share &&
            count >= LEAST_MARKERS &&
            proportion * load / count >= fmax(least_r2, rules[i].least_r2)) {
            *found = true;
            return flag(self, region, share, first, end, err);
        }
    }
    return 0;
}

int ep_check_regions(ep_axis_checks *self, bool *found, ep_error *err) {
    int64_t markers = self->loadings.rows;
    double least_r2 = *found ? LEAST_R2_AS_SECOND_CAUSE : 0;
    if (self->axis % EP_LOADED_AXES == 0)
        find_loads(self);
    for (int64_t first = 0, end = 0; first < markers; first = end) {
        while (end < markers && self->loci[end].chromosome == self->loci[first].chromosome)
            end++;
        if (examine_chromosome(self, first, end, least_r2, found, err))
            return 1;
    }
    return 0;
}
