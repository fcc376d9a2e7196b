#include "analysis/clean/cleaning.h"

#include "analysis/clean/filters.h"
#include "analysis/clean/local_axes.h"
#include "analysis/clean/prune.h"
#include "analysis/clean/relatives.h"
#include "analysis/fit/start.h"
#include "analysis/thresholds.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* As in smartpca. */
enum { MOST_REFITS = 5 };

/* Collective. Makes the panel and the scaling those of the selection as it now stands. */
static int lay_out(ep_cleaning *self, ep_dataset *dataset, ep_error *err) {
    ep_panel_free(&self->panel);
    return ep_selection_check(&self->selection, err) ||
           (!ep_cleaning_keeps_markers(&self->settings) &&
            ep_dataset_compact(dataset, self->selection.fate, err)) ||
           ep_panel_make(&self->panel, &self->selection, err) ||
           ep_scaling_make(&self->scaling, &self->panel, self->settings.scale, err);
}

/* Collective. */
static int weigh(ep_cleaning *self, const ep_target *target, ep_error *err) {
    ep_selection *selection = &self->selection;
    ep_weights_free(&self->weights);
    if (ep_weights_make(&self->weights, selection, target, err))
        return 1;
    if (self->settings.compares_mixtures || self->weights.count == selection->member_count)
        return 0;
    memcpy(selection->standing, self->weights.standing, self->dataset->sample_count);
    ep_selection_count(selection);
    ep_weights_free(&self->weights);
    return ep_weights_make(&self->weights, selection, target, err);
}

static ep_limit or_default(ep_limit asked, bool defaults, double value) {
    return asked.set || asked.off || !defaults ? asked : (ep_limit){.set = true, .value = value};
}

/* Collective. */
static void choose_steps(ep_cleaning *self) {
    const ep_cleaning_settings *asked = &self->settings;
    int64_t varying = 0;
    for (int64_t j = 0; j < self->scaling.columns; j++)
        varying += ep_marker_varies(self->scaling.moments[j]);
    ep_comm_reduce(&self->panel.grid->row, &varying, 1, EP_INT64, EP_SUM);
    bool few = asked->automatic && (double)varying < ep_threshold.least_markers_to_clean;
    bool defaults = asked->automatic && !few, likelihoods = self->dataset->information;
    /* A handful of members have no marker with many copies. */
    double copies =
        fmin(ep_threshold.minor_allele_copies, floor((double)self->selection.member_count / 2));
    self->applied = (ep_cleaning_steps){
        .maf = or_default(asked->maf, defaults, ep_threshold.minor_allele_frequency),
        .mac = or_default(asked->mac, defaults, copies),
        .kinship = or_default(asked->kinship, defaults && !likelihoods, ep_threshold.kinship),
        .prune = asked->prune,
        .drops_local_axes =
            asked->local_axes == EP_STEP_DEFAULT ? defaults : asked->local_axes == EP_STEP_ON,
        .pairwise = asked->pairwise == EP_STEP_DEFAULT ? asked->automatic || likelihoods
                                                       : asked->pairwise == EP_STEP_ON,
        .few_markers = few};
    bool tells_ld = (double)self->selection.member_count >= ep_threshold.least_members_to_prune;
    self->applied.prune.r2 = or_default(asked->prune.r2, defaults && tells_ld, ep_threshold.ld_r2);
    if (few)
        ep_log_note(self->panel.grid->log,
                    "With only %s varying markers, LD and kinship cannot be told, so cleaning "
                    "treated only the missing calls.",
                    ep_count_text(varying).text);
}

/* Collective. Who is sparse is then judged anew, at the markers that are left. */
static int drop_poorly_called_markers(ep_cleaning *self, ep_dataset *dataset,
                                      const ep_target *target, ep_error *err) {
    ep_selection *selection = &self->selection;
    ep_filter_geno(selection, &self->scaling, self->settings.geno);
    if (selection->marker_fates[EP_FAILED_GENO] == 0)
        return 0;
    if (lay_out(self, dataset, err))
        return 1;
    if (!self->settings.automatic)
        return 0;
    /* As many members as before need not be the same ones. */
    ep_scaling_free(&self->scaling);
    return ep_filter_sparse_again(selection, &self->panel, self->missing, err) ||
           weigh(self, target, err) || lay_out(self, dataset, err);
}

