/* The probabilities of one BGEN variant in layout 2, once they are decompressed. */
#ifndef EVENPCA_FORMAT_GENOTYPES_BGEN_RECORD_H
#define EVENPCA_FORMAT_GENOTYPES_BGEN_RECORD_H

#include "format/genotypes/records.h"

/* Writes each sample's share of the alleles after the first. Returns false if the bytes are no
 * valid block for that many samples. */
bool ep_bgen_decode(const uint8_t *bytes, int64_t size, int64_t samples, uint8_t *dosages);

#endif
