/* What the tasks of the products by digits share. An instruction set's file defines the three
 * routines declared first. */
#ifndef EVENPCA_KERNEL_SWEEPS_H
#define EVENPCA_KERNEL_SWEEPS_H

#include "kernel/listed.h"
#include "kernel/rounding.h"

/* Words that may be read in whole blocks of 32 rows. */
typedef struct {
    const uint64_t *at;
    int64_t stride;
} word_block;

/* For each nibble, a plane's value at its first and at its second code. */
typedef struct {
    _Alignas(16) int8_t code[2][16];
} nibble_table;

#define BY_NIBBLE(a, b, c, d)                                                                      \
    {                                                                                              \
        {                                                                                          \
            {a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d}, {                                    \
                a, a, a, a, b, b, b, b, c, c, c, c, d, d, d, d                                     \
            }                                                                                      \
        }                                                                                          \
    }
static const nibble_table NIBBLE_TABLES[EP_PLANES] = {BY_NIBBLE(2, 0, 1, 0), BY_NIBBLE(0, 1, 0, 0),
                                                      BY_NIBBLE(0, 0, 1, 0)};

/* Sets 32 sums for each line: those of 32 rows over that many strips. It may do any part of the
 * listed work `meanwhile`, and so may sum_columns. */
static void sum_rows(word_block words, int64_t strips, const nibble_table *table,
                     const ep_digits *x, listed_work *meanwhile, int32_t *sums);
/* Splits the words of whole blocks of rows into low and high nibbles, four rows side by side. */
static void interleave_rows(const uint64_t *words, int64_t rows, ep_thread_work *work);
/* Sets 32 sums for each line, by slot, over those rows, while it fetches as many words `ahead`. */
static void sum_columns(ep_thread_work *work, int64_t rows, const nibble_table *table,
                        const ep_digits *x, const uint64_t *ahead, listed_work *meanwhile);

static inline int64_t whole_blocks(int64_t items) {
    return ep_strips(items) * EP_STRIP;
}

/* In place if the part's rows lie together, and its last block stays within all the tiles. */
static inline word_block fetch_part(const ep_tiles *all, const ep_tiles *part, uint64_t *buffer) {
    int64_t strips = ep_strips(part->columns), rows = part->row_count;
    int64_t before = part->words - all->words + (strips - 1) * part->stride + part->rows[0];
    if (part->rows[rows - 1] - part->rows[0] == rows - 1 &&
        before + whole_blocks(rows) <= ep_strips(all->columns) * all->stride)
        return (word_block){part->words + part->rows[0], part->stride};
    for (int64_t strip = 0; strip < strips; strip++)
        for (int64_t i = 0; i < rows; i++)
            buffer[strip * whole_blocks(rows) + i] =
                part->words[strip * part->stride + part->rows[i]];
    return (word_block){buffer, whole_blocks(rows)};
}

/* Fills quads from the rows of a matrix, each column times its factor. */
static inline void put_quads(ep_dense vectors, const double *factor, ep_operand *to) {
    for (int64_t v = 0; v < vectors.rows; v += 4) {
        const double *from[4];
        for (int lane = 0; lane < 4; lane++)
            from[lane] = ep_dense_row(vectors, ep_min(v + lane, vectors.rows - 1));
        float *quads = (float *)to->at_missing[v / 4];
#pragma omp simd
        for (int64_t i = 0; i < vectors.columns; i++) {
            quads[4 * i] = (float)(factor[i] * from[0][i]);
            quads[4 * i + 1] = (float)(factor[i] * from[1][i]);
            quads[4 * i + 2] = (float)(factor[i] * from[2][i]);
            quads[4 * i + 3] = (float)(factor[i] * from[3][i]);
        }
    }
}

static inline double dot(const double *a, const double *b, int64_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Room for a chunk's numbers by slot, a row for each vector. */
static inline ep_dense plane_sums(ep_thread_work *work, int plane, int64_t width, int64_t columns) {
    ep_dense all = ep_dense_of(work->by_slot[plane], width, EP_CHUNK);
    return ep_dense_columns(all, 0, whole_blocks(columns));
}

#endif
