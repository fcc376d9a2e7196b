/* A resample multiplies each member's weight by an exponential variate, and restores each group's
 * total. Its axes are found within a span, from a small covariance. Outside the span, members are
 * taken to be independent, so that their part in a turn is a sum over them. */
#include "analysis/sensitivity/controls.h"

#include "base/dense.h"
#include "base/random.h"
#include "base/sizes.h"

#include <string.h>

typedef struct {
    const ep_span *span;
    ep_dense position; /* the span's, as far as the tier reaches */
    double *weight, *values;
    ep_dense mean, axes; /* within the span; the axes follow the mean in memory */
} resampled_view;

typedef struct {
    const ep_spans *spans;
    const ep_grid *grid;
    ep_tier tier;
    resampled_view view[EP_VIEWS];
    double *factor, *rest; /* per member */
    ep_dense totals;       /* per group: its weight before and after the factors */
    double *work, *outside;
    ep_pool pool;
} resampler;

static void resampler_free(resampler *self) {
    ep_pool_free(&self->pool);
}

static int resampler_start(resampler *self, ep_error *err) {
    const ep_panel *panel = self->spans->panel;
    ep_pool *pool = &self->pool;
    int64_t rows = panel->rows, widest = 1;
    for (int v = 0; v < EP_VIEWS; v++) {
        int64_t reach = self->tier.reach[v];
        const ep_span *span = &self->spans->view[v];
        ep_dense moments = ep_dense_new(pool, 1 + reach, reach);
        self->view[v] = (resampled_view){.span = span,
                                         .position = ep_dense_columns(span->position, 0, reach),
                                         .weight = ep_alloc(pool, rows, sizeof(double)),
                                         .values = ep_alloc(pool, reach, sizeof(double)),
                                         .mean = ep_dense_rows(moments, 0, 1),
                                         .axes = moments};
        widest = ep_max(widest, reach);
    }
    self->factor = ep_alloc(pool, rows, sizeof *self->factor);
    self->rest = ep_alloc(pool, rows, sizeof *self->rest);
    self->totals = ep_dense_new(pool, panel->dataset->group_count + 1, 2);
    self->work = ep_alloc(pool, (rows + 1) * widest, sizeof *self->work);
    self->outside = ep_alloc(pool, 3 * widest, sizeof *self->outside);
    if (ep_comm_check(&self->grid->all, pool, err))
        return 1;
    for (int v = 0; v < EP_VIEWS; v++)
        self->view[v].axes = ep_dense_rows(self->view[v].axes, 1, self->tier.reach[v]);
    for (int64_t i = 0; i < rows; i++)
        self->rest[i] =
            ep_span_rest(self->view[EP_VIEW_TARGET].span, i, self->tier.reach[EP_VIEW_TARGET]);
    return 0;
}

/* Every run takes the same resamples, so that a verdict follows from the data alone. Replicates
 * take the streams from the bottom, and these take those from the top. */
static void draw_factors(const resampler *self, int64_t resample) {
    const ep_panel *panel = self->spans->panel;
    uint64_t own_seed = ep_random_stream(1, ~(uint64_t)resample).state;
    for (int64_t i = 0; i < panel->rows; i++) {
        ep_random random = ep_random_stream(own_seed, (uint64_t)panel->member[i]);
        self->factor[i] = -log(ep_random_uniform(&random));
    }
}

static void reweigh(const resampler *self, const resampled_view *view) {
    const ep_panel *panel = self->spans->panel;
    memset(self->totals.at, 0, 2 * self->totals.rows * sizeof *self->totals.at);
    for (int64_t i = 0; i < panel->rows; i++) {
        double *total = ep_dense_row(self->totals, panel->dataset->group[panel->sample[i]]);
        view->weight[i] = view->span->weight[i] * self->factor[i];
        total[0] += view->span->weight[i];
        total[1] += view->weight[i];
    }
    ep_comm_sum(&self->grid->column, self->totals.at, 2 * self->totals.rows);
    for (int64_t i = 0; i < panel->rows; i++) {
        const double *total = ep_dense_row(self->totals, panel->dataset->group[panel->sample[i]]);
        view->weight[i] *= total[1] > 0 ? total[0] / total[1] : 0;
    }
}

