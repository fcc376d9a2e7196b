#include "analysis/map/relatives.h"

#include "base/compare.h"
#include "base/sizes.h"

#include <stdlib.h>

/* Returns false unless exactly one of the pair is a member. */
static bool tell_apart(const ep_panel *panel, const ep_related_pair *pair, int64_t *member,
                       int64_t *relative) {
    bool first = panel->selection.standing[pair->a] == EP_MEMBER;
    *member = first ? pair->a : pair->b;
    *relative = first ? pair->b : pair->a;
    return first != (panel->selection.standing[pair->b] == EP_MEMBER);
}

int ep_shared_noise_find(ep_shared_noise *shared, const ep_panel *panel, const ep_kinship *kinship,
                         ep_dense correction, ep_pool *pool, ep_error *err) {
    int64_t count = 0, member, relative;
    shared->place = ep_alloc(pool, panel->dataset->sample_count, sizeof *shared->place);
    if (ep_comm_check(&panel->grid->all, pool, err))
        return 1;
    for (int64_t i = 0; i < panel->dataset->sample_count; i++)
        shared->place[i] = -1;
    for (int64_t p = 0; p < kinship->count; p++)
        if (tell_apart(panel, kinship->pairs + p, &member, &relative) &&
            shared->place[relative] < 0)
            shared->place[relative] = ep_int(count++);
    shared->correction = ep_dense_new(pool, count, correction.columns);
    if (ep_comm_check(&panel->grid->all, pool, err))
        return 1;
    for (int64_t p = 0; p < kinship->count; p++) {
        const ep_related_pair *pair = kinship->pairs + p;
        if (!tell_apart(panel, pair, &member, &relative))
            continue;
        const int64_t *mine =
            bsearch(&member, panel->sample, panel->rows, sizeof member, ep_compare_int64s);
        for (int64_t a = 0; mine && a < correction.columns; a++)
            ep_dense_row(shared->correction, shared->place[relative])[a] +=
                ep_shared_noise_share(pair->kinship) *
                ep_dense_row(correction, mine - panel->sample)[a];
    }
    ep_comm_sum(&panel->grid->column, shared->correction.at, count * correction.columns);
    return 0;
}
