#include "base/sizes.h"
#include "report/fit_summary.h"
#include "report/page/finding.h"
#include "report/page/methods.h"
#include "report/page/pages.h"
#include "report/sensitivity_summary.h"

#include <math.h>

/* The most replicates whose angles are drawn, and the most of their centres in all. */
enum { MOST_ANGLES = EP_CONTROLS, MOST_CENTRES = 4000 };
enum { AXES_IN_WORDS = 3 };

typedef struct {
    ep_page page;
    ep_points plotted;
    ep_names groups;
    const ep_cleaning *cleaning;
    const ep_sensitivity *result;
    double sign[EP_PAGE_AXES];
    double *column; /* room for any column of the page */
} report;

static void report_free(report *r) {
    ep_names_free(&r->groups);
    ep_page_free(&r->page);
}

/* The dots have the sampled map. Gives them their rows of the target's and the balanced one. */
static int add_views(report *r, const ep_map *maps, ep_error *err) {
    const ep_sensitivity *result = r->result;
    int64_t *drawn = ep_alloc(&r->page.pool, result->draws.size, sizeof *drawn), next = 0;
    if (ep_pool_check(&r->page.pool, err))
        return 1;
    ep_draws_make(&result->draws, 0, drawn);
    ep_dot *dot = r->plotted.dot;
    for (int64_t i = 0, member = 0; i < r->cleaning->dataset->sample_count; i++) {
        bool is_drawn = next < result->draws.size && drawn[next] == i;
        if (maps[EP_VIEW_SAMPLED].entry[i].role != EP_ROLE_UNPLACED) {
            if (maps[EP_VIEW_TARGET].entry[i].role != EP_ROLE_UNPLACED) {
                dot->position[1] = ep_dense_row(maps[EP_VIEW_TARGET].position, i);
                dot->error[1] = ep_dense_row(maps[EP_VIEW_TARGET].error, i);
            }
            dot->position[2] = is_drawn ? ep_dense_row(result->balanced, member) : NULL;
            dot++;
        }
        next += is_drawn;
        member += r->cleaning->selection.standing[i] == EP_MEMBER;
    }
    r->plotted.maps = EP_PAGE_MAPS;
    r->plotted.distinct_maps = EP_VIEWS;
    r->plotted.axes =
        ep_min(r->plotted.axes, ep_min(maps[EP_VIEW_TARGET].axes, result->balanced.columns));
    for (int64_t a = 0; a < r->plotted.axes; a++)
        r->sign[a] = result->axis[a].target_sign;
    return 0;
}

static json_t *list_maps(const report *r) {
    const ep_fit *fit = r->result->fit;
    const char *target = r->cleaning->weights.target.rule == EP_TARGET_EQUAL
                             ? "Weighted to equal shares"
                             : "Weighted to the target";
    return json_pack(
        "[ooo]",
        ep_page_map(&r->plotted, 0, "As sampled", ep_spectrum_of(&fit[EP_VIEW_SAMPLED]), NULL),
        ep_page_map(&r->plotted, 1, target, ep_spectrum_of(&fit[EP_VIEW_TARGET]), r->sign),
        ep_page_map(&r->plotted, 2, "One balanced draw", (ep_spectrum){0}, r->sign));
}

static json_t *interval(double low, double middle, double high) {
    return ep_page_numbers((double[]){low, middle, high}, 3);
}

/* The order of the groups on an axis of noise is chance. */
static json_t *ends_of(const report *r, int64_t a, ep_view_kind view) {
    const ep_stability *axis = &r->result->axis[a];
    if (axis->low_group[view] < 0 || axis->high_group[view] < 0 ||
        !r->result->fit[view].axis[a].above_noise)
        return json_null();
    bool flip = view == EP_VIEW_TARGET && axis->target_sign < 0;
    const char *low = ep_group_name(r->cleaning->dataset, axis->low_group[view]);
    const char *high = ep_group_name(r->cleaning->dataset, axis->high_group[view]);
    return json_pack("{so so}", "groups",
                     ep_json_texts((const char *[]){flip ? high : low, flip ? low : high}, 2),
                     "between", ep_json_number(r->result->fit[view].axis[a].between_share));
}

