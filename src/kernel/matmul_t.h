/* The tasks of A' x by digits. Compiled by each instruction set's file. */
#ifndef EVENPCA_KERNEL_MATMUL_T_H
#define EVENPCA_KERNEL_MATMUL_T_H

#include "kernel/layers.h"

static void round_band(const ep_digit_sweep *sweep, int64_t row, ep_thread_work *work) {
    ep_operand *band = &sweep->operands[(row - sweep->first) / EP_BAND];
    int64_t rows = ep_min(EP_BAND, sweep->end - row), width = sweep->x.columns;
    ep_dense vectors = ep_dense_of(work->by_row, width, whole_blocks(rows));
    double ones[EP_BAND];
    for (int64_t i = 0; i < vectors.columns; i++) {
        ones[i] = 1;
        for (int64_t v = 0; v < width; v++)
            ep_dense_row(vectors, v)[i] = i < rows ? ep_dense_row(sweep->x, row + i)[v] : 0;
    }
    round_vectors(vectors, ones, sweep->precision, band->planes);
    for (int64_t v = 0; v < width; v++)
        band->total[v] = dot(ep_dense_row(vectors, v), ones, vectors.columns);
    if (sweep->listed)
        put_quads(vectors, ones, band);
}

/* Adds the products of a band of one strip of codes to the planes' sums, from that slot on. */
static inline void add_call_columns(const uint64_t *strip, int64_t rows, int64_t slot,
                                    const ep_digits *x, int64_t width, const bool *used,
                                    const uint64_t *ahead, listed_work *meanwhile,
                                    ep_thread_work *work) {
    interleave_rows(strip, rows, work);
    for (int plane = 0; plane < EP_PLANES; plane++) {
        if (!used[plane])
            continue;
        sum_columns(work, rows, &NIBBLE_TABLES[plane], x, ahead, meanwhile);
        add_sums(work->sums[0], x,
                 ep_dense_columns(plane_sums(work, plane, width, EP_CHUNK), slot, EP_STRIP));
    }
}

static inline void matmul_t_band(const ep_digit_sweep *sweep, int64_t column, int64_t row,
                                 const split_values *values, ep_thread_work *work) {
    const ep_operand *band = &sweep->operands[(row - sweep->first) / EP_BAND];
    ep_tiles part = ep_tiles_part(sweep->tiles, row, EP_BAND, column, EP_CHUNK);
    word_block words = part.dosages ? (word_block){part.words, part.stride}
                                    : fetch_part(sweep->tiles, &part, work->words);
    int64_t rows = whole_blocks(part.row_count), width = sweep->x.columns;
    bool last = row + EP_BAND >= sweep->end;
    const uint64_t *next_band =
        last ? words.at - row + EP_CHUNK / EP_STRIP * words.stride : words.at + EP_BAND;
    for (int64_t slot = 0; slot < part.columns; slot += EP_STRIP) {
        const uint64_t *strip = words.at + slot / EP_STRIP * words.stride;
        const uint64_t *ahead = slot + EP_STRIP < part.columns ? strip + words.stride : next_band;
        listed_work first = listed_in(sweep, column + slot, row, part.row_count,
                                      band->at_missing[0], work->slot_missing[0] + slot);
        listed_work all = first;
        prefetch_listed(sweep, column + slot, row, part.row_count);
        if (part.dosages)
            add_dosage_columns(sweep, ep_tiles_part(&part, 0, EP_BAND, slot, EP_STRIP), slot,
                               band->planes, values->used, work);
        else
            add_call_columns(strip, rows, slot, band->planes, width, values->used, ahead, &first,
                             work);
        finish_listed(first, false);
        for (int64_t quad = 1; 4 * quad < width; quad++)
            finish_listed((listed_work){all.at, all.end, band->at_missing[quad],
                                        work->slot_missing[quad] + slot},
                          false);
    }
}

/* Splits a chunk's values, and returns its part of A' x over the sweep's rows, by slot. */
static inline ep_dense sum_chunk(const ep_digit_sweep *sweep, int64_t column, split_values *values,
                                 ep_thread_work *work) {
    ep_tiles chunk = ep_tiles_part(sweep->tiles, 0, 0, column, EP_CHUNK);
    int64_t width = sweep->x.columns;
    split(&chunk, sweep->listed, values);
    for (int plane = 0; plane < EP_PLANES; plane++)
        if (plane == 0 || values->used[plane])
            memset(work->by_slot[plane], 0, width * EP_CHUNK * sizeof(double));
    memset(work->slot_missing, 0, ep_ceil_div(width, 4) * sizeof *work->slot_missing);
    double total[EP_WIDTH] = {0};
    for (int64_t row = sweep->first; row < sweep->end; row += EP_BAND) {
        matmul_t_band(sweep, column, row, values, work);
        for (int64_t v = 0; v < width; v++)
            total[v] += sweep->operands[(row - sweep->first) / EP_BAND].total[v];
    }

    ep_dense results = plane_sums(work, 0, width, chunk.columns);
    for (int64_t v = 0; v < width; v++) {
        double *result = ep_dense_row(results, v);
        const float *at_missing = (const float *)work->slot_missing[v / 4] + v % 4;
#pragma omp simd
        for (int64_t i = 0; i < results.columns; i++)
            result[i] = values->base[i] * total[v] + values->factor[0][i] * result[i] +
                        values->factor[EP_PLANE_MISSING][i] * at_missing[4 * i];
        for (int plane = 1; plane < EP_PLANES; plane++) {
            const double *sums = work->by_slot[plane] + v * EP_CHUNK;
#pragma omp simd
            for (int64_t i = 0; i < (values->used[plane] ? results.columns : 0); i++)
                result[i] += values->factor[plane][i] * sums[i];
        }
    }
    return results;
}

static void matmul_t_chunk(const ep_digit_sweep *sweep, int64_t column, ep_thread_work *work) {
    split_values values;
    ep_dense sums = sum_chunk(sweep, column, &values, work);
    for (int64_t j = 0; j < ep_min(EP_CHUNK, sweep->y.rows - column); j++)
        for (int64_t v = 0, slot = ep_slot(j); v < sums.rows; v++)
            ep_dense_row(sweep->y, column + j)[v] += ep_dense_row(sums, v)[slot];
}

#endif
