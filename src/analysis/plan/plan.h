/* What a job will take, and whether it fits its memory. A plan adds up the demands of the stages,
 * and gives the calls what those leave. docs/memory.md tells the user's side. */
#ifndef EVENPCA_ANALYSIS_PLAN_PLAN_H
#define EVENPCA_ANALYSIS_PLAN_PLAN_H

#include "analysis/plan/job.h"

/* Bytes are those of the rank that needs the most. */
typedef struct {
    ep_solver solver;
    int teams;
    double seconds, traffic;
    double packed, streamed; /* the calls, and those of them in the scratch file */

    /* Of the whole process. */
    double bytes;         /* the expected peak */
    double enough, least; /* memory limits: to hold all calls, and to run at all */

    /* In the pools. */
    double least_pools;
    double load_budget, budget;   /* for the calls: until the filters have acted, and after */
    double stage_peak[EP_STAGES]; /* with the calls */
} ep_plan;

/* From sizes alone, without communication. Fails, saying what would fit, if the job does not; the
 * plan then still has the least that would. */
EP_CHECKED int ep_plan_make(ep_plan *plan, const ep_job *job, ep_error *err);

/* What is to be done with a dataset. All borrowed. */
typedef struct {
    const ep_target *target;
    const ep_cleaning_settings *cleaning;
    const ep_pca_settings *pca;
    const ep_sensitivity_settings *sensitivity; /* NULL for a pca run */
    ep_demand_of *output;                       /* as in ep_job */
} ep_request;

/* A job with the request's settings, and no sizes yet. */
ep_job ep_job_of(const ep_request *request);
/* Collective. The job of an opened dataset, before any filter has acted. Markers are -1 if the
 * input does not give their number. */
EP_CHECKED int ep_plan_job(ep_job *job, const ep_dataset *dataset, const ep_request *request,
                           ep_error *err);

/* Collective. Loads and cleans an opened dataset, and leaves in memory as many of its calls as the
 * rest of the job allows. It refuses before any call is read, unless filters could still make the
 * job fit. */
EP_CHECKED int ep_plan_load(ep_dataset *dataset, ep_cleaning *cleaning, const ep_request *request,
                            ep_error *err);

#endif
