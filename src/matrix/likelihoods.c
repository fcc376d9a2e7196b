#include "matrix/likelihoods.h"

#include "base/sizes.h"

#include <string.h>

enum { CHUNK_BYTES = 1 << 20, LEAST_CHUNK_MARKERS = 32, CHUNK_TAG = 3 };

static int64_t record_bytes(const ep_likelihoods *self) {
    return ep_record_bytes(EP_LIKELIHOODS, self->samples);
}

/* Both ranks call it; on any other it does nothing. */
static void pass_on(const ep_comm *comm, int from, int to, const uint8_t *source, uint8_t *target,
                    int64_t size) {
    assert((source || comm->rank != from) && (target || comm->rank != to));
    if (comm->rank == from && from == to)
        memcpy(target, source, size);
    else if (comm->rank == from)
        ep_comm_send(comm, to, CHUNK_TAG, source, size);
    else if (comm->rank == to)
        ep_comm_receive(comm, from, CHUNK_TAG, target, size);
}

static void keep_chosen_samples(const ep_source *source, uint8_t *records, int64_t count) {
    int64_t samples = source->shape.samples;
    for (int64_t run = 0; source->sample && run < 3 * count; run++)
        for (int64_t i = 0; i < samples; i++)
            records[run * samples + i] = records[run * source->record_samples + source->sample[i]];
}

/* Collective. */
static int take_chunk(ep_likelihoods *self, ep_source *source, uint8_t *records, int64_t *got,
                      ep_error *err) {
    const ep_comm *comm = self->comm;
    int owner = ep_int(self->markers / self->chunk_markers % comm->size);
    uint64_t *words = NULL;
    double started = ep_now();
    int failed =
        ep_source_next(source, comm, self->markers, self->chunk_markers, records, got, err);
    ep_log_io(comm->log, started);
    failed =
        failed || (comm->rank == owner && ep_store_room(&self->store, self->chunks, &words, err));
    if (ep_comm_agree(comm, failed, err))
        return 1;
    ep_comm_bcast(comm, got, sizeof *got);
    if (comm->rank == 0)
        keep_chosen_samples(source, records, *got);
    pass_on(comm, 0, owner, records, (uint8_t *)words, *got * record_bytes(self));
    self->markers += *got;
    ep_log_progress(comm->log, "%s markers read", ep_count_text(self->markers).text);
    failed = comm->rank == owner && *got > 0 &&
             ep_store_write(&self->store, self->chunks++, 1, words, err);
    return ep_comm_agree(comm, failed, err);
}

int ep_likelihoods_load(ep_source *source, const ep_comm *comm, const char *scratch,
                        ep_error *err) {
    EP_SCOPED ep_pool pool = {0};
    int64_t whole = ep_record_bytes(EP_LIKELIHOODS, source->record_samples);
    int64_t markers = ep_max(LEAST_CHUNK_MARKERS, CHUNK_BYTES / whole / 8 * 8);
    uint8_t *records = ep_alloc(&pool, comm->rank == 0 ? markers : 0, whole);
    ep_likelihoods *self = ep_alloc(&source->pool, 1, sizeof *self);
    if (ep_comm_check(comm, &pool, err) || ep_comm_check(comm, &source->pool, err))
        return 1;
    *self =
        (ep_likelihoods){.comm = comm, .samples = source->shape.samples, .chunk_markers = markers};
    ep_store_init(&self->store, markers * record_bytes(self) / 8, 1, -1, ep_memory_left() / 2,
                  scratch, comm->log);
    int failed = 0;
    for (int64_t got = markers; got == markers && !failed;)
        failed = take_chunk(self, source, records, &got, err);
    source->likelihoods = self;
    source->record_samples = self->samples;
    source->sample = NULL;
    return failed;
}

int ep_likelihoods_chunk(ep_likelihoods *self, int64_t number, ep_likelihood_chunk *chunk,
                         ep_error *err) {
    const uint64_t *words;
    if (ep_store_read(&self->store, number, 1, &words, err))
        return 1;
    int64_t first = (number * self->comm->size + self->comm->rank) * self->chunk_markers;
    *chunk =
        (ep_likelihood_chunk){(uint8_t *)words, ep_min(self->chunk_markers, self->markers - first),
                              first, number * self->chunk_markers};
    return 0;
}

int ep_likelihoods_replace(ep_likelihoods *self, int64_t number, ep_likelihood_chunk chunk,
                           ep_error *err) {
    for (int64_t j = 1; j < chunk.count; j++)
        memcpy(chunk.records + j * self->samples, chunk.records + j * record_bytes(self),
               self->samples);
    return ep_store_write(&self->store, number, 1, (const uint64_t *)chunk.records, err);
}

int ep_likelihoods_next(ep_likelihoods *self, int64_t first, int64_t count, uint8_t *dosages,
                        int64_t *got, ep_error *err) {
    const ep_comm *comm = self->comm;
    int64_t end = ep_min(self->markers, first + count);
    for (int64_t at = first, taken; at < end; at += taken) {
        int64_t number = at / self->chunk_markers, within = at % self->chunk_markers;
        int owner = ep_int(number % comm->size);
        ep_likelihood_chunk chunk = {0};
        int failed =
            comm->rank == owner && ep_likelihoods_chunk(self, number / comm->size, &chunk, err);
        if (ep_comm_agree(comm, failed, err))
            return 1;
        taken = ep_min(end - at, self->chunk_markers - within);
        pass_on(comm, owner, 0, comm->rank == owner ? chunk.records + within * self->samples : NULL,
                comm->rank == 0 ? dosages + (at - first) * self->samples : NULL,
                taken * self->samples);
    }
    *got = comm->rank == 0 ? ep_max(0, end - first) : 0;
    if (end < first + count)
        ep_store_free(&self->store);
    return 0;
}
