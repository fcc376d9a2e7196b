/* EIGENSOFT genotypes beside an .ind and a .snp. The content tells which layout a file has:
 *
 *   packed GENO   a header and a record per marker, each of max(48, samples / 4) bytes
 *   TGENO         48 bytes of header, then markers / 4 bytes per sample, which plink2 pads to 48
 *   EIGENSTRAT    a line per marker, a digit per sample, 9 for missing
 *   ANCESTRYMAP   a line per call: marker, sample, copies
 *
 * Packed layouts put the first call in the high bits, and write 3 for missing. */
#include "base/sizes.h"
#include "format/genotypes/part.h"
#include "format/lines.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER = 48 };
/* Of a TGENO, as many markers are held as fit in WINDOW_BYTES, so that each read is long. */
enum { WINDOW_BYTES = 64 << 20, LEAST_WINDOW_STRIDE = 64, CACHE_LINE = 64 };

typedef enum { PACKED, TRANSPOSED, EVEN_LINES, STREAMED_LINES, ONE_CALL_A_LINE } layout;

typedef struct {
    layout layout;
    int64_t columns; /* samples in the file, the ignored ones included */
    int64_t stride;  /* bytes from one record or line to the next */
    uint8_t *whole;  /* a record of all columns */
    uint8_t *buffer;
    int64_t window_first, window_end, window_stride; /* of a TGENO: the markers in `buffer` */
    ep_lines lines;
} eigensoft;

static void close_eigensoft(ep_part *part) {
    eigensoft *file = part->state;
    ep_lines_close(&file->lines);
}

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    int64_t before = part->catalog->count;
    if (ep_ind_read(part->sample_path, samples, &part->omitted, err) ||
        ep_snp_read(part->marker_path, part->catalog, err))
        return 1;
    part->markers = part->catalog->count - before;
    part->tallies[EP_TALLY_IGNORED_SAMPLES] = part->omitted.count;
    return 0;
}

/* The checksum of IDs that a packed file's header holds, for the samples and for the markers. */
static uint32_t checksum(const char *const *names, int64_t count) {
    uint32_t sum = 0;
    for (int64_t k = 0; k < count; k++) {
        uint32_t own = 0;
        for (const char *at = names[k]; *at; at++)
            own = own * 23 + (uint32_t)(signed char)*at;
        sum = sum * 17 ^ own;
    }
    return sum;
}

/* Renaming is common and harmless, and cannot be told from reordering, so this only counts. Some
 * writers leave a checksum at zero. */
static int compare_checksums(ep_part *part, const char *text, ep_error *err) {
    EP_CLEANUP(ep_samples_free) ep_samples all = {0};
    if (ep_ind_read(part->sample_path, &all, NULL, err))
        return 1;
    const ep_names *ids = &part->catalog->id;
    const uint32_t found[] = {checksum(all.iid.at, all.count),
                              checksum(ids->at + ids->count - part->markers, part->markers)};
    for (int k = 0; k < EP_COUNT(found); k++) {
        char *rest;
        uint32_t stated = (uint32_t)strtoul(text, &rest, 16);
        part->tallies[EP_TALLY_CHANGED_IDS] += stated != 0 && stated != found[k];
        text = rest;
    }
    return 0;
}

static int open_packed(ep_part *part, eigensoft *file, const char *header, ep_error *err) {
    char *rest;
    int64_t samples = strtoll(header + strcspn(header, " "), &rest, 10);
    int64_t markers = strtoll(rest, &rest, 10);
    if (ep_part_check_count(part, samples, file->columns, "samples", part->sample_path, err) ||
        ep_part_check_count(part, markers, part->markers, "markers", part->marker_path, err) ||
        (part->catalog && !part->described && markers > 0 && compare_checksums(part, rest, err)))
        return 1;
    if (file->layout == PACKED) {
        part->variant = "packed GENO";
        file->stride = ep_max(HEADER, ep_record_size(samples));
        return ep_part_check_size(part, file->stride, markers, file->stride, err);
    }
    part->variant = "packed TGENO";
    file->stride = ep_record_size(markers);
    if (file->stride < HEADER && part->file_size == HEADER * (1 + samples))
        file->stride = HEADER;
    /* An odd number of cache lines, or the rows would all compete for one set of the cache. */
    int64_t lines = ep_max(LEAST_WINDOW_STRIDE, WINDOW_BYTES / samples) / CACHE_LINE | 1;
    file->window_stride = ep_min(file->stride, lines * CACHE_LINE);
    return ep_part_check_size(part, HEADER, samples, file->stride, err);
}

