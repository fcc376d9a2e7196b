#include "report/page/fit.h"

#include "base/sizes.h"
#include "report/page/cleaning.h"

#include <math.h>

ep_spectrum ep_spectrum_of(const ep_fit *fit) {
    return (ep_spectrum){fit->axes, fit->axis, fit->trace, fit->noise_edge};
}

json_t *ep_page_map(const ep_points *plotted, int map, const char *title, ep_spectrum spectrum,
                    const double *sign) {
    json_t *axes = json_array();
    for (int64_t a = 0; a < plotted->axes; a++) {
        double proportion = a < spectrum.count ? spectrum.axis[a].eigenvalue / spectrum.trace : NAN;
        json_t *axis = ep_page_axis(a + 1, proportion);
        if (a < spectrum.count && !spectrum.axis[a].above_noise)
            json_object_set_new(axis, "noise", json_true());
        if (sign && sign[a] < 0)
            json_object_set_new(axis, "reversed", json_true());
        json_array_append_new(axes, axis);
    }
    json_t *entry = ep_points_map(plotted, map, axes);
    if (title)
        json_object_set_new(entry, "title", json_string(title));
    return entry;
}

void ep_page_axes(ep_page *page, const ep_points *plotted, ep_spectrum spectrum) {
    json_t *axes = json_array();
    ep_page_set(page, "maps", json_pack("[o]", ep_page_map(plotted, 0, NULL, spectrum, NULL)));
    for (const ep_axis *axis = spectrum.axis; axis < spectrum.axis + spectrum.count; axis++)
        json_array_append_new(axes, json_pack("{sf sf so so so sb}", "eigenvalue", axis->eigenvalue,
                                              "proportion", axis->eigenvalue / spectrum.trace,
                                              "between", ep_json_number(axis->between_share),
                                              "people", ep_json_number(axis->effective_samples),
                                              "p_value", ep_json_number(axis->p_value),
                                              "above_noise", axis->above_noise));
    ep_page_set(page, "variance",
                json_pack("{so so}", "axes", axes, "noise",
                          ep_json_number(spectrum.noise_edge / spectrum.trace)));
}

void ep_page_mixture(ep_page *page, const ep_points *plotted, int64_t groups,
                     const int64_t *members, const double *share, int64_t all_members,
                     bool weighted) {
    json_t *shares = json_array();
    for (const int64_t *g = plotted->source; g < plotted->source + plotted->listed; g++)
        json_array_append_new(
            shares, *g >= groups ? json_null()
                                 : json_pack("{sI sf sf}", "members", (json_int_t)members[*g],
                                             "sampled", (double)members[*g] / (double)all_members,
                                             "target", share[*g]));
    ep_page_set(page, "mixture", json_pack("{so sb}", "shares", shares, "weighted", weighted));
}

static void add_batches(ep_points *plotted, const ep_dataset *dataset, const ep_map *map) {
    ep_dot *dot = plotted->dot;
    plotted->has_batches = true;
    for (int64_t i = 0; i < map->count; i++)
        if (map->entry[i].role != EP_ROLE_UNPLACED)
            dot++->batch = dataset->batch[i] < dataset->batch_count
                               ? dataset->batches.at[dataset->batch[i]]
                               : NULL;
}

int ep_points_of_cohort(ep_points *plotted, ep_page *page, const ep_cleaning *cleaning,
                        const ep_fit *fit, const ep_map *map, ep_names *groups, ep_error *err) {
    *plotted = (ep_points){.maps = 1, .distinct_maps = 1, .axes = ep_min(map->axes, EP_PAGE_AXES)};
    for (int64_t g = 0, number; g < cleaning->dataset->group_count; g++)
        if (ep_names_intern(groups, cleaning->dataset->groups.at[g], &number, err))
            return 1;
    if (ep_points_add_map(plotted, page, map, cleaning->selection.marker_count, groups, err))
        return 1;
    if (cleaning->dataset->batch)
        add_batches(plotted, cleaning->dataset, map);
    ep_page_cleaning(page, cleaning, fit, map);
    return 0;
}
