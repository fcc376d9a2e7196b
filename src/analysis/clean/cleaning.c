#include "evenpca/cleaning.h"

#include "analysis/clean/filters.h"
#include "analysis/clean/prune.h"

#include <string.h>

/* Collective. Makes the panel and the scaling those of the selection as it now stands. */
static int lay_out(ep_cleaning *self, ep_dataset *dataset, ep_error *err) {
    ep_panel_free(&self->panel);
    return ep_selection_check(&self->selection, err) ||
           ep_dataset_compact(dataset, self->selection.fate, err) ||
           ep_panel_make(&self->panel, &self->selection, err) ||
           ep_scaling_make(&self->scaling, &self->panel, self->settings.scale, err);
}

/* Collective. */
static int weigh(ep_cleaning *self, const ep_target *target, ep_error *err) {
    ep_selection *selection = &self->selection;
    if (ep_weights_make(&self->weights, selection, target, err))
        return 1;
    if (self->settings.keeps_weightless || self->weights.count == selection->member_count)
        return 0;
    memcpy(selection->standing, self->weights.standing, self->dataset->sample_count);
    ep_selection_count(selection);
    ep_weights_free(&self->weights);
    return ep_weights_make(&self->weights, selection, target, err);
}

int ep_clean(ep_cleaning *self, ep_dataset *dataset, const ep_target *target,
             const ep_cleaning_settings *settings, ep_error *err) {
    *self = (ep_cleaning){.settings = *settings, .dataset = dataset};
    ep_selection *selection = &self->selection;
    self->missing = ep_alloc(&self->pool, dataset->sample_count, sizeof *self->missing);
    if (ep_comm_check(&dataset->grid.all, &self->pool, err) ||
        ep_selection_init(selection, dataset, err))
        return 1;
    ep_selection_keep_candidates(selection, target);
    if (ep_filter_samples(selection, settings->mind, self->missing, err) ||
        weigh(self, target, err) || lay_out(self, dataset, err))
        return 1;
    ep_filter_markers(selection, &self->scaling, settings);
    if (settings->prune.r2.set &&
        (lay_out(self, dataset, err) || ep_prune(selection, &self->panel, &settings->prune, err)))
        return 1;
    return lay_out(self, dataset, err) || (selection->marker_fates[EP_FAILED_GENO] > 0 &&
                                           ep_count_missing(dataset, self->missing, err));
}

void ep_cleaning_free(ep_cleaning *self) {
    ep_weights_free(&self->weights);
    ep_scaling_free(&self->scaling);
    ep_panel_free(&self->panel);
    ep_selection_free(&self->selection);
    ep_pool_free(&self->pool);
}
