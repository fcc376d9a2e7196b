#include "analysis/clean/local_axes.h"

#include "analysis/fit/regions.h"
#include "analysis/thresholds.h"
#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* How far past the edge an axis must be, in the edge's own distance from the mean of the noise. */
static const double CLEARANCE = 0.5, UNPRUNED_CLEARANCE = 2;
/* Ordinary LD puts many axes past the edge. If there are no more than this, each has a cause of its
 * own. Pruning cannot hide one that holds less than this share of the variance. */
enum { FEW_LOCAL_AXES = 3 };
static const double PRUNABLE_SHARE = 0.005;
/* Along an axis of outlying markers, the rest may show so many standard errors above noise, and
 * this share of the axis, which markers that were hit less hard hold. */
static const double MOST_ERRORS = 3, WEAK_SHARE = 0.03;
/* The rare alleles of fewer people are theirs, and no fault of the markers. */
static const double LEAST_PEOPLE = 5;

static double mean_noise(const ep_baseline *baseline) {
    double rest = baseline->trace, left = (double)baseline->mixture.panel->member_count - 1;
    for (int64_t a = 0; a < baseline->eigen.count && left > 1; a++)
        if (baseline->test[a].above_noise) {
            rest -= baseline->eigen.values[a];
            left--;
        }
    return fmin(rest / left, baseline->edge);
}

static bool is_clear(const ep_baseline *baseline, int64_t axis, double clearance) {
    return baseline->eigen.values[axis] >
           baseline->edge + clearance * (baseline->edge - mean_noise(baseline));
}

/* Past the edge, though the genome as a whole does not put it there. */
static bool is_local(const ep_baseline *baseline, int64_t axis) {
    return is_clear(baseline, axis, 0) && !ep_axis_is_genome_wide(baseline, axis);
}

static bool has_little_ld(const ep_baseline *baseline) {
    int64_t local = 0, axes = baseline->eigen.count;
    for (int64_t a = 0; a < axes; a++)
        local += is_local(baseline, a);
    return local <= FEW_LOCAL_AXES && !is_clear(baseline, axes - 1, 0);
}

/* The share of an axis that a region must hold to be left out; infinite if none is. */
static double least_region_share(const ep_baseline *baseline, int64_t axis, bool pruned) {
    if (pruned && is_clear(baseline, axis, CLEARANCE))
        return baseline->test[axis].above_noise ? ep_threshold.region_share_above_noise
                                                : ep_threshold.region_share;
    if (is_local(baseline, axis) &&
        (pruned || (has_little_ld(baseline) &&
                    baseline->eigen.values[axis] >= PRUNABLE_SHARE * baseline->trace)))
        return ep_threshold.region_share_near_noise;
    return is_clear(baseline, axis, UNPRUNED_CLEARANCE) ? ep_threshold.region_share_unpruned
                                                        : INFINITY;
}

bool ep_axis_may_be_strong_region(const ep_baseline *baseline, int64_t axis) {
    return isfinite(least_region_share(baseline, axis, false));
}

/* Collective. The axes up to the last that is genome-wide, or has that clearance. */
static int64_t count_outstanding(const ep_baseline *baseline, double clearance) {
    int64_t axes = baseline->eigen.count;
    while (axes > 0 && !ep_axis_is_genome_wide(baseline, axes - 1) &&
           !is_clear(baseline, axes - 1, clearance))
        axes--;
    ep_comm_bcast(&baseline->mixture.panel->grid->all, &axes, sizeof axes);
    return axes;
}

/* Rank 0. */
static int leave_out(ep_cleaning *cleaning, const ep_region_search *search, const ep_region *region,
                     ep_error *err) {
    ep_region *all =
        ep_grow(&cleaning->pool, cleaning->region, cleaning->region_count + 1, sizeof *all);
    if (!all)
        return ep_pool_check(&cleaning->pool, err);
    cleaning->region = all;
    int64_t at = 0, first, end;
    while (at < cleaning->region_count &&
           !ep_region_join(
               search, &(ep_region){all[at].chromosome, all[at].first, all[at].last, 0, 0}, region))
        at++;
    int64_t markers = at < cleaning->region_count ? all[at].markers : 0;
    if (at == cleaning->region_count)
        all[cleaning->region_count++] = *region;
    ep_region_join(search, all + at, region);
    ep_region_loci(search, all + at, &first, &end);
    for (; first < end; first++) {
        uint8_t *fate = &cleaning->selection.fate[search->marker[search->loci[first].index]];
        markers += *fate == EP_USED;
        *fate = *fate == EP_USED ? EP_IN_LOCAL_REGION : *fate;
    }
    all[at].markers = markers;
    return 0;
}

