#include "analysis/map/leave_one_out.h"
#include "analysis/map/placement.h"
#include "analysis/map/shrinkage.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "matrix/view.h"

#include <math.h>
#include <string.h>

/* Samples are taken in batches whose sums fit this share of a rank's memory. */
enum { MEMORY_SHARES = 8 };

/* The members, or everyone else, among this rank's rows. */
typedef struct {
    bool members;
    const int32_t *row;
    int64_t count;
} party;

typedef struct {
    const ep_cohort *cohort;
    const ep_fit *fit;
    ep_placer placer;
    ep_summer summer;
    ep_dense scores;             /* the members', without what they owe to being members */
    double *centre_sums;         /* per axis: centre times loading, over all markers */
    ep_dense sums;               /* of one batch */
    ep_dense results;            /* per row of the matrix */
    double *weight;              /* likewise */
    double calls, heterozygotes; /* of this rank's members */
    ep_pool pool;
} mapper;

static void mapper_free(mapper *self) {
    ep_pool_free(&self->pool);
}

/* Collective. Own noise lies beyond a fixed number of axes, so the fit's may leave more. */
static double mean_noise(const ep_cohort *cohort, const ep_fit *fit) {
    double own = 0, left = fit->trace;
    for (int64_t i = 0; i < cohort->rows; i++)
        own += fit->own_noise[i] / (double)cohort->member_count;
    ep_comm_sum(&cohort->grid.column, &own, 1);
    for (int64_t a = 0; a < fit->axes; a++)
        left -= fit->axis[a].eigenvalue;
    return fmax(own, left) / (double)cohort->marker_count;
}

static int mapper_init(mapper *self, const ep_cohort *cohort, const ep_fit *fit, ep_error *err) {
    const ep_matrix *matrix = cohort->matrix;
    ep_pool *pool = &self->pool;
    int64_t axes = fit->axes, width = ep_sums_width(axes);
    int64_t batch = cohort->resources.memory / (MEMORY_SHARES * width * (int64_t)sizeof(double));
    batch = ep_max(1, ep_min(batch, matrix->rows));
    *self = (mapper){.cohort = cohort, .fit = fit, .placer = {axes, cohort->marker_count}};
    self->placer.scale = (ep_map_scale){.radius = fit->radius, .noise = mean_noise(cohort, fit)};
    self->summer = ep_summer_new(&matrix->kernel, axes, batch, pool);
    self->scores = ep_dense_new(pool, cohort->rows, axes);
    self->centre_sums = ep_alloc(pool, axes, sizeof *self->centre_sums);
    self->sums = ep_dense_new(pool, batch, width);
    self->results = ep_dense_new(pool, matrix->rows, ep_result_width(axes));
    self->weight = ep_alloc(pool, matrix->rows, sizeof *self->weight);
    if (ep_comm_check(&cohort->grid.all, pool, err))
        return 1;
    for (int64_t i = 0; i < cohort->rows; i++)
        self->weight[cohort->row[i]] = fit->weight[i];
    if (fit->weighted)
        ep_dense_multiply(1, ep_dense_of(fit->centre, 1, cohort->columns), fit->loadings, 0,
                          ep_dense_of(self->centre_sums, 1, axes));
    ep_comm_sum(&cohort->grid.row, self->centre_sums, axes);
    ep_dense_copy(fit->scores, self->scores);
    return ep_shrinkage_apply(cohort, fit, self->scores, err) ||
           ep_leave_one_out_scale(cohort, fit, self->scores, err);
}

/* The members' scores and own noise stand in for the sums of their dosages. */
static void add_piece(const mapper *self, const ep_tiles *piece, int64_t first, bool members,
                      ep_dense sums) {
    const ep_summer *summer = &self->summer;
    ep_dense_copy(
        ep_dense_rows(self->fit->loadings, first, piece->columns),
        ep_dense_columns(ep_dense_rows(summer->basis, 0, piece->columns), 0, summer->axes));
    for (int64_t j = first; j < first + piece->columns; j++)
        ep_summer_set(summer, j - first, self->cohort->mean[j], self->cohort->scale[j],
                      self->fit->centre[j], false);
    ep_summer_add_calls(summer, piece, piece->columns, sums);
    if (!members)
        ep_summer_add_dosages(summer, *piece, sums);
}

