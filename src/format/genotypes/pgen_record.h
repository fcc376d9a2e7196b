/* The calls and dosages of one .pgen record. Both hold REF against all ALT alleles together. */
#ifndef EVENPCA_FORMAT_GENOTYPES_PGEN_RECORD_H
#define EVENPCA_FORMAT_GENOTYPES_PGEN_RECORD_H

#include "format/genotypes/records.h"

/* The low three bits of a record's type. */
typedef enum {
    EP_PGEN_PLAIN = 0,
    EP_PGEN_ONE_BIT = 1,
    EP_PGEN_LD = 2,
    EP_PGEN_LD_INVERTED = 3,
    EP_PGEN_MOSTLY_REF = 4,
    EP_PGEN_RESERVED = 5,
    EP_PGEN_MOSTLY_ALT = 6,
    EP_PGEN_MOSTLY_MISSING = 7
} ep_pgen_encoding;

/* The other bits: which tracks follow the main one. */
enum {
    EP_PGEN_MULTIALLELIC = 0x08,
    EP_PGEN_PHASE = 0x10,
    EP_PGEN_LISTED_DOSAGES = 0x20,
    EP_PGEN_ALL_DOSAGES = 0x40,
    EP_PGEN_DOSAGES = 0x60
};

/* No main track in this encoding is longer. */
int64_t ep_pgen_longest_track(ep_pgen_encoding encoding, int64_t samples);

/* Nor do the tracks up to the end of the dosages take more than this. */
int64_t ep_pgen_longest_record(int64_t samples);

/* Returns the length of the main track, or -1 if the bytes are no valid one. For the two LD
 * encodings, `record` must hold the last record before this one that has another encoding. */
int64_t ep_pgen_decode(ep_pgen_encoding encoding, const uint8_t *bytes, int64_t size,
                       int64_t samples, uint8_t *record);
/* Lays a record's dosages over `dosages`, which holds its calls. The bytes follow the main track.
 * Returns false if they are not valid. */
bool ep_pgen_decode_dosages(int type, const uint8_t *bytes, int64_t size, int64_t samples,
                            uint8_t *dosages);

/* An unsigned little-endian integer of up to 8 bytes. */
static inline uint64_t ep_little_endian(const uint8_t *bytes, int width) {
    uint64_t value = 0;
    for (int b = 0; b < width; b++)
        value |= (uint64_t)bytes[b] << 8 * b;
    return value;
}

#endif
