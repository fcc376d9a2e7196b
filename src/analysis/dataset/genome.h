/* Markers in genome order, however the input is sorted. No MPI. */
#ifndef EVENPCA_ANALYSIS_DATASET_GENOME_H
#define EVENPCA_ANALYSIS_DATASET_GENOME_H

#include "format/input.h"

typedef struct {
    int64_t position;   /* 0 if the marker is unplaced */
    int64_t index;      /* into the list that was ordered */
    int32_t chromosome; /* one number for all spellings of a name */
} ep_locus;

/* Orders a list of markers' numbers by chromosome, then by position, and then as listed. */
EP_CHECKED int ep_genome_order(const ep_markers *markers, ep_species species, const int64_t *list,
                               int64_t count, ep_pool *pool, ep_locus **loci, ep_error *err);
double ep_genome_order_bytes(int64_t markers, int64_t contigs);

#endif
