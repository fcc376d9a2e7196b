/* One line of a VCF. Only the fields that are used are parsed, so a flaw in another stops no run.
 */
#include "base/sizes.h"
#include "format/genotypes/decimal.h"
#include "format/genotypes/vcf.h"

#include <htslib/hts_endian.h>
#include <math.h>
#include <string.h>

enum { CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, FORMAT, FIXED_COLUMNS };
enum { IMPOSSIBLE = -1, BATCH = 64 };

typedef struct {
    ep_vcf_site site;
    int place[EP_VCF_FIELDS]; /* among a sample's fields, or -1 */
    const char *calls, *end;  /* the samples' columns */
    const char *at;           /* the next sample's */
} text_site;

/* The code of the GT that starts a column, or IMPOSSIBLE. Moves to the end of that GT. */
static inline int plain_call(const char **at, unsigned alleles) {
    const char *text = *at;
    unsigned first = (unsigned)(text[0] - '0');
    if (first < alleles && (text[1] == '/' || text[1] == '|')) {
        unsigned second = (unsigned)(text[2] - '0');
        *at += 3;
        return second < alleles ? (int)ep_code_of((first > 0) + (second > 0)) : IMPOSSIBLE;
    }
    if (text[0] != '.')
        return IMPOSSIBLE;
    *at += (text[1] == '/' || text[1] == '|') && text[2] == '.' ? 3 : 1;
    return EP_CODE_MISSING;
}

/* BATCH columns of four characters, each 0/0, 0/1, 1/0, 1/1 or ./. and a tab, phased or not.
 * Returns false if one is anything else. Written so that compilers vectorise it. */
static bool batch_columns(const char *restrict text, uint8_t *restrict record) {
    enum { ZEROS = '0' | '0' << 16, ONES = 1 | 1 << 16, DOTS = '.' | '.' << 16 };
    enum { SLASH = '/' << 8 | '\t' << 24, BAR = '|' << 8 | '\t' << 24 };
    uint8_t codes[BATCH];
    uint32_t unusual = 0;
#pragma omp simd reduction(| : unusual)
    for (int64_t i = 0; i < BATCH; i++) {
        uint32_t column = le_to_u32((const uint8_t *)text + 4 * i);
        uint32_t alleles = column & 0x00ff00ff, marks = column & 0xff00ff00;
        uint32_t first = column & 1, second = column >> 16 & 1, missing = alleles == DOTS;
        unusual |= ((marks != SLASH) & (marks != BAR)) | (((alleles & ~ONES) != ZEROS) & !missing);
        codes[i] = (uint8_t)((((first | second) | (first & second) << 1) ^ 3) - 2 * missing);
    }
#pragma omp simd
    for (int64_t b = 0; b < BATCH / 4; b++)
        record[b] = ep_pack_codes(le_to_u32(codes + 4 * b));
    return !unusual;
}

static inline bool ends_field(char c) {
    return c == ':' || c == '\t' || c == 0;
}

static inline const char *field_end(const char *text) {
    while (!ends_field(*text))
        text++;
    return text;
}

static inline bool is_zero(const char *field) {
    return field[0] == '0' && ends_field(field[1]);
}

/* Moves from the end of a GT to the end of the sample's column, and tells whether the depth is 0.
 */
static inline bool skip_fields(const char **at, int depth_place) {
    const char *text = *at;
    for (int k = 1; k < depth_place && *text == ':'; k++)
        text = field_end(text + 1);
    *at = strchrnul(text, '\t');
    return depth_place > 0 && *text == ':' && is_zero(text + 1);
}

/* Takes columns that start with a diploid GT of single digits, or with a lone dot. */
static bool plain_calls(const ep_vcf_site *site, ep_draft *draft) {
    const text_site *own = (const text_site *)site;
    const char *text = own->calls, *end = own->end;
    uint8_t *record = draft->record;
    unsigned digits = (unsigned)ep_min(site->alleles, 10), byte = 0;
    int depth_place = own->place[ep_vcf_depth_field(site)];
    int64_t samples = site->part->samples, i = 0, no_reads = 0;
    if (own->place[EP_VCF_GT] != 0)
        return false;
    if (end - text == 4 * samples - 1)
        for (; i + BATCH < samples && batch_columns(text, record + i / 4); i += BATCH)
            text += (ptrdiff_t)4 * BATCH;
    for (; i < samples; i++, text++) {
        int code = plain_call(&text, digits);
        if (code == IMPOSSIBLE)
            return false;
        if (*text == ':' && skip_fields(&text, depth_place)) {
            no_reads += code != EP_CODE_MISSING;
            code = EP_CODE_MISSING;
        }
        if (i + 1 < samples ? *text != '\t' : text != end)
            return false;
        byte = (i % 4 ? byte : 0) | (unsigned)code << 2 * (i % 4);
        record[i / 4] = (uint8_t)byte;
    }
    draft->tallies[EP_TALLY_NO_READS] += no_reads;
    return true;
}

/* Since VCF 4.4 a GT may start with its phase, as in |0|1, and since 4.5 a field may be empty. */
static const char *read_gt(const char *text, ep_vcf_sample *sample) {
    text += *text == '/' || *text == '|';
    for (bool more = !ends_field(*text); more; text += more) {
        const char *start = text;
        int64_t allele = 0;
        for (; ep_is_digit(*text) && text < start + 9; text++)
            allele = 10 * allele + (*text - '0');
        if (text == start && *text++ != '.')
            return NULL;
        ep_vcf_add_allele(sample, *start == '.' ? -1 : allele);
        more = *text == '/' || *text == '|';
    }
    return text;
}

