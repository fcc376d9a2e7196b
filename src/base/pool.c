#include "base/pool.h"

#include "base/sizes.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum { ALIGNMENT = 64, PAGE = 4096, HUGE_FROM = 8 << 20 };
/* malloc's own record of an allocation. */
enum { MALLOC_OVERHEAD = 16 };
/* Giving pages back to the system takes a call or more, so less than this is never worth it. */
enum { TRIM_FROM = 1 << 20 };

typedef struct {
    int64_t held, peak, limit, wanted;
    int64_t freed; /* since malloc last gave pages back, so perhaps still resident */
    int64_t run;
} account;

static _Thread_local account mine = {.limit = INT64_MAX};

/* Sits directly before the memory that it describes. */
struct ep_pool_block {
    struct ep_pool_block *previous, *next;
    void *allocation;
    size_t size;
    /* A block may outlive its run, and another thread may free it. These tell whether it counts. */
    uintptr_t account;
    int64_t run, counted;
};

void ep_memory_start(int64_t limit) {
    mine = (account){.limit = limit, .run = mine.run + 1};
}

int64_t ep_memory_held(void) {
    return mine.held;
}

int64_t ep_memory_peak(void) {
    return mine.peak;
}

void ep_memory_reset_peak(void) {
    mine.peak = mine.held;
}

int64_t ep_memory_limit(void) {
    return mine.limit;
}

void ep_memory_set_limit(int64_t limit) {
    mine.limit = limit;
}

int64_t ep_memory_left(void) {
    return ep_max(0, mine.limit - mine.held);
}

int64_t ep_memory_wanted(void) {
    return mine.wanted;
}

static struct ep_pool_block *block_of(void *memory) {
    return (struct ep_pool_block *)memory - 1;
}

static char *align_up(char *address, size_t alignment) {
    return address + (-(uintptr_t)address & (alignment - 1));
}

static void *refuse(ep_pool *pool, double bytes, bool by_limit) {
    if (pool->refused == 0) {
        pool->refused = bytes > 1 ? bytes : 1;
        pool->by_limit = by_limit;
    }
    return NULL;
}

/* malloc keeps freed pages for reuse. That is faster, and harmless while the limit has room. */
static void make_way(int64_t bytes) {
    if (mine.freed >= TRIM_FROM && mine.freed > ep_memory_left() - bytes) {
        malloc_trim(0);
        mine.freed = 0;
    }
}

static void *add_block(ep_pool *pool, size_t bytes, int64_t reserved) {
    size_t whole = bytes + sizeof(struct ep_pool_block) + ALIGNMENT;
    int64_t counted = (int64_t)whole + MALLOC_OVERHEAD + reserved;
    if (counted > ep_memory_left())
        return refuse(pool, (double)counted, true);
    make_way(counted);
    char *allocation = calloc(1, whole);
    if (!allocation)
        return refuse(pool, (double)bytes, false);
    mine.held += counted;
    mine.peak = ep_max(mine.peak, mine.held);
    char *memory = align_up(allocation + sizeof(struct ep_pool_block), ALIGNMENT);
#ifdef __SANITIZE_ADDRESS__
    /* The slack for alignment would hide a small overrun. */
    __asan_poison_memory_region(memory + bytes,
                                allocation + sizeof(struct ep_pool_block) + ALIGNMENT - memory);
#endif
    /* Page faults would otherwise cost more than reading the genotypes. Only advice. */
    if (bytes >= HUGE_FROM)
        madvise(align_up(memory, PAGE), bytes - PAGE, MADV_HUGEPAGE);
    struct ep_pool_block *block = block_of(memory);
    *block = (struct ep_pool_block){.next = pool->blocks,
                                    .allocation = allocation,
                                    .size = bytes,
                                    .account = (uintptr_t)&mine,
                                    .run = mine.run,
                                    .counted = counted};
    if (pool->blocks)
        pool->blocks->previous = block;
    pool->blocks = block;
    return memory;
}

static void free_block(struct ep_pool_block *block) {
    if (block->account == (uintptr_t)&mine && block->run == mine.run) {
        mine.held -= block->counted;
        mine.freed += block->counted;
    }
    free(block->allocation);
}

void *ep_alloc(ep_pool *pool, int64_t count, size_t size) {
    double wanted = (double)count * (double)size;
    return count < 0 || wanted > 0x1p60 ? refuse(pool, wanted, false)
                                        : add_block(pool, (size_t)count * size, 0);
}

void *ep_reserve(ep_pool *pool, int64_t bytes) {
    return add_block(pool, 0, bytes);
}

void *ep_grow(ep_pool *pool, void *old, int64_t count, size_t size) {
    if (!old)
        return ep_alloc(pool, count, size);
    size_t held = block_of(old)->size;
    if (count <= (int64_t)(held / size))
        return old;
    void *memory = ep_alloc(pool, ep_max(count, 2 * (int64_t)(held / size)), size);
    if (memory) {
        memcpy(memory, old, held);
        ep_release(pool, old);
    }
    return memory;
}

char *ep_format(ep_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = ep_alloc(pool, (int64_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

void ep_release(ep_pool *pool, void *memory) {
    if (!memory)
        return;
    struct ep_pool_block *block = block_of(memory);
    *(block->previous ? &block->previous->next : &pool->blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    free_block(block);
}

int ep_pool_check(const ep_pool *pool, ep_error *err) {
    if (pool->refused == 0)
        return 0;
    if (pool->by_limit) {
        mine.wanted = mine.held + (int64_t)pool->refused;
        return ep_fail(
            err,
            "the memory limit leaves no room for another %s, beside the %s in use. Raise --memory",
            ep_bytes_text(pool->refused).text, ep_bytes_text((double)mine.held).text);
    }
    return ep_fail(err, "out of memory: the system refused another %s. Use more memory or ranks",
                   ep_bytes_text(pool->refused).text);
}

void ep_pool_free(ep_pool *pool) {
    for (struct ep_pool_block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free_block(block);
    }
    *pool = (ep_pool){0};
}
