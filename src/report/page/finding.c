#include "report/page/finding.h"

#include "base/sizes.h"
#include "report/cleaning_summary.h"
#include "report/page/warnings.h"

#include <math.h>
#include <string.h>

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
