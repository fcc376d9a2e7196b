/* A marker's load is its squared loading over the mean of all. A chromosome's candidate is the
 * stretch with the greatest excess: the sum of its markers' loads, less a toll for each. */
#include "analysis/fit/regions.h"

#include "base/sizes.h"

#include <math.h>

/* A region with a third of all markers cannot pay the usual toll, however much it carries. It must
 * then be told from the rest of the genome by its markers' mean r-squared with the axis. */
static const struct { double toll, least_share, least_r2; } tolls[] = {{1.5, 0.8, 0.25}, {3, 0, 0}};
/* Among m unlinked markers, chance pays the usual toll and leaves this about once in 10^10 / m. */
static const double LEAST_EXCESS = 50;
/* So many axes' loadings share a cache line. */
enum { LEAST_MARKERS = 3, LOADED_AXES = 5 };

typedef struct {
    int64_t first, end; /* loci */
    double excess;
} stretch;

int ep_region_search_start(ep_region_search *search, const ep_dataset *dataset,
                           const int64_t *marker, ep_dense loadings, ep_pool *pool, ep_error *err) {
    *search = (ep_region_search){
        .dataset = dataset, .marker = marker, .loadings = loadings, .loaded = -LOADED_AXES};
    search->loads = ep_alloc(pool, ep_min(LOADED_AXES, loadings.columns) * loadings.rows,
                             sizeof *search->loads);
    return ep_genome_order(&dataset->markers, dataset->settings.input.species, marker,
                           loadings.rows, pool, &search->loci, err);
}

static const float *loads_of(ep_region_search *search, int64_t axis) {
    int64_t markers = search->loadings.rows;
    if (axis < search->loaded || axis >= search->loaded + LOADED_AXES) {
        int64_t count = ep_min(LOADED_AXES, search->loadings.columns - axis);
        double total[LOADED_AXES] = {0};
        for (int64_t at = 0; at < markers; at++) {
            const double *loading = ep_dense_row(search->loadings, search->loci[at].index) + axis;
            for (int64_t a = 0; a < count; a++)
                total[a] += search->loads[a * markers + at] = (float)(loading[a] * loading[a]);
        }
        for (int64_t a = 0; a < count; a++) {
            float factor = (float)((double)markers / total[a]);
            for (int64_t at = 0; at < markers; at++)
                search->loads[a * markers + at] *= factor;
        }
        search->loaded = axis;
    }
    return search->loads + (axis - search->loaded) * markers;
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

static int32_t chromosome_at(const ep_region_search *search, int64_t at) {
    return search->dataset->markers.chromosome[search->marker[search->loci[at].index]];
}

static bool examine_chromosome(const ep_region_search *search, const float *loads, int64_t first,
                               int64_t end, ep_region_rule rule, ep_region *found) {
    double markers = (double)search->loadings.rows, total = 0;
#pragma omp simd reduction(+ : total)
    for (int64_t at = first; at < end; at++)
        total += loads[at];
    for (int i = 0; i < EP_COUNT(tolls); i++) {
        double least_share = fmax(rule.least_share, tolls[i].least_share);
        if (total < least_share * markers)
            continue;
        stretch best = heaviest(loads, search->loci, first, end, tolls[i].toll);
        double count = (double)(best.end - best.first), load = best.excess + tolls[i].toll * count;
        if (best.excess >= LEAST_EXCESS && load >= least_share * markers &&
            count >= LEAST_MARKERS &&
            rule.proportion * load / count >= fmax(rule.least_r2, tolls[i].least_r2)) {
            *found = (ep_region){chromosome_at(search, first), search->loci[best.first].position,
                                 search->loci[best.end - 1].position, 0, load / markers};
            return ep_region_join(search, found, found);
        }
    }
    return false;
}

static int64_t chromosome_end(const ep_region_search *search, int64_t first) {
    int64_t end = first;
    while (end < search->loadings.rows &&
           search->loci[end].chromosome == search->loci[first].chromosome)
        end++;
    return end;
}

int ep_regions_find(ep_region_search *search, int64_t axis, ep_region_rule rule, ep_region *found) {
    const float *loads = loads_of(search, axis);
    int count = 0;
    for (int64_t first = 0, end; first < search->loadings.rows && count < EP_MOST_REGIONS;
         first = end) {
        end = chromosome_end(search, first);
        count += examine_chromosome(search, loads, first, end, rule, found + count);
    }
    return count;
}

void ep_region_loci(const ep_region_search *search, const ep_region *region, int64_t *first,
                    int64_t *end) {
    *first = 0;
    while (*first < search->loadings.rows && chromosome_at(search, *first) != region->chromosome)
        ++*first;
    *end = chromosome_end(search, *first);
    while (*first < *end && search->loci[*first].position < region->first)
        ++*first;
    while (*first < *end && search->loci[*end - 1].position > region->last)
        --*end;
}

bool ep_region_join(const ep_region_search *search, ep_region *region, const ep_region *other) {
    if (other->chromosome != region->chromosome || other->first > region->last ||
        region->first > other->last)
        return false;
    region->first = ep_min(region->first, other->first);
    region->last = ep_max(region->last, other->last);
    region->share = fmax(region->share, other->share);
    int64_t first, end;
    ep_region_loci(search, region, &first, &end);
    region->markers = end - first;
    return true;
}
