#include "analysis/dataset/scaling.h"

#include "matrix/view.h"

#include <math.h>
#include <string.h>

static double divisor(ep_moments moments, ep_scale rule, double members) {
    double mean = moments.sum / moments.called;
    if (!ep_marker_varies(moments))
        return INFINITY;
    return rule == EP_SCALE_BINOMIAL ? sqrt(mean * (1 - mean / 2))
           : rule == EP_SCALE_SD     ? sqrt((moments.squares - moments.sum * mean) / (members - 1))
                                     : 1;
}

/* Both lists of markers are ascending, and the panel's is part of the other. */
static void keep_columns(ep_scaling *scaling, const ep_panel *panel) {
    for (int64_t j = 0, from = 0; j < panel->columns; j++) {
        while (scaling->marker[from] != panel->marker[j])
            from++;
        scaling->moments[j] = scaling->moments[from];
    }
}

/* Collective. */
static int measure(ep_scaling *scaling, const ep_panel *panel, ep_error *err) {
    ep_scaling_free(scaling);
    ep_pool *pool = &scaling->pool;
    if (ep_view_moments(panel->members, pool, &scaling->moments, err))
        return 1;
    scaling->marker = ep_alloc(pool, panel->columns, sizeof *scaling->marker);
    scaling->mean = ep_alloc(pool, panel->columns, sizeof *scaling->mean);
    scaling->scale = ep_alloc(pool, panel->columns, sizeof *scaling->scale);
    return ep_comm_check(&panel->grid->all, pool, err);
}

int ep_scaling_make(ep_scaling *scaling, const ep_panel *panel, ep_scale rule, ep_error *err) {
    if (scaling->moments && scaling->member_count == panel->member_count)
        keep_columns(scaling, panel);
    else if (measure(scaling, panel, err))
        return 1;
    ep_release(&scaling->pool, scaling->pairwise.rate);
    ep_release(&scaling->pool, scaling->pairwise.factor);
    ep_release(&scaling->pool, scaling->pairwise.pattern);
    scaling->pairwise = (ep_pairwise){0};
    scaling->rule = rule;
    scaling->member_count = panel->member_count;
    scaling->columns = panel->columns;
    memcpy(scaling->marker, panel->marker, panel->columns * sizeof *scaling->marker);
    for (int64_t j = 0; j < panel->columns; j++) {
        ep_moments moments = scaling->moments[j];
        scaling->mean[j] = moments.called > 0 ? moments.sum / moments.called : 0;
        scaling->scale[j] = divisor(moments, rule, (double)panel->member_count);
    }
    return 0;
}

void ep_scaling_free(ep_scaling *scaling) {
    ep_pool_free(&scaling->pool);
    *scaling = (ep_scaling){0};
}
