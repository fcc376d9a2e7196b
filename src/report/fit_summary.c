#include "report/fit_summary.h"

#include "base/sizes.h"
#include "matrix/matrix.h"
#include "report/cleaning_summary.h"

#include <math.h>

enum { MOST_AXES_SHOWN = 20 };

static void list_reasons(FILE *stream, const char *heading, const int64_t *counts,
                         const ep_reason *reasons, int reason_count) {
    ep_error list = {0};
    ep_reasons_add(&list, heading, counts, reasons, reason_count);
    fputs(list.message, stream);
}

static int64_t input_samples(const ep_cleaning *cleaning) {
    int64_t total = 0;
    for (int fate = 0; fate < EP_SAMPLE_FATES; fate++)
        total += cleaning->dataset->sample_fates[fate];
    return total;
}

void ep_summarise_input(FILE *stream, const ep_input *input, const char *format) {
    fprintf(stream, "Input    %s", input->paths[0]);
    if (input->path_count > 1)
        fprintf(stream, " and %d more", input->path_count - 1);
    fprintf(stream, " (%s)\n", format);
}

void ep_summarise_cohort(FILE *stream, const ep_cleaning *cleaning) {
    static const char *const scalings[] = {"binomial: centred dosages over sqrt(2p(1-p))",
                                           "sd: centred dosages over their standard deviation",
                                           "none: centred dosages"};
    ep_summarise_input(stream, &cleaning->dataset->settings.input, cleaning->dataset->format);
    fprintf(stream, "Samples  %s of %s build the axes",
            ep_count_text(cleaning->selection.member_count).text,
            ep_count_text(input_samples(cleaning)).text);
    list_reasons(stream, "; left out: ", cleaning->dataset->sample_fates, ep_sample_reasons,
                 EP_SAMPLE_FATES);
    list_reasons(stream, "; set aside: ", cleaning->selection.standings, ep_standing_reasons,
                 EP_STANDINGS);
    fprintf(stream, "\nMarkers  %s of %s used",
            ep_count_text(cleaning->selection.marker_count).text,
            ep_count_text(cleaning->dataset->markers.count).text);
    list_reasons(stream, "; dropped: ", cleaning->selection.marker_fates, ep_marker_reasons,
                 EP_MARKER_FATES);
    fputc('\n', stream);
    ep_summarise_cleaning(stream, cleaning);
    fprintf(stream, "Scaling  %s\n", scalings[cleaning->settings.scale]);
}

static int64_t groups_with_members(const ep_cleaning *cleaning) {
    int64_t groups = 0;
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        groups += cleaning->selection.group_members[g] > 0;
    return groups;
}

void ep_summarise_target(FILE *stream, const ep_cleaning *cleaning) {
    const ep_target_settings *settings = &cleaning->weights.target;
    int64_t groups = 0;
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        groups += cleaning->weights.group_count[g] > 0;
    const char *noun = groups == 1 ? "group" : "groups";
    if (settings->rule == EP_TARGET_SAMPLED)
        fputs("as sampled, every member weighing the same", stream);
    else if (settings->rule == EP_TARGET_EQUAL)
        fprintf(stream, "equal shares of %s %s", ep_count_text(groups).text, noun);
    else if (settings->rule == EP_TARGET_SHARES)
        fprintf(stream, "the shares of %s %s in %s", ep_count_text(groups).text, noun,
                settings->file);
    else
        fprintf(stream, "the weights in %s", settings->file);
}

static void list_axes(FILE *stream, const ep_fit *fit) {
    bool batches = !isnan(fit->axis[0].batch_share);
    fprintf(stream,
            "\n PC  eigenvalue%s  variance  between groups%s   people  p-value  above noise\n",
            fit->weighted ? "  as sampled" : "", batches ? "  batch" : "");
    for (int64_t a = 0; a < ep_min(fit->axes, MOST_AXES_SHOWN); a++) {
        const ep_axis *axis = &fit->axis[a];
        fprintf(stream, "%3d %#11.5g", (int)a + 1, axis->eigenvalue);
        if (fit->weighted && isnan(axis->eigenvalue_sampled))
            fprintf(stream, " %11s", "-");
        else if (fit->weighted)
            fprintf(stream, " %#11.5g", axis->eigenvalue_sampled);
        fprintf(stream, " %8.2f%%", 100 * axis->eigenvalue / fit->trace);
        if (isnan(axis->between_share))
            fprintf(stream, " %15s", "-");
        else
            fprintf(stream, " %14.0f%%", 100 * axis->between_share);
        if (batches)
            fprintf(stream, " %5.0f%%", 100 * axis->batch_share);
        fprintf(stream, " %8.0f %8.1g  %s\n", axis->effective_samples, axis->p_value,
                axis->above_noise ? "yes" : "no");
    }
    if (fit->axes > MOST_AXES_SHOWN)
        fprintf(stream, "and %d more\n", (int)fit->axes - MOST_AXES_SHOWN);
}

static double largest_residual(const ep_fit *fit) {
    double largest = 0;
    for (int64_t a = 0; a < fit->axes; a++)
        largest = fmax(largest, fit->axis[a].residual);
    return largest;
}

