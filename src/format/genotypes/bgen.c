/* BGEN 1.2 and 1.3: the header, the names, and where each variant's probabilities lie. */
#include "base/sizes.h"
#include "format/genotypes/bgen_record.h"
#include "format/genotypes/part.h"
#include "format/lines.h"

#include <htslib/hts_endian.h>
#include <libdeflate.h>
#include <omp.h>
#include <string.h>
#include <zstd.h>

enum { HEADER = 20, LAYOUT = 2, UNCOMPRESSED = 0, ZLIB = 1, ZSTD = 2, LENGTH_WIDTH = 4 };
enum { MOST_SAMPLES = (1 << 24) - 1, MOST_BYTES_A_SAMPLE = 4096, MOST_NAME_BYTES = 1 << 24 };
/* A variant's names are read in one piece, and its neighbours' probabilities with its own. */
enum { NAMES_AHEAD = 256, SAMPLES_AHEAD = 1 << 16, BLOCKS_AHEAD = 1 << 18, PROBES = 16 };

/* Bytes of the file, read ahead. */
typedef struct {
    uint8_t *bytes;
    int64_t start, end;
    ep_pool pool;
} window;

/* One for each thread. */
typedef struct {
    window packed;
    uint8_t *unpacked;
    struct libdeflate_decompressor *zlib;
    ZSTD_DCtx *zstd;
} decoder;

typedef struct {
    int64_t samples, markers, sample_block, first_variant;
    int compression, threads;
    bool names_samples;
    window names;
    char *text; /* the names taken so far, each ended by a zero */
    int64_t text_size;
    decoder *decoders;
} bgen;

static void close_bgen(ep_part *part) {
    bgen *file = part->state;
    ep_pool_free(&file->names.pool);
    for (int t = 0; file->decoders && t < file->threads; t++) {
        libdeflate_free_decompressor(file->decoders[t].zlib);
        ZSTD_freeDCtx(file->decoders[t].zstd);
        ep_pool_free(&file->decoders[t].packed.pool);
    }
}

static int fail_damaged(const ep_part *part, int64_t marker, ep_error *err) {
    return ep_fail(err, "%s is damaged in variant %s. Copy or make it again", part->path,
                   ep_count_text(marker + 1).text);
}

/* Points to `size` bytes from *at on, and moves *at past them. */
static int take(const ep_part *part, window *from, int64_t *at, int64_t size, int64_t ahead,
                const uint8_t **bytes, ep_error *err) {
    if (*at + size > part->file_size)
        return ep_fail(err, "%s is truncated or damaged: it has no byte %s. Copy or make it again",
                       part->path, ep_count_text(*at + size).text);
    if (!from->bytes || *at < from->start || *at + size > from->end) {
        int64_t wanted = ep_max(size, ep_min(ahead, part->file_size - *at));
        from->start = from->end = *at;
        from->bytes = ep_grow(&from->pool, from->bytes, wanted, 1);
        if (ep_pool_check(&from->pool, err) || ep_part_read_at(part, *at, wanted, from->bytes, err))
            return 1;
        from->end += wanted;
    }
    *bytes = from->bytes + (*at - from->start);
    *at += size;
    return 0;
}

static int take_number(const ep_part *part, int64_t *at, int width, int64_t *number,
                       ep_error *err) {
    bgen *file = part->state;
    const uint8_t *bytes;
    if (take(part, &file->names, at, width, NAMES_AHEAD, &bytes, err))
        return 1;
    *number = width == 2 ? le_to_u16(bytes) : le_to_u32(bytes);
    return 0;
}