/* Rank 0. The loadings have a row for each of the listed markers. */
static int drop_regions(ep_cleaning *cleaning, const ep_baseline *baseline, const int64_t *marker,
                        ep_dense loadings, bool pruned, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_region_search search;
    if (ep_region_search_start(&search, cleaning->dataset, marker, loadings, &scratch, err))
        return 1;
    for (int64_t a = 0; a < loadings.columns; a++) {
        ep_region_rule rule = {.proportion = baseline->eigen.values[a] / baseline->trace,
                               .least_share = least_region_share(baseline, a, pruned)};
        ep_region found[EP_MOST_REGIONS];
        int count = isfinite(rule.least_share) ? ep_regions_find(&search, a, rule, found) : 0;
        for (int i = 0; i < count; i++)
            if (leave_out(cleaning, &search, found + i, err))
                return 1;
    }
    return 0;
}

/* Collective. Rank 0 has decided. */
static int share_fates(ep_cleaning *cleaning, int failed, ep_error *err) {
    if (ep_comm_agree(&cleaning->dataset->grid.all, failed, err))
        return 1;
    ep_selection_merge(&cleaning->selection);
    return 0;
}

/* Rank 0. Leaves the rows, and their markers, that the selection uses. */
static ep_dense keep_used(const ep_cleaning *cleaning, ep_dense loadings, int64_t *marker) {
    int64_t kept = 0;
    for (int64_t used = 0; used < loadings.rows; used++) {
        marker[kept] = cleaning->panel.used_marker[used];
        memmove(ep_dense_row(loadings, kept), ep_dense_row(loadings, used),
                loadings.columns * sizeof(double));
        kept += cleaning->selection.fate[marker[kept]] == EP_USED;
    }
    return ep_dense_rows(loadings, 0, kept);
}

int ep_drop_strong_regions(ep_cleaning *cleaning, const ep_structure *structure, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = &cleaning->panel;
    bool root = ep_grid_is_root(panel->grid);
    if (structure->along.columns == 0)
        return 0;
    ep_dense mine = ep_dense_new(&scratch, panel->columns, structure->along.columns), whole;
    int64_t *marker = ep_alloc(&scratch, root ? panel->marker_count : 0, sizeof *marker);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t j = 0; j < panel->columns; j++) {
        double step = 1 / cleaning->scaling.scale[j];
        ep_dense_scale_rows(&step, ep_dense_rows(structure->along, j, 1),
                            ep_dense_rows(mine, j, 1));
    }
    return ep_panel_gather_markers(panel, mine, &scratch, &whole, err) ||
           share_fates(cleaning,
                       root && drop_regions(cleaning, &structure->baseline, marker,
                                            keep_used(cleaning, whole, marker), false, err),
                       err);
}

/* The axes that stand out, as a space, since two of nearly equal strength mix. All on rank 0. */
typedef struct {
    const ep_baseline *baseline;
    ep_dense image, vectors; /* a row for each marker, and for each member */
    ep_dense noise;          /* per member: what it puts on the diagonal */
    ep_dense excess;         /* the axes' products over the ordinary markers, less that of noise */
    double *values, *along;
} space;

/* Sets x times a direction, and returns its squared length. */
static double turn(ep_dense x, ep_dense direction, double *along) {
    double squared = 0;
    ep_dense_multiply(1, x, direction, 0, ep_dense_of(along, x.rows, 1));
    for (int64_t i = 0; i < x.rows; i++)
        squared += along[i] * along[i];
    return squared;
}

static void add_outer(ep_dense sum, const double *x, double factor) {
    for (int64_t a = 0; a < sum.rows; a++)
        for (int64_t b = a; b < sum.rows; b++)
            ep_dense_row(sum, a)[b] += factor * x[a] * x[b];
}

static void sum_ordinary(const space *self) {
    double markers = (double)self->image.rows, ordinary = 0;
    for (int64_t j = 0; j < self->image.rows; j++) {
        const double *loading = ep_dense_row(self->image, j);
        bool outlying = false;
        for (int64_t a = 0; a < self->image.columns; a++)
            outlying |= loading[a] * loading[a] * markers >
                        ep_threshold.outlying_load * self->baseline->eigen.values[a];
        if (!outlying)
            add_outer(self->excess, loading, 1);
        ordinary += !outlying;
    }
    for (int64_t i = 0; i < self->vectors.rows; i++)
        add_outer(self->excess, ep_dense_row(self->vectors, i),
                  -self->noise.at[i] * ordinary / markers);
}

/* Drift moves the whole genome, so a real group shows in the ordinary markers too. Without it,
 * those show only what an axis of strength theta gains by fitting noise of radius 2 sigma: 2
 * sigma^2 / theta. */