static json_t *describe_axis(const report *r, int64_t a) {
    const ep_sensitivity *result = r->result;
    const ep_stability *axis = &result->axis[a];
    const ep_spread *spread = &axis->replicate_angle;
    int64_t shown = ep_min(result->replicates, MOST_ANGLES);
    for (int64_t i = 0; i < shown; i++)
        r->column[i] = result->replicate_axis[i * result->axes + a].angle;
    json_t *replicates = ep_page_column(r->column, shown);
    for (int64_t i = 0; i < result->control_angles.rows; i++)
        r->column[i] = ep_dense_row(result->control_angles, i)[a];
    return json_pack(
        "{ss so so so sI so so so so so so}", "verdict", ep_verdict_name(axis->verdict), "angle",
        interval(axis->angle_low, axis->angle, axis->angle_high), "control",
        ep_json_number(axis->control_angle), "strength",
        interval(axis->strength_low, axis->strength, axis->strength_high), "match",
        (json_int_t)axis->target_axis + 1, "matched_angle", ep_json_number(axis->matched_angle),
        "sampled_ends", ends_of(r, a, EP_VIEW_SAMPLED), "target_ends",
        ends_of(r, a, EP_VIEW_TARGET), "drawn", interval(spread->low, spread->median, spread->high),
        "replicates", replicates, "controls",
        ep_page_column(r->column, result->control_angles.rows));
}

/* Each column has a value for each listed group; that of the cloud has them for each replicate. */
static json_t *describe_centres(const report *r, int64_t a) {
    const ep_sensitivity *result = r->result;
    const ep_dense centres = result->centres[EP_VIEW_TARGET];
    int64_t listed = r->plotted.listed;
    int64_t shown = ep_min(result->replicates, MOST_CENTRES / ep_max(listed, 1));
    double *centre = r->column, *low = centre + listed, *median = low + listed;
    double *high = median + listed, *cloud = high + listed;
    for (int64_t g = 0; g < listed; g++) {
        int64_t source = r->plotted.source[g], cell = source * centres.columns + a;
        double unless_empty = r->cleaning->selection.group_members[source] > 0 ? 1 : NAN;
        centre[g] = unless_empty * ep_dense_row(centres, source)[a];
        low[g] = unless_empty * result->centre_spread[cell].low;
        median[g] = unless_empty * result->centre_spread[cell].median;
        high[g] = unless_empty * result->centre_spread[cell].high;
        for (int64_t i = 0; i < shown; i++)
            cloud[i * listed + g] = unless_empty * ep_dense_row(result->replicate_centres, i)[cell];
    }
    return json_pack("{so s[oo] so so}", "centre", ep_page_column(centre, listed), "ends",
                     ep_page_column(low, listed), ep_page_column(high, listed), "median",
                     ep_page_column(median, listed), "cloud",
                     ep_page_column(cloud, shown * listed));
}

static json_t *describe_stability(report *r) {
    r->column = ep_alloc(&r->page.pool, 4 * r->plotted.listed + MOST_CENTRES, sizeof *r->column);
    if (!r->column)
        return NULL;
    json_t *axes = json_array(), *centres = json_array();
    for (int64_t a = 0; a < ep_min(r->result->axes, EP_PAGE_AXES); a++)
        json_array_append_new(axes, describe_axis(r, a));
    for (int64_t a = 0; a < r->plotted.axes; a++)
        json_array_append_new(centres, describe_centres(r, a));
    return json_pack("{so so sI sI si sb}", "axes", axes, "centres", centres, "replicates",
                     (json_int_t)r->result->replicates, "drawn", (json_int_t)r->result->draws.size,
                     "stable", (int)ep_threshold.stable_degrees, "noise_removed",
                     r->result->noise_removed);
}

/* A lost axis is told whatever its rank. */
static bool is_told(ep_verdict verdict, int64_t a) {
    return verdict == EP_VERDICT_LOST || (a < AXES_IN_WORDS && verdict != EP_VERDICT_NOISE);
}

