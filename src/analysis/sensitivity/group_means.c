#include "analysis/sensitivity/group_means.h"

#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* Sets a column of `sums` for each group from `first` on: the sum of its samples' rows, each times
 * its factor. There is a factor for each row of the matrix. */
static int sum_groups(const ep_panel *panel, const ep_values *values, const double *factor,
                      int64_t first, ep_dense sums, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = panel->matrix;
    int32_t *rows = ep_alloc(&scratch, matrix->rows, sizeof *rows);
    ep_dense x = ep_dense_new(&scratch, matrix->rows, sums.columns);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    int64_t count = 0;
    for (int32_t row = 0; row < matrix->rows; row++) {
        int64_t column = panel->dataset->group[matrix->sample[row]] - first;
        if (factor[row] > 0 && column >= 0 && column < sums.columns) {
            ep_dense_row(x, count)[column] = factor[row];
            rows[count++] = row;
        }
    }
    ep_view view = {.matrix = matrix, .rows = rows, .row_count = count, .values = values};
    return ep_view_to_markers(&view, EP_DOUBLE, ep_dense_rows(x, 0, count), sums, err);
}

int ep_partition_variance(const ep_mixture *mixture, ep_partition *partition, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    int64_t groups = panel->dataset->group_count +
                     (panel->selection.group_members[panel->dataset->group_count] > 0);
    double *factor = ep_alloc(&scratch, panel->matrix->rows, sizeof *factor);
    double *share = ep_alloc(&scratch, groups, sizeof *share), between = 0;
    ep_dense room = ep_dense_new(&scratch, panel->columns, ep_min(groups, EP_GROUPS_AT_ONCE));
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        share[panel->dataset->group[panel->sample[i]]] += mixture->weight[i];
    ep_comm_sum(&panel->grid->column, share, groups);
    /* A group's sum is then its mean's distance from the centre, times the root of its share. */
    for (int64_t i = 0; i < panel->rows; i++)
        if (mixture->weight[i] > 0)
            factor[panel->row[i]] =
                mixture->weight[i] / sqrt(share[panel->dataset->group[panel->sample[i]]]);
    for (int64_t first = 0; first < groups; first += room.columns) {
        ep_dense sums = ep_dense_of(room.at, room.rows, ep_min(room.columns, groups - first));
        if (sum_groups(panel, mixture->covariance.view.values, factor, first, sums, err))
            return 1;
        for (int64_t i = 0; i < sums.rows * sums.columns; i++)
            between += sums.at[i] * sums.at[i];
    }
    ep_comm_sum(&panel->grid->row, &between, 1);
    double total = ep_mixture_trace(mixture, NULL);
    between = fmin(between, total);
    *partition = (ep_partition){total, total - between, between};
    return 0;
}

static bool stands_for_group(const ep_panel *panel, int64_t sample) {
    ep_standing standing = panel->selection.standing[sample];
    return panel->selection.group_members[panel->dataset->group[sample]] > 0
               ? standing == EP_MEMBER
               : standing != EP_FAILED_MIND;
}

/* A missing call is zero, so a group's sum is divided by its calls and not by its heads. */
static int weigh_calls(const ep_landmarks *self, double *factor, double *calls, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->panel;
    ep_matrix *matrix = panel->matrix;
    ep_view everyone = ep_view_all(matrix, NULL);
    ep_call_counts *counts = ep_alloc(&scratch, matrix->rows, sizeof *counts);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_view_count_calls(&everyone, counts, err))
        return 1;
    double markers = (double)matrix->markers;
    for (int64_t row = 0; row < matrix->rows; row++)
        if (stands_for_group(panel, matrix->sample[row]))
            calls[panel->dataset->group[matrix->sample[row]]] +=
                markers - (double)counts[row].missing;
    ep_comm_sum(&panel->grid->column, calls, panel->dataset->group_count + 1);
    for (int64_t row = 0; row < matrix->rows; row++) {
        double total = calls[panel->dataset->group[matrix->sample[row]]];
        factor[row] =
            total > 0 && stands_for_group(panel, matrix->sample[row]) ? markers / total : 0;
    }
    for (int64_t i = 0; i < panel->rows; i++)
        self->called[i] = 1 - (double)counts[panel->row[i]].missing / markers;
    return 0;
}