/* Collective. */
static int sum_batch(const mapper *self, party batch, ep_dense sums, ep_error *err) {
    ep_view view = {.matrix = self->cohort->matrix, .rows = batch.row, .row_count = batch.count};
    memset(sums.at, 0, sums.rows * sums.columns * sizeof *sums.at);
    ep_pass pass = {.view = &view, .err = err};
    while (batch.count > 0 && ep_pass_next(&pass))
        for (int64_t done = 0; done < pass.tiles.columns; done += EP_PAIR_COLUMNS) {
            ep_tiles piece = pass.tiles;
            piece.words += done / EP_STRIP * piece.stride;
            piece.columns = ep_min(EP_PAIR_COLUMNS, piece.columns - done);
            add_piece(self, &piece, pass.first + done, batch.members, sums);
        }
    ep_comm_sum(&self->cohort->grid.row, sums.at, sums.rows * sums.columns);
    return ep_pass_end(&pass);
}

/* No score exceeds the radius. With a handful of markers or members, a corrected one could. */
static double within_radius(const mapper *self, double score) {
    return fmax(-self->fit->radius, fmin(score, self->fit->radius));
}

/* A score counts -centre for each missing call, and a sum over the called markers must not. */
static void take_score(const mapper *self, int64_t member, double *sums) {
    const double *called_centre = ep_sums_centre(sums, self->fit->axes);
    sums[EP_SUM_SQUARES] = self->fit->own_noise[member];
    for (int64_t a = 0; a < self->fit->axes; a++)
        sums[EP_SUM_AXES + a] = within_radius(self, ep_dense_row(self->scores, member)[a]) +
                                self->centre_sums[a] - called_centre[a];
}

/* With about as many axes as markers, one missing call can leave the least squares open. A member
 * with most of its calls then keeps the place that the filled calls gave it, and has no errors. */
static void place_member(const mapper *self, int64_t member, double *sums, double *result) {
    int64_t axes = self->fit->axes;
    take_score(self, member, sums);
    ep_place(&self->placer, true, sums, result);
    if (isnan(result[EP_RESULT_AXES]) && 2 * sums[EP_SUM_CALLED] >= (double)self->placer.markers)
        for (int64_t a = 0; a < axes; a++)
            result[EP_RESULT_AXES + a] = sums[EP_SUM_AXES + a] / self->fit->radius;
}

/* Collective. */
static int place_party(mapper *self, party all, ep_error *err) {
    int64_t batches = ep_ceil_div(all.count, self->sums.rows);
    ep_comm_reduce(&self->cohort->grid.all, &batches, 1, MPI_INT64_T, MPI_MAX);
    for (int64_t b = 0; b < batches; b++) {
        int64_t first = ep_min(all.count, b * self->sums.rows);
        party batch = {all.members, all.row + first, ep_min(self->sums.rows, all.count - first)};
        ep_dense sums = ep_dense_rows(self->sums, 0, batch.count);
        if (sum_batch(self, batch, sums, err))
            return 1;
#pragma omp parallel for schedule(static) if (batch.count > EP_PAIR_ROWS)
        for (int64_t i = 0; i < batch.count; i++) {
            double *result = ep_dense_row(self->results, batch.row[i]);
            if (all.members)
                place_member(self, first + i, ep_dense_row(sums, i), result);
            else
                ep_place(&self->placer, false, ep_dense_row(sums, i), result);
        }
        for (int64_t i = 0; all.members && i < batch.count; i++) {
            self->calls += ep_dense_row(sums, i)[EP_SUM_CALLED];
            self->heterozygotes += ep_dense_row(sums, i)[EP_SUM_HETEROZYGOUS];
        }
    }
    return 0;
}

/* Collective. Positions count by their calls, so that a few wild ones do not widen the spread. It
 * is never less than a newcomer's noise alone would give. */
