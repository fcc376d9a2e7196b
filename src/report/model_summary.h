/* What a run's model holds, in words for the terminal and as an entry of run.json. */
#ifndef EVENPCA_REPORT_MODEL_SUMMARY_H
#define EVENPCA_REPORT_MODEL_SUMMARY_H

#include "analysis/map/privacy.h"

#include <jansson.h>

/* Says nothing of a model that can be shared and has all of the fit's axes. */
void ep_summarise_model(FILE *stream, const ep_model *model, int64_t fit_axes,
                        ep_withheld withheld);
json_t *ep_record_model(const ep_model *model, ep_withheld withheld);

#endif
