/* Follows the "PLINK 2 File Format Specification", from "Difflists" to "Dosage existence and
 * values". */
#include "format/genotypes/pgen_record.h"

#include "base/sizes.h"

#include <string.h>

enum { GROUP = 64, VARINT_BITS = 7, VARINT_MORE = 0x80, LONGEST_VARINT = 5 };

typedef struct {
    const uint8_t *at, *end;
} cursor;

/* Returns -1 if the number is cut off or too long. */
static inline int64_t take_varint(cursor *from) {
    if (from->at < from->end && *from->at < VARINT_MORE)
        return *from->at++;
    int64_t value = 0;
    for (int b = 0; b < LONGEST_VARINT && from->at < from->end; b++) {
        uint8_t byte = *from->at++;
        value |= (int64_t)(byte & ~VARINT_MORE) << VARINT_BITS * b;
        if (!(byte & VARINT_MORE))
            return value;
    }
    return -1;
}

/* plink2 takes the bytes that hold the sample count itself, so 256 samples need two. The
 * specification says one; the files follow the program. */
static int sample_number_width(int64_t samples) {
    int width = 1;
    while (samples >> 8 * width)
        width++;
    return width;
}

/* A difflist is its length, each group's first sample, the groups' sizes, perhaps a value for each
 * entry, and then the gaps between the samples within each group. */
typedef struct {
    int64_t length, samples, sample;
    int width;
    const uint8_t *firsts, *values;
} difflist;

static inline bool start_difflist(cursor *from, int64_t samples, bool has_values, difflist *list) {
    *list = (difflist){
        .length = take_varint(from), .samples = samples, .width = sample_number_width(samples)};
    if (list->length <= 0 || list->length > samples)
        return list->length == 0;
    int64_t groups = ep_ceil_div(list->length, GROUP), before = groups * list->width + groups - 1;
    int64_t values = has_values ? ep_record_size(list->length) : 0;
    if (from->end - from->at < before + values)
        return false;
    list->firsts = from->at;
    list->values = from->at + before;
    from->at += before + values;
    return true;
}

/* Moves list->sample to entry k, which follows the last one. */
static inline bool step_difflist(cursor *from, difflist *list, int64_t k) {
    if (k % GROUP == 0) {
        int64_t first =
            (int64_t)ep_little_endian(list->firsts + k / GROUP * list->width, list->width);
        list->sample = k == 0 || first > list->sample ? first : list->samples;
    } else {
        int64_t gap = take_varint(from);
        list->sample = gap > 0 ? list->sample + gap : list->samples;
    }
    return list->sample < list->samples;
}

static bool apply_difflist(cursor *rest, int64_t samples, uint8_t *record) {
    cursor from = *rest; /* a copy, which writes to the record cannot be taken to change */
    difflist list;
    if (!start_difflist(&from, samples, true, &list))
        return false;
    for (int64_t k = 0; k < list.length; k++) {
        if (!step_difflist(&from, &list, k))
            return false;
        ep_record_set(record, list.sample, ep_code_of(ep_record_get(list.values, k)));
    }
    *rest = from;
    return true;
}

/* Bit k moves to bit 2k. */
static inline uint16_t spread(uint16_t bits) {
    bits = (bits | bits << 4) & 0x0f0f;
    bits = (bits | bits << 2) & 0x3333;
    return (bits | bits << 1) & 0x5555;
}

/* One byte names the two common values, as 4 x lower + difference. A bit per sample then chooses
 * between them, and a difflist gives the rest. */
static bool decode_one_bit(cursor *from, int64_t samples, uint8_t *restrict record) {
    int64_t bit_bytes = ep_ceil_div(samples, 8), size = ep_record_size(samples);
    if (from->end - from->at < 1 + bit_bytes)
        return false;
    unsigned lower = *from->at >> 2, higher = lower + (*from->at & 3);
    if (higher == lower || higher > 3)
        return false;
    const uint8_t *bits = from->at + 1;
    uint16_t all_lower = (uint16_t)(ep_code_of(lower) * 0x5555);
    uint16_t change = (uint16_t)(ep_code_of(lower) ^ ep_code_of(higher));
#pragma omp simd
    for (int64_t b = 0; b < size / 2; b++) {
        uint16_t codes = all_lower ^ (uint16_t)(spread(bits[b]) * change);
        record[2 * b] = (uint8_t)codes;
        record[2 * b + 1] = (uint8_t)(codes >> 8);
    }
    if (size % 2)
        record[size - 1] = (uint8_t)(all_lower ^ spread(bits[size / 2]) * change);
    from->at += 1 + bit_bytes;
    return apply_difflist(from, samples, record);
}

int64_t ep_pgen_longest_track(ep_pgen_encoding encoding, int64_t samples) {
    /* The gaps of a difflist take at most a byte per sample, and all else under half of that. */
    return encoding == EP_PGEN_PLAIN ? ep_record_size(samples) : 2 * samples + GROUP;
}

int64_t ep_pgen_longest_record(int64_t samples) {
    return 2 * ep_pgen_longest_track(EP_PGEN_ONE_BIT, samples) + 3 * samples + GROUP;
}

