/* Samples' positions on principal axes, read from our tables or from another program's. No MPI. */
#ifndef EVENPCA_FORMAT_TABLES_COORDINATES_H
#define EVENPCA_FORMAT_TABLES_COORDINATES_H

#include "base/log.h"
#include "format/input.h"

/* All borrowed. */
typedef struct {
    const char *path;
    const char *axes;         /* such as "1,2" or "1-4"; NULL for those above noise */
    const char *groups;       /* a label file, or NULL for the table's own groups */
    const char *group_column; /* of the label file, or else of the table; may be NULL */
} ep_coordinates_source;

typedef struct {
    int number;        /* 1 for PC1 */
    double variance;   /* of its coordinates, over the placed samples */
    double eigenvalue; /* NAN unless the table is an .evec, or an .eigenvec with its .eigenval */
    bool is_noise;     /* the fit found that it is not above noise */
} ep_table_axis;

typedef struct {
    ep_samples samples;
    ep_names groups;
    int32_t *group;      /* by sample: index into groups, or -1 */
    int64_t *group_size; /* counts placed samples only, so it may be 0 */
    int64_t placed;      /* samples that have coordinates; at least 1 */

    int axes;            /* the chosen ones */
    ep_table_axis *axis; /* those first, in the order given; then the table's others */
    int table_axes;
    double *position; /* samples x axes; a whole row is NAN for a sample that is not placed */
    double *column;   /* table_axes x samples: the coordinates on every axis */
    double *error;    /* table_axes x samples: standard errors, or NAN where the table gives none */
    bool *projected;  /* by sample: the table says that it did not build the axes */

    const char *noise_path; /* the table that tells which axes are noise; NULL if there is none */
    ep_pool pool;
} ep_coordinates;

/* Start from {0}, and free even after a failure. Refuses a table that is already rescaled. */
EP_CHECKED int ep_coordinates_read(ep_coordinates *table, const ep_coordinates_source *source,
                                   ep_log *log, ep_error *err);
void ep_coordinates_free(ep_coordinates *table);

/* A sample's standard error on an axis; 0 where the table gives none. */
static inline double ep_coordinate_error(const ep_coordinates *table, int64_t i, int64_t axis) {
    double error = table->error[axis * table->samples.count + i];
    return error > 0 ? error : 0;
}

/* Averages the rows of `values` (samples x width) by group, into `means` (groups x width). Rows of
 * NAN are left out; counted[g] gets the number of the others, and a group with none gets NAN. */
void ep_group_means(const ep_coordinates *table, const double *values, int width, double *means,
                    int64_t *counted);
double ep_distance(const double *a, const double *b, int axes);

#endif
