#include "format/genotypes/piece.h"

#include "base/sizes.h"

#include <htslib/hts_endian.h>
#include <libdeflate.h>
#include <string.h>

/* Parsers load whole words, also at the end of the text. */
enum { TEXT_SLACK = 16, BGZF_FOOTER = 8 };

int ep_piece_reserve(ep_piece *piece, int64_t text, int64_t batch, ep_error *err) {
    if (!piece->inflater && !(piece->inflater = libdeflate_alloc_decompressor()))
        return ep_fail(err, "out of memory while reading the genotypes");
    char *more_text = ep_grow(&piece->pool, piece->text, text + TEXT_SLACK, 1);
    piece->text = more_text ? more_text : piece->text;
    ep_batch *more_batch = ep_grow(&piece->pool, piece->batch, batch, 1);
    piece->batch = more_batch ? more_batch : piece->batch;
    piece->packed = ep_grow(&piece->pool, piece->packed, EP_BGZF_BLOCK, 1);
    if (ep_pool_check(&piece->pool, err))
        return 1;
    piece->text_room = ep_max(piece->text_room, text);
    piece->batch_room = ep_max(piece->batch_room, batch);
    return 0;
}

void ep_piece_free(ep_piece *piece) {
    libdeflate_free_decompressor(piece->inflater);
    ep_pool_free(&piece->pool);
    *piece = (ep_piece){0};
}

bool ep_bgzf_starts(const uint8_t *bytes) {
    return memcmp(bytes, "\x1f\x8b\x08\x04", 4) == 0 && memcmp(bytes + 10, "\6\0BC\2\0", 6) == 0;
}

static int fail_block(const ep_part *part, int64_t offset, ep_error *err) {
    return ep_fail(err, "%s is truncated or damaged in the block at byte %s. Copy or make it again",
                   part->path, ep_count_text(offset).text);
}

/* Makes the buffer hold `size` bytes from `offset` on, and points to them. */
static int load_packed(ep_piece *piece, const ep_part *part, int64_t offset, int64_t size,
                       const uint8_t **bytes, ep_error *err) {
    if (size > part->file_size - offset)
        return fail_block(part, offset, err);
    if (offset < piece->packed_start || offset + size > piece->packed_end) {
        int64_t wanted = ep_min(EP_BGZF_BLOCK, part->file_size - offset);
        piece->packed_start = piece->packed_end = offset;
        if (ep_part_read_at(part, offset, wanted, piece->packed, err))
            return 1;
        piece->packed_end += wanted;
    }
    *bytes = piece->packed + (offset - piece->packed_start);
    return 0;
}

/* The BGZF block at `offset`, its size, and that of its text. */
static int find_block(ep_piece *piece, const ep_part *part, int64_t offset, const uint8_t **block,
                      int64_t *size, int64_t *text, ep_error *err) {
    if (load_packed(piece, part, offset, EP_BGZF_HEADER, block, err))
        return 1;
    *size = ep_bgzf_starts(*block) ? le_to_u16(*block + 16) + 1 : 0;
    if (*size < EP_BGZF_HEADER + BGZF_FOOTER)
        return fail_block(part, offset, err);
    if (load_packed(piece, part, offset, *size, block, err))
        return 1;
    *text = le_to_u32(*block + *size - 4);
    return *text > EP_BGZF_BLOCK && fail_block(part, offset, err);
}

int ep_piece_plan(ep_piece *piece, const ep_site_format *format, int64_t *offset, int64_t size,
                  ep_file_span *span, ep_error *err) {
    const ep_part *part = format->part;
    *span = (ep_file_span){*offset, format->bgzf ? 0 : ep_min(size, part->file_size - *offset)};
    *offset += span->size;
    while (span->size < size && *offset < part->file_size) {
        const uint8_t *block;
        int64_t packed, text;
        if (find_block(piece, part, *offset, &block, &packed, &text, err))
            return 1;
        *offset += packed;
        span->size += text;
    }
    return 0;
}

void ep_piece_assign(ep_piece *piece, ep_file_span span) {
    piece->span = span;
    piece->offset = span.offset;
    piece->filled = 0;
}

static bool is_drained(const ep_piece *piece, const ep_part *part) {
    return piece->offset < 0 || piece->offset == part->file_size;
}

static int fail_full(ep_piece *piece, const ep_part *part, ep_error *err) {
    piece->full = true;
    return ep_fail(err, "%s has a site too long for the memory", part->path);
}

/* Appends a block's worth of text. Parsing follows block by block, while the text is in cache. */
static int extend(ep_piece *piece, const ep_site_format *format, ep_error *err) {
    const ep_part *part = format->part;
    const uint8_t *block;
    char *to = piece->text + piece->filled;
    int64_t size = ep_min(EP_BGZF_BLOCK, part->file_size - piece->offset), text = size;
    if (piece->filled + EP_BGZF_BLOCK > piece->text_room)
        return fail_full(piece, part, err);
    if (format->bgzf ? find_block(piece, part, piece->offset, &block, &size, &text, err)
                     : ep_part_read_at(part, piece->offset, size, to, err))
        return 1;
    if (format->bgzf && libdeflate_gzip_decompress(piece->inflater, block, size, to, text, NULL) !=
                            LIBDEFLATE_SUCCESS)
        return fail_block(part, piece->offset, err);
    piece->offset += size;
    piece->filled += text;
    return 0;
}

static int extend_to(ep_piece *piece, const ep_site_format *format, int64_t end, ep_error *err) {
    while (piece->filled < end && !is_drained(piece, format->part))
        if (extend(piece, format, err))
            return 1;
    return 0;
}