static const char *read_numbers(const char *text, ep_vcf_sample *sample) {
    bool missing = false;
    for (bool more = !ends_field(*text); more; text += more) {
        float value = NAN;
        if (text[0] == '.' && !ep_is_digit(text[1]))
            text++;
        else if (!ep_take_number(&text, &value))
            return NULL;
        missing |= isnan(value);
        if (sample->count++ < EP_VCF_VALUES)
            sample->value[sample->count - 1] = value;
        more = *text == ',';
    }
    sample->count = missing ? 0 : sample->count;
    return text;
}

static bool read_sample(ep_vcf_site *site, int64_t i, ep_vcf_field field, ep_vcf_sample *sample) {
    text_site *own = (text_site *)site;
    const char *text = i == 0 ? own->calls : own->at;
    for (int k = 0;; k++, text++) {
        sample->no_reads |= k == own->place[ep_vcf_depth_field(site)] && is_zero(text);
        text = k == own->place[EP_VCF_GT] ? read_gt(text, sample)
               : k == own->place[field]   ? read_numbers(text, sample)
                                          : field_end(text);
        if (!text)
            return false;
        if (*text != ':')
            break;
    }
    own->at = text + 1;
    return i + 1 < site->part->samples ? *text == '\t' : !text[strspn(text, " \t")];
}

static void find_fields(const char *format, text_site *own) {
    for (int f = 0; f < EP_VCF_FIELDS; f++)
        own->place[f] = -1;
    for (int k = 0; *format && k < INT16_MAX; k++) {
        size_t length = strcspn(format, ":");
        ep_vcf_field field = ep_vcf_field_named(format, length);
        if (field < EP_VCF_FIELDS) {
            own->place[field] = k;
            own->site.has[field] = true;
        }
        format += length + (format[length] == ':');
    }
}

/* An unseen allele comes last, and is left out of the name. */
static void take_alleles(const char *alt, ep_vcf_site *site, ep_draft *draft) {
    const char *last = alt;
    site->alleles = strcmp(alt, ".") == 0 ? 1 : 2;
    for (const char *comma; (comma = strchr(last, ',')); last = comma + 1)
        site->alleles++;
    bool unseen = ep_vcf_is_unseen_allele(last, strlen(last));
    site->named_alleles = site->alleles - unseen;
    ep_draft_name(draft, alt, unseen ? ep_max(0, last - alt - 1) : (int64_t)strlen(alt), 0);
}

static int64_t block_end(const char *info) {
    const char *key = strncmp(info, "END=", 4) == 0 ? info : strstr(info, ";END=");
    return key ? strtoll(strchr(key, '=') + 1, NULL, 10) : 0;
}

static int parse_site(text_site *own, char *const *column, ep_draft *draft, ep_error *err) {
    if (!ep_position_parse(column[POS], &draft->site->position))
        return ep_fail(err, "POS '%.40s' is not a whole number", column[POS]);
    if (ep_vcf_leaves_out(own->site.part, ep_filter_failed(column[FILTER]), draft))
        return 0;
    ep_draft_name(draft, column[CHROM], (int64_t)strlen(column[CHROM]), 0);
    ep_draft_name(draft, column[ID], (int64_t)strlen(column[ID]), 0);
    ep_draft_name(draft, column[REF], (int64_t)strlen(column[REF]), 0);
    take_alleles(column[ALT], &own->site, draft);
    if (own->site.named_alleles == 1)
        draft->site->end = block_end(column[INFO]);
    find_fields(column[FORMAT], own);
    return ep_vcf_make_record(&own->site, draft, err);
}

/* Blanks after the last sample are no column. */
static int check_columns(const ep_part *part, const char *line, int64_t size, const ep_draft *draft,
                         ep_error *err) {
    int64_t found = 1, wanted = FIXED_COLUMNS + part->samples;
    for (int64_t k = 0; k < size; k++)
        found += line[k] == '\t';
    for (; found > wanted && (line[size - 1] == '\t' || line[size - 1] == ' '); size--)
        found -= line[size - 1] == '\t';
    return found != wanted &&
           ep_fail(err, "expected %s tab-separated columns, as in the header, found %s%s",
                   ep_count_text(wanted).text, ep_count_text(found).text,
                   draft->unended ? ". The file seems truncated" : "");
}

int ep_vcf_parse_line(const ep_part *part, char *line, int64_t size, ep_draft *draft,
                      ep_error *err) {
    if (line[0] == '#')
        return ep_fail(err, "a second header starts here. Give the files as several inputs "
                            "instead of joining them with cat");
    char *column[FIXED_COLUMNS + 1] = {line};
    for (int c = 0; c < FIXED_COLUMNS; c++) {
        char *tab = strchr(column[c], '\t');
        if (!tab)
            return check_columns(part, line, size, draft, err);
        column[c + 1] = tab + 1;
    }
    text_site own = {.site = {.part = part,
                              .sample_names = &((const ep_vcf *)part->state)->samples,
                              .plain_calls = plain_calls,
                              .read_sample = read_sample},
                     .calls = column[FIXED_COLUMNS],
                     .end = line + size};
    for (int c = 1; c <= FIXED_COLUMNS; c++)
        column[c][-1] = 0;
    int failed = parse_site(&own, column, draft, err);
    for (int c = 1; c <= FIXED_COLUMNS; c++)
        column[c][-1] = '\t';
    /* A wrong number of columns is the better explanation of a failure. */
    return ((failed || (draft->left_out && draft->unended)) &&
            check_columns(part, line, size, draft, err)) ||
           failed;
}
