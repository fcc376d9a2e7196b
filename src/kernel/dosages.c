#include "kernel/dosages.h"

void ep_widen_calls(const uint64_t *calls, int64_t rows, uint64_t *quarters) {
    const uint64_t lowest = 0x0101010101010101;
    for (int quarter = 0; quarter < EP_QUARTERS; quarter++)
#pragma omp simd
        for (int64_t i = 0; i < rows; i++) {
            uint64_t low = calls[i] >> 2 * quarter & lowest;
            uint64_t high = calls[i] >> (2 * quarter + 1) & lowest;
            quarters[quarter * rows + i] =
                (high & ~low) * EP_BYTE_ONE + (high ^ lowest) * 2 * EP_BYTE_ONE + (low & ~high);
        }
}