static void measure_members(mapper *self) {
    ep_map_scale *scale = &self->placer.scale;
    enum { WEIGHT, SUM, SQUARES, CALLS, HETEROZYGOTES, TOTALS };
    double total[TOTALS] = {[CALLS] = self->calls, [HETEROZYGOTES] = self->heterozygotes};
    for (int64_t i = 0; i < self->cohort->rows; i++) {
        const double *result = ep_dense_row(self->results, self->cohort->row[i]);
        double weight = self->fit->weight[i] * result[EP_RESULT_CALLED], x = result[EP_RESULT_AXES];
        if (isnan(x))
            continue;
        total[WEIGHT] += weight;
        total[SUM] += weight * x;
        total[SQUARES] += weight * x * x;
    }
    ep_comm_sum(&self->cohort->grid.column, total, TOTALS);
    double variance = total[SQUARES] / total[WEIGHT] - pow(total[SUM] / total[WEIGHT], 2);
    scale->spread = sqrt(fmax(variance, scale->noise / pow(scale->radius, 2)));
    scale->heterozygosity = total[HETEROZYGOTES] / total[CALLS];
}

static int place_everyone(mapper *self, ep_error *err) {
    const ep_cohort *cohort = self->cohort;
    const ep_matrix *matrix = cohort->matrix;
    int32_t *others = ep_alloc(&self->pool, matrix->rows - cohort->rows, sizeof *others);
    if (ep_comm_check(&cohort->grid.all, &self->pool, err) ||
        place_party(self, (party){true, cohort->row, cohort->rows}, err))
        return 1;
    measure_members(self);
    int64_t count = 0;
    for (int32_t row = 0; row < matrix->rows; row++)
        if (cohort->standing[matrix->sample[row]] != EP_MEMBER)
            others[count++] = row;
    return place_party(self, (party){false, others, count}, err);
}

/* Rank 0. */
static void give_role(ep_map *map, const ep_cohort *cohort, int64_t i, double weight) {
    ep_map_entry *entry = &map->entry[i];
    ep_standing standing = cohort->standing[i];
    if (standing == EP_MEMBER && weight == 0)
        standing = EP_WEIGHTLESS;
    entry->fid = cohort->samples.fid.at[i];
    entry->iid = cohort->samples.iid.at[i];
    entry->group =
        cohort->group[i] < cohort->group_count ? cohort->groups.at[cohort->group[i]] : NULL;
    entry->role = standing == EP_MEMBER ? EP_ROLE_MEMBER : EP_ROLE_PLACED;
    entry->reason = ep_standing_reasons[standing].key;
    if (standing == EP_FAILED_MIND)
        ep_map_unplace(map, i, entry->reason);
    else if (standing != EP_MEMBER || 2 * entry->called < cohort->marker_count)
        ep_map_judge(map, i);
}

static int collect(ep_map *map, mapper *self, ep_error *err) {
    const ep_cohort *cohort = self->cohort;
    const ep_grid *grid = &cohort->grid;
    const ep_matrix *matrix = cohort->matrix;
    int64_t count = ep_grid_is_root(grid) ? cohort->sample_count : 0;
    double *weight = ep_alloc(&self->pool, count, sizeof *weight);
    map->scale = self->placer.scale;
    if (ep_comm_check(&grid->all, &self->pool, err) ||
        ep_map_collect(map, grid, self->results, matrix->sample, cohort->sample_count, err))
        return 1;
    int failed =
        grid->my_column == 0 &&
        ep_comm_gatherv(&grid->column, self->weight, matrix->sample, matrix->rows, 1, weight, err);
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;
    for (int64_t i = 0; i < count; i++)
        give_role(map, cohort, i, weight[i]);
    return 0;
}

int ep_map_fit(ep_map *map, const ep_cohort *cohort, const ep_fit *fit, ep_error *err) {
    EP_CLEANUP(mapper_free) mapper self = {0};
    ep_log_stage(cohort->grid.log, EP_STAGE_MAP);
    return mapper_init(&self, cohort, fit, err) || place_everyone(&self, err) ||
           collect(map, &self, err);
}