/* Appends a name, which its length precedes, to file->text, and then `end`. */
static int take_name(ep_part *part, int64_t *at, int width, char end, ep_error *err) {
    bgen *file = part->state;
    const uint8_t *bytes;
    int64_t size, ahead = *at < file->first_variant ? SAMPLES_AHEAD : NAMES_AHEAD;
    if (take_number(part, at, width, &size, err))
        return 1;
    if (file->text_size + size > MOST_NAME_BYTES)
        return ep_fail(err, "%s is damaged at byte %s, or has a variant with over 16 MiB of names",
                       part->path, ep_count_text(*at).text);
    file->text = ep_grow(&part->pool, file->text, file->text_size + size + 1, 1);
    if (ep_pool_check(&part->pool, err) || take(part, &file->names, at, size, ahead, &bytes, err))
        return 1;
    for (int64_t k = 0; k < size; k++)
        if (bytes[k] < ' ')
            return ep_fail(err, "%s is damaged: a name before byte %s holds a control character",
                           part->path, ep_count_text(*at).text);
    memcpy(file->text + file->text_size, bytes, size);
    file->text_size += size;
    file->text[file->text_size++] = end;
    return 0;
}

static int read_header(ep_part *part, bgen *file, ep_error *err) {
    uint8_t header[HEADER], flags[4];
    if (ep_part_read_at(part, 0, HEADER, header, err))
        return 1;
    file->first_variant = LENGTH_WIDTH + (int64_t)le_to_u32(header);
    file->sample_block = LENGTH_WIDTH + (int64_t)le_to_u32(header + 4);
    file->markers = le_to_u32(header + 8);
    file->samples = le_to_u32(header + 12);
    if ((memcmp(header + 16, "bgen", 4) != 0 && le_to_u32(header + 16) != 0) ||
        file->sample_block < LENGTH_WIDTH + HEADER || file->sample_block > file->first_variant)
        return ep_fail(err, "%s is not a BGEN file, or its header is damaged", part->path);
    if (ep_part_read_at(part, file->sample_block - 4, sizeof flags, flags, err))
        return 1;
    file->compression = flags[0] & 3;
    file->names_samples = flags[3] >> 7;
    if ((flags[0] >> 2 & 15) != LAYOUT || file->compression > ZSTD)
        return ep_fail(err,
                       "%s is not BGEN 1.2 or 1.3, the versions that are read. Convert it with "
                       "plink2 --make-pgen",
                       part->path);
    if (file->samples > MOST_SAMPLES)
        return ep_fail(err, "%s has %s samples, and a BGEN file may have 16,777,215", part->path,
                       ep_count_text(file->samples).text);
    if (file->markers > part->file_size / HEADER)
        return ep_fail(err, "%s is truncated: it is too short for the %s variants of its header",
                       part->path, ep_count_text(file->markers).text);
    return part->seekable && part->markers >= 0 &&
           (part->markers != file->markers || part->samples != file->samples) &&
           ep_part_fail_changed(part->path, err);
}

static const char *after(const char *name) {
    return name + strlen(name) + 1;
}

/* Moves *at from a variant's start to its probabilities. */
static int take_variant(ep_part *part, int64_t j, int64_t *at, ep_error *err) {
    bgen *file = part->state;
    int64_t position, alleles;
    file->text_size = 0;
    for (int name = 0; name < 3; name++)
        if (take_name(part, at, 2, 0, err))
            return 1;
    if (take_number(part, at, 4, &position, err) || take_number(part, at, 2, &alleles, err))
        return 1;
    if (alleles == 0)
        return fail_damaged(part, j, err);
    for (int64_t a = 0; a < alleles; a++)
        if (take_name(part, at, 4, a == 0 || a + 1 == alleles ? 0 : ',', err))
            return 1;
    if (!part->catalog)
        return 0;
    const char *id = file->text, *rsid = after(id), *chromosome = after(rsid);
    const char *first = after(chromosome);
    part->tallies[EP_TALLY_MULTIALLELIC] += alleles > 2;
    /* The UK Biobank and QCTOOL write chromosome 1 as 01. */
    ep_marker marker = {chromosome + (chromosome[0] == '0' && chromosome[1]), position,
                        *rsid && strcmp(rsid, ".") != 0 ? rsid : id,
                        alleles > 1 ? after(first) : NULL, first};
    return ep_markers_add(part->catalog, marker, err);
}

