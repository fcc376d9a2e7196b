#include "analysis/fit/cost.h"
#include "analysis/map/leave_one_out.h"
#include "analysis/map/placement.h"
#include "analysis/map/relatives.h"
#include "analysis/map/shrinkage.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "matrix/view.h"

#include <math.h>
#include <string.h>

/* Samples are taken in batches whose sums fit this share of the memory. If less is left, they take
 * half of that, but no less than so many bytes. */
enum { MEMORY_SHARES = 8, LEAST_BATCH_BYTES = 2 << 20 };
enum { THREADED_FROM_SUMS = 1 << 16 };

static int64_t batch_rows(int64_t rows, int64_t axes, double memory, double left) {
    double bytes = fmax(LEAST_BATCH_BYTES, fmin(memory / MEMORY_SHARES, left / 2));
    return ep_max(1, ep_min(rows, (int64_t)(bytes / ep_words((double)ep_sums_width(axes) + 2))));
}

/* The members, or everyone else, among this rank's rows. */
typedef struct {
    bool members;
    const int32_t *row;
    int64_t count;
} party;

typedef struct {
    const ep_panel *panel;
    const ep_fit *fit;
    ep_placer placer;
    ep_summer summer;
    ep_dense correction; /* takes off the members' sums what they owe to being members */
    ep_shared_noise shared;
    ep_dense solved;     /* the members' scores under pairwise comparison; else without rows */
    double *centre_sums; /* per axis: centre times loading, over all markers */
    ep_dense sums;       /* of one batch */
    ep_dense results;    /* per row of the matrix */
    double calls, heterozygotes; /* of this rank's members */
    ep_pool pool;
} mapper;

static void mapper_free(mapper *self) {
    ep_pool_free(&self->pool);
}

/* Collective. Own noise lies beyond a fixed number of axes, so the fit's may leave more. */
static double mean_noise(const ep_panel *panel, const ep_fit *fit) {
    const double *rate = fit->scaling->pairwise.rate;
    double own = 0, left = fit->trace, calls = 0;
    for (int64_t i = 0; i < panel->rows; i++)
        own += fit->own_noise[i] / fit->stretch[i];
    ep_comm_sum(&panel->grid->column, &own, 1);
    for (int64_t i = 0; i < panel->dataset->sample_count; i++)
        if (panel->selection.standing[i] == EP_MEMBER)
            calls += (rate ? rate[i] : 1) * (double)panel->marker_count;
    for (int64_t a = 0; a < fit->axes; a++)
        left -= fit->axis[a].eigenvalue;
    /* Sparse members raise the trace by one over the mean call rate. */
    double rates = calls / (double)panel->marker_count / (double)panel->member_count;
    return fmax(own / calls, left * rates / (double)panel->marker_count);
}

static int mapper_init(mapper *self, const ep_panel *panel, const ep_fit *fit,
                       const ep_kinship *kinship, ep_error *err) {
    const ep_matrix *matrix = panel->matrix;
    ep_pool *pool = &self->pool;
    int64_t axes = fit->axes;
    *self = (mapper){
        .panel = panel, .fit = fit, .placer = {.axes = axes, .markers = panel->marker_count}};
    self->placer.scale = (ep_map_scale){.radius = fit->radius, .noise = mean_noise(panel, fit)};
    for (int64_t a = 0; fit->scaling->pairwise.rate && a < axes; a++)
        self->placer.leading = fit->axis[a].above_noise ? a + 1 : self->placer.leading;
    self->correction = ep_dense_new(pool, panel->rows, axes);
    self->centre_sums = ep_alloc(pool, axes, sizeof *self->centre_sums);
    self->results = ep_dense_new(pool, matrix->rows, ep_result_width(axes));
    if (ep_comm_check(&panel->grid->all, pool, err))
        return 1;
    if (fit->weighted)
        ep_dense_multiply(1, ep_dense_of(fit->centre, 1, panel->columns), fit->loadings, 0,
                          ep_dense_of(self->centre_sums, 1, axes));
    ep_comm_sum(&panel->grid->row, self->centre_sums, axes);
    return ep_shrinkage_apply(fit, self->correction, err) ||
           ep_leave_one_out_scale(fit, self->correction, err) ||
           (kinship &&
            ep_shared_noise_find(&self->shared, panel, kinship, self->correction, pool, err));
}

/* Collective. */
static int make_batch(mapper *self, ep_error *err) {
    const ep_panel *panel = self->panel;
    const ep_kernel *kernel = &panel->matrix->kernel;
    int64_t axes = self->fit->axes;
    double left =
        (double)ep_memory_left_on_all(&panel->grid->all) - ep_summer_bytes(axes, kernel->threads);
    int64_t rows =
        batch_rows(panel->matrix->rows, axes, (double)panel->dataset->resources.memory, left);
    self->summer = ep_summer_new(kernel, axes, rows, &self->pool);
    self->sums = ep_dense_new(&self->pool, rows, ep_sums_width(axes));
    ep_placer_prepare(&self->placer, &self->pool);
    return ep_comm_check(&panel->grid->all, &self->pool, err);
}

