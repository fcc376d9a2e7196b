#include "analysis/clean/structure.h"

#include "analysis/clean/local_axes.h"
#include "analysis/thresholds.h"
#include "base/sizes.h"

#include <math.h>

/* The first solve only has to tell which axes count. Those are then solved so finely that no
 * marker's fate depends on rounding, and so on the grid or the kernel. */
static const double ROUGH = 0.01, FINE = 1e-8;
enum { FIRST_AXES = 10 };
/* An axis with less of the variance cannot bind one marker in a window closely enough to prune. */
static const double LINKING_SHARE = 0.002;

bool ep_axis_is_genome_wide(const ep_baseline *baseline, int64_t axis) {
    return baseline->test[axis].p_value < ep_threshold.axis_p_value;
}

static bool may_link_markers(const ep_baseline *baseline, int64_t axis) {
    return ep_axis_is_genome_wide(baseline, axis) &&
           baseline->eigen.values[axis] >= LINKING_SHARE * baseline->trace;
}

/* Collective. */
static int64_t count_axes(const ep_baseline *baseline) {
    int64_t axes = baseline->eigen.count;
    while (axes > 0 && !may_link_markers(baseline, axes - 1) &&
           !ep_axis_may_be_strong_region(baseline, axes - 1))
        axes--;
    ep_comm_bcast(&baseline->mixture.panel->grid->all, &axes, sizeof axes);
    return axes;
}

/* Collective. A missing call is the mean here, as it will be in the correlations, so that the axes
 * also hold what missing calls add to those. */
static int fit_roughly(ep_structure *self, ep_error *err) {
    const ep_panel *thinned = &self->thinned;
    ep_pca_settings settings = {
        .axes = FIRST_AXES, .solver = EP_SOLVER_ITERATIVE, .tolerance = ROUGH};
    for (;; settings.axes *= 2) {
        ep_baseline_free(&self->baseline);
        if (ep_baseline_find(&self->baseline, thinned, &self->scaling, NULL, NULL, &settings, err))
            return 1;
        if (count_axes(&self->baseline) < settings.axes ||
            !ep_axis_is_genome_wide(&self->baseline, settings.axes - 1) ||
            2 * settings.axes > ep_min(EP_MOST_STRUCTURE_AXES, thinned->member_count / 2))
            return 0;
    }
}

/* Collective. */
static int measure_markers(ep_structure *self, const ep_panel *panel, ep_dense vectors,
                           ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_values *values = ep_view_new_values(panel->matrix, &scratch);
    self->members = (ep_view){
        .matrix = panel->matrix, .rows = self->thinned.row, .row_count = self->thinned.rows};
    self->along = ep_dense_new(&self->pool, panel->columns, vectors.columns);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_view_count_genotypes(&self->members, &self->pool, &self->counts, err))
        return 1;
    for (int64_t j = 0; j < panel->columns; j++) {
        ep_genotype_counts count = self->counts[j];
        double mean = (double)(count.one + 2 * count.two) /
                      (double)ep_max(1, count.zero + count.one + count.two);
        values[j] = ep_values_line(mean, 1, 0, 0);
    }
    ep_view centred = self->members;
    centred.values = values;
    return vectors.columns > 0 && ep_view_to_markers(&centred, FINE, vectors, self->along, err);
}

int ep_structure_find(ep_structure *self, const ep_panel *panel, const ep_selection *selection,
                      ep_error *err) {
    EP_CLEANUP(ep_eigen_free) ep_eigen fine = {0};
    if (ep_panel_thin(&self->thinned, panel, selection, EP_LD_MEMBERS, EP_STRUCTURE_MARKERS, err) ||
        ep_scaling_make(&self->scaling, &self->thinned, EP_SCALE_BINOMIAL, err) ||
        ep_panel_list_missing(&self->thinned, err) || fit_roughly(self, err))
        return 1;
    const ep_baseline *rough = &self->baseline;
    int64_t axes = count_axes(rough);
    ep_solver_settings solver = {
        .solver = EP_SOLVER_ITERATIVE, .tolerance = FINE, .memory = INT64_MAX, .threads = 1};
    if (axes > 0 &&
        ep_solve(&fine, &rough->mixture.covariance.op, axes, rough->eigen.vectors, &solver, err))
        return 1;
    return measure_markers(self, panel, fine.vectors, err);
}

void ep_structure_free(ep_structure *self) {
    ep_baseline_free(&self->baseline);
    ep_scaling_free(&self->scaling);
    ep_panel_free(&self->thinned);
    ep_pool_free(&self->pool);
}
