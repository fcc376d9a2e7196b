#include "format/genotypes/stream.h"

#include "base/sizes.h"

#include <htslib/bgzf.h>
#include <htslib/hts_endian.h>
#include <omp.h>
#include <string.h>

/* A piece inflates one block twice, so it should be many blocks long. The pieces of a rank take
 * about a tenth of the memory that is left. */
enum { LARGEST_PIECE = 2 << 20, SHARE_OF_MEMORY = 24, LONGEST_UNIT = 256 << 20 };

int ep_stream_open(ep_part *part, ep_error *err) {
    ep_stream *stream = part->state;
    uint8_t start[1024] = {0};
    stream->format.part = part;
    stream->threads = ep_int(ep_min(omp_get_max_threads(), EP_ORDER_SPANS));
    stream->pieces = ep_alloc(&part->pool, stream->threads, sizeof *stream->pieces);
    if (ep_pool_check(&part->pool, err) ||
        (!part->piped &&
         (ep_part_open_file(part, err) ||
          ep_part_read_at(part, 0, ep_min(sizeof start - 1, part->file_size), start, err))))
        return 1;
    /* Plain text starts with ASCII, and its lines end in line feeds. */
    const char *text = (const char *)start;
    bool plain = !stream->bcf && !ep_lines_compressed(&stream->lines) && start[0] >= ' ' &&
                 start[0] <= '~' && (strchr(text, '\n') || !strchr(text, '\r'));
    stream->format.bgzf = ep_bgzf_starts(start);
    stream->split = stream->format.bgzf || plain;
    stream->format.header_lines = stream->lines.number;
    if (stream->split)
        ep_lines_close(&stream->lines);
    else
        stream->units = stream->lines.number;
    return 0;
}

void ep_stream_close(ep_part *part) {
    ep_stream *stream = part->state;
    ep_lines_close(&stream->lines);
    if (stream->bcf)
        bgzf_close(stream->bcf);
    for (int t = 0; stream->pieces && t < stream->threads; t++)
        ep_piece_free(&stream->pieces[t]);
}

static int append(ep_piece *piece, int64_t size, char **to, ep_error *err) {
    if (piece->filled + size > piece->text_room &&
        ep_piece_reserve(piece, piece->filled + size, piece->batch_room, err))
        return 1;
    *to = piece->text + piece->filled;
    piece->filled += size;
    return 0;
}

/* Blank lines stay, so that the rest keep their numbers. */
static int append_line(ep_stream *stream, ep_piece *piece, ep_error *err) {
    ep_lines *lines = &stream->lines;
    int64_t before = lines->number;
    char *to;
    if (ep_lines_next(lines, err))
        return 1;
    stream->drained = !lines->text;
    if (stream->drained)
        return 0;
    int64_t blank = lines->number - before - 1, length = (int64_t)lines->length;
    if (append(piece, blank + length + !lines->unended, &to, err))
        return 1;
    memset(to, '\n', blank);
    memcpy(to + blank, lines->text, length);
    to[blank + length] = '\n';
    return 0;
}

/* In steps, so that a record which only claims to be long takes no memory. One that is damaged or
 * cut short ends the stream, and its parser says so. */
static int append_record(ep_stream *stream, ep_piece *piece, ep_error *err) {
    const ep_part *part = stream->format.part;
    int64_t first = piece->filled;
    for (int64_t end = first + EP_BCF_FIXED; piece->filled < end && !stream->drained;) {
        int64_t size = ep_min(end - piece->filled, EP_BGZF_BLOCK);
        char *to;
        if (append(piece, size, &to, err))
            return 1;
        int64_t got = bgzf_read(stream->bcf, to, size);
        if (got < 0 || stream->bcf->errcode)
            return ep_fail(err, "%s is truncated or damaged. Copy or make it again", part->path);
        piece->filled -= size - got;
        const uint8_t *record = (const uint8_t *)piece->text + first;
        stream->drained = got < size || !stream->format.starts_record(part, record);
        if (!stream->drained)
            end = first + 8 + le_to_u32(record) + le_to_u32(record + 4);
    }
    return piece->filled == first && ep_bgzf_check_end(stream->bcf, part->path, true, err);
}

static int fill_piece(ep_stream *stream, ep_piece *piece, int64_t size, ep_error *err) {
    ep_piece_assign(piece, (ep_file_span){.offset = -1});
    while (piece->filled < size && !stream->drained)
        if ((stream->bcf ? append_record : append_line)(stream, piece, err))
            return 1;
    piece->span.size = piece->filled;
    return 0;
}

