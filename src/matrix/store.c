#include "matrix/store.h"

#include "base/sizes.h"
#include "kernel/kernel.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A product prepares its sample-side vectors again for each slab, so slabs are wide if they can be.
 */
enum { SLAB_STRIPS = 512, SLAB_BYTES = 32 << 20, LEAST_SLAB_BYTES = 2 << 20, SLABS_IN_BUDGET = 4 };

static int64_t strip_bytes(int64_t rows) {
    return ep_max(1, rows) * (int64_t)sizeof(uint64_t);
}

static int64_t slab_bytes(const ep_store *store) {
    return store->slab_strips * strip_bytes(store->rows);
}

int64_t ep_store_slab_bytes(int64_t rows, int64_t step, int64_t budget) {
    int64_t wide = ep_max(SLAB_BYTES, SLAB_STRIPS * strip_bytes(rows));
    int64_t bytes = ep_max(LEAST_SLAB_BYTES, ep_min(wide, budget / SLABS_IN_BUDGET));
    return ep_max(1, bytes / (strip_bytes(rows) * step)) * step * strip_bytes(rows);
}

static int64_t slabs_beside_buffer(const ep_store *store, int64_t budget) {
    return ep_max(0, budget / slab_bytes(store) - 1);
}

void ep_store_init(ep_store *store, int64_t rows, int64_t step, int64_t expected, int64_t budget,
                   const char *folder, ep_log *log) {
    int64_t most = expected < 0 ? INT64_MAX : ep_max(1, ep_ceil_div(expected, step)) * step;
    bool fits = expected >= 0 && most * strip_bytes(rows) <= budget;
    int64_t bytes = ep_store_slab_bytes(rows, step, fits ? INT64_MAX : budget);
    *store = (ep_store){.rows = rows,
                        .slab_strips = ep_min(most, bytes / strip_bytes(rows)),
                        .most_strips = most,
                        .shared_budget = expected < 0 ? ep_max(1, budget) : 0,
                        .held_before = ep_memory_held(),
                        .folder = folder,
                        .log = log};
    store->resident_limit = fits ? INT64_MAX : slabs_beside_buffer(store, budget);
}

static void close_file(ep_store *store) {
    if (store->has_file)
        close(store->file);
    store->has_file = false;
}

void ep_store_free(ep_store *store) {
    close_file(store);
    ep_pool_free(&store->pool);
    *store = (ep_store){0};
}

int64_t ep_store_resident_bytes(const ep_store *store) {
    return store->room * strip_bytes(store->rows) + ep_store_has_spilled(store) * slab_bytes(store);
}

static int file_failed(const ep_store *store, const char *action, int cause, ep_error *err) {
    return ep_fail(err,
                   "%s: cannot %s the scratch file for genotypes that do not fit in memory: %s. "
                   "Choose another folder with --scratch, or use more memory or ranks",
                   store->folder, action, strerror(cause));
}

/* The system clears a page when it is first written. A round of reading fills about one huge page,
 * so without this the threads would wait for one page after the other. */
static void touch_pages(uint64_t *words, int64_t count) {
    enum { PAGE_WORDS = 512, THREADED_FROM_WORDS = 1 << 20 };
#pragma omp parallel for schedule(static) if (count >= THREADED_FROM_WORDS)
    for (int64_t i = 0; i < count; i += PAGE_WORDS)
        words[i] = 0;
}

static int add_slab(ep_store *store, ep_error *err) {
    int64_t strips = ep_min(store->slab_strips, store->most_strips - store->room);
    uint64_t **slabs = ep_grow(&store->pool, store->slabs, store->resident + 1, sizeof *slabs);
    uint64_t *added = ep_alloc(&store->pool, strips * store->rows, sizeof *added);
    if (ep_pool_check(&store->pool, err))
        return 1;
    if (store->most_strips < INT64_MAX)
        touch_pages(added, strips * store->rows);
    store->slabs = slabs;
    store->slabs[store->resident++] = added;
    store->room += strips;
    return 0;
}

static void drop_slab(ep_store *store) {
    ep_release(&store->pool, store->slabs[--store->resident]);
    store->room = store->resident * store->slab_strips;
}

static int open_file(ep_store *store, ep_error *err) {
    if (store->has_file)
        return 0;
    char *path = ep_format(&store->pool, "%s/evenpca-scratch-XXXXXX", store->folder);
    if (ep_pool_check(&store->pool, err))
        return 1;
    store->file = mkstemp(path);
    if (store->file < 0)
        return file_failed(store, "create", errno, err);
    unlink(path);
    store->has_file = true;
    return 0;
}

static int start_streaming(ep_store *store, ep_error *err) {
    if (!store->buffer)
        store->buffer = ep_alloc(&store->pool, store->slab_strips * store->rows, sizeof(uint64_t));
    return ep_pool_check(&store->pool, err) || open_file(store, err);
}

/* Every strip has its own place in the file, so resident slabs are a hole at its start. */
static int transfer(ep_store *store, int64_t first, int64_t count, const uint64_t *words,
                    bool writing, ep_error *err) {
    double started = ep_now();
    char *bytes = (char *)words;
    int64_t strip = store->rows * (int64_t)sizeof *words;
    for (int64_t done = 0, moved; done < count * strip; done += moved) {
        size_t left = (size_t)(count * strip - done);
        moved = writing ? pwrite(store->file, bytes + done, left, first * strip + done)
                        : pread(store->file, bytes + done, left, first * strip + done);
        if (moved <= 0)
            return file_failed(store, writing ? "write" : "read", moved ? errno : EIO, err);
    }
    ep_log_io(store->log, started);
    return 0;
}

