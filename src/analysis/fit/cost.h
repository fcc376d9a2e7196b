/* What the steps of a fit take on the fullest rank, for the analyses that use them. */
#ifndef EVENPCA_ANALYSIS_FIT_COST_H
#define EVENPCA_ANALYSIS_FIT_COST_H

#include "analysis/plan/stages.h"
#include "solver/choice.h"

/* The fullest rank's members. */
double ep_member_rows(const ep_job *job);
double ep_mixture_bytes(const ep_job *job);
/* Of an ep_baseline, without its eigenvectors. */
double ep_baseline_bytes(const ep_job *job);
/* Of an ep_fit with so many axes. */
double ep_fit_bytes(const ep_job *job, int64_t axes);
/* One solve in `room`, of which there will be `repeats`. Its `kept` is the eigenvectors'. */
ep_demand ep_solve_demand(const ep_job *job, int64_t axes, bool diagonal, int64_t repeats,
                          double room);

#endif
