#include "analysis/dataset/named_markers.h"

#include "base/memory_inputs.h"
#include "base/sizes.h"
#include "format/tables/marker_lists.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

const char *ep_marker_label(const ep_markers *markers, int64_t j, ep_pool *pool) {
    if (strcmp(markers->id.at[j], ".") != 0)
        return markers->id.at[j];
    if (markers->position[j] <= 0)
        return ep_format(pool, "marker%" PRId64, j + 1);
    return ep_format(pool, "%s:%" PRId64 ":%s:%s", markers->chromosomes.at[markers->chromosome[j]],
                     markers->position[j], markers->other.at[j], markers->counted.at[j]);
}

int ep_marker_label_add(ep_names *labels, const ep_markers *markers, int64_t j, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const char *label = ep_marker_label(markers, j, &scratch);
    return ep_pool_check(&scratch, err) || ep_names_add(labels, label, strlen(label), err);
}

static int read_list(const ep_markers *markers, const ep_dataset_settings *settings,
                     ep_marker_fate reason, const char *text, bool *listed, ep_log *log,
                     ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names labels = {0};
    ep_species species = settings->input.species;
    if (reason == EP_OTHER_CHROMOSOME)
        return ep_chromosome_list_read(text, markers, species, listed, log, err);
    if (reason == EP_IN_EXCLUDED_REGION)
        return ep_region_list_read(text, markers, species, listed, log, err);
    for (int64_t j = 0; j < markers->count; j++)
        if (ep_marker_label_add(&labels, markers, j, err))
            return 1;
    ep_markers labelled = *markers;
    labelled.id = labels;
    return ep_marker_list_read(text, &labelled, listed, log, err);
}

static int keep_autosomes(const ep_markers *markers, ep_species species, uint8_t *fate, ep_log *log,
                          ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool *autosomal = ep_alloc(&scratch, markers->chromosomes.count, sizeof *autosomal);
    int64_t *dropped = ep_alloc(&scratch, markers->chromosomes.count, sizeof *dropped), left = 0;
    if (ep_pool_check(&scratch, err))
        return 1;
    ep_markers_autosomal(markers, species, autosomal);
    for (int64_t j = 0; j < markers->count; j++) {
        if (fate[j] == EP_USED && !autosomal[markers->chromosome[j]]) {
            fate[j] = EP_NOT_AUTOSOMAL;
            dropped[markers->chromosome[j]]++;
        }
        left += fate[j] == EP_USED;
    }
    ep_error why = {0};
    ep_chromosomes_explain(markers, species, dropped, &why);
    if (*why.message && left == 0)
        return ep_fail(err, "no marker is left. %s", why.message);
    if (*why.message)
        ep_log_note(log, "%s.", why.message);
    return 0;
}

int ep_markers_judge_names(const ep_markers *markers, const ep_dataset_settings *settings,
                           uint8_t *fate, ep_log *log, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const struct {
        const char *text;
        bool drops_listed;
        ep_marker_fate reason;
    } lists[] = {{settings->chromosomes, false, EP_OTHER_CHROMOSOME},
                 {settings->extract, false, EP_NOT_EXTRACTED},
                 {settings->exclude, true, EP_EXCLUDED},
                 {settings->exclude_regions, true, EP_IN_EXCLUDED_REGION}};
    bool *listed = ep_alloc(&scratch, markers->count, sizeof *listed);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int i = 0; i < EP_COUNT(lists); i++) {
        if (!lists[i].text)
            continue;
        if (read_list(markers, settings, lists[i].reason, lists[i].text, listed, log, err))
            return 1;
        for (int64_t j = 0; j < markers->count; j++)
            if (fate[j] == EP_USED && listed[j] == lists[i].drops_listed)
                fate[j] = lists[i].reason;
    }
    return !settings->chromosomes &&
           keep_autosomes(markers, settings->input.species, fate, log, err);
}

int ep_marker_lists_check(const ep_dataset_settings *settings, ep_error *err) {
    const char *paths[] = {settings->extract, settings->exclude, settings->exclude_regions};
    for (int i = 0; i < EP_COUNT(paths); i++)
        if (paths[i] && access(ep_path_of(paths[i]), R_OK) != 0)
            return ep_fail(err, "%s: cannot read it: %s", paths[i], strerror(errno));
    return 0;
}