static int open_text(ep_part *part, eigensoft *file, ep_error *err) {
    ep_lines *lines = &file->lines;
    if (ep_lines_open(lines, part->path, err) || ep_lines_next(lines, err))
        return 1;
    char *field[3];
    if (lines->text && strpbrk(lines->text, " \t") && ep_lines_split(lines, field, 3, 3) == 3 &&
        strlen(field[0]) + strlen(field[1]) > 2) {
        part->variant = "ANCESTRYMAP";
        file->layout = ONE_CALL_A_LINE;
        return 0;
    }
    part->variant = "EIGENSTRAT";
    file->layout = STREAMED_LINES;
    bool plain = lines->text && lines->number == 1 && !ep_lines_compressed(lines);
    for (int64_t line_end = 1; plain && line_end <= 2; line_end++)
        if ((int64_t)lines->length == file->columns &&
            part->file_size == part->markers * (file->columns + line_end)) {
            file->layout = EVEN_LINES;
            file->stride = file->columns + line_end;
        }
    ep_lines_close(lines);
    return file->layout == STREAMED_LINES && ep_lines_open(lines, part->path, err);
}

static int open_eigensoft(ep_part *part, ep_error *err) {
    if (!part->catalog && part->omitted.rows == 0) {
        EP_CLEANUP(ep_samples_free) ep_samples unused = {0};
        if (ep_ind_read(part->sample_path, &unused, &part->omitted, err))
            return 1;
    }
    eigensoft *file = part->state = ep_alloc(&part->pool, 1, sizeof *file);
    char header[HEADER + 1] = {0};
    if (ep_pool_check(&part->pool, err) || ep_part_open_file(part, err) ||
        ep_part_read_at(part, 0, ep_min(HEADER, part->file_size), header, err))
        return 1;
    file->columns = part->samples + part->omitted.count;
    file->layout = strncmp(header, "TGENO ", 6) == 0 ? TRANSPOSED : PACKED;
    bool packed = file->layout == TRANSPOSED || strncmp(header, "GENO ", 5) == 0;
    if (packed ? open_packed(part, file, header, err) : open_text(part, file, err))
        return 1;
    part->seekable = file->layout != STREAMED_LINES && file->layout != ONE_CALL_A_LINE;
    file->whole = ep_alloc(&part->pool, ep_record_size(file->columns), 1);
    return ep_pool_check(&part->pool, err);
}

static void keep_samples(const ep_part *part, const uint8_t *whole, uint8_t *record) {
    if (part->omitted.count == 0) {
        memcpy(record, whole, ep_record_size(part->samples));
        return;
    }
    for (int64_t i = 0, skipped = 0; i < part->samples; i++) {
        while (skipped < part->omitted.count && part->omitted.at[skipped] == i + skipped)
            skipped++;
        ep_record_set(record, i, ep_record_get(whole, i + skipped));
    }
}

static void unpack(uint8_t *calls, int64_t bytes) {
#pragma omp simd
    for (int64_t b = 0; b < bytes; b++) {
        uint8_t halves = (uint8_t)(calls[b] << 4 | calls[b] >> 4);
        calls[b] = (uint8_t)((halves & 0x33) << 2 | (halves >> 2 & 0x33));
    }
    ep_codes_from_copies(calls, bytes);
}

static int load_window(ep_part *part, eigensoft *file, int64_t marker, ep_error *err) {
    int64_t start = marker / 4, bytes = ep_min(file->window_stride, file->stride - start);
    file->window_first = file->window_end = 4 * start;
    for (int64_t i = 0; i < part->samples; i++) {
        uint8_t *row = file->buffer + i * file->window_stride;
        int64_t offset = HEADER + ep_omitted_row(&part->omitted, i) * file->stride + start;
        if (ep_part_read_at(part, offset, bytes, row, err))
            return 1;
        unpack(row, bytes);
    }
    file->window_end += 4 * bytes;
    return 0;
}

