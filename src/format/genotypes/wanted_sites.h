/* The markers that a reader is to look for in the blocks of a gVCF, in order of position. */
#ifndef EVENPCA_FORMAT_GENOTYPES_WANTED_SITES_H
#define EVENPCA_FORMAT_GENOTYPES_WANTED_SITES_H

#include "format/genotypes/catalog.h"

typedef struct ep_wanted_sites {
    const void *list; /* borrowed, with its texts */
    int64_t count;
    ep_marker (*marker_at)(const void *list, int64_t j);

    ep_names chromosomes;
    struct ep_wanted_site *site;
    ep_pool pool;
} ep_wanted_sites;

/* Sorts the list, unless that has been done. Most inputs have no blocks, and never need it. */
EP_CHECKED int ep_wanted_prepare(ep_wanted_sites *wanted, ep_error *err);
void ep_wanted_free(ep_wanted_sites *wanted);

/* Turns the marker that starts a block into the next wanted one up to position `end`, or returns
 * false. *cursor is -1 before the first. A block names only its first base, so the reference allele
 * of any other marker is taken to be the one that the list does not count. */
bool ep_wanted_next(const ep_wanted_sites *wanted, int64_t end, int64_t *cursor, ep_marker *marker);

#endif
