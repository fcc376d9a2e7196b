/* A map as tables, in words for the terminal and as an entry of run.json. Rank 0 only. */
#ifndef EVENPCA_REPORT_MAP_TABLES_H
#define EVENPCA_REPORT_MAP_TABLES_H

#include "analysis/map/map.h"
#include "report/fit_tables.h"
#include "report/record.h"

ep_table ep_map_table(const ep_map *map);
/* Writes PREFIX + suffix. */
EP_CHECKED int ep_write_map(ep_output *output, const char *suffix, const ep_map *map,
                            ep_error *err);
/* The length of an axis of the map over its members, from the sums that a model keeps of them. So
 * the fit and every projection on it share one scale. */
double ep_axis_length(double score_squares, double score_by_position, double radius);
/* Writes PREFIX.covar for everyone who has a position. Given each axis's `length`, it also writes
 * those positions over it as PREFIX.eigenvec. */
EP_CHECKED int ep_write_covariates(ep_output *output, const ep_map *map, const double *length,
                                   ep_error *err);
/* Writes PREFIX.eigenvec with a row of `vectors` for each of these entries of the map. */
EP_CHECKED int ep_write_eigenvec(ep_output *output, const ep_map *map, const int64_t *entry,
                                 ep_dense vectors, ep_error *err);
/* Writes PREFIX.evec, in smartpca's layout. */
EP_CHECKED int ep_write_evec(ep_output *output, const ep_map *map, const ep_model *model,
                             ep_error *err);

void ep_summarise_map(FILE *stream, const ep_map *map);
json_t *ep_record_map(const ep_map *map);

#endif
