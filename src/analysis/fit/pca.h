/* Weighted principal components of a panel. docs/methods.md defines them. */
#ifndef EVENPCA_ANALYSIS_FIT_PCA_H
#define EVENPCA_ANALYSIS_FIT_PCA_H

#include "analysis/dataset/scaling.h"
#include "analysis/dataset/weights.h"
#include "solver/settings.h"

/* How much of its own noise a member keeps on the diagonal: as much as it has as sampled, all that
 * its weight gives it, or none. */
typedef enum { EP_NOISE_EVEN, EP_NOISE_KEEP, EP_NOISE_NONE } ep_noise;

typedef struct {
    int64_t axes;
    ep_noise noise;
    ep_solver solver;
    double tolerance;
} ep_pca_settings;

typedef struct {
    double eigenvalue, residual;
    double proportion, cumulative; /* of the trace */
    double eigenvalue_sampled;     /* of the same rank; NAN if there is none */
    double between_share;          /* NAN without groups */
    double batch_share;            /* beyond the groups; NAN without batches */
    double effective_samples, p_value;
    bool above_noise;
} ep_axis;

/* An axis as sampled whose contrast a mixture no longer has. */
typedef struct {
    int64_t axis;
    int64_t end_group[2]; /* the groups that lie farthest apart on it, or -1 */
} ep_lost_axis;

typedef struct {
    /* Borrowed. */
    const ep_panel *panel;
    const ep_scaling *scaling;
    const ep_weights *weights;

    /* The same on every rank. */
    int64_t axes; /* fewer than asked for if the data have no more */
    ep_axis *axis;
    int64_t lost_count;
    ep_lost_axis *lost;
    double trace;
    double noise_edge, effective_markers;
    double radius; /* the largest |z - centre| of a member */
    double people; /* 1 / sum of squared weights */
    bool weighted;
    ep_noise noise;   /* as applied: EP_NOISE_KEEP if nothing was taken off the diagonal */
    ep_dense centres; /* mean scores: a row for each group, then one for members without a label */
    ep_solver solver;
    bool marker_side;
    int64_t products; /* columns multiplied by the operator, the as-sampled solve's included */

    /* Sample side. */
    double *weight, *own_noise;
    double *diagonal; /* what was taken off each member's weighted squared length */
    ep_dense scores;
    ep_dense mix; /* the loadings are (Z - centre)' mix, if a missing call is the mean */
    /* Under pairwise comparison, and else 1: a member's sum over its calls times its factor is its
     * score, and its squared length times its stretch is what own noise is part of. */
    double *factor, *stretch;

    /* Marker side. A call is (dosage - mean) / scale - centre, and a missing one -centre. Under
     * pairwise comparison the mean holds the centre, and a marker that few have gets a larger
     * scale. */
    double *mean, *scale, *centre;
    ep_dense loadings;

    ep_pool pool;
} ep_fit;

/* Axes for a fit to start from: the members' scores of an earlier fit of the same dataset. */
typedef struct {
    ep_dense scores; /* a row for each of this rank's samples; zero unless it was a member */
    ep_pool pool;
} ep_start;

/* Collective. The start outlasts the fit and its panel, and replaces what it held. */
EP_CHECKED int ep_start_from(ep_start *start, const ep_fit *fit, ep_error *err);
void ep_start_free(ep_start *start);

/* Collective. `start` may be NULL; it saves products, and does not change the result. */
EP_CHECKED int ep_pca(ep_fit *fit, const ep_panel *panel, const ep_scaling *scaling,
                      const ep_weights *weights, const ep_start *start,
                      const ep_pca_settings *settings, ep_error *err);
struct ep_baseline;
/* Collective. The same, from an analysis as sampled that is already there, as cleaning leaves one.
 */
EP_CHECKED int ep_pca_on(ep_fit *fit, const struct ep_baseline *baseline, const ep_weights *weights,
                         const ep_pca_settings *settings, ep_error *err);
void ep_fit_free(ep_fit *fit);

/* A fit with its rows brought together on rank 0, in input order. */
typedef struct {
    const ep_fit *fit;                      /* borrowed */
    int64_t *sample;                        /* per member: its number in the dataset */
    const char **group, **chromosome;       /* per member, and per used marker */
    ep_dense weight, scores;                /* a row for each member */
    ep_dense mean, scale, centre, loadings; /* a row for each used marker */
    ep_pool pool;
} ep_whole_fit;

/* Collective. `scores` are the members', as the map gives them. */
EP_CHECKED int ep_whole_fit_gather(ep_whole_fit *whole, const ep_fit *fit, ep_dense scores,
                                   ep_error *err);
void ep_whole_fit_free(ep_whole_fit *whole);

#endif
