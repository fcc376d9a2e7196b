/* The mix of a few corner points that lies nearest to another point. */
#ifndef EVENPCA_ANALYSIS_COORDINATES_SIMPLEX_H
#define EVENPCA_ANALYSIS_COORDINATES_SIMPLEX_H

#include "base/pool.h"

typedef struct {
    int corners, axes;
    const double *corner; /* corners x axes, borrowed */
    double unit;          /* the squared distance from the first corner to the farthest */
    double *gram;         /* of the corners, measured from the first, in that unit; plus 1 */

    bool *active;
    int *member;
    double *products, *system, *solution, *trial;
} ep_simplex;

/* The pool owns the simplex's memory. */
EP_CHECKED int ep_simplex_init(ep_simplex *simplex, const double *corner, int corners, int axes,
                               ep_pool *pool, ep_error *err);
/* Sets `offset` to the step from the plane through the other corners to this one, and `trial` to
 * their shares at its foot. Returns false if those others span no plane of their number, as when
 * three lie on a line. */
bool ep_simplex_height(ep_simplex *simplex, int corner, double *offset);
/* Sets the non-negative shares, summing to 1, of the nearest mix. Every corner must have a
 * height. */
void ep_simplex_nearest(ep_simplex *simplex, const double *point, double *share);

#endif
