/* Shows the tests exactly what the readers make of an input, without starting MPI:
 *
 *     dump_genotypes OUT [NAME=VALUE ...] INPUT ...
 *
 * writes OUT.records, OUT.samples and OUT.markers, and prints the format, the last kind of record
 * and the notes. Calls are written as dosages. With readers=N, that many readers take turns at
 * blocks of a seekable input, as ranks do, or help the first with any other. */
#include "base/sizes.h"
#include "format/genotypes/records.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_READERS = 8 };

typedef struct {
    ep_helpers helpers;
    ep_input input;
    ep_names paths;
    int64_t block, reader_count;
    ep_reader *readers[MOST_READERS];
    ep_record_kind kind;
    ep_samples samples;
    ep_markers markers;
    ep_pool pool;
} dump;

static void free_dump(dump *self) {
    for (int r = 0; r < MOST_READERS; r++)
        ep_reader_close(&self->readers[r]);
    ep_names_free(&self->paths);
    ep_samples_free(&self->samples);
    ep_markers_free(&self->markers);
    ep_pool_free(&self->pool);
}

static bool take_setting(dump *self, const char *argument) {
    const char *value = strchr(argument, '=');
    if (!value++)
        return false;
    if (strstr(argument, "block=") == argument)
        self->block = strtol(value, NULL, 10);
    else if (strstr(argument, "readers=") == argument)
        self->reader_count = ep_min(MOST_READERS, strtol(value, NULL, 10));
    else if (strstr(argument, "memory=") == argument)
        ep_memory_start(strtol(value, NULL, 10));
    else if (strstr(argument, "rows=") == argument)
        self->input.matrix_rows = *value == 's' ? EP_ROWS_SAMPLES : EP_ROWS_MARKERS;
    else if (strstr(argument, "species=") == argument)
        self->input.species = *value == 'h' ? EP_SPECIES_HUMAN : EP_SPECIES_OTHER;
    else if (strstr(argument, "sample_names=") == argument)
        self->input.sample_names = value;
    else if (strstr(argument, "marker_names=") == argument)
        self->input.marker_names = value;
    else if (strstr(argument, "coding=") == argument)
        self->input.coding = value;
    else if (strstr(argument, "calls=") == argument)
        self->input.calls = *value == 'G' ? EP_FIELD_GT : *value == 'D' ? EP_FIELD_DS : EP_FIELD_PL;
    else if (strstr(argument, "labels=") == argument)
        self->input.labels = value;
    else if (strstr(argument, "keep_filtered=") == argument)
        self->input.keep_filtered = true;
    else
        return false;
    return true;
}

static int64_t ask(ep_helpers *helpers, int helper, const ep_order *order, void *reply,
                   int64_t room) {
    const void *bytes;
    int64_t size = ep_reader_serve(((dump *)helpers)->readers[helper], order, &bytes);
    assert(size <= room);
    if (size > 0)
        memcpy(reply, bytes, size);
    return size;
}

static int open_readers(dump *self, ep_error *err) {
    self->input.paths = self->paths.at;
    self->input.path_count = ep_int(self->paths.count);
    if (ep_reader_open(&self->readers[0], &self->input, &self->samples, &self->markers, err))
        return 1;
    ep_reader_shape shape = ep_reader_get_shape(self->readers[0]);
    self->kind = shape.kind;
    for (int r = 1; r < self->reader_count; r++)
        if (ep_reader_join(&self->readers[r], &self->input, self->samples.count,
                           shape.seekable ? ep_reader_part_markers(self->readers[0]) : NULL, err))
            return 1;
    self->helpers = (ep_helpers){ep_int(self->reader_count - 1), ask};
    ep_reader_set_helpers(self->readers[0], &self->helpers);
    self->reader_count = shape.seekable ? self->reader_count : 1;
    return 0;
}

static int write_records(dump *self, FILE *file, ep_error *err) {
    int64_t samples = self->samples.count;
    int64_t size = ep_record_bytes(self->kind == EP_CALLS ? EP_DOSAGES : self->kind, samples);
    uint8_t *records = ep_alloc(&self->pool, self->block, size);
    if (ep_pool_check(&self->pool, err))
        return 1;
    for (int64_t turn = 0, got = self->block; got == self->block; turn++) {
        ep_reader *reader = self->readers[turn % self->reader_count];
        if (self->kind == EP_DOSAGES)
            ep_reader_widen(reader);
        if (ep_reader_read(reader, turn * self->block, self->block, records, &got, err) ||
            ep_reader_check_unchanged(reader, err))
            return 1;
        self->kind = ep_reader_get_shape(reader).kind;
        if (self->kind == EP_CALLS)
            ep_records_widen(records, got, samples);
        fwrite(records, size, got, file);
    }
    return 0;
}

static int write_samples(dump *self, FILE *file, ep_error *err) {
    (void)err;
    const ep_samples *samples = &self->samples;
    for (int64_t i = 0; i < samples->count; i++)
        fprintf(file, "%s\t%s\t%s\n", samples->fid.at[i], samples->iid.at[i],
                samples->label.count > 0 ? samples->label.at[i] : "");
    return 0;
}

static int write_markers(dump *self, FILE *file, ep_error *err) {
    const ep_markers *markers = &self->markers;
    bool *autosomal = ep_alloc(&self->pool, markers->chromosomes.count, sizeof *autosomal);
    if (ep_pool_check(&self->pool, err))
        return 1;
    ep_markers_autosomal(markers, self->input.species, autosomal);
    for (int64_t j = 0; j < markers->count; j++)
        fprintf(file, "%s\t%lld\t%s\t%s\t%s\t%d\n", markers->chromosomes.at[markers->chromosome[j]],
                (long long)markers->position[j], markers->id.at[j], markers->counted.at[j],
                markers->other.at[j], autosomal[markers->chromosome[j]]);
    return 0;
}

static int write_file(dump *self, const char *prefix, const char *ending,
                      int (*fill)(dump *, FILE *, ep_error *), ep_error *err) {
    FILE *file = fopen(ep_format(&self->pool, "%s.%s", prefix, ending), "w");
    int failed = file && fill(self, file, err);
    return !file || fclose(file) ? ep_fail(err, "cannot write %s.%s", prefix, ending) : failed;
}

static void print_notes(dump *self) {
    for (int r = 1; r < self->reader_count; r++)
        for (int t = 0; t < EP_READER_TALLIES; t++)
            ep_reader_tallies(self->readers[0])[t] += ep_reader_tallies(self->readers[r])[t];
    EP_CLEANUP(ep_log_free) ep_log log = {0};
    ep_reader_note(self->readers[0], &log);
    printf("%s\n%s\n", ep_reader_get_shape(self->readers[0]).format,
           (const char *[]){"calls", "dosages", "likelihoods"}[self->kind]);
    for (int64_t n = 0; n < log.notes.count; n++)
        printf("%s\n", log.notes.at[n]);
}

int main(int count, char **arguments) {
    EP_CLEANUP(free_dump) dump self = {.block = 1000, .reader_count = 1};
    ep_error err;
    int failed = 0;
    for (int a = 2; a < count && !failed; a++)
        failed =
            !take_setting(&self, arguments[a]) && ep_input_expand(arguments[a], &self.paths, &err);
    if (failed || open_readers(&self, &err) ||
        write_file(&self, arguments[1], "records", write_records, &err) ||
        write_file(&self, arguments[1], "samples", write_samples, &err) ||
        write_file(&self, arguments[1], "markers", write_markers, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return (int)err.status;
    }
    print_notes(&self);
    return 0;
}
