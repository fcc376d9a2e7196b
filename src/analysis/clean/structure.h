/* A first, small fit, whose genome-wide axes say how much of two markers' correlation is only
 * population structure. A few thousand members are enough to measure LD. */
#ifndef EVENPCA_ANALYSIS_CLEAN_STRUCTURE_H
#define EVENPCA_ANALYSIS_CLEAN_STRUCTURE_H

#include "analysis/fit/baseline.h"

enum { EP_LD_MEMBERS = 2048, EP_STRUCTURE_MARKERS = 16384, EP_MOST_STRUCTURE_AXES = 80 };

typedef struct {
    ep_panel thinned;
    ep_scaling scaling;
    ep_baseline baseline;

    /* The thinned members, at all markers of the panel that they came from. */
    ep_view members;
    ep_genotype_counts *counts;
    /* Per marker: its centred dosages times each unit axis that stands out of the noise. */
    ep_dense along;
    ep_pool pool;
} ep_structure;

/* Collective. For the selection's members and markers, of which the panel has the calls. The
 * structure must not move, and starts zeroed. */
EP_CHECKED int ep_structure_find(ep_structure *self, const ep_panel *panel,
                                 const ep_selection *selection, ep_error *err);
void ep_structure_free(ep_structure *self);

/* However few people it rests on: their private alleles are no LD either. */
bool ep_axis_is_genome_wide(const ep_baseline *baseline, int64_t axis);

#endif
