#ifndef EVENPCA_REPORT_PLAN_SUMMARY_H
#define EVENPCA_REPORT_PLAN_SUMMARY_H

#include "analysis/plan/plan.h"

/* The plan in words, and the lines that ask Slurm and PBS for it. */
void ep_summarise_plan(FILE *stream, const ep_job *job, const ep_plan *plan, int ranks_per_node);

#endif
