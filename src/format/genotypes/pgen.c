/* PLINK 2 .pgen: the header, and where each record lies. Of a record, the calls and the dosages are
 * read; phase and the split among ALT alleles are skipped. */
#include "base/sizes.h"
#include "format/genotypes/part.h"
#include "format/genotypes/pgen_record.h"

#include <omp.h>
#include <string.h>

enum { MAGIC_0 = 0x6c, MAGIC_1 = 0x1b, BED_HEADER = 3, HEADER = 12, OFFSET_WIDTH = 8 };
enum { MODE_BED = 1, MODE_CALLS = 2, MODE_PHASED = 4 };
enum { MODE_VARIABLE = 0x10, MODE_EXTENDED = 0x11 };
enum { ENCODING_BITS = 7, LISTED_PROVISIONAL = 3 };
enum { BLOCK = 1 << 16, WINDOW = 1 << 18 };

/* One for each thread. */
typedef struct {
    uint8_t *window; /* bytes of the file, read ahead */
    int64_t window_start, window_end;
    uint8_t *base; /* the last record that LD encodings may refer to */
    int64_t base_row;
    const uint8_t *rest; /* of the last record, after its main track */
    int64_t rest_size;
} decoder;

typedef struct {
    int mode;
    int64_t rows;
    int64_t start, fixed_size;                 /* of the records, in the fixed-width modes */
    int type_bits, length_width, allele_width; /* of the index, in the variable-width mode */
    bool lists_provisional;

    int64_t block; /* the one that `type` and `offset` describe, or -1 */
    uint8_t *index, *type;
    int64_t *offset;

    int threads;
    decoder *decoders;
} pgen;

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    int64_t before = part->catalog->count;
    part->seekable = true;
    if (ep_part_describe_plink(part, samples, part->input->keep_filtered ? NULL : &part->omitted,
                               err))
        return 1;
    part->tallies[EP_TALLY_FAILED_FILTER] += part->omitted.count;
    for (int64_t j = before; j < part->catalog->count; j++)
        part->tallies[EP_TALLY_MULTIALLELIC] += strchr(part->catalog->counted.at[j], ',') != NULL;
    return 0;
}

static int fail_damaged(const ep_part *part, const char *where, int64_t row, ep_error *err) {
    return ep_fail(err, "%s is damaged in the %s of marker %s. Copy or make it again", part->path,
                   where, ep_count_text(row + 1).text);
}

static int64_t index_size(const pgen *file, int64_t rows) {
    return ep_ceil_div(rows * file->type_bits, 8) +
           rows * (file->length_width + file->allele_width) +
           (file->lists_provisional ? ep_ceil_div(rows, 8) : 0);
}

static int load_index(const ep_part *part, pgen *file, int64_t block, int64_t rows, ep_error *err) {
    int64_t at = HEADER + OFFSET_WIDTH * ep_ceil_div(file->rows, BLOCK);
    uint8_t offset[OFFSET_WIDTH];
    if (ep_part_read_at(part, HEADER + OFFSET_WIDTH * block, OFFSET_WIDTH, offset, err) ||
        ep_part_read_at(part, at + block * index_size(file, BLOCK), index_size(file, rows),
                        file->index, err))
        return 1;
    uint64_t start = ep_little_endian(offset, OFFSET_WIDTH);
    if (start < (uint64_t)(at + index_size(file, file->rows)) || start > INT64_MAX / 2)
        return fail_damaged(part, "index", block * BLOCK, err);
    file->offset[0] = (int64_t)start;
    const uint8_t *length = file->index + ep_ceil_div(rows * file->type_bits, 8);
    for (int64_t r = 0; r < rows; r++, length += file->length_width) {
        file->type[r] =
            (uint8_t)(file->type_bits == 8 ? file->index[r] : file->index[r / 2] >> r % 2 * 4 & 15);
        file->offset[r + 1] =
            file->offset[r] + (int64_t)ep_little_endian(length, file->length_width);
    }
    return 0;
}

static int load_block(const ep_part *part, pgen *file, int64_t block, ep_error *err) {
    if (block == file->block)
        return 0;
    int64_t rows = ep_min(BLOCK, file->rows - block * BLOCK);
    file->block = -1;
    if (file->mode != MODE_VARIABLE) {
        memset(file->type, file->mode > MODE_CALLS ? EP_PGEN_ALL_DOSAGES : 0, rows);
        for (int64_t r = 0; r <= rows; r++)
            file->offset[r] = file->start + (block * BLOCK + r) * file->fixed_size;
    } else if (load_index(part, file, block, rows, err)) {
        return 1;
    }
    if (file->offset[rows] > part->file_size)
        return ep_fail(err, "%s is truncated: it has %s bytes, and its header promises %s%s",
                       part->path, ep_count_text(part->file_size).text,
                       ep_count_text(file->offset[rows]).text, ". Copy or make it again");
    file->block = block;
    return 0;
}