/* Each axis is signed to point the way of the unresampled one of its rank. */
static int find_axes(const resampler *self, const resampled_view *view, ep_error *err) {
    const ep_comm *column = &self->grid->column;
    ep_dense position = view->position, axes = view->axes;
    ep_dense weighted = ep_dense_of(self->work, position.rows, position.columns);
    ep_dense_scale_rows(view->weight, position, weighted);
    ep_dense_multiply(1, ep_dense_of(view->weight, 1, position.rows), position, 0, view->mean);
    ep_dense_multiply(1, ep_dense_t(weighted), position, 0, axes);
    ep_comm_sum(column, view->mean.at, (1 + axes.rows) * axes.rows);
    ep_dense_multiply(-1, ep_dense_t(view->mean), view->mean, 1, axes);
    if (ep_comm_agree(column, ep_dense_eigen(axes.at, axes.rows, view->values, err), err))
        return 1;
    ep_comm_bcast(column, axes.at, axes.rows * axes.rows * (int64_t)sizeof *axes.at);
    for (int64_t a = 0; a < axes.rows; a++)
        if (ep_dense_row(axes, a)[a] < 0)
            for (int64_t b = 0; b < axes.rows; b++)
                ep_dense_row(axes, b)[a] *= -1;
    return 0;
}

/* An axis is a sum of members, each times its weight and position over the eigenvalue. What they
 * hold beyond the span is their own noise, if that was taken off. If not, it cancels in the
 * unresampled axis, and only the change of the coefficients brings it in. */
static void measure_turns(const resampler *self, double *turn) {
    const resampled_view *target = &self->view[EP_VIEW_TARGET];
    int64_t first = self->tier.first, rows = target->position.rows;
    int64_t count = ep_max(0, ep_min(self->tier.end, target->axes.rows) - first);
    ep_dense axes = ep_dense_columns(target->axes, first, count);
    ep_dense along = ep_dense_of(self->work, rows + 1, count);
    ep_dense_multiply(1, target->position, axes, 0, ep_dense_rows(along, 0, rows));
    ep_dense_multiply(1, target->mean, axes, 0, ep_dense_rows(along, rows, 1));
    memset(self->outside, 0, 3 * count * sizeof *self->outside);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0, a = first; j < count; j++, a++) {
            double before = target->span->weight[i] * ep_dense_row(target->position, i)[a] /
                            target->span->values[a];
            double after = target->weight[i] / target->values[a] *
                           (ep_dense_row(along, i)[j] - ep_dense_row(along, rows)[j]);
            double cancelled = self->spans->noise_removed ? 0 : before;
            before -= cancelled;
            after -= cancelled;
            self->outside[3 * j] += self->rest[i] * before * after;
            self->outside[3 * j + 1] += self->rest[i] * before * before;
            self->outside[3 * j + 2] += self->rest[i] * after * after;
        }
    ep_comm_sum(&self->grid->column, self->outside, 3 * count);
    for (int64_t j = 0, a = first; j < count; j++, a++) {
        const double *outside = self->outside + 3 * j;
        turn[a] = ep_degrees((ep_dense_row(axes, a)[j] + outside[0]) /
                             sqrt((1 + outside[1]) * (1 + outside[2])));
    }
    for (int64_t a = first + count; a < self->tier.end; a++)
        turn[a] = NAN;
}

/* Within the spans alone: the noise outside them is already in the cosines, once. */
static void compare_views(const resampler *self, double *angle, double *strength) {
    const resampled_view *sampled = &self->view[EP_VIEW_SAMPLED];
    const resampled_view *target = &self->view[EP_VIEW_TARGET];
    for (int64_t a = self->tier.first; a < self->tier.end; a++) {
        angle[a] = strength[a] = NAN;
        if (a >= ep_min(sampled->axes.rows, target->axes.rows))
            continue;
        double cosine = 0;
        for (int64_t s = 0; s < sampled->axes.rows; s++)
            for (int64_t t = 0; t < target->axes.rows; t++)
                cosine += ep_dense_row(sampled->axes, s)[a] *
                          ep_dense_row(self->spans->cosines, s)[t] *
                          ep_dense_row(target->axes, t)[a];
        angle[a] = ep_degrees(cosine);
        strength[a] = target->values[a] / sampled->values[a];
    }
}

static int resample(const resampler *self, const ep_controls *controls, int64_t number,
                    ep_error *err) {
    draw_factors(self, number);
    for (int v = 0; v < EP_VIEWS; v++) {
        reweigh(self, &self->view[v]);
        if (find_axes(self, &self->view[v], err))
            return 1;
    }
    measure_turns(self, ep_dense_row(controls->turn, number));
    compare_views(self, ep_dense_row(controls->angle, number),
                  ep_dense_row(controls->strength, number));
    ep_log_progress(self->grid->log, "resample %d of %d", (int)number + 1, EP_CONTROLS);
    return 0;
}

int ep_controls_add(const ep_controls *controls, const ep_spans *spans, ep_tier tier,
                    ep_error *err) {
    const ep_grid *grid = spans->panel->grid;
    EP_CLEANUP(resampler_free) resampler self = {.spans = spans, .grid = grid, .tier = tier};
    if (resampler_start(&self, err))
        return 1;
    int failed = 0;
    for (int64_t number = grid->my_column; !failed && number < EP_CONTROLS; number += grid->columns)
        failed = resample(&self, controls, number, err);
    return ep_comm_agree(&grid->all, failed, err);
}
