/* One rank's strips. They are held in slabs: the first in memory, as many as the budget allows, and
 * the rest in a scratch file that has no name, so that nothing outlives the run. */
#ifndef EVENPCA_MATRIX_STORE_H
#define EVENPCA_MATRIX_STORE_H

#include "base/log.h"

/* After ep_store_fit, a store that streams has slabs within this factor of ep_store_slab_bytes. */
#define EP_SLAB_SLACK 1.25

typedef struct {
    int64_t rows; /* words per strip */
    int64_t slab_strips;
    int64_t strips, most_strips;
    int64_t resident_limit, resident; /* slabs */
    int64_t room;                     /* strips in those; the last slab may be short */
    uint64_t **slabs;
    uint64_t *buffer; /* one slab, on its way to or from the file */
    /* While an input of unknown length is read: the budget, and what the pools held before. */
    int64_t shared_budget, held_before;
    const char *folder;
    int file;
    bool has_file;
    ep_log *log;
    ep_pool pool;
} ep_store;

/* A slab is a whole number of steps of `step` strips. `budget` is in bytes and includes the
 * buffer; `expected` is the number of strips if it is known, or else -1. In that case the budget
 * also covers all else that grows with the input, such as names, and slabs make way for it. */
void ep_store_init(ep_store *store, int64_t rows, int64_t step, int64_t expected, int64_t budget,
                   const char *folder, ep_log *log);
void ep_store_free(ep_store *store);
/* The size of a slab under that budget, which is the least that the store can then work with. */
int64_t ep_store_slab_bytes(int64_t rows, int64_t step, int64_t budget);

static inline bool ep_store_has_spilled(const ep_store *store) {
    return store->buffer;
}

/* What its strips take, in memory and in the file together. */
static inline int64_t ep_store_bytes(const ep_store *store) {
    return store->strips * store->rows * (int64_t)sizeof(uint64_t);
}

/* What it has allocated for strips. */
int64_t ep_store_resident_bytes(const ep_store *store);

/* Ranges of strips lie within one slab, and slabs are first written in order. */

/* Where to build the strips from `first` on, so that writing them needs no copy. */
EP_CHECKED int ep_store_room(ep_store *store, int64_t first, uint64_t **words, ep_error *err);
EP_CHECKED int ep_store_write(ep_store *store, int64_t first, int64_t count, const uint64_t *words,
                              ep_error *err);
/* The words are borrowed until the next call. */
EP_CHECKED int ep_store_read(ep_store *store, int64_t first, int64_t count, const uint64_t **words,
                             ep_error *err);
/* Gives back the slabs past the first `strips` strips. */
void ep_store_trim(ep_store *store, int64_t strips);
/* Once all is written: moves slabs to the file or back, to hold as many as a new budget allows.
 * On the way it holds no more than it did before, or than that budget. */
EP_CHECKED int ep_store_fit(ep_store *store, int64_t budget, ep_error *err);

#endif
