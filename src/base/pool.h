/* A pool owns allocations and frees them together. A failed allocation returns NULL and is
 * remembered, so a function allocates all that it needs and checks once. Start from {0}.
 *
 * Pools count their bytes in the account of the thread that allocates, and refuse what would take
 * it past its limit. So allocate before a parallel region, not inside it. */
#ifndef EVENPCA_BASE_POOL_H
#define EVENPCA_BASE_POOL_H

#include "base/error.h"

typedef struct {
    struct ep_pool_block *blocks;
    double refused; /* bytes of the first request that failed, or 0 */
    bool by_limit;  /* the account refused it, not the system */
} ep_pool;

/* Zeroed, and aligned to 64 bytes. A count of zero gives a valid pointer. */
void *ep_alloc(ep_pool *pool, int64_t count, size_t size);
/* Room for at least `count` items, keeping the contents; grows by doubling. `old` may be NULL. */
void *ep_grow(ep_pool *pool, void *old, int64_t count, size_t size);
char *ep_format(ep_pool *pool, const char *format, ...) EP_PRINTF(2);
/* Counts bytes that a library allocates for the pool's owner. The result, NULL if they are refused,
 * is only for ep_release. */
void *ep_reserve(ep_pool *pool, int64_t bytes);
/* Frees one allocation early. */
void ep_release(ep_pool *pool, void *memory);

/* Fails if any allocation has. After a collective step, use ep_comm_check instead. */
EP_CHECKED int ep_pool_check(const ep_pool *pool, ep_error *err);
void ep_pool_free(ep_pool *pool);

/* EP_SCOPED ep_pool scratch = {0}; */
#define EP_SCOPED EP_CLEANUP(ep_pool_free)

/* Starts this thread's account afresh for a run. What was allocated before counts no longer. A
 * thread that has not called this counts all the same, without a limit. */
void ep_memory_start(int64_t limit);
/* Bytes in this thread's pools now, and the most since the start or the last reset. */
int64_t ep_memory_held(void);
int64_t ep_memory_peak(void);
void ep_memory_reset_peak(void);
/* INT64_MAX stands for no limit. */
int64_t ep_memory_limit(void);
void ep_memory_set_limit(int64_t limit);
/* What the pools can still take. Ranks differ in this, so a choice that steers a collective must
 * use the least over all of them. */
int64_t ep_memory_left(void);
/* What the account would have held with the last request whose refusal ep_pool_check reported, or
 * 0 if there was none. */
int64_t ep_memory_wanted(void);

#endif