/* Fails only for want of memory. */
static int reserve_pieces(ep_stream *stream, int count, const ep_order *order, ep_error *err) {
    for (int t = 0; t < count; t++)
        if (ep_piece_reserve(&stream->pieces[t], order->text_room, order->batch_room, err))
            return 1;
    return 0;
}

static void parse_pieces(ep_stream *stream, int count) {
#pragma omp parallel for schedule(static, 1) if (count > 1)
    for (int t = 0; t < count; t++) {
        ep_error unused;
        if (ep_piece_parse(&stream->pieces[t], &stream->format, stream->split ? -1 : 0, -1,
                           &unused))
            stream->pieces[t].batch->size = sizeof(ep_batch);
    }
}

int64_t ep_stream_serve(ep_part *part, const ep_order *order, const void **reply) {
    ep_stream *stream = part->state;
    ep_error unused;
    if (order->fetch >= 0) {
        *reply = order->fetch < stream->planned ? stream->pieces[order->fetch].batch : NULL;
        return *reply ? stream->pieces[order->fetch].batch->size : 0;
    }
    stream->planned = ep_int(ep_min(order->count, stream->threads));
    if (!stream->split || reserve_pieces(stream, stream->planned, order, &unused))
        stream->planned = 0;
    for (int t = 0; t < stream->planned; t++)
        ep_piece_assign(&stream->pieces[t], order->span[t]);
    parse_pieces(stream, stream->planned);
    return 0;
}

static ep_order new_order(const ep_part *part, int fetch) {
    return (ep_order){.part = part->number, .fetch = fetch, .file_size = part->file_size};
}

/* Each helper starts as soon as its spans are known. They come after this rank's own. */
static int plan_round(ep_stream *stream, ep_order *order, int workers, int64_t size,
                      ep_error *err) {
    const ep_part *part = stream->format.part;
    while (stream->planned < workers && !stream->drained) {
        int k = stream->planned++, t = k % stream->threads;
        if (ep_piece_plan(stream->pieces, &stream->format, &stream->offset, size, &order->span[t],
                          err))
            return 1;
        stream->spans[k] = order->span[t];
        stream->text += order->span[t].size;
        stream->drained = stream->offset == part->file_size;
        order->count = t + 1;
        if (k < stream->threads)
            ep_piece_assign(&stream->pieces[t], order->span[t]);
        else if (order->count == stream->threads || stream->drained)
            part->setup->helpers->ask(part->setup->helpers, k / stream->threads, order, NULL, 0);
    }
    return 0;
}

/* The last round of a file is cut evenly, or most workers would idle on a short chromosome. */
static int64_t round_size(const ep_stream *stream, int workers) {
    int64_t size = stream->piece_size;
    if (stream->split && stream->offset > 0) {
        double left = (double)(stream->format.part->file_size - stream->offset) *
                      (double)stream->text / (double)stream->offset;
        size = ep_min(size, (int64_t)(left / workers) + EP_BGZF_BLOCK);
    }
    return ep_max(size, 2 * stream->longest);
}

/* The first round is one small piece, which has the header and shows how long a unit is. */
static int run_round(ep_part *part, ep_error *err) {
    ep_stream *stream = part->state;
    const ep_helpers *helpers = part->setup->helpers;
    int workers = stream->threads * (1 + (helpers && stream->split ? helpers->count : 0));
    bool first = !stream->spans;
    if (first) {
        int64_t share = ep_memory_left() / SHARE_OF_MEMORY / stream->threads;
        stream->piece_size = ep_max(EP_BGZF_BLOCK, ep_min(LARGEST_PIECE, share));
        stream->spans = ep_alloc(&part->pool, workers, sizeof *stream->spans);
    }
    int64_t size = first ? EP_BGZF_BLOCK : round_size(stream, workers);
    int own = first ? 1 : stream->threads;
    ep_order order = new_order(part, -1);
    order.text_room = size + 2 * (stream->longest + EP_BGZF_BLOCK);
    order.batch_room = ep_max(stream->pieces->batch_room, size / 2 + 8 * part->samples);
    stream->planned = stream->taken = 0;
    if (ep_pool_check(&part->pool, err) || reserve_pieces(stream, own, &order, err) ||
        (stream->split && plan_round(stream, &order, first ? 1 : workers, size, err)))
        return 1;
    while (!stream->split && stream->planned < own && !stream->drained)
        if (fill_piece(stream, &stream->pieces[stream->planned++], size, err))
            return 1;
    parse_pieces(stream, ep_int(ep_min(own, stream->planned)));
    return 0;
}

