/* Each command's PREFIX.html. Rank 0 only. Call it last, as it shows the log's notes and the
 * record's findings. */
#ifndef EVENPCA_REPORT_PAGE_PAGES_H
#define EVENPCA_REPORT_PAGE_PAGES_H

#include "analysis/clean/cleaning.h"
#include "analysis/coordinates/ancestry.h"
#include "analysis/coordinates/assign.h"
#include "analysis/coordinates/entropy.h"
#include "analysis/map/project.h"
#include "analysis/sensitivity/sensitivity.h"
#include "report/fit_tables.h"
#include "report/marker_tables.h"
#include "report/record.h"

/* `fst` and `scan` may be NULL. */
EP_CHECKED int ep_write_pca_page(ep_output *output, const json_t *record, ep_log *log,
                                 const ep_cleaning *cleaning, const ep_whole_fit *whole,
                                 const ep_map *map, const ep_fst *fst, const ep_scan *scan,
                                 ep_error *err);
EP_CHECKED int ep_write_projection_page(ep_output *output, const json_t *record, ep_log *log,
                                        const ep_projection *projection, ep_error *err);
/* `maps` has the map of each view. */
EP_CHECKED int ep_write_sensitivity_page(ep_output *output, const json_t *record, ep_log *log,
                                         const ep_cleaning *cleaning, const ep_sensitivity *result,
                                         const ep_map *maps, ep_error *err);
EP_CHECKED int ep_write_rescaling_page(ep_output *output, const json_t *record, ep_log *log,
                                       const ep_rescaling *result, ep_error *err);
EP_CHECKED int ep_write_ancestry_page(ep_output *output, const json_t *record, ep_log *log,
                                      const ep_ancestry *result, ep_error *err);
EP_CHECKED int ep_write_assignment_page(ep_output *output, const json_t *record, ep_log *log,
                                        const ep_assignment *result, ep_error *err);

#endif