/* The file has no index, so each variant's length leads to the next. */
static int find_variants(ep_part *part, bgen *file, ep_error *err) {
    part->offsets = ep_alloc(&part->lasting, file->markers + 1, sizeof *part->offsets);
    if (ep_pool_check(&part->lasting, err))
        return 1;
    int64_t at = file->first_variant;
    for (int64_t j = 0, size; j < file->markers; j++, at += size) {
        if (take_variant(part, j, &at, err))
            return 1;
        part->offsets[j] = at;
        if (take_number(part, &at, LENGTH_WIDTH, &size, err))
            return 1;
    }
    part->offsets[file->markers] = at;
    return at != part->file_size &&
           ep_fail(err, "%s is %s: it has %s bytes, and its %s variants take %s. %s", part->path,
                   at > part->file_size ? "truncated" : "damaged",
                   ep_count_text(part->file_size).text, ep_count_text(file->markers).text,
                   ep_count_text(at).text, "Copy or make it again");
}

static bool unpack(const bgen *file, decoder *own, const uint8_t *bytes, int64_t size,
                   int64_t unpacked) {
    if (file->compression == ZSTD)
        return ZSTD_decompressDCtx(own->zstd, own->unpacked, unpacked, bytes, size) ==
               (size_t)unpacked;
    return libdeflate_zlib_decompress(own->zlib, bytes, size, own->unpacked, unpacked, NULL) ==
           LIBDEFLATE_SUCCESS;
}

/* Reads ahead as far as the variant `end`. */
static int decode(const ep_part *part, decoder *own, int64_t j, int64_t end, uint8_t *dosages,
                  ep_error *err) {
    const bgen *file = part->state;
    int64_t at = part->offsets[j], held = part->offsets[j + 1] - at;
    const uint8_t *bytes;
    if (take(part, &own->packed, &at, held, ep_min(BLOCKS_AHEAD, part->offsets[end] - at), &bytes,
             err))
        return 1;
    int64_t size = le_to_u32(bytes);
    bytes += LENGTH_WIDTH;
    if (size < LENGTH_WIDTH || size > held - LENGTH_WIDTH)
        return fail_damaged(part, j, err);
    if (file->compression != UNCOMPRESSED) {
        int64_t unpacked = le_to_u32(bytes);
        if (unpacked > MOST_BYTES_A_SAMPLE * file->samples)
            return ep_fail(err, "%s: variant %s is damaged, or takes over 4,096 bytes a sample",
                           part->path, ep_count_text(j + 1).text);
        own->unpacked = ep_grow(&own->packed.pool, own->unpacked, unpacked, 1);
        if (ep_pool_check(&own->packed.pool, err))
            return 1;
        if (!unpack(file, own, bytes + LENGTH_WIDTH, size - LENGTH_WIDTH, unpacked))
            return fail_damaged(part, j, err);
        bytes = own->unpacked;
        size = unpacked;
    }
    return !ep_bgen_decode(bytes, size, file->samples, dosages) && fail_damaged(part, j, err);
}

/* A few variants nearly always tell whether the file holds fractions. */
static int find_kind(ep_part *part, bgen *file, ep_error *err) {
    uint8_t *dosages = ep_alloc(&part->pool, file->samples, 1);
    int64_t probes = ep_min(PROBES, file->markers);
    for (int64_t k = 0; dosages && k < probes && part->kind == EP_CALLS; k++) {
        int64_t j = k * file->markers / probes;
        if (decode(part, file->decoders, j, j + 1, dosages, err))
            return 1;
        if (!ep_dosages_are_whole(dosages, file->samples))
            part->kind = EP_DOSAGES;
    }
    part->may_widen = true;
    return ep_pool_check(&part->pool, err);
}

/* What threads allocate is not counted, so they get room for any diploid, biallelic variant. */
static int make_decoders(ep_part *part, bgen *file, ep_error *err) {
    int64_t room = BLOCKS_AHEAD;
    for (int64_t j = 0; j < file->markers; j++)
        room = ep_max(room, part->offsets[j + 1] - part->offsets[j]);
    file->threads = omp_get_max_threads();
    file->decoders = ep_alloc(&part->pool, file->threads, sizeof *file->decoders);
    for (int t = 0; file->decoders && t < file->threads; t++) {
        decoder *own = &file->decoders[t];
        own->packed.bytes = ep_alloc(&own->packed.pool, room, 1);
        own->unpacked = ep_alloc(&own->packed.pool, HEADER + 9 * file->samples, 1);
        if (ep_pool_check(&own->packed.pool, err))
            return 1;
        if (file->compression == ZSTD ? !(own->zstd = ZSTD_createDCtx())
                                      : !(own->zlib = libdeflate_alloc_decompressor()))
            return ep_fail(err, "out of memory while opening %s", part->path);
    }
    return ep_pool_check(&part->pool, err);
}