/* A rank that joins knows only how many markers were kept. */
static int find_omitted(ep_part *part, int64_t rows, ep_error *err) {
    if (part->catalog || part->omitted.rows > 0 || rows == part->markers)
        return 0;
    EP_CLEANUP(ep_markers_free) ep_markers unused = {0};
    return ep_bim_read(part->marker_path, &unused, &part->omitted, err);
}

static int read_header(ep_part *part, pgen *file, ep_error *err) {
    uint8_t header[HEADER];
    if (ep_part_read_at(part, 0, BED_HEADER, header, err))
        return 1;
    if (header[0] != MAGIC_0 || header[1] != MAGIC_1)
        return ep_fail(err, "%s is not a .pgen file: it does not start with the bytes 6c 1b",
                       part->path);
    /* Extensions lie outside the index and the records, and a reader may ignore them. */
    file->mode = header[2] == MODE_EXTENDED ? MODE_VARIABLE : header[2];
    file->fixed_size = ep_record_size(part->samples);
    if (file->mode == MODE_BED) {
        file->start = BED_HEADER;
        file->rows = (part->file_size - BED_HEADER) / file->fixed_size;
        return find_omitted(part, file->rows, err) ||
               ep_part_check_size(part, BED_HEADER, part->markers + part->omitted.count,
                                  file->fixed_size, err);
    }
    if (ep_part_read_at(part, 0, HEADER, header, err))
        return 1;
    int storage = header[11] & 15;
    if ((file->mode != MODE_VARIABLE && (file->mode < MODE_CALLS || file->mode > MODE_PHASED)) ||
        storage > 7)
        return ep_fail(err,
                       "%s has storage mode 0x%02x with index format %d, which is not supported. "
                       "Rewrite it with plink2 --make-pgen",
                       part->path, file->mode, storage);
    file->rows = (int64_t)ep_little_endian(header + 3, 4);
    file->type_bits = storage < 4 ? 4 : 8;
    file->length_width = storage % 4 + 1;
    file->allele_width = header[11] >> 4 & 3;
    file->lists_provisional = header[11] >> 6 == LISTED_PROVISIONAL;
    file->start = HEADER + (file->lists_provisional ? ep_ceil_div(file->rows, 8) : 0);
    if (file->mode != MODE_VARIABLE) /* two bytes a sample for dosages, and two for their phase */
        file->fixed_size += 2 * part->samples * (file->mode - MODE_CALLS);
    return ep_part_check_count(part, (int64_t)ep_little_endian(header + 7, 4), part->samples,
                               "samples", part->sample_path, err) ||
           find_omitted(part, file->rows, err) ||
           ep_part_check_count(part, file->rows, part->markers + part->omitted.count, "markers",
                               part->marker_path, err);
}

/* Any dosage shows in the index. The last block tells whether the file is whole. */
static int find_kind(ep_part *part, pgen *file, ep_error *err) {
    for (int64_t block = ep_ceil_div(file->rows, BLOCK) - 1; block >= 0 && part->kind == EP_CALLS;
         block--) {
        if (load_block(part, file, block, err))
            return 1;
        for (int64_t r = 0; r < ep_min(BLOCK, file->rows - block * BLOCK); r++)
            if (file->type[r] & EP_PGEN_DOSAGES)
                part->kind = EP_DOSAGES;
    }
    return 0;
}

static int open_pgen(ep_part *part, ep_error *err) {
    pgen *file = part->state = ep_alloc(&part->pool, 1, sizeof *file);
    if (ep_pool_check(&part->pool, err) || ep_part_open_file(part, err) ||
        read_header(part, file, err))
        return 1;
    int64_t rows = ep_min(BLOCK, file->rows);
    file->block = -1;
    file->index = ep_alloc(&part->pool, index_size(file, rows), 1);
    file->type = ep_alloc(&part->pool, rows, 1);
    file->offset = ep_alloc(&part->pool, rows + 1, sizeof *file->offset);
    file->threads = omp_get_max_threads();
    file->decoders = ep_alloc(&part->pool, file->threads, sizeof *file->decoders);
    int64_t window = WINDOW + ep_pgen_longest_record(part->samples);
    for (int t = 0; file->decoders && t < file->threads; t++)
        file->decoders[t] =
            (decoder){.window = ep_alloc(&part->pool, window, 1),
                      .base = ep_alloc(&part->pool, ep_record_size(part->samples), 1),
                      .base_row = -1};
    return ep_pool_check(&part->pool, err) || find_kind(part, file, err);
}

static ep_pgen_encoding encoding_of(const pgen *file, int64_t row) {
    return file->type[row % BLOCK] & ENCODING_BITS;
}

static bool needs_base(const pgen *file, int64_t row) {
    ep_pgen_encoding encoding = encoding_of(file, row);
    return encoding == EP_PGEN_LD || encoding == EP_PGEN_LD_INVERTED;
}

