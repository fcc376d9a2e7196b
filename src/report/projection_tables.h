/* A projection's tables, its words for the terminal and its entries of run.json. Rank 0 only. */
#ifndef EVENPCA_REPORT_PROJECTION_TABLES_H
#define EVENPCA_REPORT_PROJECTION_TABLES_H

#include "analysis/map/project.h"
#include "report/record.h"

/* Writes PREFIX.map.tsv, PREFIX.joint.tsv if the fit's members are known, and on request
 * PREFIX.evec. The last two hold the members and then the input's samples. */
EP_CHECKED int ep_write_projection(ep_output *output, const ep_projection *projection, bool evec,
                                   ep_error *err);
void ep_summarise_projection(FILE *stream, const ep_projection *projection);
void ep_record_projection(json_t *record, const ep_projection *projection);

#endif
