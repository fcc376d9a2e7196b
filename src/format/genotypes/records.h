/* Arrays of 2-bit codes, as in the reader's records. */
#ifndef EVENPCA_FORMAT_GENOTYPES_RECORDS_H
#define EVENPCA_FORMAT_GENOTYPES_RECORDS_H

#include "format/genotypes/reader.h"

#include <math.h>

/* A code times this fills a byte. */
enum { EP_FOUR_CODES = 0x55 };

static inline int64_t ep_record_size(int64_t samples) {
    return (samples + 3) / 4;
}

static inline unsigned ep_record_get(const uint8_t *record, int64_t sample) {
    return record[sample >> 2] >> 2 * (sample & 3) & 3;
}

static inline void ep_record_set(uint8_t *record, int64_t sample, unsigned code) {
    unsigned shift = 2 * (sample & 3);
    record[sample >> 2] = (uint8_t)((record[sample >> 2] & ~(3u << shift)) | code << shift);
}

/* Four codes, one in each byte, into one byte. */
static inline uint8_t ep_pack_codes(uint32_t four) {
    four |= four >> 6;
    return (uint8_t)(four | four >> 12);
}

/* For 0, 1 or 2 copies of the counted allele; 3 is missing. */
static inline unsigned ep_code_of(unsigned copies) {
    return (EP_CODE_ZERO | EP_CODE_ONE << 2 | EP_CODE_TWO << 4 | EP_CODE_MISSING << 6) >>
               2 * copies &
           3;
}

/* Into a record that starts zeroed. */
static inline void ep_record_add_call(uint8_t *record, int64_t sample, unsigned copies) {
    record[sample >> 2] |= (uint8_t)(ep_code_of(copies) << 2 * (sample & 3));
}

/* The nearest whole number to one that is not below 0. lrintf would be a call in every loop. */
static inline uint8_t ep_nearest_byte(float value) {
    return (uint8_t)((int32_t)(2 * value + 1) >> 1);
}

/* For 0 to 2 copies of the counted allele. */
static inline uint8_t ep_dosage_byte(double copies) {
    return ep_nearest_byte((float)copies * EP_DOSAGE_ONE);
}

/* For copies in 255ths, as 8-bit BGEN has them. Near a whole number every other one is almost a
 * tie, and those would all round towards it, which inflates eigenvalues by up to 0.4%. So whatever
 * is within an eighth of a tie goes to the even byte. */
static inline uint8_t ep_dosage_of_255ths(uint16_t parts) {
    uint16_t scaled = (uint16_t)(parts * EP_DOSAGE_ONE), below = scaled / UINT8_MAX;
    return (uint8_t)((uint16_t)(scaled + (below % 2 ? 159 : 95)) / UINT8_MAX);
}

/* Whether each of `count` dosages is a whole number or missing. */
bool ep_dosages_are_whole(const uint8_t *dosages, int64_t count);
/* Turns records of whole dosages into records of calls, in place. */
void ep_records_narrow(uint8_t *records, int64_t count, int64_t samples);

/* Writes one sample's likelihoods, of any scale, from its place in the record's first run. */
static inline void ep_likelihoods_put(const float *likelihood, uint8_t *at, int64_t samples) {
    float top = likelihood[0] > likelihood[1] ? likelihood[0] : likelihood[1];
    top = top > likelihood[2] ? top : likelihood[2];
    for (int copies = 0; copies < 3; copies++)
        at[copies * samples] =
            top > 0 ? ep_nearest_byte(UINT8_MAX * sqrtf(sqrtf(likelihood[copies] / top)))
                    : UINT8_MAX;
}

/* How often each of the four codes occurs. */
void ep_record_count(const uint8_t *record, int64_t samples, int64_t *count);

/* Applies ep_code_of to every entry, in place. */
void ep_codes_from_copies(uint8_t *codes, int64_t bytes);
/* Reads a digit a call: 0, 1, 2, or 9 for missing. Returns -1, or the place of the first other. */
int64_t ep_codes_from_digits(const char *digits, int64_t count, uint8_t *codes);
/* Counts the other allele instead, in place. */
void ep_codes_invert(uint8_t *codes, int64_t bytes);

/* Makes `markers` records from one row of codes per sample. The rows are `stride` bytes apart, and
 * the records come from their columns `first` on. */
void ep_records_from_rows(const uint8_t *rows, int64_t stride, int64_t samples, int64_t first,
                          int64_t markers, uint8_t *records);

#endif