static int transfer_last_slab(ep_store *store, bool writing, ep_error *err) {
    int64_t first = (store->resident - 1) * store->slab_strips;
    return transfer(store, first, ep_min(store->slab_strips, store->strips - first),
                    store->slabs[store->resident - 1], writing, err);
}

static int spill_down_to(ep_store *store, int64_t slabs, ep_error *err) {
    for (; store->resident > slabs; drop_slab(store))
        if (open_file(store, err) || transfer_last_slab(store, true, err))
            return 1;
    return 0;
}

/* Makes the last slab no larger than its strips: by a copy if the budget has room for one, and
 * otherwise by sending it to the file, from which it can be read back. */
static int shorten_last_slab(ep_store *store, int64_t budget, ep_error *err) {
    if (store->room <= store->strips)
        return 0;
    int64_t last = store->resident - 1, held = ep_store_resident_bytes(store);
    int64_t words = (store->strips - last * store->slab_strips) * store->rows;
    if (held + words * (int64_t)sizeof(uint64_t) > budget)
        return held > budget && spill_down_to(store, last, err);
    uint64_t *copy = ep_alloc(&store->pool, words, sizeof *copy);
    if (ep_pool_check(&store->pool, err))
        return 1;
    memcpy(copy, store->slabs[last], words * sizeof *copy);
    ep_release(&store->pool, store->slabs[last]);
    store->slabs[last] = copy;
    store->room = store->strips;
    return 0;
}

static int read_back_to(ep_store *store, int64_t slabs, ep_error *err) {
    while (store->resident < slabs)
        if (add_slab(store, err) || transfer_last_slab(store, false, err))
            return 1;
    return 0;
}

int ep_store_fit(ep_store *store, int64_t budget, ep_error *err) {
    ep_store_trim(store, store->strips);
    ep_release(&store->pool, store->buffer);
    store->buffer = NULL;
    if (store->strips * strip_bytes(store->rows) <= budget) {
        int failed = shorten_last_slab(store, budget, err) ||
                     read_back_to(store, ep_ceil_div(store->strips, store->slab_strips), err);
        close_file(store);
        return failed;
    }
    /* The file does not depend on the slabs' size, so that can change while all are in it. */
    int64_t narrow = ep_store_slab_bytes(store->rows, 1, budget);
    if ((double)slab_bytes(store) >
        fmin(EP_SLAB_SLACK * (double)narrow, (double)ep_max(narrow, budget))) {
        if (spill_down_to(store, 0, err))
            return 1;
        store->slab_strips = narrow / strip_bytes(store->rows);
    }
    int64_t slabs = slabs_beside_buffer(store, budget);
    return spill_down_to(store, slabs, err) || read_back_to(store, slabs, err) ||
           start_streaming(store, err);
}

/* Growing lists are copied to twice their size, so twice as much again is kept free for them. */
static int make_way(ep_store *store, ep_error *err) {
    int64_t held = ep_store_resident_bytes(store);
    int64_t grown = ep_max(0, ep_memory_held() - store->held_before - held);
    int64_t room = ep_min(store->shared_budget - grown - held, ep_memory_left()) + held - 2 * grown;
    store->resident_limit = slabs_beside_buffer(store, room);
    if (held <= room || store->resident <= store->resident_limit)
        return 0;
    return spill_down_to(store, store->resident_limit, err) || start_streaming(store, err);
}

/* NULL if the strip belongs in the file. */
static uint64_t *in_memory(const ep_store *store, int64_t strip) {
    int64_t slab = strip / store->slab_strips;
    return slab < store->resident ? store->slabs[slab] + strip % store->slab_strips * store->rows
                                  : NULL;
}

int ep_store_room(ep_store *store, int64_t first, uint64_t **words, ep_error *err) {
    if (store->shared_budget > 0 && make_way(store, err))
        return 1;
    if (!in_memory(store, first) && !ep_store_has_spilled(store)) {
        int failed =
            store->resident < store->resident_limit
                ? add_slab(store, err)
                : spill_down_to(store, store->resident_limit, err) || start_streaming(store, err);
        if (failed)
            return 1;
    }
    *words = in_memory(store, first) ? in_memory(store, first) : store->buffer;
    return 0;
}

int ep_store_write(ep_store *store, int64_t first, int64_t count, const uint64_t *words,
                   ep_error *err) {
    if (count > 0)
        store->strips = ep_max(store->strips, first + count);
    uint64_t *home = in_memory(store, first);
    if (!home)
        return transfer(store, first, count, words, true, err);
    if (home != words)
        memcpy(home, words, count * store->rows * sizeof *words);
    return 0;
}

int ep_store_read(ep_store *store, int64_t first, int64_t count, const uint64_t **words,
                  ep_error *err) {
    *words = in_memory(store, first);
    if (*words)
        return 0;
    *words = store->buffer;
    return transfer(store, first, count, store->buffer, false, err);
}

void ep_store_trim(ep_store *store, int64_t strips) {
    store->most_strips = store->strips = strips;
    store->shared_budget = 0;
    while (store->resident > ep_ceil_div(strips, store->slab_strips))
        drop_slab(store);
}
