/* From doubles to digits and back. Compiled by each instruction set's file, for its vectors. */
#ifndef EVENPCA_KERNEL_ROUNDING_H
#define EVENPCA_KERNEL_ROUNDING_H

#include "kernel/digits.h"

#include <math.h>

/* A chunk's values as base + sum of factor x plane, by slot, and zero past its last column. */
typedef struct {
    _Alignas(64) double base[EP_CHUNK], factor[EP_PLANES][EP_CHUNK];
    bool used[EP_PLANES];
} split_values;

/* Missing calls that are listed need no plane. */
static inline void split(const ep_tiles *chunk, bool listed, split_values *to) {
    bool dosage = false, missing = false, middle = false;
    double at_missing = chunk->dosages ? (double)EP_BYTE_MISSING / EP_BYTE_ONE : 0;
    for (int64_t j = 0; j < ep_strips(chunk->columns) * EP_STRIP; j++) {
        static const double absent[EP_CODES];
        const double *value = j < chunk->columns ? chunk->values + j * EP_CODES : absent;
        double slope = (value[0] - value[3]) / 2, off_line = value[2] - value[3] - slope;
        bool curved = fabs(off_line) > 4e-15 * fabs(slope);
        int64_t slot = ep_slot(j);
        to->base[slot] = value[3];
        to->factor[EP_PLANE_DOSAGE][slot] = slope;
        to->factor[EP_PLANE_MISSING][slot] = value[1] - value[3] - slope * at_missing;
        to->factor[EP_PLANE_MIDDLE][slot] = curved ? off_line : 0;
        dosage |= slope != 0;
        missing |= to->factor[EP_PLANE_MISSING][slot] != 0;
        middle |= curved;
    }
    to->used[EP_PLANE_DOSAGE] = dosage;
    to->used[EP_PLANE_MISSING] = missing && !listed;
    to->used[EP_PLANE_MIDDLE] = middle;
}

/* The digits that keep a vector's rounding within the precision, and its largest size. Each item
 * counts by its weight, which has a mean of 1. */
static inline int digits_for(const double *vector, const double *weight, int64_t items,
                             ep_precision precision, double *largest) {
    double most = 0, squares = 0;
#pragma omp simd reduction(max : most) reduction(+ : squares)
    for (int64_t i = 0; i < items; i++) {
        double size = fabs(vector[i]);
        most = size > most ? size : most;
        squares += weight[i] * size * size;
    }
    *largest = most;
    double allowed = precision * sqrt(12 * squares / (double)items), step = most / 127;
    int digits = most > 0;
    for (; digits < EP_MOST_DIGITS && step > allowed; digits++)
        step /= 256;
    return digits;
}

/* Adding the shift leaves a number's nearest integer in the low bytes of the sum, each byte 128
 * above its signed digit. The vector is left rounded. */
static inline void write_digits(double *vector, int64_t items, int64_t index, ep_digits *to) {
    const double shift = 0x1.8p52 + 0x808080808080, step = to->step[index];
    const double per_step = step > 0 ? 1 / step : 0;
    int8_t *line = to->bytes + index * to->digits * EP_STRIP;
    for (int64_t first = 0; first < items;
         first += EP_STRIP, line += (int64_t)to->lines * EP_STRIP) {
        _Alignas(64) union {
            double real[EP_STRIP];
            uint64_t bits[EP_STRIP];
        } sum;
#pragma omp simd
        for (int i = 0; i < EP_STRIP; i++) {
            sum.real[i] = vector[first + i] * per_step + shift;
            vector[first + i] = (sum.real[i] - shift) * step;
        }
        for (int64_t digit = 0; digit < to->digits; digit++)
#pragma omp simd
            for (int i = 0; i < EP_STRIP; i++)
                line[digit * EP_STRIP + i] = (int8_t)((sum.bits[i] >> 8 * digit) ^ 0x80);
    }
}

/* The vectors are the rows of a matrix, in whole blocks of 32 items, and are left rounded. The
 * lines that pad them hold anything, as their sums are never read. */
static inline void round_vectors(ep_dense vectors, const double *weight, ep_precision precision,
                                 ep_digits *to) {
    to->digits = 0;
    for (int64_t v = 0; v < vectors.rows; v++) {
        int digits =
            digits_for(ep_dense_row(vectors, v), weight, vectors.columns, precision, &to->step[v]);
        to->digits = digits > to->digits ? digits : to->digits;
    }
    to->lines = (int)ep_ceil_div(vectors.rows * to->digits, 4) * 4;
    for (int64_t v = 0; to->digits > 0 && v < vectors.rows; v++) {
        to->step[v] /= (double)(127L << 8 * (to->digits - 1));
        /* Its inverse must not overflow. */
        to->step[v] = to->step[v] > 1e-300 ? to->step[v] : 0;
        write_digits(ep_dense_row(vectors, v), vectors.columns, v, to);
    }
}

/* Adds the lines' sums for a block of 32 results to the rows of `to`, one for each vector. */
static inline void add_sums(const int32_t *sums, const ep_digits *of, ep_dense to) {
    for (int64_t v = 0; v < to.rows; v++) {
        double *result = ep_dense_row(to, v), unit = of->step[v];
        int digit = 0;
        for (; digit + 2 <= of->digits; digit += 2, sums += 2L * EP_STRIP, unit *= 65536)
#pragma omp simd
            for (int i = 0; i < EP_STRIP; i++)
                result[i] += unit * (sums[i] + 256 * sums[EP_STRIP + i]);
        if (digit == of->digits)
            continue;
#pragma omp simd
        for (int i = 0; i < EP_STRIP; i++)
            result[i] += unit * sums[i];
        sums += EP_STRIP;
    }
}

#endif
