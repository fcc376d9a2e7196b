/* What the steps of a fit take on the fullest rank, for the analyses that use them. */
#ifndef EVENPCA_ANALYSIS_FIT_COST_H
#define EVENPCA_ANALYSIS_FIT_COST_H

#include "analysis/plan/stages.h"
#include "solver/choice.h"

/* The fullest rank's members. */
double ep_member_rows(const ep_job *job);
double ep_mixture_bytes(const ep_job *job);
/* Of an ep_fit with so many axes. */
double ep_fit_bytes(const ep_job *job, int64_t axes);
/* One solve in `room`, of which there will be `repeats`. Its `kept` is the eigenvectors'. */
ep_demand ep_solve_demand(const ep_job *job, int64_t axes, bool diagonal, int64_t repeats,
                          double room);
/* Finding a baseline for so many axes, which is `kept`. */
ep_demand ep_baseline_find_demand(const ep_job *job, int64_t axes, double room);
/* Searching so many axes for regions that carry them. */
double ep_region_search_bytes(const ep_job *job, int64_t axes);
/* The job of a thinned panel, which is solved iteratively, and what that panel takes. */
ep_job ep_thinned_job(const ep_job *job, int64_t members, int64_t markers);
ep_demand ep_thinning_demand(const ep_job *thinned);

#endif
