/* Entropy rescaling of a map, after Taleb, Zalloua, Elbassioni, Hatzikirou, Henschel and Platt,
 * "Informational rescaling of PCA maps with application to genetic distance". No MPI. */
#ifndef EVENPCA_ANALYSIS_COORDINATES_ENTROPY_H
#define EVENPCA_ANALYSIS_COORDINATES_ENTROPY_H

#include "format/tables/coordinates.h"

enum { EP_MOST_NEIGHBOURS = 5, EP_MOST_RESCALED_GROUPS = 10000 };

typedef struct {
    int32_t group;
    double distance;
} ep_neighbour;

/* One map of a table's samples, on its chosen axes. What is not placed is NAN. */
typedef struct {
    double *position;        /* samples x axes */
    double *centre;          /* groups x axes */
    ep_neighbour *neighbour; /* groups x neighbours, nearest first; unset for an unplaced group */
} ep_group_map;

typedef struct {
    const ep_coordinates *table; /* borrowed */
    double factor;               /* from the table's coordinates to the plain map's */
    double farthest;             /* the largest size of a coordinate on the plain map */
    ep_group_map plain, rescaled;
    int64_t placed_groups;
    int neighbours;
    int64_t changed; /* groups whose nearest neighbour differs between the maps */
    ep_pool pool;
} ep_rescaling;

/* sign(rho) * -ln(1 - rho^2) / 2 */
double ep_entropy(double rho);

/* `edge` is NAN, or between 0 and 1: what the farthest coordinate is first scaled to.
 * Start from {0}, and free even after a failure. */
EP_CHECKED int ep_rescale(ep_rescaling *result, const ep_coordinates *table, double edge,
                          ep_error *err);
void ep_rescaling_free(ep_rescaling *result);

/* Between two groups' centres on one of the result's maps. */
double ep_centre_distance(const ep_rescaling *result, const ep_group_map *map, int64_t a,
                          int64_t b);

#endif
