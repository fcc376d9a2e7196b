#ifndef EVENPCA_REPORT_PAGE_ASSIGN_H
#define EVENPCA_REPORT_PAGE_ASSIGN_H

#include "evenpca/assign.h"
#include "report/record.h"

/* PREFIX.html of `assign`, under the rules of pages.h. */
EP_CHECKED int ep_write_assignment_page(ep_output *output, const json_t *record, ep_log *log,
                                        const ep_assignment *result, ep_error *err);

#endif
