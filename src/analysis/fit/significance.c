/* Each stretch of the genome gives its part y of A u, without the diagonal. Structure is the same
 * all along the genome, so the parts differ by noise alone, and their scatter measures how strong a
 * marker is along this axis. An axis that lives in one stretch scatters by its own size, and never
 * passes. */
#include "analysis/fit/significance.h"

#include "analysis/dataset/genome.h"
#include "analysis/fit/edge.h"
#include "analysis/thresholds.h"
#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* The parts are compared by their scatter, to which rounding adds only its square. */
static const ep_precision PART_PRECISION = 0.02, LENGTH_PRECISION = 1e-4;
/* An axis that rests on fewer people is one outlier's, and would hide the real axes of its size.
 * Among a handful of members, chance makes such axes too. */
static const double ONE_PERSON = 1.6, LEAST_MEMBERS = 10;
/* With fewer, stretches differ by which markers happen to follow the structure. */
enum { LEAST_MARKERS = 8 * EP_STRETCHES };
/* Among fewer markers the first axis is too much of the whole to count in the noise that it is held
 * against. */
enum { HANDFUL = 8 };
static const double TRACY_WIDOM_SD = 1.268;

/* The nearest end of a chromosome, if one is within `reach`. */
static int64_t cut_near(const ep_locus *loci, int64_t count, int64_t wanted, int64_t reach) {
    for (int64_t away = 0; away < reach; away++)
        for (int64_t at = wanted - away; at <= wanted + away; at += ep_max(1, 2 * away))
            if (at > 0 && at < count && loci[at].chromosome != loci[at - 1].chromosome)
                return at;
    return wanted;
}

/* Rank 0. Sets the stretch of each used marker. */
static int cut_genome(const ep_panel *panel, int count, uint8_t *stretch, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_dataset *dataset = panel->dataset;
    int64_t markers = panel->marker_count;
    ep_locus *loci;
    if (ep_genome_order(&dataset->markers, dataset->settings.input.species, panel->used_marker,
                        markers, &scratch, &loci, err))
        return 1;
    for (int64_t b = 0, at = 0; b < count; b++) {
        int64_t end = b + 1 == count
                          ? markers
                          : cut_near(loci, markers, (b + 1) * markers / count, markers / count / 3);
        for (; at < end; at++)
            stretch[loci[at].index] = (uint8_t)b;
    }
    return 0;
}

int ep_stretches_cut(ep_stretches *stretches, const ep_panel *panel, ep_pool *pool, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_comm *all = &panel->grid->all;
    *stretches = (ep_stretches){.count = ep_int(ep_min(EP_STRETCHES, panel->marker_count))};
    stretches->of_column = ep_alloc(pool, panel->columns, sizeof *stretches->of_column);
    uint8_t *stretch = ep_alloc(&scratch, panel->marker_count, sizeof *stretch);
    int failed = ep_pool_check(pool, err) || ep_pool_check(&scratch, err) ||
                 (all->rank == 0 && cut_genome(panel, stretches->count, stretch, err));
    if (ep_comm_agree(all, failed, err))
        return 1;
    ep_comm_bcast(all, stretch, panel->marker_count);
    for (int64_t j = 0; j < panel->columns; j++)
        stretches->of_column[j] = stretch[panel->used[j]];
    for (int64_t used = 0; used < panel->marker_count; used++)
        stretches->share[stretch[used]] += 1 / (double)panel->marker_count;
    return 0;
}

typedef struct {
    const ep_covariance *covariance;
    const ep_stretches *stretches;
    ep_dense vectors, image;
    ep_dense part[EP_STRETCHES]; /* a column for each axis */
    ep_values *squares;
    ep_dense masked, inside, lengths; /* work space: the image and ones within a stretch, and the
                                         rows' squared lengths */
    ep_dense scatter;                 /* a column for each stretch */
    double *variance, *overlap;
    ep_pool pool;
} tester;

static void tester_free(tester *self) {
    ep_pool_free(&self->pool);
}

