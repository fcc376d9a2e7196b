#include "report/sensitivity_summary.h"

#include "base/plural.h"
#include "base/sizes.h"
#include "report/fit_summary.h"

#include <math.h>

enum { MOST_AXES_SHOWN = 20 };
/* The groups at an axis's ends are named if groups explain this much of it. */
static const double LEAST_BETWEEN_SHARE = 0.5;
/* A strength this near to 1 is called the same. */
static const double SAME_STRENGTH = 0.05;

static const char *under(const ep_cleaning *cleaning) {
    return cleaning->weights.target.rule == EP_TARGET_EQUAL    ? "under equal shares"
           : cleaning->weights.target.rule == EP_TARGET_SHARES ? "under the target's shares"
                                                               : "under the weights";
}

static bool has_contrast(const ep_sensitivity *result, int view, int64_t a) {
    return result->axis[a].low_group[view] >= 0 &&
           result->fit[view].axis[a].between_share >= LEAST_BETWEEN_SHARE;
}

/* The target's ends are named in the sampled axis's direction. */
static void put_contrast(FILE *stream, const ep_cleaning *cleaning, const ep_stability *axis,
                         int view) {
    int64_t ends[] = {axis->low_group[view], axis->high_group[view]};
    bool flipped = view == EP_VIEW_TARGET && axis->target_sign < 0;
    fprintf(stream, "%s to %s", cleaning->dataset->groups.at[ends[flipped]],
            cleaning->dataset->groups.at[ends[!flipped]]);
}

static bool has_same_ends(const ep_stability *axis) {
    const int64_t *low = axis->low_group, *high = axis->high_group;
    return (low[0] == low[1] && high[0] == high[1]) || (low[0] == high[1] && high[0] == low[1]);
}

static void put_strength(FILE *stream, const ep_cleaning *cleaning, double strength) {
    if (fabs(strength - 1) < SAME_STRENGTH)
        fputs("keeps its direction and its strength", stream);
    else if (strength > 1)
        fprintf(stream, "keeps its direction but is %.1f times stronger", strength);
    else
        fprintf(stream, "keeps its direction but is %.0f%% weaker", 100 * (1 - strength));
    fprintf(stream, " %s.", under(cleaning));
}

static void put_joint(FILE *stream, int64_t i, int64_t count) {
    fputs(i == 0 ? "" : i + 1 < count ? ", " : " and ", stream);
}

/* In whole degrees, unless those would hide which side of a limit the angle is on. */
static void put_turn(FILE *stream, const ep_cleaning *cleaning, const ep_stability *axis) {
    bool rotated = axis->verdict == EP_VERDICT_ROTATED;
    double chance =
        !rotated && axis->angle > axis->control_angle ? axis->control_high : axis->control_angle;
    int decimals =
        fabs(axis->angle - chance) < 1 || axis->angle < (int)ep_threshold.stable_degrees + 1;
    const char *words = rotated ? "where chance would give up to"
                        : cleaning->dataset->group_count > 0
                            ? "but other people of the same groups could turn it by"
                            : "but another such sample could turn it by";
    fprintf(stream, "turns by %.*f degrees %s, %s %.*f.", decimals, axis->angle, under(cleaning),
            words, decimals, chance);
}

static void put_small_groups(FILE *stream, const ep_cleaning *cleaning, const ep_stability *axis) {
    int64_t count = axis->small_group_count;
    fputs(!axis->scarce ? " More people from "
          : count == 1  ? " The group "
                        : " The groups ",
          stream);
    for (int64_t i = 0; i < count; i++) {
        int64_t group = axis->small_group[i];
        put_joint(stream, i, count);
        fprintf(stream, "%s (%s)", cleaning->dataset->groups.at[group],
                ep_count_text(cleaning->selection.group_members[group]).text);
    }
    if (axis->scarce)
        fprintf(stream, " %s too small to tell.", count == 1 ? "is" : "are");
    else
        fputs(" would do most to settle it.", stream);
}

static void put_verdict(FILE *stream, const ep_cleaning *cleaning, const ep_stability *axis) {
    if (axis->verdict == EP_VERDICT_NOISE)
        fputs("is not above the noise as sampled.", stream);
    else if (axis->verdict == EP_VERDICT_STABLE)
        put_strength(stream, cleaning, axis->strength);
    else if (axis->verdict == EP_VERDICT_LOST)
        fprintf(stream, "is lost: %s, its contrast is no longer above the noise.", under(cleaning));
    else if (axis->verdict == EP_VERDICT_REORDERED)
        fprintf(stream, "keeps its direction but becomes PC%d %s.", (int)axis->target_axis + 1,
                under(cleaning));
    else if (isnan(axis->angle))
        fprintf(stream, "has no counterpart %s.", under(cleaning));
    else
        put_turn(stream, cleaning, axis);
}

