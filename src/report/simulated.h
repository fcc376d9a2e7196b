/* Writes a simulated cohort as a PLINK fileset, with the truth beside it. */
#ifndef EVENPCA_REPORT_SIMULATED_H
#define EVENPCA_REPORT_SIMULATED_H

#include "analysis/simulate.h"
#include "base/comm.h"
#include "report/output.h"

/* Collective. Ranks and threads draw the markers in turns, and rank 0 streams them to disk. */
EP_CHECKED int ep_write_simulation(ep_output *output, const ep_simulation *simulation,
                                   const ep_comm *comm, ep_error *err);

#endif
