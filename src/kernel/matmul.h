/* The tasks of A x by digits, and of the round trip. Compiled by each instruction set's file. */
#ifndef EVENPCA_KERNEL_MATMUL_H
#define EVENPCA_KERNEL_MATMUL_H

#include "kernel/matmul_t.h"

/* Sets the dosage at which each column's value is zero, and its weight in the rounding error: the
 * variance that a column with that mean would have. */
static inline void weigh_columns(const split_values *values, int64_t slots, double *mean,
                                 double *weight) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < slots; i++) {
        double root = -values->base[i] / (values->factor[EP_PLANE_DOSAGE][i] + 1e-300);
        double above = root > 0 ? root : 0;
        mean[i] = above < 2 ? above : 2;
        sum += weight[i] = mean[i] * (1 - mean[i] / 2) + 0.02;
    }
    double factor = (double)slots / sum;
#pragma omp simd
    for (int64_t i = 0; i < slots; i++)
        weight[i] *= factor;
}

/* x is by slot, in the work space's first plane. What rounding takes from the dosage plane goes
 * into the total at the mean dosage, so that the error is centred as the values are. */
static inline void round_slots(ep_dense x, const split_values *values, ep_precision precision,
                               bool listed, ep_operand *to, ep_thread_work *work) {
    int64_t slots = x.columns;
    ep_dense scaled = plane_sums(work, 1, x.rows, slots);
    _Alignas(64) double mean[EP_CHUNK], weight[EP_CHUNK];
    weigh_columns(values, slots, mean, weight);
    if (listed)
        put_quads(x, values->factor[EP_PLANE_MISSING], to);
    for (int64_t v = 0; v < x.rows; v++)
        to->total[v] = dot(ep_dense_row(x, v), values->base, slots);
    for (int plane = 0; plane < EP_PLANES; plane++) {
        to->planes[plane].digits = 0;
        if (!values->used[plane])
            continue;
        for (int64_t v = 0; v < x.rows; v++) {
            double *row = ep_dense_row(scaled, v);
#pragma omp simd
            for (int64_t i = 0; i < slots; i++)
                row[i] = values->factor[plane][i] * ep_dense_row(x, v)[i];
            to->total[v] += plane == EP_PLANE_DOSAGE ? dot(row, mean, slots) : 0;
        }
        round_vectors(scaled, weight, precision, &to->planes[plane]);
        for (int64_t v = 0; plane == EP_PLANE_DOSAGE && v < x.rows; v++)
            to->total[v] -= dot(ep_dense_row(scaled, v), mean, slots);
    }
}

static void round_chunk(const ep_digit_sweep *sweep, int64_t column, ep_thread_work *work) {
    ep_tiles chunk = ep_tiles_part(sweep->tiles, 0, 0, column, EP_CHUNK);
    ep_dense x = plane_sums(work, 0, sweep->x.columns, chunk.columns);
    split_values values;
    split(&chunk, sweep->listed, &values);
    for (int64_t j = 0; j < x.columns; j++) {
        const double *from = ep_dense_row(sweep->x, column + ep_min(j, chunk.columns - 1));
        for (int64_t v = 0, slot = ep_slot(j); v < x.rows; v++)
            ep_dense_row(x, v)[slot] = from[v];
    }
    round_slots(x, &values, sweep->precision, sweep->listed,
                &sweep->operands[(column - sweep->first) / EP_CHUNK], work);
}

/* The sums of some rows, in the work space. Their missing calls' sums go by row modulo EP_SPAN. */
typedef struct {
    int64_t row, rows;
    ep_dense sums;    /* a row for each vector */
    ep_quad *missing; /* EP_SPAN for each four vectors */
    double total[EP_WIDTH];
} span_sums;

/* One of the spans that share the work space. */
static inline span_sums start_span(int64_t row, int64_t rows, int64_t width, int64_t number,
                                   ep_thread_work *work) {
    int64_t quads = ep_ceil_div(width, 4) * EP_SPAN;
    span_sums span = {
        row,
        rows,
        ep_dense_of(work->by_row + number * width * EP_SPAN, width, whole_blocks(rows)),
        work->row_missing + number * quads,
        {0}};
    memset(span.sums.at, 0, width * span.sums.columns * sizeof(double));
    memset(span.missing, 0, quads * sizeof *span.missing);
    return span;
}

