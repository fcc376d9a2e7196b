/* What chance does to the axes: both views again, with people resampled within their groups. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_CONTROLS_H
#define EVENPCA_ANALYSIS_SENSITIVITY_CONTROLS_H

#include "analysis/sensitivity/spans.h"

/* Each has a row for each resample and a column for each axis. */
typedef struct {
    ep_dense turn;     /* from the target's axis to its resampled self */
    ep_dense angle;    /* between the two resampled views */
    ep_dense strength; /* likewise */
} ep_controls;

/* Collective. Adds the tier's columns, which start zeroed, on the ranks of one process column
 * each: a sum over the process row completes them. */
EP_CHECKED int ep_controls_add(const ep_controls *controls, const ep_spans *spans, ep_tier tier,
                               ep_error *err);

#endif