void ep_describe_axis(FILE *stream, const ep_cleaning *cleaning, const ep_sensitivity *result,
                      int64_t a) {
    const ep_stability *axis = &result->axis[a];
    bool turned = axis->verdict == EP_VERDICT_UNCLEAR || axis->verdict == EP_VERDICT_ROTATED;
    fprintf(stream, "PC%d ", (int)a + 1);
    if (axis->verdict != EP_VERDICT_NOISE && has_contrast(result, EP_VIEW_SAMPLED, a)) {
        fputc('(', stream);
        put_contrast(stream, cleaning, axis, EP_VIEW_SAMPLED);
        fputs(") ", stream);
    }
    put_verdict(stream, cleaning, axis);
    if (axis->verdict == EP_VERDICT_ROTATED && has_contrast(result, EP_VIEW_TARGET, a) &&
        !has_same_ends(axis)) {
        fprintf(stream, " The target's PC%d runs from ", (int)a + 1);
        put_contrast(stream, cleaning, axis, EP_VIEW_TARGET);
        fputc('.', stream);
    }
    if (turned && axis->subspace_angle <= (int)ep_threshold.stable_degrees)
        fprintf(stream, " PC%d to PC%d are nearly equal, and keep the space that they span.",
                (int)axis->subspace_first + 1, (int)axis->subspace_last + 1);
    if (axis->small_group_count > 0)
        put_small_groups(stream, cleaning, axis);
}

typedef bool verdict_test(ep_verdict verdict);

static bool is_unclear(ep_verdict verdict) {
    return verdict == EP_VERDICT_UNCLEAR;
}

static bool is_judged(ep_verdict verdict) {
    return verdict != EP_VERDICT_NOISE;
}

static int64_t count_axes(const ep_sensitivity *result, verdict_test *chosen) {
    int64_t count = 0;
    for (int64_t a = 0; a < result->axes; a++)
        count += chosen(result->axis[a].verdict);
    return count;
}

/* Three or more in a row are given by their ends. */
static void put_axes(FILE *stream, const ep_sensitivity *result, verdict_test *chosen) {
    int64_t left = count_axes(result, chosen);
    const char *joint = "";
    for (int64_t a = 0; left > 0; a++) {
        int64_t run = 0;
        while (a + run < result->axes && chosen(result->axis[a + run].verdict))
            run++;
        if (run == 0)
            continue;
        run = run < 3 ? 1 : run;
        left -= run;
        fprintf(stream, "%sPC%d", *joint && left == 0 ? " and " : joint, (int)a + 1);
        if (run > 1)
            fprintf(stream, " to PC%d", (int)(a + run));
        a += run - 1;
        joint = ", ";
    }
}

void ep_describe_headline(FILE *stream, const ep_sensitivity *result) {
    int64_t dependent = count_axes(result, ep_verdict_depends_on_sampling);
    int64_t unclear = count_axes(result, is_unclear);
    if (dependent > 0) {
        put_axes(stream, result, ep_verdict_depends_on_sampling);
        fprintf(stream, " depend%s on the sampling.", dependent == 1 ? "s" : "");
    } else if (unclear > 0)
        fputs("No axis is shown to depend on the sampling.", stream);
    else if (count_axes(result, is_judged) > 0)
        fputs("No axis depends on the sampling.", stream);
    else
        fputs("No axis depends on the sampling, since none is above the noise.", stream);
    if (unclear > 0) {
        fputs(" For ", stream);
        put_axes(stream, result, is_unclear);
        fputs(", these samples cannot tell.", stream);
    }
}

void ep_describe_draws(FILE *stream, const ep_sensitivity *result) {
    const ep_draws *draws = &result->draws;
    int64_t groups = 0, most = 0;
    for (int64_t s = 0; s < draws->strata; s++) {
        groups += draws->count[s] > 0;
        most = ep_max(most, draws->count[s]);
    }
    fprintf(stream, "%s draw%s of ", ep_count_text(result->replicates).text,
            ep_plural(result->replicates));
    if (groups > 1 && most * groups == draws->size)
        fprintf(stream, "%s from each of %s groups", ep_count_text(most).text,
                ep_count_text(groups).text);
    else
        fprintf(stream, "%s people in the target's proportions", ep_count_text(draws->size).text);
}

