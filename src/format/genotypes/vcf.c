/* The header of a VCF, however compressed, or of a BCF. Either may be a pipe. */
#include "format/genotypes/vcf.h"

#include "base/sizes.h"
#include "format/chromosomes.h"

#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <htslib/hts.h>
#include <htslib/hts_endian.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_COLUMN = 8, MOST_SAMPLES = (1 << 24) - 1 /* BCF's limit */, MOST_NUMBERS = 1 << 26 };
enum { BCF_MAGIC = 5, BCF_HEADER = 9 };

static void close_vcf(ep_part *part) {
    ep_vcf *file = part->state;
    ep_stream_close(part);
    ep_names_free(&file->samples);
    ep_names_free(&file->contigs.names);
    ep_names_free(&file->keys.names);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The value of a key in a line such as ##INFO=<ID=DP,Description="a,b">, or NULL. */
static const char *value_of(const char *line, const char *key) {
    bool quoted = false;
    for (const char *at = strchr(line, '<'); at && *at; at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && (*at == '<' || *at == ',') &&
                 starts_with(at + 1 + strspn(at + 1, " "), key))
            return strchr(at, '=') + 1;
    }
    return NULL;
}

static void note_declaration(const ep_part *part, const char *line) {
    ep_vcf *file = part->state;
    if (part->catalog)
        ep_markers_take_header_line(part->catalog, line);
    const char *id = starts_with(line, "##FORMAT=") ? value_of(line, "ID=") : NULL;
    ep_vcf_field field = id ? ep_vcf_field_named(id, strcspn(id, ",>")) : EP_VCF_FIELDS;
    if (field < EP_VCF_FIELDS)
        file->declares[field] = true;
}

