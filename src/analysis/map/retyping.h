/* Whether a sample is a member typed again. Projected as a newcomer, a member returns to its score,
 * own noise and all, while anyone else scatters about a place on the map. No MPI. */
#ifndef EVENPCA_ANALYSIS_MAP_RETYPING_H
#define EVENPCA_ANALYSIS_MAP_RETYPING_H

#include "analysis/map/project.h"

/* By axis, on the map's scale. */
typedef struct {
    double error_variance; /* that wrong calls add, per unit of their share */
    double heterozygote;   /* where a sample with only heterozygous calls would lie */
} ep_retyping_axis;

typedef struct {
    const ep_model *model; /* borrowed */
    ep_retyping_axis *axis;
} ep_retyping;

/* The pool owns the memory. */
EP_CHECKED int ep_retyping_init(ep_retyping *retyping, const ep_model *model, ep_pool *pool,
                                ep_error *err);
/* Whether entry i of the map, which has a position, is that member. */
bool ep_is_retyped(const ep_retyping *retyping, const ep_members *members, int64_t member,
                   const ep_map *map, int64_t i);

#endif