static int parse_in_order(ep_stream *stream, ep_piece *piece, int64_t start, ep_error *err) {
    while (ep_piece_parse(piece, &stream->format, start, stream->units, err)) {
        bool text_full = piece->offset >= 0 && piece->filled + EP_BGZF_BLOCK > piece->text_room;
        if (piece->full && text_full && piece->filled - piece->span.size > LONGEST_UNIT)
            return ep_fail(err, "%s, %s %lld: it is damaged, or passes the limit of 256 MiB",
                           stream->format.part->path, stream->bcf ? "record" : "line",
                           (long long)(stream->units + piece->batch->units + 1));
        if (!piece->full || ep_piece_reserve(piece, piece->text_room * (1 + text_full),
                                             piece->batch_room * (2 - text_full), err))
            return 1;
    }
    return 0;
}

/* Moves to the next piece's batch. A helper's comes into this rank's first piece, which is free. */
static int take_batch(ep_part *part, ep_error *err) {
    ep_stream *stream = part->state;
    int k = stream->taken++;
    ep_piece *piece = &stream->pieces[k < stream->threads ? k : 0];
    if (k >= stream->threads) {
        ep_order order = new_order(part, k % stream->threads);
        ep_helpers *helpers = part->setup->helpers;
        ep_piece_assign(piece, stream->spans[k]);
        if (helpers->ask(helpers, k / stream->threads, &order, piece->batch, piece->batch_room) ==
            0)
            piece->batch->start = -1;
    }
    int64_t start = stream->split ? stream->start : 0;
    if (start > piece->span.size) {
        stream->start -= piece->span.size;
        return 0;
    }
    bool in_header = stream->units < stream->format.header_lines;
    if ((piece->batch->start != start || in_header) && parse_in_order(stream, piece, start, err))
        return 1;
    const ep_batch *batch = piece->batch;
    stream->start = batch->next_start;
    stream->units += batch->units;
    stream->longest = ep_max(stream->longest, batch->longest_unit);
    for (int t = 0; t < EP_TALLY_KINDS; t++)
        part->tallies[t] += batch->tallies[t];
    stream->site = (const ep_site *)(batch + 1);
    stream->sites_end = (const ep_site *)((const char *)batch + batch->size);
    stream->block_marker = -1;
    return 0;
}

/* Sets *site to NULL after the last. A gVCF's block comes once for each wanted marker within it. */
static int next_site(ep_part *part, const ep_site **site, ep_marker *marker, ep_error *err) {
    ep_stream *stream = part->state;
    while (true) {
        *site = NULL;
        while (stream->site == stream->sites_end) {
            if (stream->taken == stream->planned && stream->drained)
                return 0;
            if ((stream->taken == stream->planned && run_round(part, err)) || take_batch(part, err))
                return 1;
        }
        *site = stream->site;
        const char *text =
            (const char *)(*site + 1) + ep_record_bytes((*site)->kind, part->samples);
        *marker = (ep_marker){.chromosome = text, .position = (*site)->position};
        marker->id = text += strlen(text) + 1;
        marker->other = text += strlen(text) + 1;
        marker->counted = text + strlen(text) + 1;
        ep_wanted_sites *wanted = &part->setup->wanted;
        bool is_block = wanted->count > 0 && (*site)->end > 0;
        if (is_block && ep_wanted_prepare(wanted, err))
            return 1;
        if (is_block && ep_wanted_next(wanted, (*site)->end, &stream->block_marker, marker)) {
            part->tallies[EP_TALLY_IN_BLOCKS]++;
            return 0;
        }
        stream->block_marker = -1;
        stream->site = (const ep_site *)((const char *)*site + (*site)->size);
        if (!is_block)
            return 0;
    }
}

int ep_stream_read(ep_part *part, int64_t first, int64_t count, uint8_t *records, ep_error *err) {
    for (int64_t j = 0; j < count; j++) {
        const ep_site *site;
        ep_marker marker;
        if (next_site(part, &site, &marker, err))
            return 1;
        if (!site) {
            part->markers = first + j;
            return 0;
        }
        if (ep_markers_add(part->catalog, marker, err))
            return 1;
        part->tallies[EP_TALLY_MULTIALLELIC] += strchr(marker.counted, ',') != NULL;
        if (site->kind > part->kind) {
            ep_records_widen(records, j, part->samples);
            part->kind = site->kind;
        }
        uint8_t *record = records + j * ep_record_bytes(part->kind, part->samples);
        memcpy(record, site + 1, ep_record_bytes(site->kind, part->samples));
        if (site->kind < part->kind)
            ep_records_widen(record, 1, part->samples);
    }
    return 0;
}