/* Sets *fault if the line is not as it should be. */
static int read_samples(ep_vcf *file, char *line, const char **fault, ep_error *err) {
    *fault = NULL;
    if (!starts_with(line, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO")) {
        *fault = "expected the VCF header line, #CHROM POS ID REF ALT QUAL FILTER INFO FORMAT and "
                 "the samples, separated by tabs";
        return 0;
    }
    for (char *end = line + strlen(line); end[-1] == '\t' || end[-1] == ' ';)
        *--end = 0;
    for (int64_t column = 0; line && !*fault; column++) {
        const char *name = strsep(&line, "\t");
        if (column == FORMAT_COLUMN && strcmp(name, "FORMAT") != 0)
            *fault = "the ninth column must be FORMAT";
        if (column > FORMAT_COLUMN && ep_names_add(&file->samples, name, strlen(name), err))
            return 1;
        if (file->samples.count > MOST_SAMPLES)
            *fault = "a VCF can have at most 16,777,215 samples";
    }
    return 0;
}

static int read_text_header(ep_part *part, ep_vcf *file, ep_error *err) {
    ep_lines *lines = &file->stream.lines;
    const char *fault = "this is no VCF or BCF, and only those can come from a pipe";
    part->variant = "VCF";
    file->stream.format.parse = ep_vcf_parse_line;
    do {
        if (ep_lines_next(lines, err))
            return 1;
        if (!lines->text)
            return ep_fail(err, "%s ends before the #CHROM line of a VCF header", part->path);
        note_declaration(part, lines->text);
    } while (lines->text[0] == '#' && !starts_with(lines->text, "#CHROM"));
    bool strange = part->piped && lines->number == 1 && lines->text[0] != '#';
    return (!strange && read_samples(file, lines->text, &fault, err)) ||
           (fault && ep_lines_fail(lines, err, "%s", fault));
}

static int fail_header(const ep_part *part, ep_error *err) {
    return ep_fail(err, "%s has a truncated or damaged BCF header. Copy or make it again",
                   part->path);
}

/* A name takes the number that its line states, or else the next one when it first appears. */
static int define(ep_part *part, ep_bcf_dictionary *dictionary, char *line, ep_error *err) {
    const char *id = value_of(line, "ID="), *stated = value_of(line, "IDX=");
    int64_t number = stated ? strtoll(stated, NULL, 10) : dictionary->numbers;
    int64_t known = dictionary->names.count, name;
    if (!id || number < 0 || number >= MOST_NUMBERS)
        return fail_header(part, err);
    line[id - line + (ptrdiff_t)strcspn(id, ",>")] = 0;
    if (ep_names_intern(&dictionary->names, id, &name, err))
        return 1;
    if (name < known)
        return 0;
    int32_t *grown = ep_grow(&part->pool, dictionary->name, number + 1, sizeof *grown);
    if (!grown)
        return ep_pool_check(&part->pool, err);
    dictionary->name = grown;
    dictionary->name[number] = ep_int(name + 1);
    dictionary->numbers = ep_max(dictionary->numbers, number + 1);
    return 0;
}

static int parse_bcf_header(ep_part *part, ep_vcf *file, char *text, ep_error *err) {
    const char *fault = "it names no samples";
    if (define(part, &file->keys, (char[]){"<ID=PASS>"}, err))
        return 1;
    for (char *line; fault && (line = strsep(&text, "\n"));) {
        bool is_key = starts_with(line, "##FILTER=") || starts_with(line, "##INFO=") ||
                      starts_with(line, "##FORMAT=");
        note_declaration(part, line);
        if (starts_with(line, "#CHROM"))
            return read_samples(file, line, &fault, err) || (fault && fail_header(part, err));
        if ((is_key || starts_with(line, "##contig=")) &&
            define(part, is_key ? &file->keys : &file->contigs, line, err))
            return 1;
    }
    return fail_header(part, err);
}

/* In steps, so that a header which only claims to be long takes no memory. */
static int read_bcf_header(ep_part *part, ep_vcf *file, hFILE *opened, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_stream *stream = &file->stream;
    uint8_t start[BCF_HEADER];
    part->variant = "BCF";
    stream->format =
        (ep_site_format){.parse = ep_bcf_parse_record, .starts_record = ep_bcf_starts_record};
    stream->bcf = bgzf_hopen(opened, "r");
    if (!stream->bcf) {
        hclose_abruptly(opened);
        return fail_header(part, err);
    }
    if (ep_bgzf_check_end(stream->bcf, part->path, false, err))
        return 1;
    if (bgzf_read(stream->bcf, start, sizeof start) != sizeof start || start[3] != 2)
        return fail_header(part, err);
    int64_t size = le_to_u32(start + BCF_MAGIC);
    char *text = NULL;
    for (int64_t done = 0, step; done < size; done += step) {
        step = ep_min(EP_BGZF_BLOCK, size - done);
        if (!(text = ep_grow(&scratch, text, done + step + 1, 1)))
            return ep_pool_check(&scratch, err);
        if (bgzf_read(stream->bcf, text + done, step) != step)
            return fail_header(part, err);
    }
    stream->start = BCF_HEADER + size;
    return parse_bcf_header(part, file, text, err);
}

static int open_vcf(ep_part *part, ep_error *err) {
    if (part->state)
        return 0;
    ep_vcf *file = part->state = ep_alloc(&part->pool, 1, sizeof *file);
    hFILE *opened;
    if (ep_pool_check(&part->pool, err) || ep_hfile_open(&opened, part->path, err))
        return 1;
    htsFormat format;
    if (hts_detect_format(opened, &format) == 0 && format.format == bcf
            ? read_bcf_header(part, file, opened, err)
            : ep_lines_adopt(&file->stream.lines, opened, part->path, err) ||
                  read_text_header(part, file, err))
        return 1;
    if (part->samples > 0 && part->samples != file->samples.count)
        return ep_part_fail_changed(part->path, err);
    const bool *declares = file->declares;
    bool only_likelihoods = (declares[EP_VCF_PL] || declares[EP_VCF_GL]) && !declares[EP_VCF_GT] &&
                            !declares[EP_VCF_DS];
    if (part->input->calls == EP_FIELD_PL ||
        (part->input->calls == EP_FIELD_AUTO && only_likelihoods))
        part->kind = EP_LIKELIHOODS;
    part->may_widen = true;
    return ep_stream_open(part, err);
}

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    if (open_vcf(part, err))
        return 1;
    const ep_vcf *file = part->state;
    for (int64_t i = 0; i < file->samples.count; i++)
        if (ep_samples_add(samples, NULL, file->samples.at[i], err))
            return 1;
    return 0;
}

const ep_genotype_format ep_vcf_format = {"VCF or BCF", describe, open_vcf, ep_stream_read,
                                          close_vcf};
