/* Dosages of one byte, and their passage to and from 2-bit codes. kernel.h gives the layouts. */
#ifndef EVENPCA_KERNEL_DOSAGES_H
#define EVENPCA_KERNEL_DOSAGES_H

#include "kernel/kernel.h"

/* The nearest whole number's code. Halves count as heterozygous, which in a tetraploid they are. */
static inline uint8_t ep_nearest_code(uint8_t byte) {
    enum { LEAST_ONE = EP_BYTE_ONE / 2, LEAST_TWO = 2 * EP_BYTE_ONE - LEAST_ONE + 1 };
    return (uint8_t)(((uint8_t)(byte + 1) <= LEAST_ONE) | (byte < LEAST_TWO) << 1);
}

/* Makes `rows` words of hard calls from quarters that are `stride` words apart. */
static inline void ep_round_dosages(const uint64_t *quarters, int64_t stride, int64_t rows,
                                    uint64_t *calls) {
    const uint8_t *from = (const uint8_t *)quarters;
    uint8_t *to = (uint8_t *)calls;
    int64_t apart = stride * (int64_t)sizeof *quarters;
#pragma omp simd
    for (int64_t i = 0; i < rows * (int64_t)sizeof *calls; i++)
        to[i] = (uint8_t)(ep_nearest_code(from[i]) | ep_nearest_code(from[apart + i]) << 2 |
                          ep_nearest_code(from[2 * apart + i]) << 4 |
                          ep_nearest_code(from[3 * apart + i]) << 6);
}

/* Makes a strip of dosages from a strip of `rows` words of hard calls. */
void ep_widen_calls(const uint64_t *calls, int64_t rows, uint64_t *quarters);

/* The value of a dosage, given its column's value for each code. */
static inline double ep_dosage_value(const double *value, uint8_t byte) {
    double dosage = byte * (1.0 / EP_BYTE_ONE), slope = (value[0] - value[3]) / 2;
    double called = value[3] + dosage * (slope + (2 - dosage) * (value[2] - value[3] - slope));
    return byte == EP_BYTE_MISSING ? value[1] : called;
}

/* A column's byte in a stored row is at 8 times the row. */
static inline const uint8_t *ep_dosage_column(const ep_tiles *tiles, int64_t column) {
    return (const uint8_t *)(tiles->words + column / EP_STRIP * tiles->stride +
                             column % EP_QUARTERS * (tiles->stride / EP_QUARTERS)) +
           column % EP_STRIP / EP_QUARTERS;
}

#endif
