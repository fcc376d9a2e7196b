/* The input is a record's type, three bytes of sample count, and its tracks. This reaches
 * counts for which a whole fileset would be too long. */
#include "files.h"
#include "format/genotypes/pgen_record.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER = 4, MOST_SAMPLES = 1 << 17 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER)
        return 0;
    int64_t samples = 1 + (int64_t)ep_little_endian(data + 1, 3) % MOST_SAMPLES;
    /* A pool would pad the record, and hide a write just past its end. */
    uint8_t *record = calloc(ep_record_size(samples), 1);
    uint8_t *dosages = calloc(samples, 1);
    int64_t left = (int64_t)size - HEADER;
    int64_t used = record ? ep_pgen_decode(data[0] & 7, data + HEADER, left, samples, record) : -1;
    if (used >= 0 && dosages && data[0] & EP_PGEN_DOSAGES) {
        ep_records_widen(memcpy(dosages, record, ep_record_size(samples)), 1, samples);
        ep_pgen_decode_dosages(data[0], data + HEADER + used, left - used, samples, dosages);
    }
    free(dosages);
    free(record);
    return 0;
}
