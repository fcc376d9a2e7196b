#include "analysis/sensitivity/replicate_axes.h"

#include "analysis/fit/pairing.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "solver/exact.h"

/* Sums over the drawn people, for each axis. The first EP_VIEWS are cosines with the views' axes;
 * "place" is a position on the target's axis. */
enum { OWN_NOISE = EP_VIEWS, PLACE, PLACE_SQUARED, PLACE_PRODUCT, SUMS };

typedef struct {
    const ep_reference_axes *with;
    const ep_panel *panel;
    int64_t size, axes; /* people drawn, and the axes that they have */
    const double *values;
    ep_dense mix; /* sample side: the unit loadings are Z' mix */
    ep_dense sums;
    int64_t *match; /* for each axis of the target fit: this replicate's, or -1 */
    double *factor; /* likewise: what turns a score on that into a place on the target's map */
    ep_pool pool;
} replicate;

static void replicate_free(replicate *self) {
    ep_pool_free(&self->pool);
}

static void add_member(const replicate *self, int64_t row, const double *vector) {
    const ep_spans *spans = self->with->spans;
    const ep_span *target = &spans->view[EP_VIEW_TARGET];
    double own_noise = ep_drawn_noise(self->with->baseline, row);
    for (int64_t a = 0; a < self->axes; a++) {
        double *sums = ep_dense_row(self->sums, a), size = (double)self->size;
        double mix = ep_dense_row(self->mix, row)[a] = vector[a] / sqrt(size * self->values[a]);
        double place = a < target->count ? ep_dense_row(target->position, row)[a] : NAN;
        for (int v = 0; v < EP_VIEWS; v++)
            sums[v] +=
                a < spans->view[v].count ? mix * ep_dense_row(spans->view[v].scores, row)[a] : NAN;
        sums[OWN_NOISE] += spans->noise_removed ? vector[a] * vector[a] * own_noise / size : 0;
        sums[PLACE] += place;
        sums[PLACE_SQUARED] += place * place;
        sums[PLACE_PRODUCT] += place * vector[a];
    }
}

static void add_members(const replicate *self, const int64_t *samples, ep_dense vectors) {
    const ep_panel *panel = self->panel;
    for (int64_t row = 0, i = 0; row < panel->rows; row++) {
        while (i < self->size && samples[i] < panel->sample[row])
            i++;
        if (i < self->size && samples[i] == panel->sample[row])
            add_member(self, row, ep_dense_row(vectors, i));
    }
    ep_comm_sum(&panel->grid->column, self->sums.at, self->axes * SUMS);
}

/* The eigenvector has unit length and a mean of zero. */
static double correlation(const double *sums, int64_t size) {
    double squares = sums[PLACE_SQUARED] - sums[PLACE] * sums[PLACE] / (double)size;
    bool varies = squares > EP_NULL_SHARE * sums[PLACE_SQUARED];
    return varies ? fmin(1, fabs(sums[PLACE_PRODUCT]) / sqrt(squares)) : NAN;
}

static void record_axes(const replicate *self, ep_replicate_axis *axis) {
    const ep_sensitivity *result = self->with->result;
    for (int64_t a = 0; a < self->axes; a++) {
        const double *sums = ep_dense_row(self->sums, a);
        axis[a] = (ep_replicate_axis){.eigenvalue = self->values[a],
                                      .strength = (self->values[a] - sums[OWN_NOISE]) /
                                                  result->axis[a].signal[EP_VIEW_SAMPLED],
                                      .angle = ep_degrees(sums[EP_VIEW_SAMPLED]),
                                      .target_angle = ep_degrees(sums[EP_VIEW_TARGET]),
                                      .correlation = correlation(sums, self->size)};
    }
    for (int64_t a = self->axes; a < result->axes; a++)
        axis[a] = (ep_replicate_axis){NAN, NAN, NAN, NAN, NAN};
}

static int match_target(replicate *self, ep_error *err) {
    const ep_sensitivity *result = self->with->result;
    const ep_fit *target = &result->fit[EP_VIEW_TARGET];
    const ep_grid *grid = self->panel->grid;
    ep_dense cosines = ep_dense_new(&self->pool, ep_min(target->axes, result->axes), self->axes);
    if (ep_comm_check(&grid->all, &self->pool, err))
        return 1;
    ep_dense_multiply(1, ep_dense_t(ep_dense_columns(target->scores, 0, cosines.rows)), self->mix,
                      0, cosines);
    ep_comm_sum(&grid->column, cosines.at, cosines.rows * cosines.columns);
    if (ep_comm_agree(&grid->all, ep_pair_axes(cosines, self->match, err), err))
        return 1;
    for (int64_t a = 0; a < result->axes; a++)
        if (a < cosines.rows && self->match[a] >= 0)
            self->factor[a] =
                copysign(1 / target->radius, ep_dense_row(cosines, a)[self->match[a]]);
        else
            self->match[a] = -1;
    return 0;
}

