#include "report/selection_lists.h"

#include "analysis/dataset/named_markers.h"
#include "base/sizes.h"
#include "report/tsv.h"

static int note_namesakes(const ep_cleaning *cleaning, const ep_names *kept, ep_error *err) {
    const ep_markers *markers = &cleaning->dataset->markers;
    int64_t namesakes = 0;
    const char *example = NULL;
    for (int64_t j = 0, used = 0; j < markers->count; j++) {
        EP_SCOPED ep_pool scratch = {0};
        if (used < cleaning->selection.marker_count && cleaning->panel.used_marker[used] == j) {
            used++;
            continue;
        }
        const char *label = ep_marker_label(markers, j, &scratch);
        if (ep_pool_check(&scratch, err))
            return 1;
        int64_t twin = ep_names_find(kept, label);
        if (twin >= 0 && namesakes++ == 0)
            example = kept->at[twin];
    }
    if (namesakes > 0)
        ep_log_note(cleaning->dataset->grid.log,
                    "%s of the dropped markers share an ID with a kept one, such as %s, so "
                    "--extract with the " EP_PRUNE_IN " list would bring them back.",
                    ep_count_text(namesakes).text, example);
    return 0;
}

int ep_write_pruned(ep_output *output, const ep_cleaning *cleaning, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names labels = {0};
    FILE *stream;
    if (!cleaning->settings.prune.r2.set)
        return 0;
    if (ep_output_open(output, EP_PRUNE_IN, &stream, err))
        return 1;
    for (int64_t used = 0; used < cleaning->selection.marker_count; used++) {
        if (ep_marker_label_add(&labels, &cleaning->dataset->markers,
                                cleaning->panel.used_marker[used], err))
            return 1;
        fprintf(stream, "%s\n", labels.at[used]);
    }
    return ep_names_index(&labels, err) || note_namesakes(cleaning, &labels, err);
}

static int write_regions(ep_output *output, const ep_cleaning *cleaning,
                         const ep_diagnosis *diagnosis, ep_error *err) {
    ep_tsv tsv = {0};
    for (int64_t i = 0; i < diagnosis->count; i++) {
        const ep_finding *finding = diagnosis->finding + i;
        if (finding->kind != EP_FOUND_REGION)
            continue;
        if (!tsv.stream && ep_tsv_open_plain(&tsv, output, EP_FLAGGED_REGIONS, "", err))
            return 1;
        ep_tsv_text(&tsv, cleaning->dataset->markers.chromosomes.at[finding->chromosome]);
        ep_tsv_integer(&tsv, finding->first);
        ep_tsv_integer(&tsv, finding->last);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}

static int write_samples(ep_output *output, const ep_cleaning *cleaning,
                         const ep_diagnosis *diagnosis, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool *written = ep_alloc(&scratch, cleaning->dataset->sample_count, sizeof *written);
    if (ep_pool_check(&scratch, err))
        return 1;
    ep_tsv tsv = {0};
    for (int64_t i = 0; i < diagnosis->count; i++)
        for (int64_t s = 0; s < diagnosis->finding[i].sample_count; s++) {
            int64_t sample = diagnosis->finding[i].sample[s];
            if (written[sample])
                continue;
            if (!tsv.stream && ep_tsv_open_plain(&tsv, output, EP_FLAGGED_SAMPLES, "", err))
                return 1;
            written[sample] = true;
            ep_tsv_text(&tsv, cleaning->dataset->samples.fid.at[sample]);
            ep_tsv_text(&tsv, cleaning->dataset->samples.iid.at[sample]);
            ep_tsv_end_row(&tsv);
        }
    return 0;
}

int ep_write_flagged(ep_output *output, const ep_cleaning *cleaning, const ep_diagnosis *diagnosis,
                     ep_error *err) {
    return write_regions(output, cleaning, diagnosis, err) ||
           write_samples(output, cleaning, diagnosis, err);
}
