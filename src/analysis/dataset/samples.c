#include "analysis/dataset/samples.h"

#include "base/sizes.h"
#include "format/tables/labels.h"

#include <string.h>

static void shorten(ep_names *names, const bool *kept) {
    assert(!names->index);
    int64_t count = 0;
    for (int64_t i = 0; i < names->count; i++)
        if (kept[i])
            names->at[count++] = names->at[i];
    names->count = count;
}

/* Rank 0. */
static int apply_lists(ep_samples *samples, const char *keep, const char *remove, bool *kept,
                       int64_t *fates, ep_log *log, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool *removed = ep_alloc(&scratch, samples->count, sizeof *removed);
    if (ep_pool_check(&scratch, err) ||
        (keep && ep_sample_list_read(keep, samples, kept, log, err)) ||
        (remove && ep_sample_list_read(remove, samples, removed, log, err)))
        return 1;
    for (int64_t i = 0; i < samples->count; i++) {
        ep_sample_fate fate = keep && !kept[i] ? EP_NOT_KEPT : removed[i] ? EP_REMOVED : EP_KEPT;
        kept[i] = fate == EP_KEPT;
        fates[fate]++;
    }
    if (fates[EP_KEPT] == 0) {
        ep_error_set(err, EP_FAILED, "%s: no sample is left", samples->path);
        ep_reasons_add(err, ". Left out: ", fates, ep_sample_reasons, EP_SAMPLE_FATES);
        return 1;
    }
    shorten(&samples->fid, kept);
    shorten(&samples->iid, kept);
    shorten(&samples->label, kept);
    samples->count = fates[EP_KEPT];
    return 0;
}

int ep_samples_select(ep_source *source, ep_samples *samples, const char *keep, const char *remove,
                      const ep_comm *comm, int64_t fates[EP_SAMPLE_FATES], ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t total = source->shape.samples;
    memset(fates, 0, EP_SAMPLE_FATES * sizeof *fates);
    bool *kept = ep_alloc(&scratch, total, sizeof *kept);
    int failed =
        ep_pool_check(&scratch, err) ||
        (comm->rank == 0 && apply_lists(samples, keep, remove, kept, fates, comm->log, err));
    if (ep_comm_agree(comm, failed, err))
        return 1;
    ep_comm_bcast(comm, fates, EP_SAMPLE_FATES * sizeof *fates);
    if (fates[EP_KEPT] == total)
        return 0;
    ep_comm_bcast(comm, kept, total);
    return ep_comm_agree(comm, ep_source_choose_samples(source, kept, err), err);
}
