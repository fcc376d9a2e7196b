#include "analysis/fit/pca.h"

/* Rank 0. */
static void name_rows(const ep_whole_fit *whole) {
    const ep_panel *panel = whole->fit->panel;
    const ep_dataset *dataset = panel->dataset;
    for (int64_t i = 0, member = 0; i < dataset->sample_count; i++)
        if (panel->selection.standing[i] == EP_MEMBER) {
            whole->group[member] = ep_group_name(dataset, dataset->group[i]);
            whole->sample[member++] = i;
        }
    const ep_markers *markers = &dataset->markers;
    for (int64_t used = 0; used < panel->marker_count; used++)
        whole->chromosome[used] =
            markers->chromosomes.at[markers->chromosome[panel->used_marker[used]]];
}

int ep_whole_fit_gather(ep_whole_fit *whole, const ep_fit *fit, ep_dense scores, ep_error *err) {
    const ep_panel *panel = fit->panel;
    bool root = ep_grid_is_root(panel->grid);
    *whole = (ep_whole_fit){.fit = fit};
    ep_pool *pool = &whole->pool;
    whole->sample = ep_alloc(pool, root * panel->member_count, sizeof *whole->sample);
    whole->group = ep_alloc(pool, root * panel->member_count, sizeof *whole->group);
    whole->chromosome = ep_alloc(pool, root * panel->marker_count, sizeof *whole->chromosome);
    if (ep_comm_check(&panel->grid->all, pool, err))
        return 1;
    if (root)
        name_rows(whole);
    int64_t columns = panel->columns;
    return ep_panel_gather_members(panel, ep_dense_of(fit->weight, panel->rows, 1), pool,
                                   &whole->weight, err) ||
           ep_panel_gather_members(panel, scores, pool, &whole->scores, err) ||
           ep_panel_gather_markers(panel, ep_dense_of(fit->mean, columns, 1), pool, &whole->mean,
                                   err) ||
           ep_panel_gather_markers(panel, ep_dense_of(fit->scale, columns, 1), pool, &whole->scale,
                                   err) ||
           ep_panel_gather_markers(panel, ep_dense_of(fit->centre, columns, 1), pool,
                                   &whole->centre, err) ||
           ep_panel_gather_markers(panel, fit->loadings, pool, &whole->loadings, err);
}

void ep_whole_fit_free(ep_whole_fit *whole) {
    ep_pool_free(&whole->pool);
}
