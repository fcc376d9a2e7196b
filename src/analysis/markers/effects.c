/* A marker's dosages are regressed on the axes, under the mixture's weights. The slopes are then
 * made to vary as if no call were missing, and last put on a scale that stabilises their variance.
 */
#include "analysis/markers/effects.h"

#include "analysis/markers/landmarks.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "matrix/ranges.h"

#include <float.h>
#include <math.h>
#include <omp.h>

/* A share of the weight, or of an axis's variance, that is only rounding. */
static const double NEGLIGIBLE = 1e-10;
/* The share of the missing calls' noise that an axis keeps all the same. Otherwise an axis whose
 * group has no calls would be judged by the scatter of the others, much enlarged. */
static const double DOUBT = 0.25;
static const ep_precision PAIR_PRECISION = 1e-11;

/* The terms of the regression are the constant and then the axes, orthonormal under the weights. */
typedef struct {
    const ep_fit *fit;
    int64_t axes, terms;
    /* Sample side, and times the weight: the terms, and the product of each pair of them. */
    ep_dense basis, pairs;
    /* Per term: the variance of a neutral marker's slope from sampling, and from drift. */
    double *noise, *drift;
    ep_dense landmarks; /* transposed: their weights, and then a row for each axis */
    double *offset;     /* per landmark: the frequency of one allele among its neighbours */
    ep_view dosages, called;
    ep_moments *moments;

    /* For a range of columns: the sums of the basis times the dosages, and of the pairs over the
     * members with a call. */
    ep_dense sums, overlaps;
    ep_dense work; /* a row for each thread */
    ep_pool pool;
} regression;

static void regression_free(regression *self) {
    ep_pool_free(&self->pool);
}

static int64_t pair_at(int64_t a, int64_t b) {
    return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

/* Collective. Leaves the terms in `basis`, without the weights. */
static int make_terms(const regression *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_fit *fit = self->fit;
    const ep_grid *grid = fit->panel->grid;
    ep_dense scores = ep_dense_new(&scratch, fit->panel->rows, self->terms);
    ep_dense turn = ep_dense_new(&scratch, self->terms, self->terms);
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < scores.rows; i++) {
        double *term = ep_dense_row(scores, i);
        *term++ = 1;
        for (int64_t a = 0; a < fit->axes; a++)
            if (fit->axis[a].above_noise)
                *term++ = ep_dense_row(fit->scores, i)[a];
    }
    ep_dense_scale_rows(fit->weight, scores, self->basis);
    ep_dense_multiply(1, ep_dense_t(scores), self->basis, 0, turn);
    ep_comm_sum(&grid->column, turn.at, turn.rows * turn.columns);
    int failed = !ep_dense_inverse_root(turn.at, self->terms) &&
                 ep_fail(err, "%s: --scan needs axes that differ, and those above noise do not",
                         fit->panel->dataset->settings.input.paths[0]);
    ep_dense_multiply(1, scores, turn, 0, self->basis);
    return ep_comm_agree(&grid->all, failed, err);
}

/* Collective. An eigenvalue holds drift and the members' own noise, less what the fit took off.
 * Under pairwise comparison, own noise is larger than it would be with all calls. */
static void split_variance(const regression *self) {
    const ep_fit *fit = self->fit;
    const double *rate = fit->scaling->pairwise.rate;
    for (int64_t t = 0, a = -1; t < self->terms; t++, a++) {
        while (t > 0 && !fit->axis[a].above_noise)
            a++;
        struct {
            double sampling, own, taken;
        } sum = {0};
        for (int64_t i = 0; i < self->basis.rows; i++) {
            double share = fit->weight[i] * pow(ep_dense_row(self->basis, i)[t], 2);
            sum.sampling += share * fit->weight[i];
            sum.own += share * fit->weight[i] * fit->own_noise[i] *
                       (rate ? rate[fit->panel->sample[i]] : 1);
            sum.taken += share * (fit->weight[i] * fit->own_noise[i] - fit->diagonal[i]);
        }
        ep_comm_sum(&fit->panel->grid->column, (double *)&sum, sizeof sum / sizeof(double));
        double drift = t > 0 ? fmax(0, fit->axis[a].eigenvalue - sum.taken) : 0;
        self->noise[t] = sum.sampling;
        self->drift[t] = sum.sampling * drift / fmax(sum.own, sqrt(NEGLIGIBLE) * drift + DBL_MIN);
    }
}

