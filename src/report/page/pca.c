#include "base/sizes.h"
#include "report/fit_summary.h"
#include "report/page/finding.h"
#include "report/page/loadings.h"
#include "report/page/markers.h"
#include "report/page/methods.h"
#include "report/page/pages.h"
#include "report/page/warnings.h"

enum { AXES_IN_WORDS = 2 };

/* The groups whose members' means lie at the two ends of an axis; -1 without members in groups. */
static void find_ends(const ep_cleaning *cleaning, const ep_map *map, int64_t a, int64_t ends[2]) {
    EP_SCOPED ep_pool scratch = {0};
    double *sum = ep_alloc(&scratch, cleaning->dataset->group_count + 1, sizeof *sum);
    double *count = ep_alloc(&scratch, cleaning->dataset->group_count + 1, sizeof *count);
    ends[0] = ends[1] = -1;
    if (!sum || !count)
        return;
    for (int64_t i = 0; i < map->count; i++)
        if (map->entry[i].role == EP_ROLE_MEMBER) {
            sum[cleaning->dataset->group[i]] += ep_dense_row(map->position, i)[a];
            count[cleaning->dataset->group[i]]++;
        }
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        for (int end = 0; end < 2 && count[g] > 0; end++)
            if (ends[end] < 0 || (sum[g] / count[g] > sum[ends[end]] / count[ends[end]]) == end)
                ends[end] = g;
}

/* Only an axis that lies mostly between the groups is described by them. */
static void say_ends(ep_page *page, const ep_cleaning *cleaning, const ep_fit *fit,
                     const ep_map *map) {
    FILE *out = page->finding.stream;
    bool any = false;
    for (int64_t a = 0, ends[2]; a < ep_min(fit->axes, AXES_IN_WORDS); a++) {
        find_ends(cleaning, map, a, ends);
        if (ends[0] == ends[1] || !fit->axis[a].above_noise || fit->axis[a].between_share < 0.5 ||
            ep_is_blamed(page, a))
            continue;
        fprintf(out, "%sPC%d%s from %s to %s", any ? ", and " : "", (int)a + 1, any ? "" : " runs",
                cleaning->dataset->groups.at[ends[0]], cleaning->dataset->groups.at[ends[1]]);
        any = true;
    }
    fputs(any ? "." : "", out);
}

static void say_pca(ep_page *page, const ep_cleaning *cleaning, const ep_fit *fit,
                    const ep_map *map) {
    FILE *out = page->finding.stream;
    ep_say_spectrum(out, page, ep_spectrum_of(fit));
    say_ends(page, cleaning, fit, map);
    fputs("\nThe mixture is ", out);
    ep_summarise_target(out, cleaning);
    fputs(". ", out);
    if (fit->lost_count > 0) {
        ep_describe_lost_axes(out, fit);
        fputc(' ', out);
    }
    ep_say_counts(out, cleaning, map);

    out = page->methods.stream;
    ep_say_cohort_methods(out, cleaning);
    ep_say_weight_methods(out, cleaning, fit);
    ep_say_noise_methods(out);
    ep_say_map_methods(out, map);
}

int ep_write_pca_page(ep_output *output, const json_t *record, ep_log *log,
                      const ep_cleaning *cleaning, const ep_whole_fit *whole, const ep_map *map,
                      const ep_fst *fst, const ep_scan *scan, ep_error *err) {
    EP_CLEANUP(ep_page_free) ep_page page = {0};
    EP_CLEANUP(ep_names_free) ep_names groups = {0};
    ep_points plotted;
    if (ep_page_open(&page, output, record, log, err) ||
        ep_points_of_cohort(&plotted, &page, cleaning, whole->fit, map, &groups, err) ||
        ep_points_publish(&plotted, &page, &groups, err) ||
        ep_page_loadings(&page, &cleaning->dataset->markers, cleaning->panel.used_marker,
                         whole->loadings, err))
        return 1;
    say_pca(&page, cleaning, whole->fit, map);
    ep_page_axes(&page, &plotted, ep_spectrum_of(whole->fit));
    ep_page_mixture(&page, &plotted, cleaning->dataset->group_count,
                    cleaning->selection.group_members, cleaning->weights.group_share,
                    cleaning->selection.member_count, whole->fit->weighted);
    if (fst)
        ep_page_fst(&page, &plotted, &groups, fst);
    return (scan && ep_page_scan(&page, scan, err)) ||
           ep_page_write(&page, "Principal components", err);
}
