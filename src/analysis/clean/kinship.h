/* The related pairs among all of a panel's members. docs/kinship.md gives the method. The result
 * does not depend on the grid, the threads, the kernel, or which allele is counted. */
#ifndef EVENPCA_ANALYSIS_CLEAN_KINSHIP_H
#define EVENPCA_ANALYSIS_CLEAN_KINSHIP_H

#include "analysis/dataset/panel.h"
#include "analysis/thresholds.h"

/* A sample is listed with at most so many of its better called relatives, the closest first, so
 * that the pairs of a large clone or family do not grow with the square of its size. */
enum { EP_LISTED_RELATIVES = 64 };
enum { EP_DUPLICATE = 0, EP_UNRELATED = UINT8_MAX };

typedef struct {
    int64_t a, b; /* samples of the dataset, with a < b */
    double kinship;
    int degree; /* EP_DUPLICATE, 1 for parents, children and siblings, and so on */
} ep_related_pair;

/* The same on every rank. */
typedef struct ep_kinship {
    ep_related_pair *pairs; /* by a, and then by b */
    int64_t count;
    int64_t candidates, markers; /* that were compared */

    /* Per sample of the dataset. */
    int64_t samples;
    int64_t *called;   /* at those markers */
    uint8_t *unlisted; /* the closest degree of a better called relative that is not listed */

    ep_pool pool;
} ep_kinship;

/* Collective. Finds the pairs whose kinship is above `limit`, which is positive, and above what
 * chance gives them. The result starts zeroed. */
EP_CHECKED int ep_kinship_find(ep_kinship *result, const ep_panel *candidates, double limit,
                               ep_error *err);
/* Collective. Adds the pairs of a member and a sample that the reference or the target left out, so
 * that the map can put that one on the members' scale. */
EP_CHECKED int ep_kinship_add_outsiders(ep_kinship *result, const ep_panel *members, double limit,
                                        ep_error *err);
void ep_kinship_free(ep_kinship *result);

typedef struct {
    int64_t samples, markers;
    int grid_rows, grid_columns, threads;
} ep_kinship_shape;

/* On one rank, if there are about as many pairs as samples at most. Seconds are from fixed rates.
 */
double ep_kinship_bytes(ep_kinship_shape shape);
double ep_kinship_seconds(ep_kinship_shape shape);

#endif
