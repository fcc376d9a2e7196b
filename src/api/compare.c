#include "api/compare.h"

#include <string.h>

/* Collective. Rank 0's phrases lie from *start to *end, each with its zero byte. */
static int bcast_phrases(const ep_comm *world, const char *const *phrases, int64_t count,
                         ep_pool *pool, char **start, char **end, ep_error *err) {
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++)
        size += (int64_t)strlen(phrases[i]) + 1;
    ep_comm_bcast(world, &size, sizeof size);
    char *at = *start = ep_alloc(pool, size, 1);
    if (ep_comm_check(world, pool, err))
        return 1;
    for (int64_t i = 0; world->rank == 0 && i < count; i++)
        at = stpcpy(at, phrases[i]) + 1;
    ep_comm_bcast(world, *start, size);
    *end = *start + size;
    return 0;
}

int ep_ranks_compare(const ep_comm *world, const char *const *phrases, int64_t count,
                     ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    char *first, *end;
    if (bcast_phrases(world, phrases, count, &scratch, &first, &end, err))
        return 1;
    int64_t i = 0;
    for (; i < count && first < end && strcmp(first, phrases[i]) == 0; i++)
        first += strlen(first) + 1;
    int failed =
        (i < count || first < end) &&
        ep_wrong_call(err,
                      "the ranks were started differently: rank 0 has %.800s, but rank %d has "
                      "%.800s. Give every host the same command and files. Only --kernel, "
                      "--threads, --memory and --scratch may differ",
                      first < end ? first : "no more", world->rank,
                      i < count ? phrases[i] : "no more");
    return ep_comm_agree(world, failed, err);
}
