/* A member's noise enters an axis directly, and again through its chance likeness to every other
 * member. With t = weight x own noise, the operator's diagonal E and m independent markers, the
 * gain q at an eigenvalue x solves
 *
 *     sum(t / (x + E - t q)) / m = 1 - 1/q.
 *
 * Inside the noise the root is complex, and its real part is the gain. So x starts far above the
 * real line, where q is near 1, and Newton's method follows the root as x comes down. */
#include "analysis/map/shrinkage.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* x ends 2^-LEVELS of its size above the line, which keeps the gain smooth at the noise's edge. */
enum { LEVELS = 11, STEPS_PER_LEVEL = 2, LAST_STEPS = 3 };

/* Without the library's care for infinities, which costs most of the time. */
static double complex reciprocal(double complex z) {
    return conj(z) / (creal(z) * creal(z) + cimag(z) * cimag(z));
}

/* Sets this rank's part of the sum, and of its derivative in q. */
static void sum_poles(const ep_fit *fit, double complex x, double complex q,
                      double complex sums[2]) {
    const ep_panel *panel = fit->panel;
    double complex sum = 0, slope = 0;
    for (int64_t i = 0; i < panel->rows; i++) {
        double t = fit->weight[i] * fit->own_noise[i];
        double complex term = t * reciprocal(x + fit->diagonal[i] - t * q);
        sum += term;
        slope += term * term;
    }
    sums[0] = sum / fit->effective_markers;
    sums[1] = slope / fit->effective_markers;
}

/* The root has no positive imaginary part. A step that leaves that half-plane gives way to one of
 * the plain iteration, which cannot. */
static double complex improve(double complex q, const double complex sums[2]) {
    double complex next = q - (sums[0] - 1 + 1 / q) / (sums[1] - 1 / (q * q));
    return cimag(next) <= 0 && isfinite(cabs(next)) ? next : (q + 1 / (1 - sums[0])) / 2;
}

/* By Cauchy's inequality the root is within sqrt(members / m) of 1. Steps could run off to
 * infinity, where the equation is flat. */
static double complex confine(double complex q, double reach) {
    double away = cabs(q - 1);
    return away <= reach ? q : 1 + (q - 1) * (reach / away);
}

int ep_shrinkage_apply(const ep_fit *fit, ep_dense scores, ep_error *err) {
    const ep_panel *panel = fit->panel;
    EP_SCOPED ep_pool scratch = {0};
    double complex *q = ep_alloc(&scratch, fit->axes, sizeof *q);
    double complex *sums = ep_alloc(&scratch, 2 * fit->axes, sizeof *sums);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    double reach = sqrt((double)fit->weights->count / fit->effective_markers);
    for (int64_t a = 0; a < fit->axes; a++)
        q[a] = 1;
    for (int step = -STEPS_PER_LEVEL; step < LEVELS * STEPS_PER_LEVEL + LAST_STEPS; step++) {
        double height = exp2(-fmin(LEVELS, floor((double)step / STEPS_PER_LEVEL)));
        /* The ranks of a process row have the same members, so they share out the axes. */
        memset(sums, 0, 2 * fit->axes * sizeof *sums);
#pragma omp parallel for schedule(static) if (panel->rows > 4096)
        for (int64_t a = panel->grid->my_column; a < fit->axes; a += panel->grid->columns)
            sum_poles(fit, fit->axis[a].eigenvalue * (1 + height * I), q[a], sums + 2 * a);
        ep_comm_sum(&panel->grid->all, (double *)sums, 4 * fit->axes);
        for (int64_t a = 0; a < fit->axes; a++)
            q[a] = confine(improve(q[a], sums + 2 * a), reach);
    }
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < fit->axes; a++)
            ep_dense_row(scores, i)[a] -= creal(q[a]) * fit->own_noise[i] * fit->factor[i] /
                                          fit->stretch[i] * ep_dense_row(fit->mix, i)[a];
    return 0;
}
