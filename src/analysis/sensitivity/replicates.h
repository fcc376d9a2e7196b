/* Solves the balanced draws on teams of ranks, or resumes them from their file. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_REPLICATES_H
#define EVENPCA_ANALYSIS_SENSITIVITY_REPLICATES_H

#include "analysis/sensitivity/replicate_axes.h"

/* Collective. Follows the verdicts, and sets all of the result that is about the replicates. */
EP_CHECKED int ep_replicates_run(const ep_reference_axes *reference,
                                 const ep_sensitivity_settings *settings, ep_error *err);

#endif
