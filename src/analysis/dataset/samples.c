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

/* The groups are read only if the text names some. They are read again for the samples that stay,
 * which is when their notes count. */
static int read_choice(const char *option, const char *text, const ep_input *input,
                       const ep_samples *samples, bool *listed, ep_log *log, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names groups = {0};
    EP_CLEANUP(ep_log_free) ep_log unheard = {0};
    EP_SCOPED ep_pool scratch = {0};
    int32_t *group = ep_alloc(&scratch, samples->count, sizeof *group);
    bool by_group;
    return ep_pool_check(&scratch, err) || ep_choice_names_groups(text, &by_group, err) ||
           (by_group && ep_groups_read(input->labels, input->label_column, samples, &groups, group,
                                       &unheard, err)) ||
           ep_choice_read(option, text, samples, &groups, group, listed, log, err);
}

/* Rank 0. */
static int apply_lists(const ep_input *input, ep_samples *samples, const char *keep,
                       const char *remove, bool *kept, int64_t *fates, ep_log *log, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool *removed = ep_alloc(&scratch, samples->count, sizeof *removed);
    if (ep_pool_check(&scratch, err) ||
        (keep && read_choice("--keep", keep, input, samples, kept, log, err)) ||
        (remove && read_choice("--remove", remove, input, samples, removed, log, err)))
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

int ep_samples_choose(ep_source *source, const ep_input *input, ep_samples *samples,
                      const char *keep, const char *remove, const ep_comm *comm,
                      int64_t fates[EP_SAMPLE_FATES], ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t total = source->shape.samples;
    memset(fates, 0, EP_SAMPLE_FATES * sizeof *fates);
    bool *kept = ep_alloc(&scratch, total, sizeof *kept);
    int failed =
        ep_pool_check(&scratch, err) ||
        (comm->rank == 0 && apply_lists(input, samples, keep, remove, kept, fates, comm->log, err));
    if (ep_comm_agree(comm, failed, err))
        return 1;
    ep_comm_bcast(comm, fates, EP_SAMPLE_FATES * sizeof *fates);
    if (fates[EP_KEPT] == total)
        return 0;
    ep_comm_bcast(comm, kept, total);
    return ep_comm_agree(comm, ep_source_choose_samples(source, kept, err), err);
}