static int open_bgen(ep_part *part, ep_error *err) {
    if (part->state)
        return 0;
    bgen *file = part->state = ep_alloc(&part->pool, 1, sizeof *file);
    return ep_pool_check(&part->pool, err) || ep_part_open_file(part, err) ||
           read_header(part, file, err) || (!part->offsets && find_variants(part, file, err)) ||
           make_decoders(part, file, err) || find_kind(part, file, err);
}

/* A line of headings, one of their types, and one for each sample. The first two columns are IDs,
 * except that the newer layout has only one. */
static int read_sample_file(const char *path, ep_samples *samples, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    int ids = 2;
    if (ep_lines_open(&lines, path, err))
        return 1;
    for (int64_t row = 0;; row++) {
        if (ep_lines_next(&lines, err))
            return 1;
        if (!lines.text)
            return 0;
        char *field[2];
        int count = ep_lines_split(&lines, field, 2, 2);
        if (row == 1 && strcmp(field[0], "0") != 0)
            return ep_lines_fail(&lines, err,
                                 "expected the columns' types, starting with 0, as in 0 0 0 D");
        if (row < 2 && (count < 2 || (row == 0 ? strcasecmp(field[1], "missing") == 0
                                               : strcmp(field[1], "0") != 0)))
            ids = 1;
        if (count < ids)
            return ep_lines_fail(&lines, err, "expected ID_1 and ID_2, found one column");
        if (row >= 2 && ep_samples_add(samples, ids == 2 ? field[0] : NULL, field[ids - 1], err))
            return 1;
    }
}

static int name_samples(ep_part *part, bgen *file, ep_samples *samples, ep_error *err) {
    int64_t at = file->sample_block + LENGTH_WIDTH, listed = file->samples;
    if (file->names_samples && take_number(part, &at, 4, &listed, err))
        return 1;
    for (int64_t i = 0; i < file->samples && listed == file->samples; i++) {
        char number[24];
        snprintf(number, sizeof number, "%lld", (long long)i + 1);
        file->text_size = 0;
        if ((file->names_samples && take_name(part, &at, 2, 0, err)) ||
            ep_samples_add(samples, NULL, file->names_samples ? file->text : number, err))
            return 1;
    }
    return file->names_samples && (listed != file->samples || at > file->first_variant) &&
           ep_fail(err, "%s is damaged in its list of samples. Copy or make it again", part->path);
}

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    if (open_bgen(part, err))
        return 1;
    bgen *file = part->state;
    part->seekable = true;
    part->markers = file->markers;
    if (!part->sample_path)
        return name_samples(part, file, samples, err);
    return read_sample_file(part->sample_path, samples, err) ||
           ep_part_check_count(part, file->samples, samples->count, "samples", part->sample_path,
                               err);
}

static int read_piece(const ep_part *part, int thread, int64_t first, int64_t count,
                      uint8_t *records, ep_error *err) {
    const bgen *file = part->state;
    for (int64_t j = 0; j < count; j++)
        if (decode(part, &file->decoders[thread], first + j, first + count,
                   records + j * part->samples, err))
            return 1;
    return 0;
}

static int read_bgen(ep_part *part, int64_t first, int64_t count, uint8_t *records, ep_error *err) {
    const bgen *file = part->state;
    bool whole = part->kind == EP_CALLS;
    part->kind = EP_DOSAGES;
    if (ep_part_read_in_pieces(part, read_piece, file->threads, first, count, records, err))
        return 1;
    if (whole && ep_dosages_are_whole(records, count * part->samples)) {
        ep_records_narrow(records, count, part->samples);
        part->kind = EP_CALLS;
    }
    return 0;
}

const ep_genotype_format ep_bgen_format = {"BGEN", describe, open_bgen, read_bgen, close_bgen};