/* Reads ahead as far as `last_row`, unless most of that would be tracks that are skipped. */
static int decode(const ep_part *part, decoder *own, int64_t row, int64_t last_row, uint8_t *record,
                  ep_error *err) {
    const pgen *file = part->state;
    int64_t start = file->offset[row % BLOCK], whole = file->offset[row % BLOCK + 1] - start;
    int64_t size =
        ep_min(whole, file->type[row % BLOCK] & EP_PGEN_DOSAGES
                          ? ep_pgen_longest_record(part->samples)
                          : ep_pgen_longest_track(encoding_of(file, row), part->samples));
    if (start < own->window_start || start + size > own->window_end) {
        int64_t run_end = file->offset[last_row % BLOCK + 1];
        int64_t ahead = whole - size > WINDOW / 32 ? 0 : ep_min(WINDOW, run_end - start);
        own->window_start = own->window_end = start;
        if (ep_part_read_at(part, start, ep_max(size, ahead), own->window, err))
            return 1;
        own->window_end += ep_max(size, ahead);
    }
    const uint8_t *bytes = own->window + (start - own->window_start);
    if (file->mode == MODE_BED) {
        memcpy(record, bytes, size);
        return 0;
    }
    int64_t used = ep_pgen_decode(encoding_of(file, row), bytes, size, part->samples, record);
    bool more_tracks = file->type[row % BLOCK] > ENCODING_BITS;
    if (used < 0 || (used < whole) != more_tracks)
        return fail_damaged(part, "record", row, err);
    own->rest = bytes + used;
    own->rest_size = size - used;
    return 0;
}

/* Steps back to the record that `row` is stored relative to. */
static int load_base(const ep_part *part, decoder *own, int64_t row, int64_t last_row,
                     ep_error *err) {
    int64_t base_row = row;
    for (; needs_base(part->state, base_row); base_row--)
        if (base_row % BLOCK == 0)
            return fail_damaged(part, "index", base_row, err);
    if (base_row == own->base_row)
        return 0;
    own->base_row = -1;
    if (decode(part, own, base_row, last_row, own->base, err))
        return 1;
    own->base_row = base_row;
    return 0;
}

static int read_dosages(const ep_part *part, int thread, int64_t first, int64_t count,
                        uint8_t *records, ep_error *err) {
    const pgen *file = part->state;
    decoder *own = &file->decoders[thread];
    int64_t last_row = ep_omitted_row(&part->omitted, first + count - 1);
    for (int64_t j = 0; j < count; j++) {
        int64_t row = ep_omitted_row(&part->omitted, first + j);
        int type = file->type[row % BLOCK];
        uint8_t *record = records + j * part->samples;
        if (needs_base(file, row)) {
            if (load_base(part, own, row, last_row, err))
                return 1;
            memcpy(record, own->base, ep_record_size(part->samples));
        }
        if (decode(part, own, row, last_row, record, err))
            return 1;
        ep_records_widen(record, 1, part->samples);
        if (!(type & EP_PGEN_DOSAGES))
            continue;
        if (type & EP_PGEN_MULTIALLELIC)
            return ep_fail(err,
                           "%s: marker %s has dosages of several ALT alleles, which are not read. "
                           "Leave such markers out with plink2 --max-alleles 2",
                           part->path, ep_count_text(row + 1).text);
        if (!ep_pgen_decode_dosages(type, own->rest, own->rest_size, part->samples, record))
            return fail_damaged(part, "record", row, err);
    }
    return 0;
}

static int read_calls(const ep_part *part, int thread, int64_t first, int64_t count,
                      uint8_t *records, ep_error *err) {
    const pgen *file = part->state;
    decoder *own = &file->decoders[thread];
    int64_t size = ep_record_size(part->samples);
    int64_t last_row = ep_omitted_row(&part->omitted, first + count - 1);
    const uint8_t *base = own->base; /* for the row `next` */
    for (int64_t j = 0, next = -1; j < count; j++) {
        int64_t row = ep_omitted_row(&part->omitted, first + j);
        uint8_t *record = records + j * size;
        if (!needs_base(file, row)) {
            base = record;
        } else {
            if (row != next) {
                if (load_base(part, own, row, last_row, err))
                    return 1;
                base = own->base;
            }
            memcpy(record, base, size);
        }
        if (decode(part, own, row, last_row, record, err))
            return 1;
        next = row + 1;
    }
    return 0;
}

/* A block at a time, since the readers of pieces need its index. */
static int read_pgen(ep_part *part, int64_t first, int64_t count, uint8_t *records, ep_error *err) {
    pgen *file = part->state;
    for (int64_t j = first, end; j < first + count; j = end) {
        int64_t block = ep_omitted_row(&part->omitted, j) / BLOCK;
        end = ep_min(first + count, j + BLOCK);
        while (ep_omitted_row(&part->omitted, end - 1) / BLOCK > block)
            end--;
        if (load_block(part, file, block, err) ||
            ep_part_read_in_pieces(
                part, part->kind == EP_CALLS ? read_calls : read_dosages, file->threads, j, end - j,
                records + (j - first) * ep_record_bytes(part->kind, part->samples), err))
            return 1;
    }
    return 0;
}

const ep_genotype_format ep_pgen_format = {"PLINK 2 .pgen", describe, open_pgen, read_pgen, NULL};