/* Adds the products of 32 rows of a chunk of codes to `to`, which has a row for each vector. */
static inline void add_call_rows(word_block words, int64_t strips, const ep_operand *chunk,
                                 listed_work *meanwhile, ep_dense to, ep_thread_work *work) {
    for (int plane = 0; plane < EP_PLANES; plane++) {
        const ep_digits *x = &chunk->planes[plane];
        if (x->digits == 0)
            continue;
        sum_rows(words, strips, &NIBBLE_TABLES[plane], x, meanwhile, work->sums[0]);
        add_sums(work->sums[0], x, to);
    }
}

static inline void matmul_chunk(const ep_digit_sweep *sweep, int64_t column,
                                const ep_operand *chunk, span_sums *span, ep_thread_work *work) {
    ep_tiles part = ep_tiles_part(sweep->tiles, span->row, span->rows, column, EP_CHUNK);
    word_block words =
        part.dosages ? (word_block){0} : fetch_part(sweep->tiles, &part, work->words);
    int64_t strips = ep_strips(part.columns), blocks = ep_strips(span->rows);
    /* Each strip's listed calls go along with an equal share of the rows. */
    for (int64_t strip = 0, i = 0; strip < strips; strip++) {
        int64_t slot = strip * EP_STRIP;
        listed_work first = listed_in(sweep, column + slot, span->row, span->rows,
                                      chunk->at_missing[0] + slot, span->missing);
        listed_work all = first;
        prefetch_listed(sweep, column + slot, span->row, span->rows);
        for (; i < blocks * (strip + 1) / strips * EP_STRIP; i += EP_STRIP) {
            ep_dense to = ep_dense_columns(span->sums, i, EP_STRIP);
            if (part.dosages)
                add_dosage_rows(sweep->tiles, ep_tiles_part(&part, i, EP_STRIP, 0, EP_CHUNK), chunk,
                                to, work);
            else
                add_call_rows((word_block){words.at + i, words.stride}, strips, chunk, &first, to,
                              work);
        }
        finish_listed(first, true);
        for (int64_t quad = 1; 4 * quad < span->sums.rows; quad++)
            finish_listed((listed_work){all.at, all.end, chunk->at_missing[quad] + slot,
                                        span->missing + quad * EP_SPAN},
                          true);
    }
    for (int64_t v = 0; v < span->sums.rows; v++)
        span->total[v] += chunk->total[v];
}

static inline void add_span(const span_sums *span, ep_dense y) {
    for (int64_t i = 0, row = span->row; i < span->rows; i++, row++)
        for (int64_t v = 0; v < y.columns; v++)
            ep_dense_row(y, row)[v] += ep_dense_row(span->sums, v)[i] + span->total[v] +
                                       span->missing[v / 4 * EP_SPAN + row % EP_SPAN][v % 4];
}

static void matmul_rows(const ep_digit_sweep *sweep, int64_t row, int64_t rows,
                        ep_thread_work *work) {
    span_sums span = start_span(row, rows, sweep->x.columns, 0, work);
    for (int64_t column = sweep->first; column < sweep->end; column += EP_CHUNK)
        matmul_chunk(sweep, column, &sweep->operands[(column - sweep->first) / EP_CHUNK], &span,
                     work);
    add_span(&span, sweep->y);
}

static void round_trip(const ep_digit_sweep *sweep, ep_precision back, int64_t column, int64_t end,
                       ep_dense y, ep_thread_work *work) {
    span_sums span[EP_TRIP_ROWS / EP_SPAN];
    int64_t spans = ep_ceil_div(y.rows, EP_SPAN);
    for (int64_t s = 0; s < spans; s++)
        span[s] =
            start_span(s * EP_SPAN, ep_min(EP_SPAN, y.rows - s * EP_SPAN), y.columns, s, work);
    for (; column < end; column += EP_CHUNK) {
        split_values values;
        ep_dense image = sum_chunk(sweep, column, &values, work);
        round_slots(image, &values, back, sweep->listed, &work->chunk, work);
        for (int64_t s = 0; s < spans; s++)
            matmul_chunk(sweep, column, &work->chunk, &span[s], work);
    }
    memset(y.at, 0, y.rows * y.columns * sizeof *y.at);
    for (int64_t s = 0; s < spans; s++)
        add_span(&span[s], y);
}

static const ep_digit_tasks DIGIT_TASKS = {round_band, matmul_t_chunk, round_chunk, matmul_rows,
                                           round_trip};

#endif