/* Collective. */
static int set_aside_relatives(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
                               ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_comm *all = &dataset->grid.all;
    ep_relatives choice;
    ep_log_stage(all->log, EP_STAGE_KINSHIP);
    self->kinship = ep_alloc(&self->pool, 1, sizeof *self->kinship);
    if (ep_comm_check(all, &self->pool, err) ||
        ep_kinship_find(self->kinship, &self->panel, self->applied.kinship.value, err) ||
        ep_comm_agree(all, ep_relatives_choose(&choice, self->kinship, &scratch, err), err))
        return 1;
    ep_log_stage(all->log, EP_STAGE_SELECT);
    self->applied.families = choice.families;
    if (choice.families)
        ep_log_note(all->log,
                    "%s of the %s candidates would have gone as relatives, so families are the "
                    "structure here: only duplicates were set aside.",
                    ep_count_text(choice.avoided).text,
                    ep_count_text(self->panel.member_count).text);
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (choice.placed[i])
            self->selection.standing[i] = EP_RELATIVE;
    ep_selection_count(&self->selection);
    if (choice.count > 0 && (weigh(self, target, err) || lay_out(self, dataset, err)))
        return 1;
    ep_log_stage(all->log, EP_STAGE_KINSHIP);
    if (ep_kinship_add_outsiders(self->kinship, &self->panel, self->applied.kinship.value, err))
        return 1;
    ep_log_stage(all->log, EP_STAGE_SELECT);
    return 0;
}

/* Collective. */
static int prune(ep_cleaning *self, ep_error *err) {
    EP_CLEANUP(ep_structure_free) ep_structure structure = {0};
    ep_selection *selection = &self->selection;
    ep_log *log = self->panel.grid->log;
    if (ep_selection_check(selection, err))
        return 1;
    ep_log_stage(log, EP_STAGE_PRUNE);
    if (!self->settings.automatic)
        return ep_prune(selection, &self->panel, &self->applied.prune, err);
    if (ep_structure_find(&structure, &self->panel, selection, err))
        return 1;
    ep_log_stage(log, EP_STAGE_PRUNE);
    return (self->applied.drops_local_axes && ep_drop_strong_regions(self, &structure, err)) ||
           ep_selection_check(selection, err) ||
           ep_prune_beyond(selection, &self->panel, &structure, &self->applied.prune, err);
}

/* Collective. */
static int recount_missing(ep_cleaning *self, ep_error *err) {
    if (ep_panel_call_rates(&self->panel, self->missing, err))
        return 1;
    for (int64_t i = 0; i < self->dataset->sample_count; i++)
        self->missing[i] = 1 - self->missing[i];
    return 0;
}

int ep_clean(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
             const ep_cleaning_settings *settings, ep_error *err) {
    *self = (ep_cleaning){.settings = *settings, .dataset = dataset};
    ep_selection *selection = &self->selection;
    const ep_cleaning_steps *steps = &self->applied;
    if (dataset->information && (settings->kinship.set || settings->hwe.set || settings->geno.set))
        return ep_wrong_call(
            err,
            "--kinship, --hwe and --geno need calls or dosages, and %s has genotype likelihoods",
            dataset->settings.input.paths[0]);
    self->missing = ep_alloc(&self->pool, dataset->sample_count, sizeof *self->missing);
    self->group_candidates =
        ep_alloc(&self->pool, dataset->group_count + 1, sizeof *self->group_candidates);
    if (ep_comm_check(&dataset->grid.all, &self->pool, err) ||
        ep_selection_init(selection, dataset, err))
        return 1;
    ep_selection_keep_candidates(selection, target);
    memcpy(self->group_candidates, selection->group_members,
           (dataset->group_count + 1) * sizeof *self->group_candidates);
    if (ep_filter_samples(selection, settings, self->missing, err) || weigh(self, target, err) ||
        lay_out(self, dataset, err))
        return 1;
    choose_steps(self);
    if ((settings->geno.set && drop_poorly_called_markers(self, dataset, target, err)) ||
        (steps->kinship.set && set_aside_relatives(self, dataset, target, err)))
        return 1;
    ep_filter_rare(selection, &self->scaling, steps->maf, steps->mac);
    if (steps->prune.r2.set && prune(self, err))
        return 1;
    ep_log_stage(dataset->grid.log, EP_STAGE_SELECT);
    return lay_out(self, dataset, err) ||
           (selection->marker_fates[EP_FAILED_GENO] > 0 && recount_missing(self, err));
}

