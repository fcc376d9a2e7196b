/* ANGSD's genotype likelihoods in Beagle's layout. A line is a marker named CHROMOSOME_POSITION,
 * its two alleles, and for each sample the likelihoods of 0, 1 and 2 copies of the second. */
#include "base/sizes.h"
#include "format/genotypes/decimal.h"
#include "format/genotypes/stream.h"

#include <htslib/hts_endian.h>
#include <string.h>

enum { FIXED_COLUMNS = 3, GENOTYPES = 3 };
static const char BLANKS[] = " \t";

typedef struct {
    ep_stream stream;
    ep_names samples;
} beagle;

static void close_beagle(ep_part *part) {
    ep_stream_close(part);
    ep_names_free(&((beagle *)part->state)->samples);
}

static const char *skip_blanks(const char *text) {
    while (*text == '\t' || *text == ' ')
        text++;
    return text;
}

/* The next column, which is empty at the end of the line. */
static const char *take_column(const char **at, int64_t *length) {
    const char *start = skip_blanks(*at);
    *length = (int64_t)strcspn(start, BLANKS);
    *at = start + *length;
    return start;
}

bool ep_beagle_starts(const char *line) {
    static const char *const HEADINGS[FIXED_COLUMNS] = {"marker", "allele1", "allele2"};
    int64_t length;
    for (int c = 0; c < FIXED_COLUMNS; c++) {
        const char *heading = take_column(&line, &length);
        if (length == 0 || strncasecmp(heading, HEADINGS[c], strlen(HEADINGS[c])) != 0)
            return false;
    }
    /* A table of calls may have the same headings, but names each sample once. */
    int64_t second_length;
    const char *first = take_column(&line, &length), *second = take_column(&line, &second_length);
    return length > 0 && length == second_length && memcmp(first, second, length) == 0;
}

static void name_marker(const char **at, ep_draft *draft) {
    int64_t length;
    const char *id = take_column(at, &length), *digits = id + length;
    while (digits > id && ep_is_digit(digits[-1]))
        digits--;
    bool placed = digits > id + 1 && digits < id + length && strchr("_:", digits[-1]);
    draft->site->position = placed ? strtoll(digits, NULL, 10) : 0;
    ep_draft_name(draft, id, placed ? digits - 1 - id : 0, 0);
    ep_draft_name(draft, id, length, 0);
    for (int a = 0; a < 2; a++) {
        const char *allele = take_column(at, &length);
        bool numbered = length == 1 && *allele >= '0' && *allele <= '4';
        ep_draft_name(draft, numbered ? &"ACGTN"[*allele - '0'] : allele, length, 0);
    }
}

/* ANGSD writes each as a digit, a point and six digits, which one word holds. */
static inline bool take_likelihood(const char **at, float *value) {
    const uint64_t zeros = 0x3030303030302e30, high = 0x8080808080808080;
    const char *text = skip_blanks(*at);
    uint64_t word = le_to_u64((const uint8_t *)text) ^ zeros;
    if (((word + 0x7676767676767f76) | word) & high || (unsigned char)text[8] > ' ') {
        *at = text;
        return ep_take_number(at, value) && *value >= 0 && *value < 1e30f &&
               (unsigned char)**at <= ' ';
    }
    word = (word & ~UINT64_C(0xffff)) | (word & 0xff) << 8;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *value = (float)(int32_t)((word * 10000 + (word >> 32)) & 0xffffffff) * 1e-6f;
    *at = text + 8;
    return true;
}

static int fail_columns(const ep_part *part, const char *line, const ep_draft *draft, int64_t i,
                        ep_error *err) {
    int64_t found = 0, wanted = FIXED_COLUMNS + GENOTYPES * part->samples, length;
    while (*take_column(&line, &length))
        found++;
    if (found == wanted && i < part->samples)
        return ep_fail(err, "a likelihood of sample %.100s is not a number of 0 or more",
                       ((const beagle *)part->state)->samples.at[i]);
    return ep_fail(err, "expected %s columns, as in the header, found %s%s",
                   ep_count_text(wanted).text, ep_count_text(found).text,
                   draft->unended ? ". The file seems truncated" : "");
}

static int parse_line(const ep_part *part, char *line, int64_t size, ep_draft *draft,
                      ep_error *err) {
    const char *at = line;
    draft->site->kind = EP_LIKELIHOODS;
    name_marker(&at, draft);
    for (int64_t i = 0; i < part->samples; i++) {
        float likelihood[GENOTYPES];
        for (int g = 0; g < GENOTYPES; g++)
            if (!take_likelihood(&at, &likelihood[g]))
                return fail_columns(part, line, draft, i, err);
        ep_likelihoods_put(likelihood, draft->record + i, part->samples);
    }
    return skip_blanks(at) != line + size && fail_columns(part, line, draft, part->samples, err);
}

static int read_header(const ep_lines *lines, ep_names *samples, ep_error *err) {
    const char *at = lines->text ? lines->text : "";
    for (int64_t column = -FIXED_COLUMNS, length;; column++) {
        const char *name = take_column(&at, &length);
        if (length == 0 && column > 0 && column % GENOTYPES == 0)
            return 0;
        if (column >= 0 && column % GENOTYPES == 0 && ep_names_add(samples, name, length, err))
            return 1;
        const char *sample = column >= 0 ? samples->at[samples->count - 1] : NULL;
        if (length == 0 || (sample && (strncmp(sample, name, length) != 0 || sample[length])))
            return ep_lines_fail(lines, err,
                                 "column %s breaks the rule that each sample is named three times",
                                 ep_count_text(column + FIXED_COLUMNS + 1).text);
    }
}

static int open_beagle(ep_part *part, ep_error *err) {
    if (part->state)
        return 0;
    beagle *file = part->state = ep_alloc(&part->pool, 1, sizeof *file);
    if (ep_pool_check(&part->pool, err) || ep_lines_open(&file->stream.lines, part->path, err) ||
        ep_lines_next(&file->stream.lines, err) ||
        read_header(&file->stream.lines, &file->samples, err))
        return 1;
    if (part->samples > 0 && part->samples != file->samples.count)
        return ep_part_fail_changed(part->path, err);
    part->kind = EP_LIKELIHOODS;
    file->stream.format.parse = parse_line;
    return ep_stream_open(part, err);
}

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    if (open_beagle(part, err))
        return 1;
    const ep_names *names = &((const beagle *)part->state)->samples;
    if (part->sample_path) /* ANGSD calls the samples Ind0, Ind1 and so on */
        return ep_sample_names_read(part->sample_path, samples, err) ||
               ep_part_check_count(part, names->count, samples->count, "samples", part->sample_path,
                                   err);
    for (int64_t i = 0; i < names->count; i++)
        if (ep_samples_add(samples, NULL, names->at[i], err))
            return 1;
    return 0;
}

const ep_genotype_format ep_beagle_format = {"Beagle likelihoods", describe, open_beagle,
                                             ep_stream_read, close_beagle};