static int multiply_means(const ep_landmarks *self, const ep_view *members, const double *factor,
                          const double *target_centre, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->panel;
    int64_t count = self->products.columns, most = ep_min(count, EP_GROUPS_AT_ONCE);
    ep_dense means = ep_dense_new(&scratch, panel->columns, most);
    ep_dense products = ep_dense_new(&scratch, panel->rows, most);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t first = 0; first < count; first += most) {
        int64_t width = ep_min(most, count - first);
        means = ep_dense_of(means.at, means.rows, width);
        products = ep_dense_of(products.at, products.rows, width);
        if (sum_groups(panel, members->values, factor, first, means, err))
            return 1;
        if (first + width == count)
            ep_dense_copy(ep_dense_of(target_centre, means.rows, 1),
                          ep_dense_columns(means, width - 1, 1));
        if (ep_view_to_samples(members, EP_SINGLE, means, products, err))
            return 1;
        ep_dense_copy(products, ep_dense_columns(self->products, first, width));
    }
    return 0;
}

int ep_landmarks_find(ep_landmarks *self, const ep_baseline *baseline, const double *target_centre,
                      ep_error *err) {
    const ep_panel *panel = baseline->mixture.panel;
    int64_t groups = panel->dataset->group_count;
    bool tabled = groups <= EP_MOST_TABLED;
    *self = (ep_landmarks){.panel = panel, .baseline = baseline, .target_centre = target_centre};
    self->products = ep_dense_new(&self->pool, panel->rows, tabled ? groups + 1 : 0);
    self->called = ep_alloc(&self->pool, panel->rows, sizeof *self->called);
    self->factor = ep_alloc(&self->pool, panel->matrix->rows, sizeof *self->factor);
    self->calls = ep_alloc(&self->pool, groups + 1, sizeof *self->calls);
    if (ep_comm_check(&panel->grid->all, &self->pool, err) ||
        weigh_calls(self, self->factor, self->calls, err) ||
        (tabled && multiply_means(self, &baseline->mixture.covariance.view, self->factor,
                                  target_centre, err)))
        return 1;
    for (int64_t i = 0; tabled && i < panel->rows; i++) {
        int32_t own = panel->dataset->group[panel->sample[i]];
        if (own < groups)
            ep_dense_row(self->products, i)[own] -=
                baseline->own_noise[i] * self->factor[panel->row[i]];
    }
    return 0;
}

void ep_landmarks_free(ep_landmarks *self) {
    ep_pool_free(&self->pool);
}

/* Collective. Without the table, everyone is scored on the axes, and the scores are averaged. The
 * sums are this process row's part. */
static int average_scores(const ep_landmarks *self, ep_dense mix, ep_dense sums, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->panel;
    const ep_view *members = &self->baseline->mixture.covariance.view;
    ep_view everyone = ep_view_all(panel->matrix, members->values);
    ep_dense loadings = ep_dense_new(&scratch, panel->columns, mix.columns);
    ep_dense scores = ep_dense_new(&scratch, everyone.row_count, mix.columns);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_view_to_markers(members, EP_SINGLE, mix, loadings, err) ||
        ep_view_to_samples(&everyone, EP_SINGLE, loadings, scores, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < mix.columns; a++)
            ep_dense_row(scores, panel->row[i])[a] -=
                self->baseline->own_noise[i] * ep_dense_row(mix, i)[a];
    int64_t groups = panel->dataset->group_count;
    memset(sums.at, 0, sums.rows * sums.columns * sizeof *sums.at);
    for (int64_t row = 0; row < scores.rows; row++) {
        int32_t group = panel->dataset->group[panel->matrix->sample[row]];
        for (int64_t a = 0; group < groups && a < mix.columns; a++)
            ep_dense_row(sums, group)[a] += self->factor[row] * ep_dense_row(scores, row)[a];
    }
    if (panel->grid->my_row == 0) {
        ep_dense centre = ep_dense_rows(sums, groups, 1);
        ep_dense_multiply(1, ep_dense_of(self->target_centre, 1, panel->columns), loadings, 0,
                          centre);
        ep_comm_sum(&panel->grid->row, centre.at, centre.columns);
    }
    return 0;
}

int ep_landmarks_place(const ep_landmarks *self, ep_dense mix, ep_dense scores, ep_error *err) {
    if (self->products.columns > 0)
        ep_dense_multiply(1, ep_dense_t(self->products), mix, 0, scores);
    else if (mix.columns > 0 && average_scores(self, mix, scores, err))
        return 1;
    ep_comm_sum(&self->panel->grid->column, scores.at, scores.rows * scores.columns);
    for (int64_t g = 0; g < self->panel->dataset->group_count; g++)
        for (int64_t a = 0; self->calls[g] == 0 && a < scores.columns; a++)
            ep_dense_row(scores, g)[a] = NAN;
    return 0;
}
