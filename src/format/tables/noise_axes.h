/* Which axes of a table of coordinates are noise, from the PREFIX.variance.tsv beside it. */
#ifndef EVENPCA_FORMAT_TABLES_NOISE_AXES_H
#define EVENPCA_FORMAT_TABLES_NOISE_AXES_H

#include "format/tables/coordinate_layout.h"

/* Fills `is_noise` for each of the layout's axes, and sets *found to the variance table's path.
 * Without one that lists all those axes, none is noise and *found is NULL. */
EP_CHECKED int ep_noise_axes_read(const char *table, const ep_coordinate_layout *layout,
                                  bool *is_noise, const char **found, ep_pool *pool, ep_error *err);

#endif
