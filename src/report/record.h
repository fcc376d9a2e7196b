/* Pieces of run.json, the record of a run. */
#ifndef EVENPCA_REPORT_RECORD_H
#define EVENPCA_REPORT_RECORD_H

#include "base/comm.h"
#include "report/output.h"

#include <jansson.h>

/* Users' text as a JSON string. JSON holds only UTF-8, so other text loses its non-ASCII bytes. */
json_t *ep_json_text(const char *text);
json_t *ep_json_texts(const char *const *texts, int64_t count);
/* null if it is not finite. */
json_t *ep_json_number(double value);

/* Collective. Adds each stage's time, traffic and memory: least, mean and most over the ranks. */
void ep_record_costs(json_t *record, const ep_comm *comm);
/* Adds the list of outputs and writes PREFIX.run.json, as the last of them. */
EP_CHECKED int ep_record_write(json_t *record, ep_output *output, ep_error *err);

#endif