/* Collective. */
static int place_landmarks(const regression *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->fit->panel;
    const ep_comm *all = &panel->grid->all;
    ep_dense mine = ep_dense_new(&scratch, panel->rows, self->terms), members;
    ep_dense chosen = ep_dense_new(&scratch, self->landmarks.columns, self->terms);
    if (ep_comm_check(all, &scratch, err))
        return 1;
    ep_dense_copy(self->basis, mine);
    for (int64_t i = 0; i < mine.rows; i++)
        ep_dense_row(mine, i)[0] = self->fit->weight[i];
    if (ep_panel_gather_members(panel, mine, &scratch, &members, err) ||
        ep_comm_agree(all, all->rank == 0 && ep_landmarks_choose(members, chosen, err), err))
        return 1;
    ep_comm_bcast(all, chosen.at, chosen.rows * chosen.columns * (int64_t)sizeof(double));
    for (int64_t l = 0; l < chosen.rows; l++)
        for (int64_t t = 0; t < self->terms; t++) {
            double at = ep_dense_row(self->landmarks, t)[l] = ep_dense_row(chosen, l)[t];
            self->offset[l] += self->noise[t] * (t > 0 ? at * at : 1) / 2;
        }
    return 0;
}

static void weigh_terms(const regression *self) {
    for (int64_t i = 0; i < self->pairs.rows; i++) {
        const double *term = ep_dense_row(self->basis, i);
        for (int64_t a = 0; a < self->terms; a++)
            for (int64_t b = 0; b <= a; b++)
                ep_dense_row(self->pairs, i)[pair_at(a, b)] =
                    self->fit->weight[i] * term[a] * term[b];
    }
    ep_dense_scale_rows(self->fit->weight, self->basis, self->basis);
}

/* Collective. */
static int prepare(regression *self, ep_error *err) {
    const ep_panel *panel = self->fit->panel;
    ep_matrix *matrix = panel->dataset->matrix;
    ep_pool *pool = &self->pool;
    int64_t terms = self->terms, landmarks = ep_landmark_count(self->axes);
    ep_values *dosages = ep_view_new_values(matrix, pool),
              *called = ep_view_new_values(matrix, pool);
    self->dosages = (ep_view){
        .matrix = matrix, .rows = panel->row, .row_count = panel->rows, .values = dosages};
    self->called = self->dosages;
    self->called.values = called;
    self->basis = ep_dense_new(pool, panel->rows, terms);
    self->pairs = ep_dense_new(pool, panel->rows, pair_at(terms, 0));
    self->noise = ep_alloc(pool, terms, sizeof *self->noise);
    self->drift = ep_alloc(pool, terms, sizeof *self->drift);
    self->landmarks = ep_dense_new(pool, terms, landmarks);
    self->offset = ep_alloc(pool, landmarks, sizeof *self->offset);
    self->sums = ep_dense_new(pool, EP_EFFECTS_RANGE, terms);
    self->overlaps = ep_dense_new(pool, EP_EFFECTS_RANGE, self->pairs.columns);
    self->work = ep_dense_new(pool, matrix->kernel.threads, 2 * (terms * terms + landmarks));
    if (ep_view_moments(&self->dosages, pool, &self->moments, err) || make_terms(self, err))
        return 1;
    for (int64_t j = 0; j < matrix->columns; j++) {
        dosages[j] = (ep_values){.one = 1, .two = 2};
        called[j] = (ep_values){.zero = 1, .one = 1, .two = 1};
    }
    split_variance(self);
    if (place_landmarks(self, err))
        return 1;
    weigh_terms(self);
    return 0;
}

/* Among the members with a call, the axes overlap by a matrix H that is not the identity, and the
 * centred sums have the covariance H drift H + noise H. So a strong axis spills into a weak one
 * where a group has no calls. Cholesky's factor takes that out again, from the first axis on. */
static void allow_for_missing(const regression *self, const double *overlap, double *sum,
                              double *work) {
    int64_t n = self->terms;
    double *h = work, *factor = work + n * n;
    for (int64_t a = 1; a < n; a++) {
        double mean = overlap[pair_at(a, 0)] / overlap[0];
        sum[a] -= mean * sum[0];
        for (int64_t b = 1; b < n; b++)
            h[a * n + b] = overlap[pair_at(a, b)] - mean * overlap[pair_at(b, 0)];
    }
    for (int64_t a = 1; a < n; a++) {
        for (int64_t b = 1; b <= a; b++) {
            double rest = sqrt(self->noise[a] * self->noise[b]) * h[a * n + b];
            for (int64_t c = 1; c < n; c++)
                rest += h[a * n + c] * self->drift[c] * h[b * n + c];
            for (int64_t c = 1; c < b; c++)
                rest -= factor[a * n + c] * factor[b * n + c];
            double doubt = DOUBT * self->noise[a] * (1 - overlap[0]);
            factor[a * n + b] = b < a ? rest / factor[b * n + b] : sqrt(fmax(0, rest) + doubt);
            sum[a] = b < a ? sum[a] - factor[a * n + b] * sum[b] : sum[a] / factor[a * n + a];
        }
    }
    for (int64_t a = 1; a < n; a++)
        sum[a] *= sqrt(self->drift[a] + self->noise[a]);
}

