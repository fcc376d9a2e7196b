#include "analysis/diagnosis/axis_checks.h"

#include <math.h>

/* With fewer calls to a marker, the few markers and samples that happen to meet carry every axis.
 */
static const double LEAST_CALLS = 5;

ep_finding *ep_axis_finding(const ep_axis_checks *self, ep_finding_kind kind) {
    for (int64_t i = self->first; i < self->diagnosis->count; i++)
        if (self->diagnosis->finding[i].kind == kind)
            return self->diagnosis->finding + i;
    return NULL;
}

int ep_axis_flag(ep_axis_checks *self, ep_finding_kind kind, double strength, ep_finding **finding,
                 ep_error *err) {
    ep_diagnosis *diagnosis = self->diagnosis;
    if (!*finding) {
        ep_pool *pool = &diagnosis->pool;
        int64_t *axes = ep_alloc(pool, self->fit->axes, sizeof *axes);
        ep_finding *all = ep_grow(pool, diagnosis->finding, diagnosis->count + 1, sizeof *all);
        if (ep_pool_check(pool, err))
            return 1;
        diagnosis->finding = all;
        *finding = all + diagnosis->count++;
        **finding =
            (ep_finding){.kind = kind, .fit = self->name, .axis = axes, .mind = NAN, .geno = NAN};
    }
    ep_finding *flagged = *finding;
    if (flagged->axis_count == 0 || flagged->axis[flagged->axis_count - 1] != self->axis)
        flagged->axis[flagged->axis_count++] = self->axis;
    flagged->strength = fmax(flagged->strength, strength);
    return 0;
}

int ep_axis_flag_sample(ep_axis_checks *self, ep_finding *finding, int64_t sample, ep_error *err) {
    ep_pool *pool = &self->diagnosis->pool;
    int64_t *samples = ep_grow(pool, finding->sample, finding->sample_count + 1, sizeof *samples);
    if (!samples)
        return ep_pool_check(pool, err);
    finding->sample = samples;
    int64_t place = finding->sample_count;
    while (place > 0 && samples[place - 1] > sample)
        place--;
    if (place > 0 && samples[place - 1] == sample)
        return 0;
    for (int64_t i = finding->sample_count++; i > place; i--)
        samples[i] = samples[i - 1];
    samples[place] = sample;
    return 0;
}

/* Rank 0. */
static int start_checks(ep_axis_checks *self, ep_dense loadings, ep_pool *pool, ep_error *err) {
    const ep_panel *panel = self->panel;
    self->sample = ep_alloc(pool, panel->member_count, sizeof *self->sample);
    self->score = ep_alloc(pool, panel->member_count, sizeof *self->score);
    self->share = ep_alloc(pool, panel->member_count, sizeof *self->share);
    if (ep_pool_check(pool, err))
        return 1;
    for (int64_t i = 0, member = 0; i < panel->dataset->sample_count; i++)
        if (panel->selection.standing[i] == EP_MEMBER)
            self->sample[member++] = i;
    return ep_region_search_start(&self->regions, panel->dataset, panel->used_marker, loadings,
                                  pool, err);
}

/* Rank 0. A member's part in the mix is its weight times such a score. */
static void turn_to_axis(ep_axis_checks *self, ep_dense mix, const double *weight) {
    double total = 0;
    for (int64_t i = 0; i < mix.rows; i++) {
        self->score[i] = weight[i] > 0 ? ep_dense_row(mix, i)[self->axis] / weight[i] : 0;
        total += self->share[i] = weight[i] * self->score[i] * self->score[i];
    }
    for (int64_t i = 0; i < mix.rows; i++)
        self->share[i] /= total;
}

/* Collective. The order matters: calls missing from a stretch of markers also look like a region,
 * and a pair of duplicates like outliers. */
static int examine_axis(ep_axis_checks *self, ep_error *err) {
    const ep_grid *grid = self->panel->grid;
    bool found = false;
    if ((1 - self->cleaning->missing_rate) * (double)self->panel->member_count < LEAST_CALLS)
        return 0;
    if (ep_check_relatives(self, &found, err))
        return 1;
    int failed = ep_grid_is_root(grid) && ((!found && ep_check_missingness(self, &found, err)) ||
                                           ep_check_regions(self, &found, err) ||
                                           (!found && ep_check_outliers(self, &found, err)));
    return ep_comm_agree(&grid->all, failed, err);
}

int ep_diagnose(ep_diagnosis *diagnosis, const ep_cleaning *cleaning, const ep_fit *fit,
                const char *name, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = fit->panel;
    const ep_grid *grid = panel->grid;
    bool root = ep_grid_is_root(grid);
    ep_stage stage = ep_log_stage(grid->log, EP_STAGE_DIAGNOSE);
    ep_axis_checks self = {.diagnosis = diagnosis,
                           .cleaning = cleaning,
                           .panel = panel,
                           .fit = fit,
                           .name = name,
                           .first = diagnosis->count};
    ep_dense mix, weight, loadings, missing = ep_dense_new(&scratch, panel->columns, 1);
    for (int64_t j = 0; missing.at && j < panel->columns; j++)
        missing.at[j] = ep_marker_missing(fit->scaling, j);
    if (ep_comm_check(&grid->all, &scratch, err) ||
        ep_panel_gather_members(panel, fit->mix, &scratch, &mix, err) ||
        ep_panel_gather_members(panel, ep_dense_of(fit->weight, panel->rows, 1), &scratch, &weight,
                                err) ||
        ep_panel_gather_markers(panel, fit->loadings, &scratch, &loadings, err) ||
        ep_panel_gather_markers(panel, missing, &scratch, &self.missing, err) ||
        ep_comm_agree(&grid->all, root && start_checks(&self, loadings, &scratch, err), err))
        return 1;
    for (; self.axis < fit->axes; self.axis++) {
        if (root)
            turn_to_axis(&self, mix, weight.at);
        if (examine_axis(&self, err))
            return 1;
    }
    ep_log_stage(grid->log, stage);
    return ep_comm_agree(&grid->all, root && ep_settle_relatives(&self, err), err);
}

void ep_diagnosis_free(ep_diagnosis *diagnosis) {
    ep_pool_free(&diagnosis->pool);
    *diagnosis = (ep_diagnosis){0};
}
