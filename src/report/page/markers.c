#include "report/page/markers.h"

#include "analysis/dataset/named_markers.h"
#include "base/sizes.h"
#include "report/page/bins.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The Manhattan plot is a grid of bins by levels, so its size does not grow with the markers. */
enum { LEVELS = 150, MOST_LISTED = 200, MOST_FST_GROUPS = 100 };

static double height_of(double p_value) {
    return -log10(fmax(p_value, DBL_MIN));
}

/* Tiny p-values round to 0, so markers are ranked by their statistic. */
static bool is_stronger(const ep_scan *scan, int64_t j, int64_t other) {
    return scan->marker[j].statistic > scan->marker[other].statistic;
}

/* Fills `top` with the strongest markers in order, and returns their number. */
static int64_t find_strongest(const ep_scan *scan, int64_t top[MOST_LISTED]) {
    int64_t count = 0;
    for (int64_t j = 0; j < scan->dataset->marker_count; j++) {
        if (isnan(scan->marker[j].p_value) ||
            (count == MOST_LISTED && !is_stronger(scan, j, top[count - 1])))
            continue;
        int64_t at = count < MOST_LISTED ? count++ : count - 1;
        for (; at > 0 && is_stronger(scan, j, top[at - 1]); at--)
            top[at] = top[at - 1];
        top[at] = j;
    }
    return count;
}

static json_t *describe_marker(ep_page *page, const ep_scan *scan, int64_t j) {
    const ep_markers *markers = &scan->dataset->markers;
    const ep_scanned_marker *marker = &scan->marker[j];
    const char *label = ep_marker_label(markers, j, &page->pool);
    return json_pack("{so so sI sb so sf}", "id", ep_json_text(label ? label : ""), "chromosome",
                     ep_json_text(marker->chromosome), "position", (json_int_t)markers->position[j],
                     "used", marker->used, "statistic", ep_json_number(marker->statistic),
                     "p_value", marker->p_value);
}

/* For each bin, a digit for each level that says if a marker lies there, and its strongest marker.
 */
static json_t *list_columns(ep_page *page, const ep_scan *scan, ep_bins *bins, double step) {
    char *levels = ep_alloc(&page->pool, bins->count, LEVELS + 1);
    int64_t *best = ep_alloc(&page->pool, bins->count, sizeof *best);
    if (!levels || !best)
        return NULL;
    memset(levels, '0', bins->count * (LEVELS + 1));
    for (int64_t bin = 0; bin < bins->count; bin++)
        best[bin] = -1;
    for (int64_t j = 0; j < bins->rows; j++) {
        int64_t bin = ep_bins_add(bins, j);
        if (isnan(scan->marker[j].p_value))
            continue;
        levels[bin * (LEVELS + 1) +
               ep_min(llround(height_of(scan->marker[j].p_value) / step), LEVELS)] = '1';
        best[bin] = best[bin] < 0 || is_stronger(scan, j, best[bin]) ? j : best[bin];
    }
    json_t *columns = json_array();
    for (int64_t bin = 0; bin < bins->count; bin++) {
        const char *own = levels + bin * (LEVELS + 1), *last = memrchr(own, '1', LEVELS + 1);
        json_array_append_new(columns,
                              !last ? json_null()
                                    : json_pack("{ss% so}", "levels", own, (size_t)(last + 1 - own),
                                                "best", describe_marker(page, scan, best[bin])));
    }
    return columns;
}

static void say_scan(ep_page *page, const ep_scan *scan) {
    fputc('\n', page->finding.stream);
    ep_say_scan(page->finding.stream, scan);
    FILE *out = page->methods.stream;
    fputs("\nFor each of ", out);
    ep_say_count(out, scan->tested, "marker");
    fputs(", whether or not it had built the components, the variance-stabilised slopes on ", out);
    ep_say_count(out, scan->axes, "component");
    fprintf(out,
            " above noise were compared with those of the common markers by a Mahalanobis "
            "distance (after Luu et al. 2017, Molecular Ecology Resources 17:67–77), %s. The "
            "Bonferroni limit was p < %.2g. ",
            scan->by_rank ? "whose rank gave an empirical p-value" : "taken as chi-squared",
            ep_scan_limit(scan));
}

int ep_page_scan(ep_page *page, const ep_scan *scan, ep_error *err) {
    ep_bins bins = {.markers = &scan->dataset->markers, .rows = scan->dataset->marker_count};
    int64_t top[MOST_LISTED], count = scan->tested > 0 ? find_strongest(scan, top) : 0;
    if (count == 0)
        return 0;
    if (ep_bins_lay_out(&bins, &page->pool, err))
        return 1;
    double most = height_of(fmin(scan->marker[top[0]].p_value, ep_scan_limit(scan)));
    json_t *columns = list_columns(page, scan, &bins, most / LEVELS), *listed = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(listed, describe_marker(page, scan, top[i]));
    ep_page_set(page, "scan",
                json_pack("{so so so sf sf sf}", "bins", ep_bins_describe(&bins), "columns",
                          columns, "strongest", listed, "most", most, "step", most / LEVELS,
                          "limit", ep_scan_limit(scan)));
    say_scan(page, scan);
    return 0;
}

void ep_page_fst(ep_page *page, const ep_points *plotted, const ep_names *groups,
                 const ep_fst *fst) {
    if (fst->pair_count == 0)
        return;
    json_t *pairs = json_array();
    int32_t shown = (int32_t)ep_min(plotted->listed, MOST_FST_GROUPS);
    for (const ep_fst_pair *pair = fst->pair; pair < fst->pair + fst->pair_count; pair++) {
        int32_t a = plotted->page_group[ep_names_find(groups, pair->group_a)];
        int32_t b = plotted->page_group[ep_names_find(groups, pair->group_b)];
        if (a < shown && b < shown)
            json_array_append_new(pairs, json_pack("[iioo]", a, b, ep_json_number(pair->fst),
                                                   ep_json_number(pair->se)));
    }
    ep_page_set(page, "fst",
                json_pack("{sI so}", "total", (json_int_t)fst->pair_count, "pairs", pairs));

    FILE *out = page->methods.stream;
    fputs("\nFst between groups was estimated by Hudson’s method as a ratio of sums (Bhatia et al. "
          "2013, Genome Research 23:1514–1521), from ",
          out);
    ep_say_count(out, fst->samples, "sample");
    fputs(" at ", out);
    ep_say_count(out, fst->markers, "marker");
    fputs(", with standard errors from a jackknife over ", out);
    ep_say_count(out, fst->blocks, "block");
    fputs(" of the genome. ", out);
}
