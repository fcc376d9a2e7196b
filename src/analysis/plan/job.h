/* A job is a run described by its sizes and settings. From that alone, each stage can say what it
 * will demand of the rank that needs the most. */
#ifndef EVENPCA_ANALYSIS_PLAN_JOB_H
#define EVENPCA_ANALYSIS_PLAN_JOB_H

#include "analysis/clean/cleaning.h"
#include "analysis/sensitivity/sensitivity.h"

typedef enum { EP_JOB_PCA, EP_JOB_SENSITIVITY, EP_JOB_PROJECT } ep_analysis;

typedef struct {
    double kept;    /* bytes in the pools that last to the end of the run */
    double passing; /* the most that the stage takes beside those, until it ends */
    double copied;  /* calls that it copies, into what their budget leaves or else to the disk */
    double seconds;
    double passes;  /* over the calls, which cost more if those stream */
    double traffic; /* bytes through our own collectives */
    /* What it would choose, if it has such a choice. */
    ep_solver solver;
    int teams;
} ep_demand;

typedef struct ep_job ep_job;

/* A stage's demand, if `room` bytes are left for it. It takes the quickest way that fits, or else
 * the smallest. Bytes are upper bounds, and infinite for what cannot be done at all. */
typedef ep_demand ep_demand_of(const ep_job *job, double room);

struct ep_job {
    ep_analysis analysis;
    int64_t samples, members, groups, contigs;
    int64_t named, markers, used; /* markers of the input, those read, and those left by filters */
    bool weighted;
    double people; /* 1 / sum of squared weights */
    bool seekable, dosages, may_widen;
    bool complete; /* the members are known to lack no call */
    /* Some needs depend on the genotypes themselves, such as on how many axes they have. They are
     * taken at their most, unless this is set. */
    bool usual;
    int64_t draw, drawn; /* people in one replicate, and in any; 0 for as many as can be */
    double model_bytes;  /* for project: the size of the model, whose markers are `used` */

    ep_cleaning_settings cleaning;
    ep_pca_settings pca;
    ep_sensitivity_settings sensitivity;
    ep_demand_of *output; /* of what the caller does with the results; may be NULL */

    ep_resources resources;
    int grid_rows, grid_columns;
    double held;    /* in the pools already, beside the calls */
    double reading; /* what reading one of the text inputs takes beside that */
    /* The fullest rank's samples, markers read and markers used. The plan sets what is 0. */
    int64_t rows, columns, used_columns;
};

/* The axes that the job's data can have. */
int64_t ep_job_axes(const ep_job *job);

#endif
