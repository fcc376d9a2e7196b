/* Follows "The BGEN format", version 1.3, section "Probability data storage". A block is the counts
 * of samples and alleles, the least and greatest ploidy, a byte for each sample, whether it is
 * phased, the bits of a probability, and the probabilities. The last of each set is left out. */
#include "format/genotypes/bgen_record.h"

#include "format/genotypes/records.h"

#include <htslib/hts_endian.h>
#include <string.h>

enum { BEFORE_PLOIDY = 8, AFTER_PLOIDY = 2, MISSING_BIT = 0x80, MOST_PLOIDY = 0x3f };

typedef struct {
    const uint8_t *ploidy, *values;
    int64_t samples, alleles, bit_count, bit; /* `bit` is the next to be read */
    int bits;
    bool phased;
} block;

/* Two probabilities a sample. Writers that round each on its own pass a sum of 1 by one step. */
static bool decode_bytes(const block *from, uint8_t *restrict dosages) {
    const uint8_t *restrict values = from->values, *restrict ploidy = from->ploidy;
    uint16_t twice = from->phased ? 0 : UINT16_MAX, excess = 0;
#pragma omp simd reduction(| : excess)
    for (int64_t i = 0; i < from->samples; i++) {
        uint16_t first = values[2 * i], sum = (uint16_t)(first + values[2 * i + 1]);
        int16_t others = (int16_t)(2 * UINT8_MAX - sum - (first & twice));
        uint8_t missing = ploidy[i] & MISSING_BIT ? EP_DOSAGE_MISSING : 0;
        excess |= (uint16_t)((sum > UINT8_MAX + 1) & !missing);
        dosages[i] = ep_dosage_of_255ths((uint16_t)(others < 0 ? 0 : others)) | missing;
    }
    return from->phased || !excess;
}

static bool decode_words(const block *from, uint8_t *restrict dosages) {
    const uint8_t *restrict values = from->values, *restrict ploidy = from->ploidy;
    int32_t twice = from->phased ? 0 : UINT16_MAX, excess = 0;
#pragma omp simd reduction(| : excess)
    for (int64_t i = 0; i < from->samples; i++) {
        uint32_t pair = le_to_u32(values + 4 * i);
        int32_t first = (int32_t)(pair & UINT16_MAX), sum = first + (int32_t)(pair >> 16);
        float others = (float)(2 * UINT16_MAX - sum - (first & twice));
        uint8_t missing = ploidy[i] & MISSING_BIT ? EP_DOSAGE_MISSING : 0;
        excess |= (sum > UINT16_MAX + 1) & !missing;
        dosages[i] = ep_nearest_byte(others * ((float)EP_DOSAGE_ONE / UINT16_MAX)) | missing;
    }
    return from->phased || !excess;
}

/* Returns -1 past the end. */
static int64_t take_probability(block *from) {
    int64_t end = from->bit + from->bits;
    if (end > from->bit_count)
        return -1;
    uint64_t value = 0;
    for (int64_t b = (end - 1) / 8; b >= from->bit / 8; b--)
        value = value << 8 | from->values[b];
    value >>= from->bit % 8;
    from->bit = end;
    return (int64_t)(value & ((UINT64_C(1) << from->bits) - 1));
}

/* The expected copies of the first allele in one set of probabilities, or -1. Genotypes are sorted
 * lists of alleles, in the order of a VCF: 00, 01, 11, 02, 12, 22. The last has none of them. */
static double first_allele_copies(block *from, int ploidy) {
    int64_t allele[MOST_PLOIDY], one = (INT64_C(1) << from->bits) - 1, total = 0, taken = 0;
    double copies = 0;
    memset(allele, 0, ploidy * sizeof *allele);
    for (int zeros = ploidy; allele[0] < from->alleles - 1; taken++) {
        int64_t probability = take_probability(from);
        if (probability < 0)
            return -1;
        total += probability;
        copies += (double)(probability * zeros);
        for (zeros = 0; zeros + 1 < ploidy && allele[zeros] == allele[zeros + 1]; zeros++)
            allele[zeros] = 0;
        allele[zeros]++;
    }
    return total > one + taken / 2 ? -1 : copies / (double)one;
}

static bool decode_any(block *from, uint8_t *dosages) {
    for (int64_t i = 0; i < from->samples; i++) {
        int ploidy = from->ploidy[i] & MOST_PLOIDY, sets = from->phased ? ploidy : ploidy > 0;
        double copies = 0;
        for (int set = 0; set < sets; set++) {
            double found = from->alleles == 1 ? 1 : first_allele_copies(from, ploidy / sets);
            if (found < 0)
                return false;
            copies += from->alleles == 1 ? (double)ploidy / sets : found;
        }
        dosages[i] = ploidy == 0 || from->ploidy[i] & MISSING_BIT
                         ? EP_DOSAGE_MISSING
                         : ep_dosage_byte(copies > ploidy ? 0 : 2 - 2 * copies / ploidy);
    }
    return from->bit_count - from->bit < 8;
}

bool ep_bgen_decode(const uint8_t *bytes, int64_t size, int64_t samples, uint8_t *dosages) {
    int64_t value_bytes = size - BEFORE_PLOIDY - samples - AFTER_PLOIDY;
    if (value_bytes < 0 || le_to_u32(bytes) != samples)
        return false;
    const uint8_t *after = bytes + BEFORE_PLOIDY + samples;
    block from = {.ploidy = bytes + BEFORE_PLOIDY,
                  .values = after + AFTER_PLOIDY,
                  .samples = samples,
                  .alleles = le_to_u16(bytes + 4),
                  .bit_count = 8 * value_bytes,
                  .bits = after[1],
                  .phased = after[0]};
    if (from.alleles == 0 || after[0] > 1 || from.bits < 1 || from.bits > 32)
        return false;
    bool usual = from.alleles == 2 && bytes[6] == 2 && bytes[7] == 2 &&
                 from.bit_count == 2 * samples * from.bits;
    return usual && from.bits == 8    ? decode_bytes(&from, dosages)
           : usual && from.bits == 16 ? decode_words(&from, dosages)
                                      : decode_any(&from, dosages);
}