static int read_transposed(ep_part *part, eigensoft *file, int64_t first, int64_t count,
                           uint8_t *records, ep_error *err) {
    file->buffer = ep_grow(&part->pool, file->buffer, part->samples * file->window_stride, 1);
    if (ep_pool_check(&part->pool, err))
        return 1;
    for (int64_t j = first, run; j < first + count; j += run) {
        if ((j < file->window_first || j >= file->window_end) && load_window(part, file, j, err))
            return 1;
        run = ep_min(first + count, file->window_end) - j;
        ep_records_from_rows(file->buffer, file->window_stride, part->samples,
                             j - file->window_first, run,
                             records + (j - first) * ep_record_size(part->samples));
    }
    return 0;
}

static int read_loaded(ep_part *part, const eigensoft *file, int64_t first, int64_t count,
                       uint8_t *records, ep_error *err) {
    if (!part->loaded && ep_ancestrymap_load(part, err))
        return 1;
    for (int64_t j = 0; j < count; j++)
        keep_samples(part, part->loaded + (first + j) * ep_record_size(file->columns),
                     records + j * ep_record_size(part->samples));
    return 0;
}

static int read_digits(const ep_part *part, eigensoft *file, const char *text, int64_t length,
                       int64_t line, ep_error *err) {
    if (length != file->columns)
        return ep_fail(err,
                       "%s, line %lld: found %s genotypes, but %s lists %s samples. The "
                       "file is truncated, or the two do not belong together",
                       part->path, (long long)line, ep_count_text(length).text, part->sample_path,
                       ep_count_text(file->columns).text);
    int64_t bad = ep_codes_from_digits(text, length, file->whole);
    return bad >= 0 &&
           ep_fail(err, "%s, line %lld, column %lld: expected 0, 1, 2, or 9 for missing",
                   part->path, (long long)line, (long long)bad + 1);
}

static int read_streamed(ep_part *part, eigensoft *file, int64_t marker, ep_error *err) {
    ep_lines *lines = &file->lines;
    if (ep_lines_next(lines, err))
        return 1;
    if (!lines->text)
        return ep_part_check_count(part, marker, part->markers, "markers", part->marker_path, err);
    int64_t length = 0;
    for (const char *at = lines->text; *at; at++)
        if (*at != ' ' && *at != '\t')
            lines->text[length++] = *at;
    if (read_digits(part, file, lines->text, length, lines->number, err))
        return 1;
    int64_t rows = marker + 1;
    for (; rows >= part->markers && lines->text; rows += lines->text != NULL)
        if (ep_lines_next(lines, err))
            return 1;
    return rows > part->markers &&
           ep_part_check_count(part, rows, part->markers, "markers", part->marker_path, err);
}

/* Fills file->whole from a record or line that has been read. */
static int convert(const ep_part *part, eigensoft *file, const uint8_t *bytes, int64_t marker,
                   ep_error *err) {
    if (file->layout == PACKED) {
        int64_t size = ep_record_size(file->columns);
        unpack(memcpy(file->whole, bytes, size), size);
        return 0;
    }
    const uint8_t *end = memchr(bytes, '\n', file->stride);
    int64_t length = end ? end - bytes : file->stride;
    length -= length > 0 && bytes[length - 1] == '\r';
    return read_digits(part, file, (const char *)bytes, length, marker + 1, err);
}

static int read_eigensoft(ep_part *part, int64_t first, int64_t count, uint8_t *records,
                          ep_error *err) {
    eigensoft *file = part->state;
    if (file->layout == TRANSPOSED)
        return read_transposed(part, file, first, count, records, err);
    if (file->layout == ONE_CALL_A_LINE)
        return read_loaded(part, file, first, count, records, err);
    if (file->layout != STREAMED_LINES) {
        file->buffer = ep_grow(&part->pool, file->buffer, count * file->stride, 1);
        int64_t offset = (first + (file->layout == PACKED)) * file->stride;
        if (ep_pool_check(&part->pool, err) ||
            ep_part_read_at(part, offset, count * file->stride, file->buffer, err))
            return 1;
    }
    for (int64_t j = 0; j < count; j++) {
        if (file->layout == STREAMED_LINES
                ? read_streamed(part, file, first + j, err)
                : convert(part, file, file->buffer + j * file->stride, first + j, err))
            return 1;
        keep_samples(part, file->whole, records + j * ep_record_size(part->samples));
    }
    return 0;
}

const ep_genotype_format ep_eigensoft_format = {"EIGENSOFT", describe, open_eigensoft,
                                                read_eigensoft, close_eigensoft};
