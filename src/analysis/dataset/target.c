#include "analysis/dataset/weights.h"

#include "base/sizes.h"
#include "format/tables/labels.h"

/* Rank 0. */
static int read_reference(ep_target *target, const ep_dataset *dataset, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int32_t *group = ep_alloc(&scratch, dataset->sample_count, sizeof *group);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++) {
        group[i] = dataset->group[i] < dataset->group_count ? dataset->group[i] : -1;
        target->candidate[i] = !target->settings.reference;
    }
    return target->settings.reference &&
           ep_choice_read("--reference", target->settings.reference, &dataset->samples,
                          &dataset->groups, group, target->candidate, dataset->grid.log, err);
}

/* Rank 0. */
static int read_file(ep_target *target, const ep_dataset *dataset, ep_error *err) {
    const ep_target_settings *settings = &target->settings;
    ep_log *log = dataset->grid.log;
    if (ep_target_is_by_group(settings->rule) && dataset->group_count == 0)
        return ep_wrong_call(err, "a target of group shares needs groups. Give --groups FILE, or "
                                  "--group-column FID if the family IDs are the groups");
    if (settings->rule == EP_TARGET_SHARES)
        return ep_target_read(settings->file, &dataset->groups, target->given, log, err);
    return settings->rule == EP_TARGET_WEIGHTS &&
           ep_weights_read(settings->file, &dataset->samples, target->given, log, err);
}

int ep_target_open(ep_target *target, const ep_dataset *dataset, const ep_target_settings *settings,
                   ep_error *err) {
    const ep_comm *all = &dataset->grid.all;
    int64_t given =
        settings->rule == EP_TARGET_WEIGHTS ? dataset->sample_count : dataset->group_count;
    target->settings = *settings;
    target->candidate = ep_alloc(&target->pool, dataset->sample_count, sizeof *target->candidate);
    target->given = ep_alloc(&target->pool, given, sizeof *target->given);
    int failed = ep_pool_check(&target->pool, err) ||
                 (all->rank == 0 &&
                  (read_reference(target, dataset, err) || read_file(target, dataset, err)));
    if (ep_comm_agree(all, failed, err))
        return 1;
    ep_comm_bcast(all, target->candidate, dataset->sample_count);
    ep_comm_bcast(all, target->given, given * (int64_t)sizeof *target->given);
    return 0;
}

void ep_target_free(ep_target *target) {
    ep_pool_free(&target->pool);
}

void ep_selection_keep_candidates(ep_selection *selection, const ep_target *target) {
    for (int64_t i = 0; i < selection->dataset->sample_count; i++)
        if (!target->candidate[i])
            selection->standing[i] = EP_NOT_REFERENCE;
    ep_selection_count(selection);
}