/* Close to the angular transformation. The offset keeps an allele that a few people merely lack
 * from looking lost. */
static double stabilised(double frequency, double offset) {
    double p = frequency < 0 ? 0 : frequency > 1 ? 1 : frequency;
    return sqrt(p + offset) - sqrt(1 - p + offset);
}

/* Each axis in turn moves the fitted frequencies at the landmarks. Its effect is the slope of those
 * moves on the stabilised scale, and so none if its own slope is none. */
static void stabilise(const regression *self, double frequency, const double *slope, double *effect,
                      double *work) {
    int64_t count = self->landmarks.columns;
    const double *weight = self->landmarks.at;
    double *fitted = work, *before = work + count;
    for (int64_t l = 0; l < count; l++)
        before[l] = stabilised(fitted[l] = frequency, self->offset[l]);
    for (int64_t t = 1; t < self->terms; t++) {
        const double *position = ep_dense_row(self->landmarks, t);
        double sum = 0;
        for (int64_t l = 0; l < count; l++) {
            double after = stabilised(fitted[l] += slope[t] / 2 * position[l], self->offset[l]);
            sum += weight[l] * position[l] * (after - before[l]);
            before[l] = after;
        }
        effect[t - 1] = sum;
    }
}

static bool is_complete(const regression *self, int64_t column) {
    return self->moments[column].called == (double)self->fit->panel->member_count;
}

static void find_effect(const regression *self, int64_t first, int64_t j, const ep_effects *out) {
    double *sum = ep_dense_row(self->sums, j - first);
    double *work = ep_dense_row(self->work, omp_get_thread_num());
    const double *overlap = is_complete(self, j) ? NULL : ep_dense_row(self->overlaps, j - first);
    double called = overlap ? overlap[0] : 1, frequency = sum[0] / called / 2;
    double minor = fmin(frequency, 1 - frequency);
    if (!ep_marker_varies(self->moments[j]) || called < sqrt(NEGLIGIBLE) || minor < NEGLIGIBLE)
        return;
    if (overlap)
        allow_for_missing(self, overlap, sum, work);
    out->minor[j] = minor;
    stabilise(self, frequency, sum, ep_dense_row(out->effect, j), work);
}

static int find_range(const regression *self, int64_t first, const ep_effects *out, ep_error *err) {
    int64_t count = ep_min(EP_EFFECTS_RANGE, out->effect.rows - first);
    bool complete = true;
    for (int64_t j = first; j < first + count; j++)
        complete = complete && is_complete(self, j);
    int failed = ep_view_range_to_markers(&self->dosages, EP_DOUBLE, first, self->basis,
                                          ep_dense_rows(self->sums, 0, count), err);
    if (!complete)
        failed |= ep_view_range_to_markers(&self->called, PAIR_PRECISION, first, self->pairs,
                                           ep_dense_rows(self->overlaps, 0, count), err);
#pragma omp parallel for schedule(static) num_threads(ep_int(self->work.rows))
    for (int64_t j = first; j < first + count; j++)
        find_effect(self, first, j, out);
    return failed;
}

int ep_effects_find(ep_effects *effects, const ep_fit *fit, int64_t axes, ep_pool *pool,
                    ep_error *err) {
    EP_CLEANUP(regression_free) regression self = {.fit = fit, .axes = axes, .terms = axes + 1};
    const ep_matrix *matrix = fit->panel->dataset->matrix;
    effects->minor = ep_alloc(pool, matrix->columns, sizeof *effects->minor);
    effects->effect = ep_dense_new(pool, matrix->columns, axes);
    if (ep_comm_check(&matrix->grid->all, pool, err) || prepare(&self, err))
        return 1;
    int failed = 0;
    for (int64_t first = 0; first < matrix->columns; first += EP_EFFECTS_RANGE)
        failed |= find_range(&self, first, effects, err);
    return ep_comm_agree(&matrix->grid->all, failed, err);
}