static void list_views(FILE *stream, const ep_cleaning *cleaning, const ep_sensitivity *result) {
    const ep_fit *target = &result->fit[EP_VIEW_TARGET];
    const ep_partition *part = result->partition;
    fputs("Target   ", stream);
    ep_summarise_target(stream, cleaning);
    fprintf(stream, ", which amount to %s people\nDraws    ",
            ep_count_text(llround(target->people)).text);
    ep_describe_draws(stream, result);
    fprintf(stream, ", on %d team%s", result->cost.teams, ep_plural(result->cost.teams));
    if (result->resumed > 0)
        fprintf(stream, "; %s resumed from an earlier run", ep_count_text(result->resumed).text);
    fprintf(stream, "\nNoise    %s in the target's fit; %s for angles and strengths\n",
            target->noise == EP_NOISE_EVEN ? "even" : "kept",
            result->noise_removed ? "taken off" : "kept");
    if (cleaning->dataset->group_count > 0)
        fprintf(stream, "Variance %.3g%% lies between groups as sampled, and %.3g%% %s\n",
                100 * part[EP_VIEW_SAMPLED].between / part[EP_VIEW_SAMPLED].total,
                100 * part[EP_VIEW_TARGET].between / part[EP_VIEW_TARGET].total, under(cleaning));
}

static void put_cell(FILE *stream, int width, int decimals, double value) {
    if (isnan(value))
        fprintf(stream, " %*s", width, "-");
    else
        fprintf(stream, " %*.*f", width, decimals, value);
}

static void list_verdicts(FILE *stream, const ep_sensitivity *result, int64_t shown) {
    fputs("\n PC  verdict    angle  control  strength  target PC  matched  draws agree\n", stream);
    for (int64_t a = 0; a < shown; a++) {
        const ep_stability *axis = &result->axis[a];
        fprintf(stream, "%3d  %-9s", (int)a + 1, ep_verdict_name(axis->verdict));
        put_cell(stream, 6, 1, axis->angle);
        put_cell(stream, 8, 1, axis->control_angle);
        put_cell(stream, 9, 2, axis->strength);
        put_cell(stream, 10, 0, axis->target_axis < 0 ? NAN : (double)axis->target_axis + 1);
        put_cell(stream, 8, 1, axis->matched_angle);
        fprintf(stream, "  %s\n", axis->views_agree ? "yes" : "no");
    }
    if (result->axes > shown)
        fprintf(stream, "and %d more\n", (int)(result->axes - shown));
}

void ep_summarise_sensitivity(FILE *stream, const ep_cleaning *cleaning,
                              const ep_sensitivity *result) {
    int64_t shown = ep_min(result->axes, MOST_AXES_SHOWN);
    list_views(stream, cleaning, result);
    fputc('\n', stream);
    ep_describe_headline(stream, result);
    fputc('\n', stream);
    list_verdicts(stream, result, shown);
    fputc('\n', stream);
    for (int64_t a = 0, last; a < shown; a = last + 1) {
        for (last = a; last + 1 < shown && result->axis[a].verdict == EP_VERDICT_NOISE &&
                       result->axis[last + 1].verdict == EP_VERDICT_NOISE;)
            last++;
        if (last > a)
            fprintf(stream, "PC%d to PC%d are not above the noise as sampled.", (int)a + 1,
                    (int)last + 1);
        else
            ep_describe_axis(stream, cleaning, result, a);
        fputc('\n', stream);
    }
    fputs("Each view describes its own mixture. Report them side by side.\n", stream);
}

json_t *ep_record_sensitivity(const ep_sensitivity *result) {
    const ep_sensitivity_cost *cost = &result->cost;
    json_t *verdicts = json_array();
    for (int64_t a = 0; a < result->axes; a++)
        json_array_append_new(verdicts, json_string(ep_verdict_name(result->axis[a].verdict)));
    bool solved = result->resumed < result->replicates;
    return json_pack("{so sb sb si sI sI sI si ss ss?}", "verdicts", verdicts,
                     "depends_on_sampling", count_axes(result, ep_verdict_depends_on_sampling) > 0,
                     "noise_removed", result->noise_removed, "controls", EP_CONTROLS, "replicates",
                     (json_int_t)result->replicates, "resumed", (json_int_t)result->resumed, "draw",
                     (json_int_t)result->draws.size, "teams", cost->teams, "source",
                     !cost->shared ? "drawn_rows"
                     : cost->pblas ? "shared_pblas"
                                   : "shared_packed",
                     "solver", solved ? ep_solver_name(result->replicate_solver) : NULL);
}