static bool decode_main(ep_pgen_encoding encoding, cursor *from, int64_t samples, uint8_t *record) {
    int64_t record_size = ep_record_size(samples);
    switch (encoding) {
    case EP_PGEN_PLAIN:
        /* The spare bits of the last byte must be zero. */
        if (from->end - from->at < record_size ||
            (samples % 4 && from->at[record_size - 1] >> 2 * (samples % 4)))
            return false;
        ep_codes_from_copies(memcpy(record, from->at, record_size), record_size);
        from->at += record_size;
        return true;
    case EP_PGEN_ONE_BIT:
        return decode_one_bit(from, samples, record);
    case EP_PGEN_LD:
        return apply_difflist(from, samples, record);
    case EP_PGEN_LD_INVERTED:
        if (!apply_difflist(from, samples, record))
            return false;
        ep_codes_invert(record, record_size);
        return true;
    case EP_PGEN_MOSTLY_REF:
    case EP_PGEN_MOSTLY_ALT:
    case EP_PGEN_MOSTLY_MISSING:
        memset(record, (int)ep_code_of(encoding - EP_PGEN_MOSTLY_REF) * EP_FOUR_CODES, record_size);
        return apply_difflist(from, samples, record);
    case EP_PGEN_RESERVED:
        break;
    }
    return false;
}

int64_t ep_pgen_decode(ep_pgen_encoding encoding, const uint8_t *bytes, int64_t size,
                       int64_t samples, uint8_t *record) {
    cursor from = {bytes, bytes + size};
    return decode_main(encoding, &from, samples, record) ? from.at - bytes : -1;
}

static bool has_bit(const uint8_t *bits, int64_t k) {
    return bits[k / 8] >> k % 8 & 1;
}

static bool skip(cursor *from, int64_t size) {
    bool fits = from->end - from->at >= size;
    from->at += fits ? size : 0;
    return fits;
}

/* A first bit, and one for each heterozygote. If the first is set, those tell which are phased, and
 * each of them has another. */
static bool skip_phase(cursor *from, const uint8_t *calls, int64_t samples) {
    const uint8_t *bits = from->at;
    int64_t heterozygotes = 0, phased = 0;
#pragma omp simd reduction(+ : heterozygotes)
    for (int64_t i = 0; i < samples; i++)
        heterozygotes += calls[i] == EP_DOSAGE_ONE;
    if (!skip(from, heterozygotes / 8 + 1))
        return false;
    for (int64_t k = 1; has_bit(bits, 0) && k <= heterozygotes; k++)
        phased += has_bit(bits, k);
    return skip(from, ep_ceil_div(phased, 8));
}

/* `dosage` holds the call. Only where that is missing may the dosage be. */
static inline bool take_dosage(cursor *from, uint8_t *dosage) {
    enum { ONE = 1 << 14 };
    if (from->end - from->at < 2)
        return false;
    unsigned value = (unsigned)ep_little_endian(from->at, 2);
    from->at += 2;
    if (value > 2 * ONE)
        return value == UINT16_MAX && *dosage == EP_DOSAGE_MISSING;
    unsigned parts = (value * UINT8_MAX + ONE / 2) / ONE;
    bool from_bgen = (parts * ONE + UINT8_MAX / 2) / UINT8_MAX == value;
    *dosage = from_bgen ? ep_dosage_of_255ths((uint16_t)parts)
                        : (uint8_t)((value * EP_DOSAGE_ONE + ONE / 2) / ONE);
    return true;
}

/* The list is gone through twice, since the values start where it ends. */
static bool take_listed_dosages(cursor from, int64_t samples, uint8_t *dosages) {
    difflist list;
    if (!start_difflist(&from, samples, false, &list))
        return false;
    cursor values = from;
    for (int64_t k = 0; k < list.length; k++)
        if (!step_difflist(&values, &list, k))
            return false;
    for (int64_t k = 0; k < list.length; k++)
        if (!step_difflist(&from, &list, k) || !take_dosage(&values, dosages + list.sample))
            return false;
    return true;
}

bool ep_pgen_decode_dosages(int type, const uint8_t *bytes, int64_t size, int64_t samples,
                            uint8_t *dosages) {
    cursor from = {bytes, bytes + size};
    if (type & EP_PGEN_PHASE && !skip_phase(&from, dosages, samples))
        return false;
    if ((type & EP_PGEN_DOSAGES) == EP_PGEN_LISTED_DOSAGES)
        return take_listed_dosages(from, samples, dosages);
    const uint8_t *present = from.at;
    bool all = (type & EP_PGEN_DOSAGES) == EP_PGEN_ALL_DOSAGES;
    if (!all && !skip(&from, ep_ceil_div(samples, 8)))
        return false;
    for (int64_t i = 0; i < samples; i += 8)
        for (unsigned bits = all ? UINT8_MAX : present[i / 8]; bits; bits &= bits - 1) {
            int64_t sample = i + __builtin_ctz(bits);
            if (sample < samples && !take_dosage(&from, dosages + sample))
                return false;
        }
    return true;
}