static void put_on_map(const replicate *self, ep_dense scores, const double *origin, ep_dense map) {
    for (int64_t i = 0; i < map.rows; i++)
        for (int64_t a = 0; a < map.columns; a++) {
            int64_t own = self->match[a];
            ep_dense_row(map, i)[a] =
                own < 0 ? NAN : (ep_dense_row(scores, i)[own] - origin[own]) * self->factor[a];
        }
}

/* Takes a drawn member's own noise out, to first order, and makes up for its missing calls. */
static int place_members(replicate *self, const double *origin, ep_error *err) {
    ep_sensitivity *result = self->with->result;
    const ep_panel *panel = self->panel;
    bool root = ep_grid_is_root(panel->grid);
    const ep_baseline *baseline = self->with->baseline;
    const ep_covariance *sampled = &baseline->mixture.covariance;
    ep_product product = ep_product_new(&sampled->op, self->axes, &self->pool);
    ep_dense x = ep_dense_new(&self->pool, panel->rows, self->axes), scores = product.scores, whole;
    result->balanced = ep_dense_new(&result->pool, root ? panel->member_count : 0, result->axes);
    if (ep_comm_check(&panel->grid->all, &self->pool, err) ||
        ep_comm_check(&panel->grid->all, &result->pool, err))
        return 1;
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t a = 0; a < self->axes; a++)
            ep_dense_row(x, i)[a] = ep_dense_row(self->mix, i)[a] / sampled->terms.root[i];
    if (ep_operator_apply(&sampled->op, EP_SINGLE, x, &product, err))
        return 1;
    for (int64_t i = 0; i < scores.rows; i++)
        for (int64_t a = 0; a < self->axes; a++) {
            double *score = &ep_dense_row(scores, i)[a];
            double called =
                sampled->terms.factor ? 1 : self->with->landmarks->rate[panel->sample[i]];
            *score -= baseline->own_noise[i] * ep_dense_row(self->mix, i)[a];
            *score = called > 0 ? *score / called : NAN;
        }
    if (ep_panel_gather_members(panel, scores, &self->pool, &whole, err))
        return 1;
    put_on_map(self, whole, origin, result->balanced);
    return 0;
}

/* People who do not differ still leave eigenvalues of rounding. */
static int64_t count_axes(const ep_sensitivity *result, ep_dense solution) {
    double least = EP_NULL_SHARE * result->fit[EP_VIEW_SAMPLED].axis[0].eigenvalue;
    int64_t axes = 0;
    while (axes < solution.columns && solution.at[axes] > least)
        axes++;
    return axes;
}

int ep_replicate_measure(const ep_reference_axes *reference, int64_t number, const int64_t *samples,
                         ep_dense solution, ep_error *err) {
    ep_sensitivity *result = reference->result;
    const ep_panel *panel = reference->spans->panel;
    EP_CLEANUP(replicate_free)
    replicate self = {.with = reference,
                      .panel = panel,
                      .size = result->draws.size,
                      .axes = count_axes(result, solution),
                      .values = solution.at};
    self.mix = ep_dense_new(&self.pool, panel->rows, self.axes);
    self.sums = ep_dense_new(&self.pool, self.axes, SUMS);
    self.match = ep_alloc(&self.pool, result->axes, sizeof *self.match);
    self.factor = ep_alloc(&self.pool, result->axes, sizeof *self.factor);
    ep_dense centres = ep_dense_new(&self.pool, panel->dataset->group_count + EP_VIEWS, self.axes);
    if (ep_comm_check(&panel->grid->all, &self.pool, err))
        return 1;
    add_members(&self, samples, ep_dense_rows(solution, 1, self.size));
    if (ep_landmarks_place(reference->landmarks, self.mix, centres, err))
        return 1;
    const double *origin = ep_dense_row(centres, panel->dataset->group_count + EP_VIEW_TARGET);
    if (match_target(&self, err) || (number == 0 && place_members(&self, origin, err)))
        return 1;
    if (!ep_grid_is_root(panel->grid))
        return 0;
    record_axes(&self, result->replicate_axis + number * result->axes);
    put_on_map(&self, centres, origin,
               ep_dense_of(ep_dense_row(result->replicate_centres, number),
                           panel->dataset->group_count, result->axes));
    return 0;
}
