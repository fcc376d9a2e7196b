#include "analysis/diagnosis/axis_checks.h"
#include "analysis/thresholds.h"

/* On an axis that already has another cause, a region must stand out by its LD. */
static const double LEAST_R2_AS_SECOND_CAUSE = 0.1;

static int flag(ep_axis_checks *self, const ep_region *region, ep_error *err) {
    ep_finding *finding = NULL;
    for (int64_t i = self->first; !finding && i < self->diagnosis->count; i++) {
        ep_finding *other = self->diagnosis->finding + i;
        if (other->kind == EP_FOUND_REGION &&
            ep_region_join(&self->regions, &other->region, region))
            finding = other;
    }
    bool is_new = !finding;
    if (ep_axis_flag(self, EP_FOUND_REGION, region->share, &finding, err))
        return 1;
    if (is_new)
        finding->region = *region;
    return 0;
}

int ep_check_regions(ep_axis_checks *self, bool *found, ep_error *err) {
    const ep_axis *axis = &self->fit->axis[self->axis];
    /* What cleaning leaves on an axis in the noise is no more than chance. */
    if (self->cleaning->applied.drops_local_axes && !axis->above_noise)
        return 0;
    /* Among few markers, some locus carries every late axis in the noise. */
    if (self->cleaning->applied.few_markers && axis->eigenvalue <= self->fit->noise_edge)
        return 0;
    ep_region regions[EP_MOST_REGIONS];
    ep_region_rule rule = {axis->proportion, ep_threshold.region_share,
                           *found ? LEAST_R2_AS_SECOND_CAUSE : 0};
    int count = ep_regions_find(&self->regions, self->axis, rule, regions);
    for (int i = 0; i < count; i++)
        if (flag(self, regions + i, err))
            return 1;
    *found = *found || count > 0;
    return 0;
}
