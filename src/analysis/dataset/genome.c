#include "analysis/dataset/genome.h"

#include "base/sizes.h"
#include "format/chromosomes.h"

#include <stdlib.h>

static int by_place(const void *left, const void *right) {
    const ep_locus *a = left, *b = right;
    if (a->chromosome != b->chromosome)
        return a->chromosome < b->chromosome ? -1 : 1;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

int ep_genome_order(const ep_markers *markers, ep_species species, const int64_t *list,
                    int64_t count, ep_pool *pool, ep_locus **loci, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names names = {0};
    int64_t *number = ep_alloc(pool, markers->chromosomes.count, sizeof *number);
    ep_locus *locus = *loci = ep_alloc(pool, count, sizeof *locus);
    if (ep_pool_check(pool, err))
        return 1;
    bool human = ep_markers_human(markers, species), sorted = true;
    for (int64_t c = 0; c < markers->chromosomes.count; c++)
        if (ep_names_intern(&names, ep_chromosome_canonical(markers->chromosomes.at[c], human),
                            &number[c], err))
            return 1;
    int64_t unplaced = ep_names_find(&names, "0");
    for (int64_t i = 0; i < count; i++) {
        int64_t chromosome = number[markers->chromosome[list[i]]];
        locus[i] = (ep_locus){chromosome == unplaced ? 0 : ep_max(0, markers->position[list[i]]), i,
                              ep_int(chromosome)};
        sorted = sorted && (i == 0 || by_place(&locus[i - 1], &locus[i]) < 0);
    }
    if (!sorted)
        qsort(locus, count, sizeof *locus, by_place);
    return 0;
}

/* qsort takes a second copy, and a contig's name is kept in a growing list and an index. */
double ep_genome_order_bytes(int64_t markers, int64_t contigs) {
    enum { CONTIG_BYTES = 80 };
    return 2.0 * sizeof(ep_locus) * (double)markers + CONTIG_BYTES * (double)contigs;
}
