/* What a run will take, and whether it fits its memory. docs/cluster.md gives the model.
 * Bytes are those of one rank's whole process, on the rank that needs the most. */
#ifndef EVENPCA_PLAN_H
#define EVENPCA_PLAN_H

#include "evenpca/cleaning.h"
#include "evenpca/sensitivity.h"

typedef struct {
    int64_t samples, members, groups;
    int64_t markers, used; /* held after the read, and left by the filters */
    bool weighted;
    double people; /* 1 / sum of squared weights */
    bool seekable, pruned;
    int grid_rows, grid_columns, threads;
    int64_t memory;
    double held; /* by the process and the names; once loaded, by all but the genotypes */
    bool loaded;
    ep_pca_settings pca;
    const ep_sensitivity_settings *sensitivity; /* borrowed; NULL for a pca run */
    int64_t draw, drawn; /* people in one of its replicates, and in any; 0 for as many as can be */
} ep_job;

typedef struct {
    ep_solver solver;
    int teams;               /* of a sensitivity run */
    double bytes;            /* the expected peak */
    double enough, least;    /* memory limits: to hold all genotypes, and to run at all */
    double packed, streamed; /* bytes of genotypes, and those of them in the scratch file */
    double seconds, traffic; /* from fixed rates; bytes through our own collectives */

    /* What is left for the genotypes and pruning, and for the genotypes alone. */
    double load_memory, load_room;
    /* After the load: for the genotypes and the solver, and for the genotypes alone. */
    double analysis_memory, room;
} ep_plan;

/* From sizes alone, without communication. Fails, saying what would fit, if the job does not. */
EP_CHECKED int ep_plan_make(ep_plan *plan, const ep_job *job, ep_error *err);
/* What the names of so many samples and markers usually take. */
double ep_plan_name_bytes(int64_t samples, int64_t markers);

/* What is to be done with a dataset. All borrowed. */
typedef struct {
    const ep_target *target;
    const ep_cleaning_settings *cleaning;
    const ep_pca_settings *pca;
    const ep_sensitivity_settings *sensitivity; /* NULL for a pca run */
} ep_request;

/* Collective. The job of an opened dataset. Markers are -1 if the input does not give their number.
 */
EP_CHECKED int ep_plan_job(ep_job *job, const ep_dataset *dataset, const ep_request *request,
                           ep_error *err);

/* Collective. Loads and cleans an opened dataset so that the analysis stays within its memory,
 * which then becomes the plan's analysis_memory. It refuses before any genotype is read, unless
 * filters could still make the job fit. */
EP_CHECKED int ep_plan_load(ep_dataset *dataset, ep_cleaning *cleaning, const ep_request *request,
                            ep_error *err);

#endif
