#include "analysis/dataset/selection.h"

#include "analysis/dataset/markers.h"

#include <string.h>

int ep_selection_init(ep_selection *selection, const ep_dataset *dataset, ep_error *err) {
    *selection = (ep_selection){.dataset = dataset};
    ep_pool *pool = &selection->pool;
    selection->standing = ep_alloc(pool, dataset->sample_count, sizeof *selection->standing);
    selection->fate = ep_alloc(pool, dataset->marker_count, sizeof *selection->fate);
    selection->group_members = ep_alloc(pool, dataset->group_count + 1, sizeof(int64_t));
    if (ep_comm_check(&dataset->grid.all, pool, err))
        return 1;
    for (int64_t j = 0; j < dataset->marker_count; j++)
        selection->fate[j] = dataset->marker_fate[j];
    ep_selection_count(selection);
    return 0;
}

int ep_selection_copy(ep_selection *copy, const ep_selection *selection, ep_error *err) {
    const ep_dataset *dataset = selection->dataset;
    if (ep_selection_init(copy, dataset, err))
        return 1;
    memcpy(copy->standing, selection->standing, dataset->sample_count);
    memcpy(copy->fate, selection->fate, dataset->marker_count);
    ep_selection_count(copy);
    return 0;
}

void ep_selection_free(ep_selection *selection) {
    ep_pool_free(&selection->pool);
    *selection = (ep_selection){0};
}

void ep_selection_count(ep_selection *selection) {
    const ep_dataset *dataset = selection->dataset;
    memset(selection->standings, 0, sizeof selection->standings);
    memset(selection->marker_fates, 0, sizeof selection->marker_fates);
    memset(selection->group_members, 0, (dataset->group_count + 1) * sizeof(int64_t));
    for (int64_t i = 0; i < dataset->sample_count; i++) {
        selection->standings[selection->standing[i]]++;
        selection->group_members[dataset->group[i]] += selection->standing[i] == EP_MEMBER;
    }
    for (int64_t j = 0; j < dataset->marker_count; j++)
        selection->marker_fates[selection->fate[j]]++;
    selection->member_count = selection->standings[EP_MEMBER];
    selection->marker_count = selection->marker_fates[EP_USED];
}

void ep_selection_merge(ep_selection *selection) {
    const ep_dataset *dataset = selection->dataset;
    ep_comm_reduce(&dataset->grid.all, selection->fate, dataset->marker_count, EP_UINT8, EP_MAX);
    ep_selection_count(selection);
}

int ep_selection_check(const ep_selection *selection, ep_error *err) {
    const ep_dataset *dataset = selection->dataset;
    if (selection->member_count >= 2)
        return ep_markers_check_left(dataset, selection->fate, err);
    ep_error_set(err, EP_FAILED, "%s: axes need at least 2 members, and there %s",
                 dataset->settings.input.paths[0], selection->member_count ? "is 1" : "are none");
    ep_reasons_add(err, ". Left out: ", dataset->sample_fates, ep_sample_reasons, EP_SAMPLE_FATES);
    ep_reasons_add(err, ". Set aside: ", selection->standings, ep_standing_reasons, EP_STANDINGS);
    return 1;
}