void ep_describe_lost_axes(FILE *stream, const ep_fit *fit) {
    const ep_names *groups = &fit->panel->dataset->groups;
    fputs("Of the axes as sampled, ", stream);
    for (int64_t l = 0; l < fit->lost_count; l++) {
        const ep_lost_axis *lost = &fit->lost[l];
        fprintf(stream, "%sPC%d",
                l == 0                    ? ""
                : l + 1 < fit->lost_count ? ", "
                                          : " and ",
                (int)lost->axis + 1);
        if (lost->end_group[0] >= 0)
            fprintf(stream, " (%s to %s)", groups->at[lost->end_group[0]],
                    groups->at[lost->end_group[1]]);
    }
    fprintf(stream, " %s lost under this target, so its covariates do not adjust for %s.",
            fit->lost_count == 1 ? "is" : "are",
            fit->lost_count == 1 ? "that contrast" : "those contrasts");
}

void ep_summarise_fit(FILE *stream, const ep_cleaning *cleaning, const ep_fit *fit) {
    fputs("Mixture  ", stream);
    ep_summarise_target(stream, cleaning);
    if (fit->weighted)
        fprintf(stream, ", which amount to %s people\nNoise    %s",
                ep_count_text(llround(fit->people)).text,
                fit->noise == EP_NOISE_EVEN ? "even: each member keeps the noise it has as sampled"
                                            : "keep: the plain weighted covariance");
    fprintf(stream, "\nSolver   %s%s on a %dx%d grid; largest residual %.0e\n",
            ep_solver_name(fit->solver),
            fit->solver != EP_SOLVER_EXACT         ? ""
            : cleaning->dataset->grid.all.size > 1 ? " (PBLAS and pdsyevd)"
                                                   : " (LAPACK)",
            cleaning->dataset->grid.rows, cleaning->dataset->grid.columns, largest_residual(fit));
    list_axes(stream, fit);
    if (fit->lost_count > 0) {
        ep_describe_lost_axes(stream, fit);
        fputs(" For covariates that do, use --target sampled.\n", stream);
    }
}

static json_t *record_reasons(const int64_t *counts, const ep_reason *reasons, int reason_count) {
    json_t *object = json_object();
    for (int i = 1; i < reason_count; i++)
        json_object_set_new(object, reasons[i].key, json_integer(counts[i]));
    return object;
}

static json_t *record_groups(const ep_cleaning *cleaning) {
    json_t *groups = json_array();
    for (int64_t g = 0; g < cleaning->dataset->group_count; g++)
        json_array_append_new(
            groups, json_pack("{so sI sf}", "name", ep_json_text(cleaning->dataset->groups.at[g]),
                              "members", (json_int_t)cleaning->selection.group_members[g], "share",
                              cleaning->weights.group_share[g]));
    return groups;
}

void ep_record_cohort(json_t *record, const ep_cleaning *cleaning) {
    const ep_matrix *matrix = cleaning->dataset->matrix;
    json_t *counts = json_pack(
        "{sI so sI sI so sI sI so sI}", "input_samples", (json_int_t)input_samples(cleaning),
        "samples_left_out",
        record_reasons(cleaning->dataset->sample_fates, ep_sample_reasons, EP_SAMPLE_FATES),
        "samples", (json_int_t)cleaning->dataset->sample_count, "members",
        (json_int_t)cleaning->selection.member_count, "set_aside",
        record_reasons(cleaning->selection.standings, ep_standing_reasons, EP_STANDINGS), "markers",
        (json_int_t)cleaning->dataset->markers.count, "markers_used",
        (json_int_t)cleaning->selection.marker_count, "markers_dropped",
        record_reasons(cleaning->selection.marker_fates, ep_marker_reasons, EP_MARKER_FATES),
        "groups", (json_int_t)groups_with_members(cleaning));
    json_object_set_new(record, "cleaning", ep_record_cleaning(cleaning));
    json_object_set_new(record, "thresholds", ep_record_thresholds());
    json_object_update_new(
        record, json_pack("{ss so so s{si si sI} ss sb}", "format", cleaning->dataset->format,
                          "counts", counts, "groups", record_groups(cleaning), "grid", "rows",
                          cleaning->dataset->grid.rows, "columns", cleaning->dataset->grid.columns,
                          "block", (json_int_t)matrix->block, "kernel", matrix->kernel.name,
                          "streamed_from_disk", ep_store_has_spilled(&matrix->store)));
}

json_t *ep_record_fit(const ep_fit *fit) {
    static const char *const noise_rules[] = {"even", "keep", "none"};
    json_t *lost = json_array();
    for (int64_t l = 0; l < fit->lost_count; l++)
        json_array_append_new(lost, json_integer(fit->lost[l].axis + 1));
    return json_pack("{sI so ss ss sI sf sb ss sf sf sf sf sf}", "axes", (json_int_t)fit->axes,
                     "lost_axes", lost, "solver", ep_solver_name(fit->solver), "side",
                     fit->marker_side ? "markers" : "samples", "products",
                     (json_int_t)fit->products, "largest_residual", largest_residual(fit),
                     "weighted", fit->weighted, "noise", noise_rules[fit->noise],
                     "effective_people", fit->people, "trace", fit->trace, "radius", fit->radius,
                     "noise_edge", fit->noise_edge, "effective_markers", fit->effective_markers);
}