/* Collective. */
static int fit_as_sampled(ep_cleaning *self, const ep_pca_settings *settings, ep_error *err) {
    ep_panel *panel = &self->panel;
    double called = 0;
    for (int64_t j = 0; j < panel->columns; j++)
        called += self->scaling.moments[j].called;
    ep_comm_sum(&panel->grid->row, &called, 1);
    self->missing_rate = 1 - called / (double)panel->member_count / (double)panel->marker_count;
    if (self->applied.pairwise && self->missing_rate > 0 &&
        ep_scaling_make_pairwise(&self->scaling, panel, err))
        return 1;
    return ep_panel_list_missing(panel, err) ||
           ep_baseline_find(self->baseline, panel, &self->scaling, &self->weights, &self->start,
                            settings, err);
}

/* Collective. One step at a time, since each spoils the axes for the others. */
static int narrow(ep_cleaning *self, bool first, ep_error *err) {
    ep_selection *selection = &self->selection;
    const ep_cleaning_settings *asked = &self->settings;
    int64_t markers = selection->marker_count;
    ep_log_stage(self->panel.grid->log, EP_STAGE_SELECT);
    if (first && asked->hwe.set && ep_filter_hwe(selection, self->baseline, asked->hwe.value, err))
        return 1;
    if (selection->marker_count == markers && self->applied.drops_local_axes &&
        ep_drop_local_axes(self, err))
        return 1;
    if (selection->marker_count == markers && asked->outliers.set)
        ep_filter_outliers(selection, self->baseline, asked->outliers.value);
    return 0;
}

/* Collective. Without some members, markers may have become rare. */
static int lay_out_again(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
                         ep_error *err) {
    if (self->selection.member_count < self->panel.member_count) {
        if (weigh(self, target, err) || lay_out(self, dataset, err))
            return 1;
        ep_filter_rare(&self->selection, &self->scaling, self->applied.maf, self->applied.mac);
    }
    return lay_out(self, dataset, err);
}

int ep_clean_axes(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
                  const ep_pca_settings *settings, ep_error *err) {
    const ep_selection *selection = &self->selection;
    self->baseline = ep_alloc(&self->pool, 1, sizeof *self->baseline);
    if (ep_comm_check(&dataset->grid.all, &self->pool, err) || fit_as_sampled(self, settings, err))
        return 1;
    int steps = self->applied.drops_local_axes + self->settings.outliers.set;
    for (int refits = 0; refits < steps * MOST_REFITS + self->settings.hwe.set; refits++) {
        if (narrow(self, refits == 0, err))
            return 1;
        if (selection->marker_count == self->panel.marker_count &&
            selection->member_count == self->panel.member_count)
            break;
        int64_t products = self->baseline->eigen.products;
        if (ep_start_keep(&self->start, &self->panel, self->baseline->eigen.scores, err))
            return 1;
        ep_baseline_free(self->baseline);
        if (lay_out_again(self, dataset, target, err) || fit_as_sampled(self, settings, err))
            return 1;
        self->baseline->eigen.products += products;
    }
    return 0;
}

void ep_cleaning_free(ep_cleaning *self) {
    if (self->baseline)
        ep_baseline_free(self->baseline);
    if (self->kinship)
        ep_kinship_free(self->kinship);
    ep_start_free(&self->start);
    ep_weights_free(&self->weights);
    ep_scaling_free(&self->scaling);
    ep_panel_free(&self->panel);
    ep_selection_free(&self->selection);
    ep_pool_free(&self->pool);
}