/* Collective. In a sorted input, all the stretches together take one pass. */
static int multiply_stretch(const tester *self, int b, ep_error *err) {
    const ep_covariance *covariance = self->covariance;
    int64_t first = self->image.rows, end = 0, axes = self->image.columns;
    for (int64_t j = 0; j < self->image.rows; j++) {
        bool inside = self->stretches->of_column[j] == b;
        if (inside)
            memcpy(ep_dense_row(self->masked, j), ep_dense_row(self->image, j),
                   axes * sizeof(double));
        else if (self->inside.at[j] != 0)
            memset(ep_dense_row(self->masked, j), 0, axes * sizeof(double));
        self->inside.at[j] = inside;
        first = inside ? ep_min(first, j) : first;
        end = inside ? j + 1 : end;
    }
    ep_view squares = covariance->view;
    squares.values = self->squares;
    if (ep_view_range_to_samples(&covariance->view, PART_PRECISION, first, end, self->masked,
                                 self->part[b], err) ||
        ep_view_range_to_samples(&squares, LENGTH_PRECISION, first, end, self->inside,
                                 self->lengths, err))
        return 1;
    for (int64_t i = 0; i < self->vectors.rows; i++) {
        double factor = covariance->terms.root[i] *
                        (covariance->terms.factor ? covariance->terms.factor[i] : 1);
        double *y = ep_dense_row(self->part[b], i);
        for (int64_t a = 0; a < axes; a++)
            y[a] =
                factor * (y[a] - factor * self->lengths.at[i] * ep_dense_row(self->vectors, i)[a]);
    }
    return 0;
}

/* Collective. */
static int split_products(tester *self, ep_error *err) {
    const ep_operator *op = &self->covariance->op;
    ep_pool *pool = &self->pool;
    int64_t axes = self->vectors.columns;
    for (int b = 0; b < self->stretches->count; b++)
        self->part[b] = ep_dense_new(pool, op->rows, axes);
    self->squares = ep_view_new_values(self->covariance->view.matrix, pool);
    self->masked = ep_dense_new(pool, op->columns, axes);
    self->inside = ep_dense_new(pool, op->columns, 1);
    self->lengths = ep_dense_new(pool, op->rows, 1);
    self->scatter = ep_dense_new(pool, op->rows, self->stretches->count);
    self->variance = ep_alloc(pool, op->rows, sizeof *self->variance);
    self->overlap = ep_alloc(pool, axes * EP_STRETCHES, sizeof *self->overlap);
    if (ep_comm_check(&op->grid->all, pool, err))
        return 1;
    for (int64_t j = 0; j < op->columns; j++)
        self->squares[j] = ep_values_squared(self->covariance->view.values[j]);
    for (int b = 0; b < self->stretches->count; b++)
        if (multiply_stretch(self, b, err))
            return 1;
    return 0;
}

/* Collective. Sets each stretch's squared distance from its share of the whole, beyond the axes
 * that are set apart. Returns the sum of the noise's variances. */
static double measure_scatter(const tester *self, int64_t a, const ep_axis_test *test,
                              double *squared) {
    const ep_operator *op = &self->covariance->op;
    int count = self->stretches->count;
    double sums[EP_STRETCHES + 1] = {0};
    for (int64_t i = 0; i < op->rows; i++) {
        double whole = 0, *away = ep_dense_row(self->scatter, i);
        for (int b = 0; b < count; b++)
            whole += away[b] = ep_dense_row(self->part[b], i)[a];
        for (int b = 0; b < count; b++) {
            away[b] -= self->stretches->share[b] * whole;
            sums[b] += away[b] * away[b];
        }
        sums[count] += self->variance[i];
    }
    ep_comm_sum(&op->grid->column, sums, count + 1);
    ep_dense overlap = ep_dense_of(self->overlap, self->vectors.columns, count);
    ep_operator_dot(op, self->vectors, self->scatter, overlap);
    for (int64_t other = 0; other < overlap.rows; other++)
        for (int b = 0; test[other].set_apart && b < count; b++)
            sums[b] -= pow(ep_dense_row(overlap, other)[b], 2);
    ep_comm_bcast(&op->grid->all, sums, sizeof sums);
    memcpy(squared, sums, count * sizeof *squared);
    return sums[count];
}

/* Collective. The edge is (sqrt(t) + sqrt(s))^2 for a mean noise t and a marker's strength s. That
 * strength is itself uncertain, by as much as the stretches disagree about it. */
