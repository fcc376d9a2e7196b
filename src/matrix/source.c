#include "matrix/source.h"

#include "base/sizes.h"
#include "matrix/helpers.h"
#include "matrix/likelihoods.h"

#include <string.h>

int ep_source_open(ep_source *source, const ep_input *input, ep_samples *samples,
                   ep_markers *markers, const ep_comm *comm, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool root = comm->rank == 0;
    double started = ep_now();
    int64_t *parts = ep_alloc(&scratch, input->path_count, sizeof *parts);
    int failed = ep_pool_check(&scratch, err) ||
                 (root && ep_reader_open(&source->reader, input, samples, markers, err));
    ep_log_io(comm->log, started);
    if (ep_comm_agree(comm, failed, err))
        return 1;
    if (root)
        source->shape = ep_reader_get_shape(source->reader);
    ep_comm_bcast(comm, &source->shape, sizeof source->shape);
    source->record_samples = source->shape.samples;
    source->has_likelihoods = source->shape.kind == EP_LIKELIHOODS;
    if (source->has_likelihoods)
        source->shape.kind = EP_DOSAGES;
    if (!source->shape.seekable) {
        ep_error unused; /* a rank that cannot see the input, such as a pipe, just does not help */
        if (!root && ep_reader_join(&source->reader, input, source->shape.samples, NULL, &unused))
            source->reader = NULL;
        return 0;
    }

    int64_t bytes = input->path_count * (int64_t)sizeof *parts;
    if (root)
        memcpy(parts, ep_reader_part_markers(source->reader), bytes);
    ep_comm_bcast(comm, parts, bytes);
    failed = !root && ep_reader_join(&source->reader, input, source->shape.samples, parts, err);
    if (!root && !failed && source->shape.kind == EP_DOSAGES)
        ep_reader_widen(source->reader);
    return ep_comm_agree(comm, failed, err);
}

int ep_source_choose_samples(ep_source *source, const bool *chosen, ep_error *err) {
    source->sample = ep_alloc(&source->pool, source->record_samples, sizeof *source->sample);
    if (ep_pool_check(&source->pool, err))
        return 1;
    source->shape.samples = 0;
    for (int64_t i = 0; i < source->record_samples; i++)
        if (chosen[i])
            source->sample[source->shape.samples++] = i;
    return 0;
}

int ep_source_choose_markers(ep_source *source, const bool *chosen, ep_error *err) {
    assert(source->shape.seekable && !source->run);
    int64_t markers = source->shape.markers, runs = 0;
    for (int64_t j = 0; j < markers; j++)
        runs += chosen[j] && (j == 0 || !chosen[j - 1]);
    source->run = ep_alloc(&source->pool, runs + 1, sizeof *source->run);
    if (ep_pool_check(&source->pool, err))
        return 1;
    source->shape.markers = 0;
    for (int64_t j = 0; j < markers; source->shape.markers += chosen[j++])
        if (chosen[j] && (j == 0 || !chosen[j - 1]))
            source->run[source->runs++] = (ep_marker_run){source->shape.markers, j};
    source->run[runs] = (ep_marker_run){source->shape.markers, markers};
    return 0;
}

static const ep_marker_run *run_of(const ep_source *source, int64_t chosen) {
    int64_t low = 0, high = source->runs;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(source->run[middle].chosen <= chosen ? &low : &high) = middle;
    }
    return source->run + low;
}

int64_t ep_source_marker(const ep_source *source, int64_t chosen) {
    if (!source->run)
        return chosen;
    const ep_marker_run *run = run_of(source, chosen);
    return run->input + chosen - run->chosen;
}

int ep_source_read(ep_source *source, int64_t first, int64_t count, uint8_t *records, int64_t held,
                   ep_error *err) {
    int64_t samples = source->record_samples;
    for (int64_t at = first, end = first + count, got; at < end; at += got, held += got) {
        int64_t wanted = (source->run ? ep_min(end, run_of(source, at)[1].chosen) : end) - at;
        uint8_t *next = records + held * ep_source_record_bytes(source);
        if (ep_reader_read(source->reader, ep_source_marker(source, at), wanted, next, &got, err))
            return 1;
        assert(got == wanted);
        if (source->shape.may_widen &&
            ep_reader_get_shape(source->reader).kind != source->shape.kind) {
            memmove(records + held * samples, next, got * samples);
            ep_records_widen(records, held, samples);
            source->shape.kind = EP_DOSAGES;
        }
    }
    return ep_reader_check_unchanged(source->reader, err);
}

int ep_source_next(ep_source *source, const ep_comm *comm, int64_t first, int64_t count,
                   uint8_t *records, int64_t *got, ep_error *err) {
    if (source->likelihoods)
        return ep_likelihoods_next(source->likelihoods, first, count, records, got, err);
    int failed = ep_read_with_helpers(source->reader, comm, first, count, records, got, err);
    if (comm->rank != 0)
        return 0;
    if (source->shape.may_widen)
        source->shape.kind = ep_reader_get_shape(source->reader).kind;
    return failed || ep_reader_check_unchanged(source->reader, err);
}

void ep_source_agree_kind(ep_source *source, const ep_comm *comm, uint8_t *records, int64_t held) {
    if (!source->shape.may_widen)
        return;
    int64_t widened = source->shape.kind == EP_DOSAGES;
    ep_comm_reduce(comm, &widened, 1, EP_INT64, EP_MAX);
    if (!widened)
        return;
    if (source->shape.kind == EP_CALLS && source->reader) {
        ep_records_widen(records, held, source->record_samples);
        ep_reader_widen(source->reader);
    }
    source->shape.kind = EP_DOSAGES;
    source->shape.may_widen = false;
}

void ep_source_grid(const ep_source *source, const ep_comm *comm, int rows, ep_grid *grid) {
    enum { USUAL_MARKERS = 500000 };
    int64_t markers = source->shape.markers < 0 ? USUAL_MARKERS : source->shape.markers;
    ep_grid_init(grid, comm,
                 rows ? rows : ep_grid_best_rows(comm->size, source->shape.samples, markers));
}

void ep_source_note(ep_source *source, const ep_comm *comm) {
    if (source->shape.seekable)
        ep_comm_reduce(comm, ep_reader_tallies(source->reader), EP_READER_TALLIES, EP_INT64,
                       EP_SUM);
    if (comm->rank == 0)
        ep_reader_note(source->reader, comm->log);
}

void ep_source_close(ep_source *source) {
    ep_reader_close(&source->reader);
    if (source->likelihoods)
        ep_store_free(&source->likelihoods->store);
    source->likelihoods = NULL;
    ep_pool_free(&source->pool);
    source->sample = NULL;
    source->run = NULL;
}
