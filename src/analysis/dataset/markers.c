#include "analysis/dataset/markers.h"

#include "matrix/matrix.h"

int ep_markers_check_left(const ep_dataset *dataset, const uint8_t *fate, ep_error *err) {
    int64_t counts[EP_MARKER_FATES] = {0};
    for (int64_t j = 0; j < dataset->marker_count; j++) {
        if (fate[j] == EP_USED)
            return 0;
        counts[fate[j]]++;
    }
    ep_error_set(err, EP_FAILED, "%s: no varying marker is left to analyse",
                 dataset->settings.input.paths[0]);
    ep_reasons_add(err, ". Dropped: ", counts, ep_marker_reasons, EP_MARKER_FATES);
    return 1;
}

bool *ep_markers_mark_used(const ep_matrix *matrix, const uint8_t *fate, ep_pool *pool) {
    bool *used = ep_alloc(pool, matrix->columns, sizeof *used);
    for (int64_t j = 0; used && j < matrix->columns; j++)
        used[j] = fate[matrix->marker[j]] == EP_USED;
    return used;
}