static void say_finding(report *r, const ep_map *map) {
    FILE *out = r->page.finding.stream;
    ep_describe_headline(out, r->result);
    fputc(' ', out);
    ep_say_blamed(out, &r->page, ep_spectrum_of(&r->result->fit[EP_VIEW_SAMPLED]));
    fputc('\n', out);
    for (int64_t a = 0; a < ep_min(r->result->axes, EP_PAGE_AXES); a++)
        if (is_told(r->result->axis[a].verdict, a)) {
            ep_describe_axis(out, r->cleaning, r->result, a);
            fputc(' ', out);
        }
    fputs("\nThe mixture as sampled is compared with ", out);
    ep_summarise_target(out, r->cleaning);
    fputs(", by weighting and by ", out);
    ep_describe_draws(out, r->result);
    fputs(". None of these views is the correct one: each describes its own mixture. ", out);
    ep_say_counts(out, r->cleaning, map);
}

static void say_methods(report *r, const ep_map *map) {
    FILE *out = r->page.methods.stream;
    const json_t *seed = json_object_get(json_object_get(r->page.record, "settings"), "seed");
    ep_say_cohort_methods(out, r->cleaning);
    fputs("\nTo measure the effect of sampling, the unweighted components were compared with "
          "weighted ones, with markers, means and scales held fixed. ",
          out);
    ep_say_weight_methods(out, r->cleaning, &r->result->fit[EP_VIEW_TARGET]);
    fprintf(out,
            "Each axis was compared with the weighted axis of the same rank by their angle in "
            "marker space%s. It was called lost if, under the target, its contrast was no longer "
            "above the noise and kept under %g%% of its variance. "
            "Otherwise it was called stable if the angle was at most %d°, and "
            "unclear if the angle was within the 95th percentile of %d resamplings of people "
            "within groups, allowing for that percentile’s own error. Of the rest, an axis was "
            "called reordered if it lay within %d° of a "
            "weighted axis of another rank, and otherwise rotated. Axes that were not above noise "
            "were given no such verdict. ",
            r->result->noise_removed ? ", after removing each sample’s own noise" : "",
            100 * ep_threshold.lost_variance_share, (int)ep_threshold.stable_degrees, EP_CONTROLS,
            (int)ep_threshold.stable_degrees);
    ep_say_noise_methods(out);
    fputs("The analysis was also repeated on ", out);
    ep_say_count(out, r->result->replicates, "subsample");
    fprintf(out,
            " of %s people, drawn without replacement to match the weighted mixture (seed %lld). ",
            ep_count_text(r->result->draws.size).text, (long long)json_integer_value(seed));
    ep_say_map_methods(out, map);
}

int ep_write_sensitivity_page(ep_output *output, const json_t *record, ep_log *log,
                              const ep_cleaning *cleaning, const ep_sensitivity *result,
                              const ep_map *maps, ep_error *err) {
    EP_CLEANUP(report_free) report r = {.cleaning = cleaning, .result = result};
    if (ep_page_open(&r.page, output, record, log, err) ||
        ep_points_of_cohort(&r.plotted, &r.page, cleaning, &result->fit[EP_VIEW_SAMPLED],
                            &maps[EP_VIEW_SAMPLED], &r.groups, err) ||
        add_views(&r, maps, err) || ep_points_publish(&r.plotted, &r.page, &r.groups, err))
        return 1;
    say_finding(&r, &maps[EP_VIEW_SAMPLED]);
    say_methods(&r, &maps[EP_VIEW_SAMPLED]);
    ep_page_set(&r.page, "maps", list_maps(&r));
    ep_page_set(&r.page, "stability", describe_stability(&r));
    ep_page_mixture(&r.page, &r.plotted, cleaning->dataset->group_count,
                    cleaning->selection.group_members, cleaning->weights.group_share,
                    cleaning->selection.member_count, true);
    return ep_page_write(&r.page, "Sensitivity to sampling", err);
}
