#include "analysis/fit/fit.h"
#include "analysis/sensitivity/draws.h"
#include "analysis/sensitivity/influence.h"
#include "analysis/sensitivity/partition.h"
#include "analysis/sensitivity/replicates.h"
#include "analysis/sensitivity/verdicts.h"
#include "base/sizes.h"

/* What the steps share. */
typedef struct {
    const ep_baseline *baseline;
    ep_mixture target;
    ep_spans spans;
    ep_landmarks landmarks;
} study;

static void study_free(study *self) {
    ep_landmarks_free(&self->landmarks);
    ep_spans_free(&self->spans);
    ep_mixture_free(&self->target);
}

static int fit_views(ep_sensitivity *result, study *self, const ep_pca_settings *settings,
                     ep_error *err) {
    const ep_mixture *mixtures[] = {&self->baseline->mixture, &self->target};
    for (int view = 0; view < EP_VIEWS; view++)
        if (ep_fit_mixture(&result->fit[view], self->baseline, mixtures[view], settings, err) ||
            ep_partition_variance(mixtures[view], &result->partition[view], err))
            return 1;
    result->axes = result->fit[EP_VIEW_SAMPLED].axes;
    if (ep_weights_are_as_sampled(self->target.weights, self->target.scaling))
        ep_log_note(self->target.panel->grid->log,
                    "The sample already has the target's mixture, so the two "
                    "views are the same.");
    return ep_fit_review(&result->fit[EP_VIEW_TARGET], settings, err);
}

static int judge_axes(ep_sensitivity *result, study *self, const ep_sensitivity_settings *settings,
                      bool fine, ep_error *err) {
    ep_spans_free(&self->spans);
    return ep_spans_find(&self->spans, self->baseline, &self->target, result->fit, &settings->pca,
                         fine, err) ||
           ep_verdicts_find(result, &self->spans, err);
}

/* Neighbours in the noise are slow to converge, so they are refined only if a verdict needs it. */
static int compare_views(ep_sensitivity *result, study *self,
                         const ep_sensitivity_settings *settings, ep_error *err) {
    const ep_grid *grid = self->target.panel->grid;
    ep_log_stage(grid->log, EP_STAGE_CONTROLS);
    result->axis = ep_alloc(&result->pool, result->axes, sizeof *result->axis);
    if (ep_comm_check(&grid->all, &result->pool, err) ||
        judge_axes(result, self, settings, false, err))
        return 1;
    if (self->spans.rough && ep_verdicts_are_close(result, &grid->all) &&
        judge_axes(result, self, settings, true, err))
        return 1;
    ep_mixture_free(&self->target);
    result->noise_removed = self->spans.noise_removed;
    return ep_influence_find(result, &self->spans, err);
}

/* Among the groups that weigh something, by the centres that the maps show. The fit's own scores
 * would favour small groups, whose noise the weights magnify. */
static void find_ends(ep_sensitivity *result, const ep_panel *panel, int view, int64_t a) {
    const ep_fit *fit = &result->fit[view];
    ep_dense centres = result->centres[view];
    int64_t low = -1, high = -1;
    for (int64_t g = 0; a < fit->axes && g < panel->dataset->group_count; g++) {
        if (fit->weights->group_count[g] == 0)
            continue;
        double centre = ep_dense_row(centres, g)[a];
        low = low < 0 || centre < ep_dense_row(centres, low)[a] ? g : low;
        high = high < 0 || centre > ep_dense_row(centres, high)[a] ? g : high;
    }
    result->axis[a].low_group[view] = low == high ? -1 : low;
    result->axis[a].high_group[view] = low == high ? -1 : high;
}

static int place_groups(ep_sensitivity *result, const ep_landmarks *landmarks, int view,
                        ep_error *err) {
    const ep_panel *panel = landmarks->panel;
    const ep_fit *fit = &result->fit[view];
    int64_t groups = panel->dataset->group_count;
    ep_dense scores = ep_dense_new(&result->pool, groups + EP_VIEWS, fit->axes);
    ep_dense centres = result->centres[view] = ep_dense_new(&result->pool, groups, result->axes);
    if (ep_comm_check(&panel->grid->all, &result->pool, err) ||
        ep_landmarks_place(landmarks, fit->mix, scores, err))
        return 1;
    for (int64_t a = 0; a < result->axes; a++) {
        double origin = a < fit->axes ? ep_dense_row(scores, groups + view)[a] : 0;
        for (int64_t g = 0; g < groups; g++)
            ep_dense_row(centres, g)[a] =
                a < fit->axes ? (ep_dense_row(scores, g)[a] - origin) / fit->radius : NAN;
        find_ends(result, panel, view, a);
    }
    return 0;
}

static void align_signs(ep_sensitivity *result, const ep_panel *panel) {
    ep_dense sampled = result->fit[EP_VIEW_SAMPLED].loadings;
    ep_dense target = result->fit[EP_VIEW_TARGET].loadings;
    for (int64_t a = 0; a < result->axes; a++) {
        double cosine = 0;
        for (int64_t j = 0; a < target.columns && j < target.rows; j++)
            cosine += ep_dense_row(sampled, j)[a] * ep_dense_row(target, j)[a];
        ep_comm_sum(&panel->grid->row, &cosine, 1);
        result->axis[a].target_sign = cosine < 0 ? -1 : 1;
    }
}

int ep_sensitivity_run(ep_sensitivity *result, const ep_baseline *baseline,
                       const ep_weights *target, const ep_sensitivity_settings *settings,
                       ep_error *err) {
    EP_CLEANUP(study_free) study self = {.baseline = baseline};
    const ep_panel *panel = baseline->mixture.panel;
    result->replicates = settings->replicates;
    if (ep_draws_init(&result->draws, panel->dataset, target, settings->per_group, settings->seed,
                      err) ||
        ep_mixture_init(&self.target, panel, baseline->mixture.scaling, target, err) ||
        fit_views(result, &self, &settings->pca, err) ||
        compare_views(result, &self, settings, err))
        return 1;
    align_signs(result, panel);

    ep_log_stage(panel->grid->log, EP_STAGE_REPLICATES);
    ep_reference_axes reference = {result, &self.spans, &self.landmarks, baseline};
    return ep_landmarks_find(&self.landmarks, baseline, settings->kinship, result->fit, err) ||
           place_groups(result, &self.landmarks, EP_VIEW_SAMPLED, err) ||
           place_groups(result, &self.landmarks, EP_VIEW_TARGET, err) ||
           ep_replicates_run(&reference, settings, err);
}

void ep_sensitivity_free(ep_sensitivity *result) {
    for (int view = 0; view < EP_VIEWS; view++)
        ep_fit_free(&result->fit[view]);
    ep_draws_free(&result->draws);
    ep_pool_free(&result->pool);
    *result = (ep_sensitivity){0};
}
