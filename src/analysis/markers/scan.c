/* Each marker's effects along the axes are compared with those of the common markers, most of which
 * are taken to be neutral. */
#include "analysis/markers/scan.h"

#include "analysis/markers/effects.h"
#include "analysis/thresholds.h"
#include "base/compare.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "matrix/matrix.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The common markers are those above a minor allele frequency of COMMON percent. That is lowered
 * until there are ENOUGH of them. */
enum { COMMON = 20, ENOUGH = 1000, TRIMMING_ROUNDS = 8 };
/* The markers that built the axes follow them more closely than the pruned ones, so each kind has a
 * null of its own. But a small share of pruned markers may be a single region. */
typedef enum { UNPRUNED, PRUNED, KINDS } marker_kind;
static const double LEAST_PRUNED_SHARE = 0.2;
/* Markers with the same calls have statistics that are equal but for rounding. */
static const double TIED = 1 - 1e-6;

typedef struct {
    const ep_grid *grid;
    const ep_effects *effects;
    int64_t axes;
    uint8_t *kind; /* per column */
    bool *common;
    double *statistic;
    ep_dense turn; /* makes neutral effects independent, with a variance of 1 */
} tester;

/* The upper tail of chi-squared. */
static double chi_squared_tail(double x, int64_t freedom) {
    bool odd = freedom % 2;
    double tail = odd ? erfc(sqrt(x / 2)) : exp(-x / 2), log_half = log(x / 2);
    double log_term = -x / 2 + (odd ? -(log_half + log(M_PI)) / 2 : 0);
    for (int64_t twice = odd ? 1 : 2; x > 0 && twice < freedom; twice += 2) {
        log_term += log_half - log((double)twice / 2);
        tail += exp(log_term);
    }
    return fmin(1, fmax(DBL_MIN, tail));
}

/* Rounded down. A frequency that is a whole percent stays one, however its sum was rounded. */
static int64_t percent(double frequency) {
    return (int64_t)(100 * frequency + 1e-9);
}

/* Collective. Marks the common markers, and sets the kind whose null each marker is tested by.
 * Returns the number of common ones. */
static double choose_common(const tester *self, const ep_cleaning *cleaning) {
    const double *minor = self->effects->minor;
    const int64_t *marker = cleaning->dataset->matrix->marker;
    int64_t columns = self->effects->effect.rows;
    double count[COMMON + 1][KINDS] = {{0}}, common = 0, pruned = 0;
    for (int64_t j = 0; j < columns; j++) {
        self->kind[j] = cleaning->selection.fate[marker[j]] == EP_PRUNED ? PRUNED : UNPRUNED;
        if (minor[j] > 0)
            count[ep_min(COMMON, percent(minor[j]))][self->kind[j]]++;
    }
    ep_comm_sum(&self->grid->row, count[0], sizeof count / sizeof(double));
    int least = COMMON + 1;
    while (least > 0 && common - pruned < ENOUGH) {
        least--;
        common += count[least][UNPRUNED] + count[least][PRUNED];
        pruned += count[least][PRUNED];
    }
    bool apart = fmin(pruned, common - pruned) >= ENOUGH && pruned >= LEAST_PRUNED_SHARE * common;
    for (int64_t j = 0; j < columns; j++) {
        self->common[j] = minor[j] > 0 && percent(minor[j]) >= least;
        self->kind[j] = apart ? self->kind[j] : UNPRUNED;
    }
    return common;
}

static double distance(const tester *self, const double *effect) {
    double squared = 0;
    for (int64_t a = 0; a < self->axes; a++) {
        double along = 0;
        for (int64_t b = 0; b <= a; b++)
            along += effect[b] * ep_dense_row(self->turn, b)[a];
        squared += along * along;
    }
    return squared;
}

/* Collective. Sets the turn from the common markers whose statistic so far is within `cut`, and
 * returns their number, or 0 if they give none. Either allele could be the counted one, so the
 * effects have no mean. */
static double fit_null(const tester *self, marker_kind kind, double cut) {
    int64_t axes = self->axes;
    double *covariance = self->turn.at, count = 0;
    memset(covariance, 0, axes * axes * sizeof *covariance);
    for (int64_t j = 0; j < self->effects->effect.rows; j++) {
        if (self->kind[j] != kind || !self->common[j] || self->statistic[j] > cut)
            continue;
        const double *effect = ep_dense_row(self->effects->effect, j);
        for (int64_t a = 0; a < axes; a++)
            for (int64_t b = a; b < axes; b++)
                covariance[a * axes + b] += effect[a] * effect[b];
        count++;
    }
    ep_comm_sum(&self->grid->all, covariance, axes * axes);
    ep_comm_sum(&self->grid->all, &count, 1);
    double kept = (1 - chi_squared_tail(cut, axes + 2)) / (1 - chi_squared_tail(cut, axes));
    for (int64_t cell = 0; cell < axes * axes; cell++)
        covariance[cell] /= fmax(1, count) * kept;
    count = count > 0 && ep_dense_inverse_root(covariance, axes) ? count : 0;
    ep_comm_bcast(&self->grid->all, &count, sizeof count);
    return count;
}

static void measure(const tester *self, marker_kind kind, bool only_common, bool has_null) {
#pragma omp parallel for schedule(static)
    for (int64_t j = 0; j < self->effects->effect.rows; j++)
        if (self->kind[j] == kind && (self->common[j] || !only_common))
            self->statistic[j] = has_null && self->effects->minor[j] > 0
                                     ? distance(self, ep_dense_row(self->effects->effect, j))
                                     : NAN;
}

/* Collective. The cut leaves out about 3 in 1,000 neutral markers. If it leaves out many, they are
 * no outliers: between species, most markers do not vary along an axis at all, and trimming would
 * shrink the null to those. Then nothing is trimmed, and the result is false. */
