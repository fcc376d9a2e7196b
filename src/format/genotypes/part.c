#include "format/genotypes/part.h"

#include "base/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int ep_part_open_file(ep_part *part, ep_error *err) {
    struct stat status;
    part->descriptor = open(part->path, O_RDONLY | O_CLOEXEC);
    if (part->descriptor < 0 || fstat(part->descriptor, &status) != 0)
        return ep_fail(err, "cannot read %s: %s", part->path, strerror(errno));
    part->file_size = status.st_size;
    return 0;
}

int ep_part_read_at(const ep_part *part, int64_t offset, int64_t size, void *to, ep_error *err) {
    for (int64_t done = 0; done < size;) {
        ssize_t got = pread(part->descriptor, (char *)to + done, size - done, offset + done);
        if (got < 0 && errno != EINTR)
            return ep_fail(err, "cannot read %s: %s", part->path, strerror(errno));
        if (got == 0)
            return ep_fail(err, "%s is truncated: it has no byte %s. Copy or make it again",
                           part->path, ep_count_text(offset + done + 1).text);
        done += ep_max(got, 0);
    }
    return 0;
}

int ep_part_read_in_pieces(const ep_part *part, ep_piece_reader *read, int threads, int64_t first,
                           int64_t count, uint8_t *records, ep_error *err) {
    enum { LEAST_PIECE_BYTES = 1 << 17 };
    int64_t size = ep_record_bytes(part->kind, part->samples);
    int pieces =
        ep_int(ep_max(1, ep_min(ep_min(threads, count), count * size / LEAST_PIECE_BYTES)));
    int failed = pieces;
#pragma omp parallel for schedule(static, 1) if (pieces > 1)
    for (int p = 0; p < pieces; p++) {
        int64_t from = count * p / pieces, to = count * (p + 1) / pieces;
        ep_error own;
        if (!read(part, p, first + from, to - from, records + from * size, &own))
            continue;
#pragma omp critical(ep_part_error)
        if (p < failed) {
            failed = p;
            *err = own;
        }
    }
    return failed < pieces;
}

int ep_part_check_size(const ep_part *part, int64_t header, int64_t records, int64_t record_size,
                       ep_error *err) {
    int64_t expected = header + records * record_size;
    if (part->file_size == expected)
        return 0;
    return ep_fail(err,
                   "%s has %s bytes, but the %s samples of %s and the %s markers of %s need %s. "
                   "%s files do not belong together",
                   part->path, ep_count_text(part->file_size).text,
                   ep_count_text(part->samples).text, part->sample_path,
                   ep_count_text(part->markers).text, part->marker_path,
                   ep_count_text(expected).text,
                   part->file_size < expected ? "It is truncated, or the"
                                              : "One of those is truncated, or the");
}

int ep_part_describe_plink(ep_part *part, ep_samples *samples, ep_omitted *failed, ep_error *err) {
    int64_t before = part->catalog->count;
    if (ep_fam_read(part->sample_path, samples, err) ||
        ep_bim_read(part->marker_path, part->catalog, failed, err))
        return 1;
    part->markers = part->catalog->count - before;
    return 0;
}

int ep_part_check_count(const ep_part *part, int64_t stated, int64_t listed, const char *what,
                        const char *path, ep_error *err) {
    return stated != listed &&
           ep_fail(
               err,
               "%s has %s %s, but %s lists %s. One is truncated, or they do not belong together",
               part->path, ep_count_text(stated).text, what, path, ep_count_text(listed).text);
}

int ep_part_load_rows(ep_part *part, const uint8_t *rows, int64_t samples, ep_error *err) {
    part->loaded = ep_alloc(&part->lasting, part->markers * ep_record_size(samples), 1);
    if (!part->loaded)
        return ep_pool_check(&part->lasting, err);
    ep_records_from_rows(rows, ep_record_size(part->markers), samples, 0, part->markers,
                         part->loaded);
    return 0;
}

int ep_part_read_loaded(ep_part *part, int64_t first, int64_t count, uint8_t *records,
                        ep_error *err) {
    (void)err;
    int64_t size = ep_record_bytes(part->kind, part->samples);
    memcpy(records, part->loaded + first * size, count * size);
    return 0;
}
