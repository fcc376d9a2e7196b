/* The stages of each analysis, in order. To add one to the plan, write its ep_demand_of beside its
 * allocations, declare it here, and give it a line in stages.c. */
#ifndef EVENPCA_ANALYSIS_PLAN_STAGES_H
#define EVENPCA_ANALYSIS_PLAN_STAGES_H

#include "analysis/plan/job.h"
#include "matrix/footprint.h"

ep_demand_of ep_load_demand, ep_cleaning_demand, ep_kinship_demand, ep_pruning_demand,
    ep_structure_demand, ep_baseline_demand, ep_fit_demand, ep_sensitivity_demand,
    ep_diagnosis_demand, ep_map_demand, ep_projection_demand, ep_panel_copy_demand, ep_fst_demand,
    ep_scan_demand;

/* A run is planned anew at the start of each phase, when more of its sizes are known. */
typedef enum { EP_PHASE_LOAD, EP_PHASE_CLEAN, EP_PHASE_ANALYSE } ep_phase;

/* The demands of the stages from some phase on. Bytes leave out the calls and what is held. */
typedef struct {
    ep_demand all;        /* summed, but for `passing` */
    double peak;          /* of all of them */
    double resident;      /* the same, with the calls that they copy */
    double before_fit;    /* the same of those before EP_PHASE_ANALYSE */
    double at[EP_STAGES]; /* the peak in each stage of the log, until the run is next planned */
} ep_demands;

ep_demands ep_demands_of(const ep_job *job, ep_phase from, double room);

ep_matrix_shape ep_job_matrix(const ep_job *job);
/* The seconds for so many passes over a rank's calls outside the solver. */
double ep_job_pass_seconds(const ep_job *job, double passes);

/* The bytes of so many doubles, or of as many 64-bit integers. */
static inline double ep_words(double count) {
    return sizeof(double) * count;
}

#endif
