/* What writing a run's tables, record and page takes. */
#ifndef EVENPCA_REPORT_OUTPUT_DEMAND_H
#define EVENPCA_REPORT_OUTPUT_DEMAND_H

#include "analysis/plan/job.h"

ep_demand_of ep_output_demand;

/* For a run that shows so many samples and groups on so many axes. */
double ep_report_bytes(int64_t samples, int64_t groups, int64_t axes);

#endif