/* Collective. The members' scores and own noise stand in for the sums of their dosages, unless call
 * patterns have weighed the scores. */
static int sum_batch(const mapper *self, party batch, ep_dense sums, ep_error *err) {
    const ep_fit *fit = self->fit;
    ep_view view = {.matrix = fit->panel->matrix, .rows = batch.row, .row_count = batch.count};
    ep_marker_axes axes = {fit->mean, fit->scale, fit->centre, fit->loadings};
    return ep_view_call_sums(&view, &self->summer, &axes,
                             !batch.members || fit->scaling->pairwise.pattern, sums, err);
}

/* No score of those who weigh something exceeds the radius. With a handful of markers or members, a
 * corrected one could. */
static double within_radius(const mapper *self, int64_t member, double score) {
    if (self->fit->weight[member] == 0)
        return score;
    return fmax(-self->fit->radius, fmin(score, self->fit->radius));
}

/* A score counts -centre for each missing call, and a sum over the called markers must not. */
static void take_score(const mapper *self, int64_t member, double *sums, double *solved) {
    const ep_fit *fit = self->fit;
    const double *called_centre = ep_sums_centre(sums, fit->axes);
    sums[EP_SUM_SQUARES] = fit->own_noise[member] / fit->stretch[member];
    for (int64_t a = 0; a < fit->axes; a++) {
        double sum = fit->scaling->pairwise.pattern
                         ? sums[EP_SUM_AXES + a]
                         : ep_dense_row(fit->scores, member)[a] / fit->factor[member];
        if (solved)
            solved[a] = sum;
        sums[EP_SUM_AXES + a] =
            within_radius(self, member, sum + ep_dense_row(self->correction, member)[a]) +
            self->centre_sums[a] - called_centre[a];
    }
}

static void place_other(const mapper *self, int32_t row, double *sums, double *result) {
    int32_t place = self->shared.place ? self->shared.place[self->panel->matrix->sample[row]] : -1;
    double rate = sums[EP_SUM_CALLED] / (double)self->placer.markers;
    for (int64_t a = 0; place >= 0 && a < self->fit->axes; a++)
        sums[EP_SUM_AXES + a] += rate * ep_dense_row(self->shared.correction, place)[a];
    ep_place(&self->placer, false, sums, result, NULL);
}

/* With about as many axes as markers, one missing call can leave the least squares open. A member
 * with most of its calls then keeps the place that the filled calls gave it, and has no errors. */
static void place_member(const mapper *self, int64_t member, double *sums, double *result) {
    int64_t axes = self->fit->axes;
    double *solved = self->solved.rows > 0 ? ep_dense_row(self->solved, member) : NULL;
    take_score(self, member, sums, solved);
    ep_place(&self->placer, true, sums, result, solved);
    if (isnan(result[EP_RESULT_AXES]) && 2 * sums[EP_SUM_CALLED] >= (double)self->placer.markers)
        for (int64_t a = 0; a < axes; a++)
            result[EP_RESULT_AXES + a] = sums[EP_SUM_AXES + a] / self->fit->radius;
}