static double p_value(const tester *self, int64_t a, double value, const ep_axis_test *test) {
    const ep_operator *op = &self->covariance->op;
    const double *share = self->stretches->share;
    int count = self->stretches->count;
    double squared[EP_STRETCHES], noise = measure_scatter(self, a, test, squared);
    double strength = 0, freedom = 1, doubt = 0;
    if (count < 2)
        return 1;
    for (int b = 0; b < count; b++) {
        strength += fmax(squared[b], 0) / value;
        freedom -= share[b] * share[b];
    }
    strength /= freedom;
    for (int b = 0; b < count; b++)
        doubt +=
            pow(squared[b] / value / (1 - share[b]) - share[b] * strength, 2) * count / (count - 1);
    double markers = fmax(1e-3, fmin(noise / strength, (double)op->markers));
    if (op->markers < LEAST_MARKERS) {
        markers = fmin(self->stretches->effective_markers, (double)op->markers - test[a].set_apart);
        doubt = 0;
    }
    ep_noise_bulk bulk = ep_noise_bulk_of(self->covariance, self->variance, markers);
    double slope = 1 + sqrt(markers / (double)op->size);
    double spread = hypot(bulk.spread, slope * sqrt(doubt) / TRACY_WIDOM_SD);
    return ep_tracy_widom_tail((value - bulk.edge) / fmax(spread, 1e-12 * value));
}

/* Collective. */
static void count_people(const tester *self, ep_axis_test *test) {
    const ep_operator *op = &self->covariance->op;
    int64_t axes = self->vectors.columns;
    double *largest = self->overlap, *fourth_powers = largest + axes, *far = fourth_powers + axes;
    for (int64_t i = 0; i < self->vectors.rows; i++)
        for (int64_t a = 0; a < axes; a++)
            largest[a] = fmax(largest[a], fabs(ep_dense_row(self->vectors, i)[a]));
    ep_comm_reduce(&op->grid->column, largest, axes, EP_FLOAT64, EP_MAX);
    for (int64_t i = 0; i < self->vectors.rows; i++)
        for (int64_t a = 0; a < axes; a++) {
            double score = ep_dense_row(self->vectors, i)[a];
            fourth_powers[a] += score * score * score * score;
            far[a] += 2 * fabs(score) >= largest[a];
        }
    ep_comm_sum(&op->grid->column, fourth_powers, 2 * axes);
    ep_comm_bcast(&op->grid->all, fourth_powers, 2 * axes * (int64_t)sizeof *fourth_powers);
    for (int64_t a = 0; a < axes; a++)
        test[a] = (ep_axis_test){.people = 1 / fourth_powers[a],
                                 .far = far[a],
                                 .set_apart = 1 / fourth_powers[a] < ONE_PERSON &&
                                              (double)op->size >= LEAST_MEMBERS};
}

int ep_axes_test(const ep_covariance *covariance, const ep_stretches *stretches,
                 const ep_eigen *eigen, int64_t count, ep_noise_model *model, const void *context,
                 ep_axis_test *test, ep_error *err) {
    EP_CLEANUP(tester_free)
    tester self = {.covariance = covariance,
                   .stretches = stretches,
                   .vectors = ep_dense_columns(eigen->vectors, 0, count),
                   .image = ep_dense_columns(eigen->image, 0, count)};
    const ep_grid *grid = covariance->op.grid;
    if (count == 0)
        return 0;
    if (split_products(&self, err))
        return 1;
    count_people(&self, test);
    for (int64_t a = 0; a < count; a++) {
        bool one_person = test[a].set_apart;
        test[a].set_apart =
            a == 0 && covariance->op.markers > 1 && covariance->op.markers < HANDFUL;
        if (a <= 1 || one_person || test[a - 1].set_apart)
            model(context, test, count, self.variance);
        test[a].p_value = p_value(&self, a, eigen->values[a], test);
        ep_comm_bcast(&grid->all, &test[a].p_value, sizeof test->p_value);
        test[a].above_noise = test[a].p_value < ep_threshold.axis_p_value &&
                              (test[a].people >= ep_threshold.axis_people ||
                               test[a].far >= ep_threshold.axis_small_group);
        test[a].set_apart = one_person || test[a].above_noise;
    }
    return 0;
}