static bool is_only_noise(const space *self, ep_dense direction, double excess, double eigenvalue) {
    const ep_baseline *baseline = self->baseline;
    double noise = 0, fourth_powers = 0, sigma = (baseline->edge - mean_noise(baseline)) / 2;
    turn(self->vectors, direction, self->along);
    for (int64_t i = 0; i < self->vectors.rows; i++) {
        noise += self->noise.at[i] * pow(self->along[i], 2);
        fourth_powers += pow(self->along[i], 4);
    }
    double half = fmax(sigma, (eigenvalue - noise) / 2),
           theta = half + sqrt(half * half - sigma * sigma);
    double error = noise * sqrt(2 / baseline->effective_markers);
    return 1 / fourth_powers >= LEAST_PEOPLE &&
           excess < 2 * sigma * sigma / theta + MOST_ERRORS * error + WEAK_SHARE * theta;
}

/* Rank 0. Drops the markers that lie far out along a direction, if they are few and hold much of
 * it. */
static void drop_outlying(ep_cleaning *cleaning, const space *self, ep_dense direction) {
    double markers = (double)self->image.rows, total = turn(self->image, direction, self->along);
    double least = ep_threshold.outlying_load * total / markers, count = 0, held = 0;
    for (int64_t j = 0; j < self->image.rows; j++)
        if (pow(self->along[j], 2) > least) {
            count++;
            held += pow(self->along[j], 2);
        }
    if (count > ep_threshold.outlying_marker_share * markers ||
        held < ep_threshold.outlying_axis_share * total)
        return;
    for (int64_t j = 0; j < self->image.rows; j++)
        if (pow(self->along[j], 2) > least)
            cleaning->selection.fate[cleaning->panel.used_marker[j]] = EP_OUTLYING;
}

/* Rank 0. */
static int drop_scattered(ep_cleaning *cleaning, const space *self, ep_error *err) {
    sum_ordinary(self);
    if (ep_dense_eigen(self->excess.at, self->excess.rows, self->values, err))
        return 1;
    for (int64_t a = self->excess.rows - 1; a >= 0; a--) {
        ep_dense direction = ep_dense_columns(self->excess, a, 1);
        if (!is_only_noise(self, direction, self->values[a],
                           turn(self->image, direction, self->along)))
            break;
        drop_outlying(cleaning, self, direction);
    }
    return 0;
}

/* Collective. */
static int gather(space *self, int64_t axes, ep_pool *pool, ep_error *err) {
    const ep_baseline *baseline = self->baseline;
    const ep_panel *panel = baseline->mixture.panel;
    const ep_row_terms *terms = &baseline->mixture.covariance.terms;
    bool root = ep_grid_is_root(panel->grid);
    ep_dense image = ep_dense_new(pool, panel->columns, axes),
             vectors = ep_dense_new(pool, panel->rows, axes);
    ep_dense noise = ep_dense_new(pool, panel->rows, 1);
    self->excess = ep_dense_new(pool, axes, axes);
    self->values = ep_alloc(pool, axes, sizeof *self->values);
    self->along = ep_alloc(pool, root * ep_max(panel->marker_count, panel->member_count),
                           sizeof *self->along);
    if (ep_comm_check(&panel->grid->all, pool, err))
        return 1;
    ep_dense_copy(ep_dense_columns(baseline->eigen.image, 0, axes), image);
    ep_dense_copy(ep_dense_columns(baseline->eigen.vectors, 0, axes), vectors);
    for (int64_t i = 0; i < panel->rows; i++)
        noise.at[i] = baseline->mixture.weight[i] * baseline->own_noise[i] *
                      (terms->factor ? pow(terms->factor[i], 2) / ep_row_stretch(terms, i) : 1);
    return ep_panel_gather_markers(panel, image, pool, &self->image, err) ||
           ep_panel_gather_members(panel, vectors, pool, &self->vectors, err) ||
           ep_panel_gather_members(panel, noise, pool, &self->noise, err);
}

/* Rank 0. Regions come first, since their markers are outlying too. */
static int drop_either(ep_cleaning *cleaning, space self, int64_t clear_axes, ep_error *err) {
    int64_t before = cleaning->selection.marker_count;
    if (drop_regions(cleaning, self.baseline, cleaning->panel.used_marker, self.image, true, err))
        return 1;
    ep_selection_count(&cleaning->selection);
    self.image = ep_dense_columns(self.image, 0, clear_axes);
    self.vectors = ep_dense_columns(self.vectors, 0, clear_axes);
    self.excess = ep_dense_of(self.excess.at, clear_axes, clear_axes);
    return cleaning->selection.marker_count == before && clear_axes > 0 &&
           drop_scattered(cleaning, &self, err);
}

int ep_drop_local_axes(ep_cleaning *cleaning, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    space self = {.baseline = cleaning->baseline};
    int64_t axes = count_outstanding(self.baseline, 0);
    int64_t clear_axes = count_outstanding(self.baseline, CLEARANCE);
    return axes > 0 && (gather(&self, axes, &scratch, err) ||
                        share_fates(cleaning,
                                    ep_grid_is_root(cleaning->panel.grid) &&
                                        drop_either(cleaning, self, clear_axes, err),
                                    err));
}
