#include "report/selection_lists.h"

#include "analysis/clean/kinship.h"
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

int ep_write_kinship(ep_output *output, const ep_cleaning *cleaning, ep_error *err) {
    const ep_samples *samples = &cleaning->dataset->samples;
    ep_tsv tsv;
    if (!ep_step_is_asked(&cleaning->settings, cleaning->settings.kinship))
        return 0;
    if (ep_tsv_open(&tsv, output, EP_KINSHIP_TABLE, "FID1 IID1 FID2 IID2 kinship degree", err))
        return 1;
    ep_tsv_end_row(&tsv);
    for (int64_t p = 0; cleaning->kinship && p < cleaning->kinship->count; p++) {
        const ep_related_pair *pair = cleaning->kinship->pairs + p;
        for (int side = 0; side < 2; side++) {
            ep_tsv_text(&tsv, samples->fid.at[side ? pair->b : pair->a]);
            ep_tsv_text(&tsv, samples->iid.at[side ? pair->b : pair->a]);
        }
        ep_tsv_number(&tsv, pair->kinship);
        ep_tsv_integer(&tsv, pair->degree);
        ep_tsv_end_row(&tsv);
    }
    return 0;
}

static void put_region(ep_tsv *tsv, const ep_dataset *dataset, const ep_region *region) {
    ep_tsv_text(tsv, dataset->markers.chromosomes.at[region->chromosome]);
    ep_tsv_integer(tsv, region->first);
    ep_tsv_integer(tsv, region->last);
    ep_tsv_end_row(tsv);
}

static int write_regions(ep_output *output, const ep_cleaning *cleaning,
                         const ep_diagnosis *diagnosis, ep_error *err) {
    ep_tsv tsv;
    if (ep_tsv_open_plain(&tsv, output, EP_FLAGGED_REGIONS, "", err))
        return 1;
    for (int64_t i = 0; i < cleaning->region_count; i++)
        put_region(&tsv, cleaning->dataset, cleaning->region + i);
    for (int64_t i = 0; i < diagnosis->count; i++)
        if (diagnosis->finding[i].kind == EP_FOUND_REGION)
            put_region(&tsv, cleaning->dataset, &diagnosis->finding[i].region);
    return 0;
}

/* NULL if the pool fails. */
static bool *mark_flagged(const ep_diagnosis *diagnosis, int64_t samples, ep_pool *pool) {
    bool *flagged = ep_alloc(pool, samples, sizeof *flagged);
    for (int64_t i = 0; flagged && i < diagnosis->count; i++)
        for (int64_t s = 0; s < diagnosis->finding[i].sample_count; s++)
            flagged[diagnosis->finding[i].sample[s]] = true;
    return flagged;
}

int ep_count_flagged(const ep_diagnosis *diagnosis, int64_t samples, int64_t *count,
                     ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const bool *flagged = mark_flagged(diagnosis, samples, &scratch);
    *count = 0;
    for (int64_t i = 0; flagged && i < samples; i++)
        *count += flagged[i];
    return ep_pool_check(&scratch, err);
}

static int write_samples(ep_output *output, const ep_dataset *dataset,
                         const ep_diagnosis *diagnosis, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const bool *flagged = mark_flagged(diagnosis, dataset->sample_count, &scratch);
    ep_tsv tsv;
    if (ep_pool_check(&scratch, err) ||
        ep_tsv_open_plain(&tsv, output, EP_FLAGGED_SAMPLES, "", err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (flagged[i]) {
            ep_tsv_text(&tsv, dataset->samples.fid.at[i]);
            ep_tsv_text(&tsv, dataset->samples.iid.at[i]);
            ep_tsv_end_row(&tsv);
        }
    return 0;
}

int ep_write_flagged(ep_output *output, const ep_cleaning *cleaning, const ep_diagnosis *diagnosis,
                     ep_error *err) {
    return write_regions(output, cleaning, diagnosis, err) ||
           write_samples(output, cleaning->dataset, diagnosis, err);
}
