/* One record of a BCF. Follows "The Variant Call Format Specification", section "BCF2 records". */
#include "base/sizes.h"
#include "format/genotypes/vcf.h"

#include <htslib/hts_endian.h>
#include <math.h>
#include <string.h>

enum { INT8 = 1, INT16 = 2, INT32 = 3, FLOAT = 5, CHAR = 7, LONG_COUNT = 15, BATCH = 64 };
/* Where the fixed fields lie. */
enum { CHROM = 8, POS = 12, INFO_COUNT = 24, ALLELES = 26, SAMPLES = 28, FIELDS = 31 };
/* The two lowest integers of each width, and two of the NaNs. */
enum {
    MISSING = INT32_MIN,
    VECTOR_END = INT32_MIN + 1,
    BYTE_END = 0x81,
    FLOAT_VECTOR_END = 0x7f800002
};

/* Once it has failed, it gives empty vectors. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} cursor;

typedef struct {
    int type;
    int64_t count; /* for each sample, in a field of the samples */
    const uint8_t *bytes;
} vector;

typedef struct {
    ep_vcf_site site;
    vector field[EP_VCF_FIELDS];
} bcf_site;

static bool is_integer(vector values) {
    return values.type >= INT8 && values.type <= INT32;
}

static inline int32_t integer_at(vector values, int64_t k) {
    int32_t value = values.type == INT8    ? (int32_t)le_to_i8(values.bytes + k)
                    : values.type == INT16 ? le_to_i16(values.bytes + 2 * k)
                                           : le_to_i32(values.bytes + 4 * k);
    int32_t lowest = values.type == INT8 ? INT8_MIN : values.type == INT16 ? INT16_MIN : INT32_MIN;
    return value == lowest ? MISSING : value == lowest + 1 ? VECTOR_END : value;
}

static vector take_values(cursor *from, int type, int64_t count, int64_t times) {
    static const int WIDTH[16] = {[INT8] = 1, [INT16] = 2, [INT32] = 4, [FLOAT] = 4, [CHAR] = 1};
    vector values = {type, count, from->at};
    from->failed |= count < 0 || (count > 0 && WIDTH[type] == 0) ||
                    count * times * WIDTH[type] > from->end - from->at;
    if (from->failed)
        return (vector){.bytes = from->at};
    from->at += count * times * WIDTH[type];
    return values;
}

static int take_descriptor(cursor *from) {
    from->failed |= from->at == from->end;
    return from->failed ? 0 : *from->at++;
}

static int64_t take_integer(cursor *from) {
    int descriptor = take_descriptor(from);
    vector value = take_values(from, descriptor & 15, descriptor >> 4, 1);
    from->failed |= !is_integer(value) || value.count != 1;
    return from->failed ? -1 : integer_at(value, 0);
}

static vector take_vector(cursor *from, int64_t times) {
    int descriptor = take_descriptor(from);
    int64_t count = descriptor >> 4 == LONG_COUNT ? take_integer(from) : descriptor >> 4;
    return take_values(from, descriptor & 15, count, times);
}

static const char *name_of(const ep_bcf_dictionary *dictionary, int64_t number) {
    bool known = number >= 0 && number < dictionary->numbers && dictionary->name[number] > 0;
    return known ? dictionary->names.at[dictionary->name[number] - 1] : NULL;
}

bool ep_bcf_starts_record(const ep_part *part, const uint8_t *bytes) {
    const ep_vcf *file = part->state;
    return (le_to_u32(bytes + SAMPLES) & 0xffffff) == file->samples.count &&
           le_to_u32(bytes) >= EP_BCF_FIXED - 8 && le_to_u32(bytes) < 1u << 30 &&
           le_to_u32(bytes + 4) < 1u << 30 && le_to_u16(bytes + ALLELES) > 0 &&
           name_of(&file->contigs, le_to_i32(bytes + CHROM));
}

static bool has_no_reads(vector depth, int64_t i) {
    return depth.count > 0 && is_integer(depth) && integer_at(depth, i * depth.count) == 0;
}