static bool test_kind(const tester *self, marker_kind kind) {
    double freedom = (double)self->axes, cut = freedom + 3 * sqrt(2 * freedom) + 3.5;
    double all = fit_null(self, kind, DBL_MAX);
    bool normal = true;
    for (int round = 1; all > 0 && normal && round < TRIMMING_ROUNDS; round++) {
        measure(self, kind, true, true);
        normal = fit_null(self, kind, cut) >= (1 - ep_threshold.scan_outlier_share) * all;
    }
    measure(self, kind, false, (normal ? all : fit_null(self, kind, DBL_MAX)) > 0);
    return normal;
}

/* Collective. Sets rank 0's `whole`, per marker of the input. */
static int test_markers(ep_scan *scan, const ep_cleaning *cleaning, const ep_fit *fit,
                        double *whole, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_grid *grid = &scan->dataset->grid;
    const ep_matrix *matrix = scan->dataset->matrix;
    ep_effects effects;
    if (ep_effects_find(&effects, fit, scan->axes, &scratch, err))
        return 1;
    tester self = {.grid = grid,
                   .effects = &effects,
                   .axes = scan->axes,
                   .kind = ep_alloc(&scratch, matrix->columns, sizeof *self.kind),
                   .common = ep_alloc(&scratch, matrix->columns, sizeof *self.common),
                   .statistic = ep_alloc(&scratch, matrix->columns, sizeof *self.statistic),
                   .turn = ep_dense_new(&scratch, scan->axes, scan->axes)};
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    if (choose_common(&self, cleaning) < ep_threshold.scan_markers_per_axis * (double)scan->axes)
        return 0;
    for (marker_kind kind = 0; kind < KINDS; kind++)
        scan->by_rank |= !test_kind(&self, kind);
    int failed = grid->my_row == 0 && ep_comm_gatherv(&grid->row, self.statistic, matrix->marker,
                                                      matrix->columns, 1, whole, err);
    return ep_comm_agree(&grid->all, failed, err);
}

/* Rank 0. The common markers are no guide either if twice as many markers are unusual as should be,
 * as when most of them are fixed differences. */
static void list_markers(ep_scan *scan, const uint8_t *fate, const double *statistic) {
    const ep_markers *markers = &scan->dataset->markers;
    double unusual = 0;
    for (int64_t j = 0; j < scan->dataset->marker_count; j++) {
        bool tested = !isnan(statistic[j]);
        scan->marker[j] = (ep_scanned_marker){
            .chromosome = markers->chromosomes.at[markers->chromosome[j]],
            .reason = fate[j] == EP_USED ? NULL : ep_marker_reasons[fate[j]].key,
            .used = fate[j] == EP_USED,
            .statistic = statistic[j],
            .p_value = tested ? chi_squared_tail(statistic[j], scan->axes) : NAN};
        scan->tested += tested;
        unusual += scan->marker[j].p_value < ep_threshold.scan_outlier_share / 2;
    }
    scan->by_rank |= unusual > ep_threshold.scan_outlier_share * (double)scan->tested;
    if (scan->tested == 0)
        ep_log_note(scan->dataset->grid.log, "The scan tested no marker, since %s.",
                    scan->axes == 0 ? "no axis is above noise"
                                    : "there are too few markers to tell what is usual");
}

/* Rank 0. A p-value becomes the share of the tested markers whose statistic is as large. `sorted`
 * has room for them. */
static void rank_markers(ep_scan *scan, double *sorted) {
    const ep_scanned_marker *end = scan->marker + scan->dataset->marker_count;
    int64_t count = 0;
    for (const ep_scanned_marker *marker = scan->marker; marker < end; marker++)
        if (!isnan(marker->statistic))
            sorted[count++] = marker->statistic;
    qsort(sorted, count, sizeof *sorted, ep_compare_doubles);
    for (ep_scanned_marker *marker = scan->marker; marker < end; marker++) {
        int64_t below = 0;
        for (int64_t step = INT64_C(1) << 31; step > 0; step /= 2)
            if (below + step <= count && sorted[below + step - 1] < TIED * marker->statistic)
                below += step;
        marker->p_value = isnan(marker->statistic) ? NAN : 1 - (double)below / (double)count;
    }
    ep_log_note(scan->dataset->grid.log,
                "The groups have drifted so far apart that no usual range of markers can be told. "
                "So each p-value of the scan is the share of markers with as large a statistic.");
}

int ep_scan_find(ep_scan *scan, const ep_cleaning *cleaning, const ep_fit *fit, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_dataset *dataset = scan->dataset = cleaning->dataset;
    const ep_grid *grid = &dataset->grid;
    int64_t listed = ep_grid_is_root(grid) ? dataset->marker_count : 0;
    ep_log_stage(grid->log, EP_STAGE_MARKERS);
    for (int64_t a = 0; a < fit->axes; a++)
        scan->axes += fit->axis[a].above_noise;
    double *statistic = ep_alloc(&scratch, listed, sizeof *statistic);
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    for (int64_t j = 0; j < listed; j++)
        statistic[j] = NAN;
    if (scan->axes > 0 && test_markers(scan, cleaning, fit, statistic, err))
        return 1;
    scan->marker = ep_alloc(&scan->pool, listed, sizeof *scan->marker);
    if (ep_comm_check(&grid->all, &scan->pool, err))
        return 1;
    if (ep_grid_is_root(grid))
        list_markers(scan, cleaning->selection.fate, statistic);
    if (ep_grid_is_root(grid) && scan->by_rank)
        rank_markers(scan, statistic);
    return 0;
}

void ep_scan_free(ep_scan *scan) {
    ep_pool_free(&scan->pool);
    *scan = (ep_scan){0};
}
