/* With variances t, the operator's diagonal E and m markers, the spectrum's upper edge is the least
 * x, over a > 1, for which sum(t g) / m = 1 - 1/a, where g = 1 / (x + E - t a). For equal t and no
 * E that is Marchenko and Pastur's t (1 + sqrt(n / m))^2. */
#include "analysis/fit/edge.h"

#include <math.h>

/* The 99.9th percentile of the Tracy-Widom law for real matrices. */
static const double TRACY_WIDOM_999 = 3.27;
enum { HALVINGS = 16, MOST_NEWTON_STEPS = 50 };

typedef struct {
    const ep_covariance *covariance;
    const double *variance;
    double markers;
} noise;

/* Means over the markers of t g, t g^2, (t g)^2 and (t g)^3. */
typedef struct {
    double first, slope, second, third;
} moments;

static double pole(const noise *self, int64_t i, double a) {
    return self->variance[i] * a -
           (self->covariance->terms.diagonal ? self->covariance->terms.diagonal[i] : 0);
}

static moments moments_at(const noise *self, double a, double x) {
    double sums[4] = {0};
    for (int64_t i = 0; i < self->covariance->op.rows; i++) {
        double g = self->variance[i] > 0 ? 1 / (x - pole(self, i, a)) : 0;
        double tg = self->variance[i] * g;
        sums[0] += tg;
        sums[1] += tg * g;
        sums[2] += tg * tg;
        sums[3] += tg * tg * tg;
    }
    ep_comm_sum(&self->covariance->op.grid->column, sums, 4);
    double m = self->markers;
    return (moments){sums[0] / m, sums[1] / m, sums[2] / m, sums[3] / m};
}

/* 1 / sum(t g) is concave in x, so Newton's steps climb to the root from where the largest term
 * alone would reach it. */
static double solve_for_x(const noise *self, double a, moments *at) {
    double wanted = 1 - 1 / a, x = -INFINITY;
    for (int64_t i = 0; i < self->covariance->op.rows; i++)
        if (self->variance[i] > 0)
            x = fmax(x, pole(self, i, a) + self->variance[i] / (self->markers * wanted));
    ep_comm_reduce(&self->covariance->op.grid->column, &x, 1, EP_FLOAT64, EP_MAX);
    for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
        *at = moments_at(self, a, x);
        if (!(at->first > wanted * (1 + 1e-7)))
            break;
        x += at->first * (at->first / wanted - 1) / at->slope;
    }
    return x;
}

ep_noise_bulk ep_noise_bulk_of(const ep_covariance *covariance, const double *variance,
                               double markers) {
    noise self = {covariance, variance, markers};
    moments at;
    double low = log(1e-5), high = log(1e5), a, x;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        a = 1 + exp(middle);
        x = solve_for_x(&self, a, &at);
        *(at.second * a * a > 1 ? &high : &low) = middle;
    }
    /* The density falls to the edge as a square root, whose steepness sets the Tracy-Widom scale.
     */
    double curvature = 2 * (at.third + 1 / (a * a * a)) / at.slope;
    double spread = pow(markers * at.slope * sqrt(2 / curvature), -2.0 / 3);
    ep_noise_bulk bulk = isfinite(x) ? (ep_noise_bulk){x, spread} : (ep_noise_bulk){0};
    ep_comm_bcast(&covariance->op.grid->all, &bulk, sizeof bulk);
    return bulk;
}

double ep_noise_edge(const ep_covariance *covariance, const double *variance, double markers) {
    ep_noise_bulk bulk = ep_noise_bulk_of(covariance, variance, markers);
    return bulk.edge + TRACY_WIDOM_999 * bulk.spread;
}

/* The gamma law with the same first three moments, whose cube root is nearly normal. */
double ep_tracy_widom_tail(double z) {
    static const double LEAST_P_VALUE = 1e-300; /* some programs cannot read a subnormal number */
    static const double MEAN = -1.2065336, VARIANCE = 1.6077810, SKEWNESS = 0.2934645;
    double shape = 4 / (SKEWNESS * SKEWNESS), ratio = 1 + (z - MEAN) / sqrt(VARIANCE * shape);
    double normal = (cbrt(fmax(ratio, 0)) - 1) * sqrt(9 * shape) + 1 / sqrt(9 * shape);
    return fmax(LEAST_P_VALUE, erfc(normal / M_SQRT2) / 2);
}