/* Diploid calls of one byte an allele: (allele + 1) * 2 + phase, so 0 and 1 are missing and 2 and 3
 * REF. Returns false if a call is anything else. Written so that compilers vectorise it. */
static bool batch_calls(const uint8_t *restrict pairs, uint8_t beyond, uint8_t *restrict record) {
    uint8_t codes[BATCH], unusual = 0;
#pragma omp simd reduction(| : unusual)
    for (int64_t i = 0; i < BATCH; i++) {
        uint8_t first = pairs[2 * i], second = pairs[2 * i + 1];
        uint8_t unlike_dot = (uint8_t)(first >> 1 | (second ^ BYTE_END));
        second &= (uint8_t)(unlike_dot == 0 ? 0 : UINT8_MAX);
        uint8_t low = first < second ? first : second, high = first < second ? second : first;
        unusual |= (uint8_t)((high >= beyond) | ((low < 2) & (high >= 2)));
        codes[i] = (uint8_t)((high < 4) | ((low & 0xfe) == 2 ? 2 : 0));
    }
#pragma omp simd
    for (int64_t b = 0; b < BATCH / 4; b++)
        record[b] = ep_pack_codes(le_to_u32(codes + 4 * b));
    return !unusual;
}

static bool plain_calls(const ep_vcf_site *site, ep_draft *draft) {
    const vector *field = ((const bcf_site *)site)->field;
    vector gt = field[EP_VCF_GT], depth = field[ep_vcf_depth_field(site)];
    int64_t samples = site->part->samples, i = 0;
    uint8_t beyond = (uint8_t)ep_min(2 * (site->alleles + 1), INT8_MAX);
    uint8_t last_pairs[2 * BATCH] = {0}, last_codes[BATCH / 4];
    if (gt.type != INT8 || gt.count != 2)
        return false;
    for (; i + BATCH <= samples; i += BATCH)
        if (!batch_calls(gt.bytes + 2 * i, beyond, draft->record + i / 4))
            return false;
    memcpy(last_pairs, gt.bytes + 2 * i, 2 * (samples - i));
    if (!batch_calls(last_pairs, beyond, last_codes))
        return false;
    memcpy(draft->record + i / 4, last_codes, ep_record_size(samples - i));
    for (i = 0; depth.count > 0 && i < samples; i++)
        if (has_no_reads(depth, i)) {
            draft->tallies[EP_TALLY_NO_READS] += ep_record_get(draft->record, i) != EP_CODE_MISSING;
            ep_record_set(draft->record, i, EP_CODE_MISSING);
        }
    return true;
}

static bool read_sample(ep_vcf_site *site, int64_t i, ep_vcf_field field, ep_vcf_sample *sample) {
    const vector *fields = ((const bcf_site *)site)->field;
    vector gt = fields[EP_VCF_GT], numbers = fields[field];
    for (int64_t k = i * gt.count; k < (i + 1) * gt.count; k++) {
        int32_t entry = integer_at(gt, k);
        if (entry < 0 && entry != MISSING)
            break;
        ep_vcf_add_allele(sample, entry == MISSING ? -1 : (entry >> 1) - 1);
    }
    sample->no_reads = has_no_reads(fields[ep_vcf_depth_field(site)], i);
    bool missing = false;
    for (int64_t k = i * numbers.count; field != EP_VCF_GT && k < (i + 1) * numbers.count; k++) {
        bool real = numbers.type == FLOAT;
        int32_t entry = real ? le_to_i32(numbers.bytes + 4 * k) : integer_at(numbers, k);
        if (entry == (real ? FLOAT_VECTOR_END : VECTOR_END))
            break;
        float value = real               ? le_to_float(numbers.bytes + 4 * k)
                      : entry == MISSING ? NAN
                                         : (float)entry;
        missing |= isnan(value);
        if (sample->count++ < EP_VCF_VALUES)
            sample->value[sample->count - 1] = value;
    }
    sample->count = missing ? 0 : sample->count;
    return true;
}

