/* Judges each sampled axis against the target's. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_VERDICTS_H
#define EVENPCA_ANALYSIS_SENSITIVITY_VERDICTS_H

#include "analysis/sensitivity/spans.h"

/* Collective. Sets the control angles, and of each axis all that needs no replicate. */
EP_CHECKED int ep_verdicts_find(ep_sensitivity *result, const ep_spans *spans, ep_error *err);
/* Collective. Whether rough neighbours in the spans could have tipped a verdict. */
bool ep_verdicts_are_close(const ep_sensitivity *result, const ep_comm *all);

#endif
