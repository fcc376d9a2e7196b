#include "format/genotypes/records.h"

#include "base/sizes.h"

#include <htslib/hts_endian.h>

enum { LOW_BITS = 0x55, SAMPLES_PER_PASS = 256 /* fill whole cache lines of the records */ };

void ep_codes_from_copies(uint8_t *codes, int64_t bytes) {
#pragma omp simd
    for (int64_t b = 0; b < bytes; b++)
        codes[b] = (uint8_t)(~codes[b] ^ (codes[b] >> 1 & LOW_BITS));
}

static bool is_call(char digit) {
    return (uint8_t)(digit - '0') <= 2 || digit == '9';
}

int64_t ep_codes_from_digits(const char *restrict digits, int64_t count, uint8_t *restrict codes) {
    uint8_t others = 0;
#pragma omp simd reduction(| : others)
    for (int64_t i = 0; i < count; i++)
        others |= (uint8_t)((uint8_t)(digits[i] - '0') > 2 ? digits[i] ^ '9' : 0);
    for (int64_t i = 0; others && i < count; i++)
        if (!is_call(digits[i]))
            return i;
#pragma omp simd
    for (int64_t b = 0; b < count / 4; b++) {
        uint32_t four = le_to_u32((const uint8_t *)digits + 4 * b);
        codes[b] = ep_pack_codes((four | four >> 2) & 0x03030303); /* 9 becomes 3 */
    }
    for (int64_t i = count - count % 4; i < count; i++)
        ep_record_set(codes, i, digits[i] == '9' ? 3 : (unsigned)(digits[i] - '0'));
    ep_codes_from_copies(codes, ep_record_size(count));
    return -1;
}

void ep_codes_invert(uint8_t *codes, int64_t bytes) {
#pragma omp simd
    for (int64_t b = 0; b < bytes; b++) {
        uint8_t homozygous = ~(codes[b] ^ codes[b] >> 1) & LOW_BITS;
        codes[b] ^= (uint8_t)(homozygous | homozygous << 1);
    }
}

/* The set bits, of which all are the lower of a pair. */
static inline uint64_t count_low_bits(uint64_t word) {
    word = (word + (word >> 2)) & 0x3333333333333333;
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

void ep_record_count(const uint8_t *record, int64_t samples, int64_t *count) {
    uint64_t low = 0, high = 0, both = 0;
    for (int64_t w = 0; w < samples / 32; w++) {
        uint64_t word = le_to_u64(record + 8 * w), mask = 0x5555555555555555;
        low += count_low_bits(word & mask);
        high += count_low_bits(word >> 1 & mask);
        both += count_low_bits(word & word >> 1 & mask);
    }
    count[0] = samples / 32 * 32 - (int64_t)(low + high - both);
    count[1] = (int64_t)(low - both);
    count[2] = (int64_t)(high - both);
    count[3] = (int64_t)both;
    for (int64_t i = samples / 32 * 32; i < samples; i++)
        count[ep_record_get(record, i)]++;
}

void ep_records_widen(uint8_t *records, int64_t count, int64_t samples) {
    static const uint8_t DOSAGE[] = {[EP_CODE_TWO] = EP_DOSAGE_TWO,
                                     [EP_CODE_MISSING] = EP_DOSAGE_MISSING,
                                     [EP_CODE_ONE] = EP_DOSAGE_ONE,
                                     [EP_CODE_ZERO] = 0};
    for (int64_t j = count - 1; j >= 0; j--) {
        const uint8_t *calls = records + j * ep_record_size(samples);
        uint8_t *dosages = records + j * samples;
        int64_t i = samples;
        for (; i % 4; i--)
            dosages[i - 1] = DOSAGE[ep_record_get(calls, i - 1)];
        for (; i > 0; i -= 4) {
            uint32_t four = calls[i / 4 - 1];
            u32_to_le(DOSAGE[four & 3] | (uint32_t)DOSAGE[four >> 2 & 3] << 8 |
                          (uint32_t)DOSAGE[four >> 4 & 3] << 16 | (uint32_t)DOSAGE[four >> 6] << 24,
                      dosages + i - 4);
        }
    }
}

bool ep_dosages_are_whole(const uint8_t *dosages, int64_t count) {
    uint8_t fraction = 0;
#pragma omp simd reduction(| : fraction)
    for (int64_t i = 0; i < count; i++)
        fraction |=
            (dosages[i] != 0) & (dosages[i] != EP_DOSAGE_ONE) & (dosages[i] < EP_DOSAGE_TWO);
    return !fraction;
}

void ep_records_narrow(uint8_t *records, int64_t count, int64_t samples) {
    for (int64_t j = 0; j < count; j++)
        for (int64_t i = 0; i < samples; i += 4) {
            unsigned byte = 0;
            for (int64_t k = 0; k < ep_min(4, samples - i); k++) {
                unsigned dosage = records[j * samples + i + k];
                byte |= ep_code_of((dosage + 1u) / EP_DOSAGE_ONE + (dosage == EP_DOSAGE_MISSING))
                        << 2 * k;
            }
            records[j * ep_record_size(samples) + i / 4] = (uint8_t)byte;
        }
}

/* Transposes 4 x 4 codes, a row in each byte. */
static uint32_t transposed(uint32_t block) {
    uint32_t swap = (block ^ block >> 6) & 0x00cc00cc;
    block ^= swap ^ swap << 6;
    swap = (block ^ block >> 12) & 0x0000f0f0;
    return block ^ swap ^ swap << 12;
}

void ep_records_from_rows(const uint8_t *rows, int64_t stride, int64_t samples, int64_t first,
                          int64_t markers, uint8_t *records) {
    int64_t size = ep_record_size(samples), end = first + markers;
    for (int64_t pass = 0; pass < samples; pass += SAMPLES_PER_PASS)
        for (int64_t j = first - first % 4; j < end; j += 4)
            for (int64_t i = pass; i < ep_min(samples, pass + SAMPLES_PER_PASS); i += 4) {
                uint32_t block = 0;
                for (int64_t k = 0; k < ep_min(4, samples - i); k++)
                    block |= (uint32_t)rows[(i + k) * stride + j / 4] << 8 * k;
                block = transposed(block);
                for (int64_t k = ep_max(0, first - j); k < ep_min(4, end - j); k++)
                    records[(j + k - first) * size + i / 4] = (uint8_t)(block >> 8 * k);
            }
}