/* Collective. */
static int place_party(mapper *self, party all, ep_error *err) {
    int64_t batches = ep_ceil_div(all.count, self->sums.rows);
    ep_comm_reduce(&self->panel->grid->all, &batches, 1, EP_INT64, EP_MAX);
    for (int64_t b = 0; b < batches; b++) {
        int64_t first = ep_min(all.count, b * self->sums.rows);
        party batch = {all.members, all.row + first, ep_min(self->sums.rows, all.count - first)};
        ep_dense sums = ep_dense_rows(self->sums, 0, batch.count);
        if (sum_batch(self, batch, sums, err))
            return 1;
#pragma omp parallel for schedule(static) if (batch.count * sums.columns > THREADED_FROM_SUMS)
        for (int64_t i = 0; i < batch.count; i++) {
            double *result = ep_dense_row(self->results, batch.row[i]);
            if (all.members)
                place_member(self, first + i, ep_dense_row(sums, i), result);
            else
                place_other(self, batch.row[i], ep_dense_row(sums, i), result);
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
    for (int64_t i = 0; i < self->panel->rows; i++) {
        const double *result = ep_dense_row(self->results, self->panel->row[i]);
        double weight = self->fit->weight[i] * result[EP_RESULT_CALLED], x = result[EP_RESULT_AXES];
        if (isnan(x))
            continue;
        total[WEIGHT] += weight;
        total[SUM] += weight * x;
        total[SQUARES] += weight * x * x;
    }
    ep_comm_sum(&self->panel->grid->column, total, TOTALS);
    double variance = total[SQUARES] / total[WEIGHT] - pow(total[SUM] / total[WEIGHT], 2);
    scale->spread = sqrt(fmax(variance, scale->noise / pow(scale->radius, 2)));
    scale->heterozygosity = total[HETEROZYGOTES] / total[CALLS];
}

static int place_everyone(mapper *self, ep_error *err) {
    const ep_panel *panel = self->panel;
    const ep_matrix *matrix = panel->matrix;
    int32_t *others = ep_alloc(&self->pool, matrix->rows - panel->rows, sizeof *others);
    if (ep_comm_check(&panel->grid->all, &self->pool, err) ||
        place_party(self, (party){true, panel->row, panel->rows}, err))
        return 1;
    measure_members(self);
    int64_t count = 0;
    for (int32_t row = 0; row < matrix->rows; row++)
        if (panel->selection.standing[matrix->sample[row]] != EP_MEMBER)
            others[count++] = row;
    return place_party(self, (party){false, others, count}, err);
}

/* Rank 0. */
static void give_role(ep_map *map, const ep_fit *fit, int64_t i) {
    const ep_panel *panel = fit->panel;
    ep_map_entry *entry = &map->entry[i];
    ep_standing standing = fit->weights->standing[i];
    entry->fid = panel->dataset->samples.fid.at[i];
    entry->iid = panel->dataset->samples.iid.at[i];
    entry->group = panel->dataset->group[i] < panel->dataset->group_count
                       ? panel->dataset->groups.at[panel->dataset->group[i]]
                       : NULL;
    entry->role = standing == EP_MEMBER ? EP_ROLE_MEMBER : EP_ROLE_PLACED;
    entry->reason = ep_standing_reasons[standing].key;
    if (standing == EP_FAILED_MIND)
        ep_map_unplace(map, i, entry->reason);
    else if (standing != EP_MEMBER || 2 * entry->called < panel->marker_count)
        ep_map_judge(map, i);
}

int ep_map_fit(ep_map *map, const ep_fit *fit, const ep_kinship *kinship, ep_error *err) {
    EP_CLEANUP(mapper_free) mapper self = {0};
    const ep_panel *panel = fit->panel;
    ep_log_stage(panel->grid->log, EP_STAGE_MAP);
    bool pairwise = fit->scaling->pairwise.rate;
    map->scores = pairwise ? ep_dense_new(&map->pool, panel->rows, fit->axes) : fit->scores;
    if (ep_comm_check(&panel->grid->all, &map->pool, err) ||
        mapper_init(&self, panel, fit, kinship, err))
        return 1;
    self.solved = ep_dense_rows(map->scores, 0, pairwise ? panel->rows : 0);
    if (make_batch(&self, err) || place_everyone(&self, err))
        return 1;
    ep_release(&self.pool, self.sums.at);
    if (ep_map_collect(map, panel->grid, self.results, panel->matrix->sample,
                       panel->dataset->sample_count, err))
        return 1;
    map->scale = self.placer.scale;
    for (int64_t i = 0; i < map->count; i++)
        give_role(map, fit, i);
    return 0;
}

ep_demand ep_map_demand(const ep_job *job, double room) {
    int64_t axes = ep_job_axes(job);
    double k = (double)axes, rows = (double)job->rows, members = ep_member_rows(job);
    double width = (double)ep_sums_width(axes), result = (double)ep_result_width(axes);
    double map = ep_map_bytes(job->samples, axes) + !job->complete * ep_words(k * members);
    double relatives = ep_step_is_asked(&job->cleaning, job->cleaning.kinship) * (k + 1) *
                       (double)job->samples / 2;
    double held = ep_words((2 - job->complete) * k * members + (result + 1) * rows + relatives);
    double scaling = (double)job->used_columns * (2 * sizeof(ep_values) + ep_words(1)) +
                     ep_words((k + 1) * members);
    double tools = ep_summer_bytes(axes, job->resources.threads);
    double batch =
        (double)batch_rows(job->rows, axes, (double)job->resources.memory, room - held - tools);
    double placing = tools + fmax(ep_words(batch * (width + 2)),
                                  map + ep_words((double)job->samples * result + 2 * batch));
    double batches = ceil(rows / batch);
    return (ep_demand){.kept = map,
                       .passing = held + fmax(scaling, placing) - map,
                       .seconds = ep_job_pass_seconds(job, 2) + ep_placing_seconds(job, batches),
                       .passes = 2 + batches,
                       .traffic = ep_words(rows * width) * (job->grid_columns > 1)};
}
