/* Regularised discriminant analysis of positions that have standard errors. Each class is normal
 * with an unknown centre and covariance, so a further sample of it follows Student's t. */
#ifndef EVENPCA_ANALYSIS_COORDINATES_DISCRIMINANT_H
#define EVENPCA_ANALYSIS_COORDINATES_DISCRIMINANT_H

#include "format/tables/coordinates.h"

/* Lengths are in the unit of each axis. */
typedef struct {
    int64_t count;
    double weight;    /* of its samples together */
    double *centre;   /* by axis */
    double *scatter;  /* axes x axes: the weighted sums of squares and products about the centre */
    double shrinkage; /* the usual scatter counts as this many further samples */
    double gap;       /* from its centre to the nearest other */
    double *root;     /* axes x axes: the Cholesky factor of its scale, for exact positions */
} ep_class;

typedef struct {
    const ep_coordinates *table; /* borrowed */
    const int32_t *label;        /* borrowed; by sample: its class, or -1 if it teaches none */
    int classes, axes;
    ep_class *class;
    double *unit;    /* by axis: the usual standard deviation within a class */
    double *weight;  /* by sample: 1 for an exact position, and less for an uncertain one */
    double *between; /* axes x axes: projects onto the directions in which the centres differ */
} ep_discriminant;

/* The pool owns the model's memory. */
EP_CHECKED int ep_discriminant_init(ep_discriminant *model, const ep_coordinates *table,
                                    const int32_t *label, int classes, ep_pool *pool,
                                    ep_error *err);
/* Learns from the labels as they are now. Every class needs a sample. */
EP_CHECKED int ep_discriminant_fit(ep_discriminant *model, ep_error *err);

/* The doubles of work space that the functions below need. */
static inline int64_t ep_discriminant_work(const ep_discriminant *model) {
    return (int64_t)model->axes * (model->axes + 1);
}

/* Both leave sample i out of its own class, unless it is the only one there. */
double ep_discriminant_log_density(const ep_discriminant *model, int class, int64_t i,
                                   double *work);
/* Whether the sample could be from the class or from a close relative of it. */
bool ep_discriminant_fits(const ep_discriminant *model, int class, int64_t i, double *work);

/* In the table's units. */
typedef struct {
    double distance; /* of a sample from a mix of the classes' centres */
    double limit;    /* how far true mixes reach in the same direction */
} ep_mix_distance;

/* `share` is by class. `allowance` is by axis, in the table's units, and widens the limit. */
ep_mix_distance ep_discriminant_mix_distance(const ep_discriminant *model, const double *share,
                                             const double *allowance, int64_t i, double *work);

#endif
