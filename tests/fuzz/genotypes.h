/* What the fuzz targets of all genotype formats do with their files. */
#ifndef EVENPCA_FUZZ_GENOTYPES_H
#define EVENPCA_FUZZ_GENOTYPES_H

#include "files.h"
#include "format/genotypes/records.h"

#include <assert.h>

enum { FUZZ_BLOCK = 5, FUZZ_MEMORY = 16 << 20 };

/* A rank that starts anywhere must get the calls that the first rank got. */
static void check_join(const ep_input *input, const ep_reader *first_reader, int64_t first,
                       int64_t count, const uint8_t *expected) {
    EP_SCOPED ep_pool pool = {0};
    EP_CLEANUP(ep_reader_close) ep_reader *reader = NULL;
    ep_reader_shape shape = ep_reader_get_shape(first_reader);
    int64_t samples = shape.samples, size = ep_record_bytes(shape.kind, samples), got;
    uint8_t *records = ep_alloc(&pool, count, samples);
    ep_error err;
    int failed =
        ep_reader_join(&reader, input, samples, ep_reader_part_markers(first_reader), &err);
    if (!failed && shape.kind == EP_DOSAGES)
        ep_reader_widen(reader);
    failed = failed || ep_reader_read(reader, first, count, records, &got, &err);
    assert(!failed && got == count);
    for (int64_t j = 0; j < count * size; j += size)
        for (int64_t i = 0; i < samples; i++)
            assert(shape.kind == EP_DOSAGES
                       ? records[j + i] == expected[j + i]
                       : ep_record_get(records + j, i) == ep_record_get(expected + j, i));
}

/* Reads the whole input. It may be refused, but only with a message. */
static void fuzz_genotypes(ep_input input, const char *path) {
    EP_SCOPED ep_pool pool = {0};
    EP_CLEANUP(ep_samples_free) ep_samples samples = {0};
    EP_CLEANUP(ep_markers_free) ep_markers markers = {0};
    EP_CLEANUP(ep_reader_close) ep_reader *reader = NULL;
    ep_error err = {0};
    ep_memory_start(FUZZ_MEMORY);
    input.paths = &path;
    input.path_count = 1;
    int failed = ep_reader_open(&reader, &input, &samples, &markers, &err);
    uint8_t *records = ep_alloc(&pool, FUZZ_BLOCK, ep_record_bytes(EP_LIKELIHOODS, samples.count));
    int64_t total = 0;
    for (int64_t got = FUZZ_BLOCK; !failed && got == FUZZ_BLOCK; total += got) {
        failed = ep_reader_read(reader, total, FUZZ_BLOCK, records, &got, &err);
        if (!failed && total == FUZZ_BLOCK && got > 0 && ep_reader_get_shape(reader).seekable)
            check_join(&input, reader, total, got, records);
    }
    assert(failed ? err.message[0] != 0 : total == markers.count && total > 0);
    ep_markers_autosomal(&markers, EP_SPECIES_AUTO,
                         ep_alloc(&pool, markers.chromosomes.count, sizeof(bool)));
}

#endif
