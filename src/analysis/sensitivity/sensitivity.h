/* How much each axis owes to the sampling: the sampled mixture against the weighted target and
 * against balanced draws, on one preprocessing. docs/sensitivity.md defines every figure.
 * Angles are in degrees, axes count from 0, and a figure that does not exist is NAN. */
#ifndef EVENPCA_ANALYSIS_SENSITIVITY_SENSITIVITY_H
#define EVENPCA_ANALYSIS_SENSITIVITY_SENSITIVITY_H

#include "analysis/fit/pca.h"
#include "analysis/thresholds.h"

/* Resamples behind each control angle and interval, and the most people and groups that are listed
 * for each axis. */
enum { EP_CONTROLS = 400, EP_INFLUENTIAL = 5, EP_SMALL_GROUPS = 5 };

typedef enum { EP_VIEW_SAMPLED, EP_VIEW_TARGET, EP_VIEWS } ep_view_kind;

typedef enum {
    EP_VERDICT_NOISE,
    EP_VERDICT_STABLE,
    EP_VERDICT_UNCLEAR,
    EP_VERDICT_REORDERED,
    EP_VERDICT_ROTATED,
    EP_VERDICT_LOST
} ep_verdict;

const char *ep_verdict_name(ep_verdict verdict);

static inline bool ep_verdict_depends_on_sampling(ep_verdict verdict) {
    return verdict == EP_VERDICT_REORDERED || verdict == EP_VERDICT_ROTATED ||
           verdict == EP_VERDICT_LOST;
}

typedef struct {
    ep_pca_settings pca;
    int64_t replicates;
    int64_t per_group, teams; /* 0 to have them chosen */
    uint64_t seed;            /* of the draws */
    const char *saved;        /* the file that finished replicates go to and resume from, or NULL */
    const struct ep_kinship *kinship; /* that set relatives aside, or NULL */
} ep_sensitivity_settings;

/* `low` and `high` are the 2.5th and 97.5th percentiles. */
typedef struct {
    double low, median, high;
} ep_spread;

/* A sampled axis, and what becomes of it. */
typedef struct {
    ep_verdict verdict;
    double angle, angle_low, angle_high;
    double control_angle, control_high; /* the latter with the control's own error */
    /* If it is unclear: the groups whose members leave it so, the most telling first. If some of
     * those are scarce, with fewer members than their share of the target, only they are listed. */
    bool scarce;
    int64_t small_group_count, small_group[EP_SMALL_GROUPS];
    double signal[EP_VIEWS]; /* eigenvalues without own noise; `strength` is their ratio */
    double strength, strength_low, strength_high;
    int64_t target_axis; /* -1 if none is left for it */
    double matched_angle;
    int64_t subspace_first, subspace_last; /* its run of nearly equal eigenvalues */
    double subspace_angle;
    double leading_angle; /* between the two views' spaces of this axis and all before it */

    /* For the axis of this rank in each view: the groups at its two ends, or -1. */
    int64_t low_group[EP_VIEWS], high_group[EP_VIEWS];
    double target_sign; /* 1 or -1: makes the target fit's axis point the sampled fit's way */

    ep_spread replicate_eigenvalue, replicate_strength, replicate_angle, replicate_correlation;
    bool views_agree; /* weighting and drawing put people in the same order on this axis */
} ep_stability;

/* One axis of one replicate. */
typedef struct {
    double eigenvalue, strength;
    double angle, target_angle; /* from the sampled and the target's axis of the same rank */
    double correlation;         /* of the drawn people's scores with theirs on the target's axis */
} ep_replicate_axis;

typedef struct {
    int64_t sample; /* -1 if there are too few members */
    double share;   /* of the axis's variance */
    double turn;    /* of the axis, to first order, if the sample were left out */
} ep_influence;

typedef struct {
    double total, within, between;
} ep_partition;

/* Who a replicate holds. Strata are the dataset's groups, and then the members without a label. */
typedef struct {
    int64_t size, strata;
    int64_t *count; /* per stratum */
    uint64_t seed;
    /* Stratum s has the samples from start[s] up to start[s + 1]. */
    int64_t *start, *sample;
    const double *weight; /* the target's */
    int64_t *shuffled;
    ep_pool pool;
} ep_draws;

/* Sets `size` sample numbers, ascending. They depend on the seed and the replicate alone. */
void ep_draws_make(const ep_draws *draws, int64_t replicate, int64_t *samples);

/* How the replicates are solved, and what the whole analysis then takes. */
typedef struct {
    int teams;
    bool shared;    /* from one sample-side matrix, or else from copies of the drawn rows */
    bool pblas;     /* builds that matrix; otherwise the packed kernels do */
    double bytes;   /* that the replicates take on one rank */
    double seconds; /* theirs, from fixed rates */
} ep_sensitivity_cost;

typedef struct {
    /* The same on every rank. */
    ep_fit fit[EP_VIEWS]; /* as ep_pca gives them */
    int64_t axes;         /* of the sampled fit */
    bool noise_removed;   /* from the diagonal, for angles and strengths */
    ep_partition partition[EP_VIEWS];
    ep_draws draws;
    int64_t replicates, resumed;
    ep_sensitivity_cost cost;
    ep_solver replicate_solver; /* EP_SOLVER_AUTO if all were resumed */

    /* Rank 0 only. */
    ep_stability *axis;
    ep_dense control_angles;           /* EP_CONTROLS x axes */
    ep_replicate_axis *replicate_axis; /* replicates x axes */
    ep_influence *influence[EP_VIEWS]; /* axes x EP_INFLUENTIAL, largest turn first */

    /* Rank 0 only, on the map's scale. A replicate's axes are matched to the target fit's, and
     * take their order, signs and radius. Rows are the dataset's groups. */
    ep_dense centres[EP_VIEWS]; /* groups x axes */
    ep_dense replicate_centres; /* a row for each replicate, which holds groups x axes */
    ep_spread *centre_spread;   /* groups x axes, over the replicates */
    ep_dense balanced;          /* members x axes: the first replicate's map, drawn or not */

    ep_pool pool;
} ep_sensitivity;

/* Collective. The result starts zeroed, must not move, and borrows from the arguments. */
EP_CHECKED int ep_sensitivity_run(ep_sensitivity *result, const struct ep_baseline *baseline,
                                  const ep_weights *target, const ep_sensitivity_settings *settings,
                                  ep_error *err);
void ep_sensitivity_free(ep_sensitivity *result);

#endif