static void add_name(ep_draft *draft, vector text, char end) {
    const char *start = (const char *)text.bytes;
    ep_draft_name(draft, start, text.type == CHAR ? (int64_t)strnlen(start, text.count) : 0, end);
}

/* From the ID to the last allele. */
static void take_names(cursor *from, ep_vcf_site *site, ep_draft *draft) {
    add_name(draft, take_vector(from, 1), 0);
    add_name(draft, take_vector(from, 1), 0);
    site->named_alleles = 1;
    for (int64_t a = 1; a < site->alleles; a++) {
        vector allele = take_vector(from, 1);
        if (allele.type == CHAR &&
            ep_vcf_is_unseen_allele((const char *)allele.bytes, allele.count))
            continue;
        if (site->named_alleles++ > 1 && !draft->full)
            draft->names[-1] = ',';
        add_name(draft, allele, 0);
    }
    if (site->named_alleles == 1)
        ep_draft_name(draft, ".", 1, 0);
}

/* PASS is number 0. */
static bool has_failed(vector filters) {
    bool failed = is_integer(filters) && filters.count > 0;
    for (int64_t k = 0; failed && k < filters.count; k++)
        failed = integer_at(filters, k) != 0;
    return failed;
}

static int64_t take_block_end(cursor *from, const ep_vcf *file, int64_t entries) {
    for (int64_t k = 0; k < entries; k++) {
        const char *key = name_of(&file->keys, take_integer(from));
        vector value = take_vector(from, 1);
        if (key && strcmp(key, "END") == 0 && is_integer(value) && value.count == 1)
            return integer_at(value, 0);
    }
    return 0;
}

static void take_fields(cursor *from, const ep_vcf *file, int64_t count, bcf_site *own) {
    for (int64_t k = 0; k < count; k++) {
        const char *key = name_of(&file->keys, take_integer(from));
        vector values = take_vector(from, file->samples.count);
        ep_vcf_field field = key ? ep_vcf_field_named(key, strlen(key)) : EP_VCF_FIELDS;
        from->failed |= !key;
        if (field < EP_VCF_FIELDS && values.count > 0 &&
            (is_integer(values) || (values.type == FLOAT && field != EP_VCF_GT))) {
            own->field[field] = values;
            own->site.has[field] = true;
        }
    }
}

int ep_bcf_parse_record(const ep_part *part, char *unit, int64_t size, ep_draft *draft,
                        ep_error *err) {
    static const char DAMAGED[] = "the file is truncated or damaged. Copy or make it again";
    const ep_vcf *file = part->state;
    const uint8_t *bytes = (const uint8_t *)unit;
    if (size < EP_BCF_FIXED || !ep_bcf_starts_record(part, bytes) ||
        size != 8 + (int64_t)le_to_u32(bytes) + le_to_u32(bytes + 4))
        return ep_fail(err, DAMAGED);
    cursor shared = {bytes + EP_BCF_FIXED, bytes + 8 + le_to_u32(bytes), false};
    cursor samples = {shared.end, bytes + size, false};
    bcf_site own = {.site = {.part = part,
                             .sample_names = &file->samples,
                             .alleles = le_to_u16(bytes + ALLELES),
                             .plain_calls = plain_calls,
                             .read_sample = read_sample}};
    const char *chromosome = name_of(&file->contigs, le_to_i32(bytes + CHROM));
    draft->site->position = (int64_t)le_to_i32(bytes + POS) + 1;
    ep_draft_name(draft, chromosome, (int64_t)strlen(chromosome), 0);
    take_names(&shared, &own.site, draft);
    bool failed_filter = has_failed(take_vector(&shared, 1));
    if (own.site.named_alleles == 1)
        draft->site->end = take_block_end(&shared, file, le_to_u16(bytes + INFO_COUNT));
    take_fields(&samples, file, bytes[FIELDS], &own);
    if (shared.failed || samples.failed)
        return ep_fail(err, DAMAGED);
    return !ep_vcf_leaves_out(part, failed_filter, draft) &&
           ep_vcf_make_record(&own.site, draft, err);
}
