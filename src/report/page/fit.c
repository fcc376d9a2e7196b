#include "report/page/fit.h"

#include "base/sizes.h"
#include "report/cleaning_summary.h"
#include "report/page/cleaning.h"
#include "report/page/warnings.h"

#include <math.h>
#include <string.h>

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

void ep_say_percent(FILE *out, double share) {
    fprintf(out, share < 0.01 ? "%#.2g%%" : "%.1f%%", 100 * share);
}

void ep_say_blamed(FILE *out, ep_page *page, ep_spectrum spectrum) {
    bool *blamed = ep_alloc(&page->pool, spectrum.count, sizeof *blamed);
    for (int64_t a = 0; blamed && a < spectrum.count; a++)
        blamed[a] = spectrum.axis[a].above_noise && ep_is_blamed(page, a);
    int64_t count = blamed ? ep_say_axes(out, blamed, spectrum.count) : 0;
    if (count > 0)
        fprintf(out, " may not be about populations: see the warning%s below. ",
                json_array_size(json_object_get(page->data, "warnings")) > 1 ? "s" : "");
}

void ep_say_spectrum(FILE *out, ep_page *page, ep_spectrum spectrum) {
    bool *sound = ep_alloc(&page->pool, spectrum.count, sizeof *sound), any = false;
    double sum = 0, between = 0;
    for (int64_t a = 0; sound && a < spectrum.count; a++) {
        const ep_axis *axis = &spectrum.axis[a];
        any |= axis->above_noise;
        sound[a] = axis->above_noise && !ep_is_blamed(page, a);
        sum += sound[a] ? axis->eigenvalue : 0;
        between += sound[a] ? axis->eigenvalue * axis->between_share : 0;
    }
    if (sum == 0) {
        ep_say_blamed(out, page, spectrum);
        fprintf(out,
                "No %saxis stands above the noise, so the map shows no structure that can be "
                "relied on. PC1 holds ",
                any ? "other " : "");
        ep_say_percent(out, spectrum.axis[0].eigenvalue / spectrum.trace);
        fputs(" of the variance. ", out);
        return;
    }
    int64_t count = ep_say_axes(out, sound, spectrum.count);
    fprintf(out, " stand%s above the noise%s. %s ", count == 1 ? "s" : "",
            spectrum.axis[spectrum.count - 1].above_noise ? ", and further axes may too" : "",
            count == 1 ? "It holds" : "Together they hold");
    ep_say_percent(out, sum / spectrum.trace);
    fputs(" of the variance", out);
    if (!isnan(between))
        fprintf(out, ", and %.*f%% of that lies between the groups", between / sum > 0.99 ? 1 : 0,
                100 * between / sum);
    fputs(". ", out);
    ep_say_blamed(out, page, spectrum);
}

void ep_say_scaling(FILE *out, ep_scale scale) {
    static const char *const divisors[] = {
        [EP_SCALE_BINOMIAL] = "divided by √(2p(1 − p)), where p is the allele frequency",
        [EP_SCALE_SD] = "divided by their standard deviation",
        [EP_SCALE_NONE] = "not scaled"};
    fprintf(out, "Dosages were centred and %s. ", divisors[scale]);
}

void ep_say_members(FILE *out, const ep_cleaning *cleaning) {
    int64_t groups = 0;
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        groups += cleaning->selection.group_members[g] > 0;
    ep_say_count(out, cleaning->selection.member_count, "sample");
    if (groups > 0) {
        fputs(" in ", out);
        ep_say_count(out, groups, "group");
    }
}

/* Lists the reasons after the first that have a count, as a sentence. */
static void say_reasons(FILE *out, const char *start, const int64_t *counts,
                        const ep_reason *reasons, int reason_count) {
    int64_t items = 0, item = 0;
    for (int i = 1; i < reason_count; i++)
        items += counts[i] > 0;
    for (int i = 1; i < reason_count; i++)
        if (counts[i] > 0) {
            fprintf(out, "%s%s %s", item ? ep_say_between(item, items) : start,
                    ep_count_text(counts[i]).text, reasons[i].words);
            item++;
        }
    if (items)
        fputs(". ", out);
}

int64_t ep_count_role(const ep_map *map, ep_role role) {
    int64_t count = 0;
    for (int64_t i = 0; i < map->count; i++)
        count += map->entry[i].role == role;
    return count;
}

int64_t ep_count_too_sparse(const ep_map *map) {
    int64_t count = 0;
    for (const ep_map_entry *entry = map->entry; entry < map->entry + map->count; entry++)
        count +=
            strcmp(entry->reason, "too_few_calls") == 0 || strcmp(entry->reason, "no_calls") == 0;
    return count;
}

static void say_losses(FILE *out, const ep_cleaning *cleaning) {
    if (ep_say_depleted_groups(out, "Groups that lost over half of their members: ", cleaning))
        fputs(". ", out);
    if (cleaning->dataset->information) {
        fputs("The members’ reads tell ", out);
        ep_say_percent(out, 1 - cleaning->missing_rate);
        fputs(" of what their genotypes would. ", out);
    } else if (cleaning->missing_rate > 0) {
        fputs("Of the members’ calls at the markers used, ", out);
        ep_say_percent(out, cleaning->missing_rate);
        fputs(" are missing. ", out);
    }
}

void ep_say_counts(FILE *out, const ep_cleaning *cleaning, const ep_map *map) {
    const ep_selection *selection = &cleaning->selection;
    int64_t placed = ep_count_role(map, EP_ROLE_PLACED);
    int64_t unplaced = ep_count_role(map, EP_ROLE_UNPLACED);
    fputs("The axes rest on ", out);
    ep_say_members(out, cleaning);
    fputs(" at ", out);
    ep_say_count(out, selection->marker_count, "marker");
    fputs(". ", out);
    ep_say_scaling(out, cleaning->settings.scale);
    fputc('\n', out);
    say_reasons(out, "Samples left out: ", cleaning->dataset->sample_fates, ep_sample_reasons,
                EP_SAMPLE_FATES);
    say_reasons(out, "Samples set aside: ", selection->standings, ep_standing_reasons,
                EP_STANDINGS);
    if (placed > 0)
        fprintf(out, "The map places %s of them. ",
                placed < map->count - selection->member_count ? ep_count_text(placed).text : "all");
    if (unplaced > 0)
        fprintf(out, "%s leaves out %s with too few calls. ", placed > 0 ? "It" : "The map",
                ep_count_text(unplaced).text);
    say_reasons(out, "Markers dropped: ", selection->marker_fates, ep_marker_reasons,
                EP_MARKER_FATES);
    say_losses(out, cleaning);
}
