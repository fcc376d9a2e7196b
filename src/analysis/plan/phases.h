/* A plan for what is left of a run. */
#ifndef EVENPCA_ANALYSIS_PLAN_PHASES_H
#define EVENPCA_ANALYSIS_PLAN_PHASES_H

#include "analysis/plan/plan.h"
#include "analysis/plan/stages.h"

/* Like ep_plan_make. The job's `held` includes what the earlier phases have kept. */
EP_CHECKED int ep_plan_from(ep_plan *plan, const ep_job *job, ep_phase from, ep_error *err);

#endif
