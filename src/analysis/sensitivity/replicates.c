#include "analysis/sensitivity/replicates.h"

#include "analysis/fit/fit.h"
#include "analysis/sensitivity/fingerprint.h"
#include "analysis/sensitivity/sensitivity_cost.h"
#include "analysis/sensitivity/spread.h"
#include "base/plural.h"
#include "base/sizes.h"
#include "format/saved.h"

typedef struct {
    const ep_reference_axes *reference;
    const ep_sensitivity_settings *settings;
    ep_sensitivity *result;
    const ep_panel *panel;
    const ep_comm *all;
    ep_team_settings plan;
    ep_teams teams;
    ep_saved saved;   /* open on rank 0, if there is a file */
    int64_t *samples; /* a draw for each team */
    ep_dense solution;
    int64_t done;
    ep_pool pool;
} batch;

static void batch_free(batch *self) {
    ep_teams_free(&self->teams);
    ep_saved_close(&self->saved);
    ep_pool_free(&self->pool);
}

/* Resumed replicates count too, so that a resumed run takes the same way as a whole one. */
static int64_t mark_drawn(const ep_sensitivity *result, int64_t members, int64_t *samples,
                          bool *drawn) {
    int64_t count = 0;
    for (int64_t r = 0; r < result->replicates && count < members; r++) {
        ep_draws_make(&result->draws, r, samples);
        for (int64_t i = 0; i < result->draws.size; i++) {
            count += !drawn[samples[i]];
            drawn[samples[i]] = true;
        }
    }
    return count;
}

static int make_plan(batch *self, ep_error *err) {
    ep_sensitivity *result = self->result;
    const ep_panel *panel = self->panel;
    bool *drawn = ep_alloc(&self->pool, panel->dataset->sample_count, sizeof *drawn);
    int64_t *samples = ep_alloc(&self->pool, result->draws.size, sizeof *samples);
    if (ep_comm_check(self->all, &self->pool, err))
        return 1;
    int64_t fullest[] = {panel->matrix->rows, panel->columns};
    ep_comm_reduce(self->all, fullest, EP_COUNT(fullest), EP_INT64, EP_MAX);
    ep_job job = {
        .samples = panel->dataset->sample_count,
        .members = panel->member_count,
        .groups = panel->dataset->group_count,
        .used = panel->marker_count,
        .dosages = panel->matrix->dosages,
        .draw = result->draws.size,
        .drawn = mark_drawn(result, result->fit[EP_VIEW_TARGET].weights->count, samples, drawn),
        .pca = self->settings->pca,
        .sensitivity = *self->settings,
        .resources = panel->dataset->resources,
        .grid_rows = panel->grid->rows,
        .grid_columns = panel->grid->columns,
        .rows = fullest[0],
        .used_columns = fullest[1]};
    result->cost = ep_plan_teams(&job, (double)ep_memory_left_on_all(self->all), &self->plan);
    self->plan.axes = result->axes;
    self->plan.shared = result->cost.shared ? drawn : NULL;
    if (self->settings->teams > result->cost.teams)
        ep_log_note(self->all->log,
                    "The replicates ran on %d team%s, not %s: each needs a rank and a replicate.",
                    result->cost.teams, ep_plural(result->cost.teams),
                    ep_count_text(self->settings->teams).text);
    return 0;
}

static int make_room(batch *self, ep_error *err) {
    ep_sensitivity *result = self->result;
    int64_t kept = self->all->rank == 0 ? result->replicates : 0, size = result->draws.size;
    self->samples = ep_alloc(&self->pool, self->plan.count * size, sizeof *self->samples);
    self->solution = ep_dense_new(&self->pool, 1 + size, result->axes);
    result->replicate_axis =
        ep_alloc(&result->pool, kept * result->axes, sizeof *result->replicate_axis);
    result->replicate_centres =
        ep_dense_new(&result->pool, kept, self->panel->dataset->group_count * result->axes);
    return ep_comm_check(self->all, &self->pool, err) ||
           ep_comm_check(self->all, &result->pool, err);
}

static int resume(batch *self, ep_error *err) {
    ep_sensitivity *result = self->result;
    ep_saved_key key = {.size = result->draws.size, .axes = result->axes};
    bool root = self->all->rank == 0;
    if (ep_fingerprint_run(self->panel, result->fit->scaling, &result->draws, &self->settings->pca,
                           &key.fingerprint, err) ||
        ep_comm_agree(
            self->all,
            root && ep_saved_open(&self->saved, self->settings->saved, key, self->all->log, err),
            err))
        return 1;
    for (; self->done < result->replicates; self->done++) {
        bool found = false;
        ep_draws_make(&result->draws, self->done, self->samples);
        uint64_t draw = ep_fingerprint_draw(self->samples, key.size);
        int failed = root && ep_saved_read(&self->saved, draw, self->solution, &found, err);
        if (ep_comm_agree(self->all, failed, err))
            return 1;
        ep_comm_bcast(self->all, &found, sizeof found);
        if (!found)
            break;
        ep_comm_bcast(self->all, self->solution.at,
                      (1 + key.size) * key.axes * (int64_t)sizeof *self->solution.at);
        if (ep_replicate_measure(self->reference, self->done, self->samples, self->solution, err))
            return 1;
    }
    result->resumed = self->done;
    return 0;
}

