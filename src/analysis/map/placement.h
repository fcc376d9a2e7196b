/* A sample's least-squares position, from sums over its called markers. */
#ifndef EVENPCA_ANALYSIS_MAP_PLACEMENT_H
#define EVENPCA_ANALYSIS_MAP_PLACEMENT_H

#include "analysis/map/map.h"
#include "analysis/plan/job.h"
#include "matrix/call_sums.h"

/* A sample's result: its calls, then its position on each axis, then the standard errors. */
enum { EP_RESULT_CALLED, EP_RESULT_AXES };

static inline int64_t ep_result_width(int64_t axes) {
    return EP_RESULT_AXES + 2 * axes;
}

typedef struct {
    int64_t axes, markers;
    /* A member's place on so many leading axes is solved without the later ones. One of those may
     * be the member's own, and look just like a leading axis at the markers that it has. */
    int64_t leading;
    ep_map_scale scale; /* its spread is not read */
    ep_dense squares;   /* a row for each thread, with room for a matrix; may be empty */
} ep_placer;

/* Makes placing quicker if there are many axes. The caller checks the pool. */
void ep_placer_prepare(ep_placer *placer, ep_pool *pool);

/* Fills a result, with NAN if the calls do not determine the position, and spoils the triangle. A
 * member's x'x must hold its own noise, and its x'v must be free of it. `also` is NULL, or a second
 * x'v, which is replaced by its solution as a member's. */
void ep_place(const ep_placer *placer, bool member, double *sums, double *result, double *also);

/* Rank 0. The placer's `leading` in a pairwise fit, if the model has every axis above noise. */
int64_t ep_leading_axes(const ep_model *model);

/* Allocates `count` entries. */
EP_CHECKED int ep_map_start(ep_map *map, int64_t count, int64_t axes, ep_error *err);
/* Collective. Starts a map of `count` samples from the ranks' results, which are on the sample side
 * and belong to these samples. Names and roles are left to the caller. */
EP_CHECKED int ep_map_collect(ep_map *map, const ep_grid *grid, ep_dense results,
                              const int64_t *sample, int64_t count, ep_error *err);
void ep_map_unplace(ep_map *map, int64_t i, const char *reason);
/* Unplaces entry i if its position is undetermined, or less sure than the members' spread. */
void ep_map_judge(ep_map *map, int64_t i);

/* What an ep_summer and a prepared ep_placer take, but for two words a row. */
double ep_summer_bytes(int64_t axes, int threads);
double ep_map_bytes(int64_t samples, int64_t axes);
/* Summing and placing a rank's samples in so many batches, if all lack a usual share of calls. */
double ep_placing_seconds(const ep_job *job, double batches);

#endif
