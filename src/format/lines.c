#include "format/lines.h"

#include "base/memory_inputs.h"
#include "base/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <htslib/hts.h>
#include <htslib/hts_endian.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { CHUNK = 1 << 17, LONG_LINE = 8 << 20, LONGEST_LINE = 256 << 20 };
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static const struct {
    const char *magic, *name;
} OTHER_PACKINGS[] = {{"PK\x03\x04", "a zip archive or a spreadsheet workbook"},
                      {"BZh91AY", "compressed with bzip2"},
                      {"\3757zXZ", "compressed with xz"}};

/* For what htslib does not decode: Zstandard, or else UTF-16. */
struct ep_decoder {
    ZSTD_DStream *zstd;
    void *window; /* stands in the pool for what `zstd` holds */
    iconv_t utf16;
    ZSTD_inBuffer in;
    bool within_frame;
    char raw[CHUNK];
};

int ep_hfile_open(hFILE **file, const char *path, ep_error *err) {
    hts_set_log_level(HTS_LOG_OFF);
    int descriptor = open(ep_path_of(path), O_RDONLY | O_CLOEXEC);
    /* A socket cannot be opened by name. */
    if (descriptor < 0 && strcmp(path, "/dev/stdin") == 0)
        descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    *file = descriptor < 0 ? NULL : hdopen(descriptor, "r");
    if (*file)
        return 0;
    ep_error_set(err, EP_FAILED, "cannot read %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return 1;
}

int ep_bgzf_check_end(BGZF *stream, const char *path, bool drained, ep_error *err) {
    enum { END_MISSING = 0, END_FOUND = 1 };
    if (bgzf_compression(stream) != bgzf || (drained && stream->last_block_eof))
        return 0;
    int found = bgzf_check_EOF(stream);
    if (drained ? found == END_FOUND : found != END_MISSING)
        return 0;
    return ep_fail(err, "%s is truncated: its end-of-file block is missing. Copy or make it again",
                   path);
}

static int fail_damaged(const ep_lines *lines, ep_error *err) {
    return ep_fail(err, "%s is truncated or damaged after line %lld. Copy or make it again",
                   lines->path, (long long)lines->number);
}

/* pzstd starts with a skippable frame. */
static bool is_zstd(const char *magic) {
    uint32_t word = le_to_u32((const uint8_t *)magic);
    return word == ZSTD_MAGICNUMBER ||
           (word & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

int ep_lines_adopt(ep_lines *lines, hFILE *file, const char *path, ep_error *err) {
    *lines = (ep_lines){.path = path, .file = file};
    char magic[8] = {0};
    if (hpeek(file, magic, sizeof magic - 1) < 0)
        return ep_fail(err, "cannot read %s: %s", path, strerror(errno));
    for (int k = 0; k < EP_COUNT(OTHER_PACKINGS); k++)
        if (strncmp(magic, OTHER_PACKINGS[k].magic, strlen(OTHER_PACKINGS[k].magic)) == 0)
            return ep_fail(err, "%s is %s, which is not read. Use plain text, gzip or Zstandard",
                           path, OTHER_PACKINGS[k].name);
    bool wide = memcmp(magic, "\xff\xfe", 2) == 0 || memcmp(magic, "\xfe\xff", 2) == 0;
    if (!wide && !is_zstd(magic)) {
        lines->bgzf = bgzf_hopen(file, "r");
        return lines->bgzf ? ep_bgzf_check_end(lines->bgzf, path, false, err)
                           : fail_damaged(lines, err);
    }
    struct ep_decoder *decoder = lines->decoder = ep_alloc(&lines->pool, 1, sizeof *decoder);
    if (!decoder)
        return ep_pool_check(&lines->pool, err);
    iconv_t utf16 = wide ? iconv_open("UTF-8", "UTF-16") : NULL;
    decoder->utf16 = (intptr_t)utf16 == -1 ? NULL : utf16;
    decoder->zstd = wide ? NULL : ZSTD_createDStream();
    return !decoder->utf16 && !decoder->zstd &&
           ep_fail(err, "cannot decode %s: %s", path, strerror(errno));
}

int ep_lines_open(ep_lines *lines, const char *path, ep_error *err) {
    hFILE *file;
    return ep_hfile_open(&file, path, err) || ep_lines_adopt(lines, file, path, err);
}

/* These return the number of bytes, 0 at the end, or -1. */
static ssize_t read_zstd(struct ep_decoder *decoder, hFILE *file, char *to) {
    ZSTD_outBuffer out = {to, CHUNK, 0};
    while (out.pos == 0) {
        if (decoder->in.pos == decoder->in.size) {
            ssize_t got = hread(file, decoder->raw, CHUNK);
            if (got < 0 || (got == 0 && !decoder->within_frame))
                return got;
            decoder->in = (ZSTD_inBuffer){decoder->raw, (size_t)got, 0};
        }
        size_t wanted = ZSTD_decompressStream(decoder->zstd, &out, &decoder->in);
        if (ZSTD_isError(wanted) || (decoder->in.size == 0 && out.pos == 0))
            return -1;
        decoder->within_frame = wanted > 0;
    }
    return (ssize_t)out.pos;
}

static ssize_t read_utf16(struct ep_decoder *decoder, hFILE *file, char *to) {
    size_t *left = &decoder->in.size, room = CHUNK; /* left of a character that was cut in two */
    while (room == CHUNK) {
        ssize_t got = hread(file, decoder->raw + *left, CHUNK / 2);
        if (got <= 0)
            return *left > 0 ? -1 : got;
        char *in = decoder->raw;
        *left += (size_t)got;
        if (iconv(decoder->utf16, &in, left, &to, &room) == (size_t)-1 && errno != EINVAL)
            return -1;
        memmove(decoder->raw, in, *left);
    }
    return (ssize_t)(CHUNK - room);
}

/* Reads up to CHUNK bytes of text. */
static int read_chunk(ep_lines *lines, char *to, ssize_t *got, ep_error *err) {
    struct ep_decoder *decoder = lines->decoder;
    *got = !decoder        ? bgzf_read(lines->bgzf, to, CHUNK)
           : decoder->zstd ? read_zstd(decoder, lines->file, to)
                           : read_utf16(decoder, lines->file, to);
    if (*got < 0 && decoder && decoder->utf16)
        return ep_fail(
            err, "cannot read %s as UTF-16 text: it is truncated or damaged. Save it as UTF-8",
            lines->path);
    if (*got < 0)
        return fail_damaged(lines, err);
    if (decoder && decoder->zstd && !decoder->window)
        decoder->window = ep_reserve(&lines->pool, (int64_t)ZSTD_sizeof_DStream(decoder->zstd));
    return ep_pool_check(&lines->pool, err);
}

static int check_limit(const char *path, ep_text_size size, ep_text_size limit, ep_error *err) {
    if (size.bytes <= limit.bytes && size.lines <= limit.lines)
        return 0;
    return ep_fail(err, "%s is past the limit for such a file, which is %s of text in %s lines",
                   path, ep_bytes_text((double)limit.bytes).text, ep_count_text(limit.lines).text);
}

static int count_chunk(ep_lines *lines, const char *text, ssize_t bytes, ep_error *err) {
    lines->seen.bytes += bytes;
    if (lines->limit.bytes == 0)
        return 0;
    int ends = 0;
#pragma omp simd reduction(+ : ends)
    for (ssize_t at = 0; at < bytes; at++)
        ends += text[at] == '\n';
    lines->seen.lines += ends;
    return check_limit(lines->path, lines->seen, lines->limit, err);
}

/* Decoding alone is many times as fast as parsing, and keeps nothing. */
static int measure(const char *path, ep_text_size limit, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    if (ep_lines_open(&lines, path, err))
        return 1;
    lines.limit = limit;
    char *text = ep_alloc(&lines.pool, CHUNK, 1);
    int failed = ep_pool_check(&lines.pool, err);
    for (ssize_t got = 1; !failed && got > 0;)
        failed = read_chunk(&lines, text, &got, err) || count_chunk(&lines, text, got, err);
    return failed;
}

int ep_lines_open_limited(ep_lines *lines, const char *path, ep_text_size limit, ep_error *err) {
    struct stat status;
    bool regular = stat(ep_path_of(path), &status) == 0 && S_ISREG(status.st_mode);
    if ((regular && (check_limit(path, (ep_text_size){status.st_size, 0}, limit, err) ||
                     measure(path, limit, err))) ||
        ep_lines_open(lines, path, err))
        return 1;
    lines->limit = limit;
    return 0;
}

static int fail_too_long(const ep_lines *lines, ep_error *err) {
    return ep_fail(err, "%s, line %lld: the line is too long. The limit is %s", lines->path,
                   (long long)lines->number + 1, ep_bytes_text(LONGEST_LINE).text);
}

/* Filling a buffer up to the limit takes seconds. So the end of a file's first long line, which
 * starts at byte `start` of the text, is sought without keeping it. */
static int look_ahead(ep_lines *lines, int64_t start, ep_error *err) {
    EP_SCOPED_LINES ep_lines ahead = {0};
    struct stat status;
    lines->looked_ahead = true;
    if (stat(lines->path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    char *text = ep_alloc(&lines->pool, CHUNK, 1);
    if (ep_pool_check(&lines->pool, err) || ep_lines_open(&ahead, lines->path, err))
        return 1;
    for (ssize_t at = 0, got; at < start + LONGEST_LINE; at += got) {
        if (read_chunk(&ahead, text, &got, err))
            return 1;
        if (got == 0 || (at >= start && memchr(text, '\n', (size_t)got)))
            return 0;
    }
    return fail_too_long(lines, err);
}

/* Moves the unread bytes to the front of the buffer, and appends more. */
static int refill(ep_lines *lines, ep_error *err) {
    size_t kept = lines->filled - lines->start;
    if (kept + CHUNK > LONGEST_LINE)
        return fail_too_long(lines, err);
    if (kept > LONG_LINE && !lines->looked_ahead &&
        look_ahead(lines, lines->seen.bytes - (int64_t)kept, err))
        return 1;
    char *buffer = ep_grow(&lines->pool, lines->buffer, (int64_t)kept + CHUNK + 1, 1);
    if (ep_pool_check(&lines->pool, err)) {
        ep_error_add(err, " (while reading line %lld of %s)", (long long)lines->number + 1,
                     lines->path);
        return 1;
    }
    lines->buffer = buffer;
    if (lines->start > 0)
        memmove(buffer, buffer + lines->start, kept);
    lines->start = 0;
    lines->filled = kept;
    ssize_t got;
    if (read_chunk(lines, buffer + kept, &got, err) || count_chunk(lines, buffer + kept, got, err))
        return 1;
    if (memchr(buffer + kept, 0, (size_t)got))
        return ep_fail(err,
                       "%s should be text, but holds zero bytes. It is binary, damaged or "
                       "saved as UTF-16; save it as plain UTF-8 text",
                       lines->path);
    lines->filled += (size_t)got;
    lines->drained = got == 0;
    return lines->drained && lines->bgzf && ep_bgzf_check_end(lines->bgzf, lines->path, true, err);
}

/* In a file without any line feed, as older Macs write, carriage returns end the lines. */
static char *first_return(ep_lines *lines) {
    for (size_t at = 0; at < lines->filled; at++)
        if (lines->buffer[at] == '\r')
            lines->buffer[at] = '\n';
    return memchr(lines->buffer, '\n', lines->filled);
}

static int next_line(ep_lines *lines, ep_error *err) {
    char *end = NULL;
    for (size_t searched = 0;;) {
        size_t held = lines->filled - lines->start;
        if (held > searched)
            end = memchr(lines->buffer + lines->start + searched, '\n', held - searched);
        if (end || lines->drained)
            break;
        searched = held;
        if (refill(lines, err))
            return 1;
    }
    lines->text = lines->start < lines->filled ? lines->buffer + lines->start : NULL;
    if (!lines->text)
        return 0;
    if (lines->number++ == 0 && !end)
        end = first_return(lines);
    lines->unended = !end;
    lines->start = end ? (size_t)(end + 1 - lines->buffer) : lines->filled;
    if (!end)
        end = lines->buffer + lines->filled;
    while (end > lines->text && end[-1] == '\r')
        end--;
    *end = 0;
    if (lines->number == 1 && strncmp(lines->text, BYTE_ORDER_MARK, 3) == 0)
        lines->text += 3;
    lines->length = (size_t)(end - lines->text);
    return 0;
}

/* paste leaves carriage returns within a line. */
static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static char *skip_blanks(char *text) {
    while (is_blank(*text))
        text++;
    return text;
}

int ep_lines_next(ep_lines *lines, ep_error *err) {
    do {
        if (next_line(lines, err))
            return 1;
    } while (lines->text && !*skip_blanks(lines->text));
    return 0;
}

bool ep_lines_compressed(const ep_lines *lines) {
    return lines->decoder || bgzf_compression(lines->bgzf) != no_compression;
}

void ep_lines_close(ep_lines *lines) {
    if (lines->bgzf)
        bgzf_close(lines->bgzf);
    else if (lines->file)
        hclose_abruptly(lines->file);
    if (lines->decoder && lines->decoder->utf16)
        iconv_close(lines->decoder->utf16);
    if (lines->decoder)
        ZSTD_freeDStream(lines->decoder->zstd);
    ep_pool_free(&lines->pool);
    *lines = (ep_lines){0};
}

static bool has_tabbed_fields(char *text, int least) {
    for (int count = 0; count < least; count++) {
        if (!text || !*(text = skip_blanks(text)))
            return false;
        text = strchr(text, '\t');
    }
    return true;
}

/* Ends the field [start, end) and returns it without its padding and quotes. */
static inline char *cut_field(char *start, char *end) {
    while (end > start && is_blank(end[-1]))
        end--;
    while (start < end && is_blank(*start))
        start++;
    bool quoted = end - start >= 2 && *start == '"' && end[-1] == '"';
    end[-quoted] = 0;
    return start + quoted;
}

/* Takes the line only if it has `count` cells between single tabs. Any but the last may be empty.
 */
static bool split_at_tabs(const ep_lines *lines, char **fields, int count) {
    char *end = lines->text + lines->length;
    int last = 0;
    fields[0] = lines->text;
    for (char *at = lines->text; at < end; at++)
        if (*at == '\t') {
            if (++last == count || at + 1 == end)
                return false;
            fields[last] = at + 1;
        }
    if (last + 1 < count)
        return false;
    for (int c = 0; c <= last; c++)
        fields[c] = cut_field(fields[c], c < last ? fields[c + 1] - 1 : end);
    return true;
}

int ep_lines_split(ep_lines *lines, char **fields, int least, int most) {
    if (split_at_tabs(lines, fields, least))
        return least;
    char separator = has_tabbed_fields(lines->text, least) ? '\t' : ' ';
    int count = 0;
    for (char *at = skip_blanks(lines->text); *at && count < most;) {
        char *start = at, *quote = *at == '"' ? strchr(at + 1, '"') : NULL;
        at = quote ? quote : at;
        while (*at && *at != '\t' && *at != separator)
            at++;
        char *end = at;
        at = skip_blanks(at);
        fields[count++] = cut_field(start, end);
    }
    return count;
}