/* The solver's own progress would hide the count of replicates. */
static int solve_quietly(batch *self, int active, ep_error *err) {
    ep_log *log = self->all->log;
    bool silent = log->silent;
    log->silent = true;
    int failed = ep_teams_solve(&self->teams, self->samples, active, err);
    log->silent = silent;
    return failed;
}

/* One replicate for each team. They are saved and measured in order, so that neither the file nor
 * the result depends on the teams. */
static int solve_round(batch *self, ep_error *err) {
    const ep_sensitivity *result = self->result;
    int64_t size = result->draws.size;
    int active = ep_int(ep_min(self->plan.count, result->replicates - self->done));
    ep_log_progress(self->all->log, "replicate %s of %s", ep_count_text(self->done + 1).text,
                    ep_count_text(result->replicates).text);
    for (int team = 0; team < active; team++)
        ep_draws_make(&result->draws, self->done + team, self->samples + team * size);
    if (solve_quietly(self, active, err))
        return 1;
    for (int team = 0; team < active; team++, self->done++) {
        const int64_t *samples = self->samples + team * size;
        ep_teams_share(&self->teams, team, self->solution);
        int failed =
            self->saved.stream &&
            ep_saved_append(&self->saved, ep_fingerprint_draw(samples, size), self->solution, err);
        if (ep_comm_agree(self->all, failed, err) ||
            ep_replicate_measure(self->reference, self->done, samples, self->solution, err))
            return 1;
    }
    return 0;
}

/* Collective. Under pairwise comparison, tells the teams what to take off each sample's diagonal.
 */
static int plan_pairwise(batch *self, ep_error *err) {
    const ep_baseline *baseline = self->reference->baseline;
    const ep_panel *panel = self->panel;
    const ep_pairwise *pairwise = &baseline->mixture.scaling->pairwise;
    if (!pairwise->rate)
        return 0;
    double *excess = ep_alloc(&self->pool, panel->dataset->sample_count, sizeof *excess);
    if (ep_comm_check(self->all, &self->pool, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        excess[panel->sample[i]] = ep_excess_noise(baseline, i);
    ep_comm_sum(&panel->grid->column, excess, panel->dataset->sample_count);
    self->plan.pairwise = pairwise;
    self->plan.excess = excess;
    return 0;
}

static int solve_rest(batch *self, ep_error *err) {
    if (self->done == self->result->replicates)
        return 0;
    if (plan_pairwise(self, err) ||
        ep_teams_init(&self->teams, &self->reference->baseline->mixture.covariance.view,
                      &self->plan, err))
        return 1;
    while (self->done < self->result->replicates)
        if (solve_round(self, err))
            return 1;
    self->result->replicate_solver = self->teams.used;
    ep_comm_bcast(self->all, &self->result->replicate_solver, sizeof(ep_solver));
    return 0;
}

/* `first` is a figure of an axis of the first replicate. */
static ep_spread spread_over(const ep_sensitivity *result, const double *first, double *work) {
    int64_t stride = result->axes * (int64_t)(sizeof(ep_replicate_axis) / sizeof(double));
    return ep_spread_of(ep_dense_of(first, result->replicates, stride), 0, work);
}

/* Rank 0. */
static int find_spreads(ep_sensitivity *result, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    double *work = ep_alloc(&scratch, result->replicates, sizeof *work);
    result->centre_spread =
        ep_alloc(&result->pool, result->replicate_centres.columns, sizeof *result->centre_spread);
    if (ep_pool_check(&scratch, err) || ep_pool_check(&result->pool, err))
        return 1;
    for (int64_t a = 0; a < result->axes; a++) {
        ep_stability *axis = &result->axis[a];
        const ep_replicate_axis *first = &result->replicate_axis[a];
        axis->replicate_eigenvalue = spread_over(result, &first->eigenvalue, work);
        axis->replicate_strength = spread_over(result, &first->strength, work);
        axis->replicate_angle = spread_over(result, &first->angle, work);
        axis->replicate_correlation = spread_over(result, &first->correlation, work);
        axis->views_agree = axis->replicate_correlation.median >= ep_threshold.agreeing_correlation;
    }
    for (int64_t i = 0; i < result->replicate_centres.columns; i++)
        result->centre_spread[i] = ep_spread_of(result->replicate_centres, i, work);
    return 0;
}

int ep_replicates_run(const ep_reference_axes *reference, const ep_sensitivity_settings *settings,
                      ep_error *err) {
    const ep_panel *panel = reference->spans->panel;
    EP_CLEANUP(batch_free)
    batch self = {.reference = reference,
                  .settings = settings,
                  .result = reference->result,
                  .panel = panel,
                  .all = &panel->grid->all};
    return make_plan(&self, err) || make_room(&self, err) ||
           (settings->saved && resume(&self, err)) || solve_rest(&self, err) ||
           ep_comm_agree(self.all, self.all->rank == 0 && find_spreads(self.result, err), err);
}
