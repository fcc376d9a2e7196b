#include "analysis/clean/windows.h"

#include "analysis/dataset/genome.h"
#include "base/sizes.h"

static int check_placed(const ep_dataset *dataset, const ep_locus *loci, int64_t total,
                        ep_error *err) {
    int64_t unplaced = 0;
    for (int64_t step = 0; step < total; step++)
        unplaced += loci[step].position == 0;
    if (unplaced == total)
        return ep_fail(err,
                       "%s: no marker has a chromosome and position, so --prune-window cannot be "
                       "in kb. Give it as a number of markers",
                       dataset->settings.input.paths[0]);
    if (unplaced > 0)
        ep_log_note(dataset->grid.log,
                    "%s markers have no position, so no window in kb holds them, and they were "
                    "not pruned.",
                    ep_count_text(unplaced).text);
    return 0;
}

static bool in_window(const ep_pruning *asked, const ep_locus *earlier, const ep_locus *later) {
    if (earlier->chromosome != later->chromosome)
        return false;
    return asked->window_in_bases
               ? earlier->position > 0 && later->position - earlier->position <= asked->window
               : later - earlier < asked->window;
}

int ep_windows_find(const ep_selection *selection, const ep_pruning *settings, int64_t *marker,
                    int64_t *reach, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_dataset *dataset = selection->dataset;
    int64_t count = 0, *listed = reach;
    for (int64_t j = 0; j < dataset->marker_count; j++)
        if (selection->fate[j] == EP_USED)
            listed[count++] = j;
    ep_locus *loci;
    if (ep_genome_order(&dataset->markers, dataset->settings.input.species, listed, count, &scratch,
                        &loci, err) ||
        (settings->window_in_bases && check_placed(dataset, loci, count, err)))
        return 1;
    for (int64_t k = 0; k < count; k++)
        marker[k] = listed[loci[k].index];
    for (int64_t k = 0, first = 0; k < count; k++) {
        while (first < k && !in_window(settings, loci + first, loci + k))
            first++;
        reach[k] = first;
    }
    return 0;
}
