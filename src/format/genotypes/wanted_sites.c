#include "format/genotypes/wanted_sites.h"

#include "format/chromosomes.h"

#include <stdlib.h>
#include <string.h>

typedef struct ep_wanted_site {
    int64_t chromosome, position;
    const char *counted, *other;
} site;

static int compare_sites(const void *first, const void *second) {
    const site *a = first, *b = second;
    if (a->chromosome != b->chromosome)
        return a->chromosome < b->chromosome ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

int ep_wanted_prepare(ep_wanted_sites *wanted, ep_error *err) {
    int64_t count = wanted->count;
    if (wanted->site)
        return 0;
    wanted->site = ep_alloc(&wanted->pool, count, sizeof *wanted->site);
    if (ep_pool_check(&wanted->pool, err))
        return 1;
    for (int64_t j = 0; j < count; j++) {
        ep_marker marker = wanted->marker_at(wanted->list, j);
        wanted->site[j] = (site){0, marker.position, marker.counted, marker.other};
        if (ep_names_intern(&wanted->chromosomes, ep_chromosome_canonical(marker.chromosome, false),
                            &wanted->site[j].chromosome, err))
            return 1;
    }
    qsort(wanted->site, count, sizeof *wanted->site, compare_sites);
    return 0;
}

void ep_wanted_free(ep_wanted_sites *wanted) {
    ep_names_free(&wanted->chromosomes);
    ep_pool_free(&wanted->pool);
}

static int64_t first_from(const ep_wanted_sites *wanted, const site *place) {
    int64_t low = 0, high = wanted->count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (compare_sites(&wanted->site[middle], place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ep_wanted_next(const ep_wanted_sites *wanted, int64_t end, int64_t *cursor,
                    ep_marker *marker) {
    const char *chromosome = ep_chromosome_canonical(marker->chromosome, false);
    site start = {.chromosome = ep_names_find(&wanted->chromosomes, chromosome),
                  .position = marker->position};
    *cursor = *cursor < 0 ? first_from(wanted, &start) : *cursor + 1;
    const site *found = &wanted->site[*cursor];
    if (*cursor >= wanted->count || found->chromosome != start.chromosome || found->position > end)
        return false;
    bool swapped =
        found->position == start.position && strcasecmp(found->counted, marker->other) == 0;
    *marker = (ep_marker){marker->chromosome, found->position, ".",
                          swapped ? found->other : found->counted,
                          swapped ? found->counted : found->other};
    return true;
}