/* Sets *end past the next line feed from `at` on, or to the end of the text if none comes before
 * the end of the file, or before `limit`. */
static int find_line_end(ep_piece *piece, const ep_site_format *format, int64_t at, int64_t limit,
                         int64_t *end, ep_error *err) {
    while (true) {
        const char *feed = memchr(piece->text + at, '\n', piece->filled - at);
        *end = feed ? feed + 1 - piece->text : piece->filled;
        if (feed || is_drained(piece, format->part) || piece->filled > limit)
            return 0;
        at = piece->filled;
        if (extend(piece, format, err))
            return 1;
    }
}

/* The end that a BCF record claims, which may lie past the text. */
static int find_record_end(ep_piece *piece, const ep_site_format *format, int64_t at, int64_t *end,
                           ep_error *err) {
    *end = at + EP_BCF_FIXED;
    if (extend_to(piece, format, *end, err))
        return 1;
    const uint8_t *bytes = (const uint8_t *)piece->text + at;
    if (*end <= piece->filled && format->starts_record(format->part, bytes))
        *end = at + 8 + le_to_u32(bytes) + le_to_u32(bytes + 4);
    return extend_to(piece, format, *end, err);
}

static int guess_start(ep_piece *piece, const ep_site_format *format, int64_t *start,
                       ep_error *err) {
    if (!format->starts_record)
        return find_line_end(piece, format, 0, piece->span.size, start, err);
    for (*start = 1; *start <= piece->span.size; ++*start) {
        if (extend_to(piece, format, *start + EP_BCF_FIXED, err))
            return 1;
        if (*start + EP_BCF_FIXED > piece->filled ||
            format->starts_record(format->part, (const uint8_t *)piece->text + *start))
            break;
    }
    return 0;
}

void ep_draft_name(ep_draft *draft, const char *text, int64_t length, char end) {
    draft->full |= length >= draft->names_end - draft->names;
    if (draft->full)
        return;
    memcpy(draft->names, text, length);
    draft->names += length;
    *draft->names++ = end;
}

static int parse_line(const ep_site_format *format, char *line, int64_t size, ep_draft *draft,
                      ep_error *err) {
    draft->unended = line[size - 1] != '\n';
    while (size > 0 && (line[size - 1] == '\n' || line[size - 1] == '\r'))
        size--;
    if (memchr(line, 0, size))
        return ep_fail(err, "the file should be text, but holds zero bytes. It is damaged");
    char after = line[size];
    line[size] = 0;
    draft->left_out = !line[strspn(line, " \t\r")];
    int failed = !draft->left_out && format->parse(format->part, line, size, draft, err);
    line[size] = after;
    return failed;
}

/* Closes the gap between a record and its names, which packed calls leave. */
static void add_site(ep_batch *batch, ep_draft *draft, int64_t samples, int64_t record_room) {
    ep_site *site = draft->site;
    char *names = (char *)draft->record + record_room;
    int64_t record = ep_record_bytes(site->kind, samples), size = draft->names - names;
    memmove(draft->record + record, names, size);
    site->size = ep_ceil_div((int64_t)sizeof *site + record + size, 8) * 8;
    batch->size += site->size;
}

static int parse_unit(ep_piece *piece, const ep_site_format *format, int64_t at, int64_t end,
                      int64_t number, ep_error *err) {
    const ep_part *part = format->part;
    ep_batch *batch = piece->batch;
    int64_t room = (part->kind == EP_LIKELIHOODS ? 3 : 1) * part->samples;
    if (batch->size + (int64_t)sizeof(ep_site) + room + 8 >= piece->batch_room)
        return fail_full(piece, part, err);
    ep_site *site = (ep_site *)((char *)batch + batch->size);
    *site = (ep_site){0};
    ep_draft draft = {.site = site,
                      .record = (uint8_t *)(site + 1),
                      .names = (char *)(site + 1) + room,
                      .names_end = (char *)batch + piece->batch_room - 8,
                      .tallies = batch->tallies};
    ep_error cause;
    char *unit = piece->text + at;
    if (format->starts_record
            ? format->parse(part, unit, ep_min(end, piece->filled) - at, &draft, &cause)
            : parse_line(format, unit, end - at, &draft, &cause))
        return ep_fail(err, "%s, %s %lld: %s", part->path,
                       format->starts_record ? "record" : "line", (long long)number, cause.message);
    if (draft.full)
        return fail_full(piece, part, err);
    if (!draft.left_out)
        add_site(batch, &draft, part->samples, room);
    return 0;
}

int ep_piece_parse(ep_piece *piece, const ep_site_format *format, int64_t start, int64_t before,
                   ep_error *err) {
    ep_batch *batch = piece->batch;
    *batch = (ep_batch){.size = sizeof *batch, .start = -1};
    piece->full = false;
    if (start < 0 ? guess_start(piece, format, &start, err) : extend_to(piece, format, start, err))
        return 1;
    int64_t at = start;
    for (int64_t end; at <= piece->span.size; at = end) {
        if (extend_to(piece, format, at + 1, err))
            return 1;
        if (at >= piece->filled)
            break;
        if (format->starts_record ? find_record_end(piece, format, at, &end, err)
                                  : find_line_end(piece, format, at, INT64_MAX, &end, err))
            return 1;
        int64_t number = before + ++batch->units;
        batch->longest_unit = ep_max(batch->longest_unit, end - at);
        if ((before < 0 || number > format->header_lines) &&
            parse_unit(piece, format, at, end, number, err))
            return 1;
    }
    batch->start = start;
    batch->next_start = at - piece->span.size;
    return 0;
}
