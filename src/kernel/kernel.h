/* Products and counts on packed 2-bit codes or 8-bit dosages, threaded with OpenMP.
 *
 * A strip is 32 columns wide and holds one 64-bit word per row, the first column in the low bits.
 * Each column has four values, one per code. Any will do, but products are quickest when those of
 * codes 3, 2 and 0 are evenly spaced and code 1 is rare, as for scaled dosages and missing calls.
 *
 * A strip of dosages is four quarters, one after the other, each of one word per row. Column c is
 * byte c / 4 of quarter c % 4, so a word of codes and its four words of dosages match byte for
 * byte. A dosage's value lies on the parabola through those of codes 3, 2 and 0, which stand for 0,
 * 1 and 2. That is exact for a scaled dosage and for its square. Counts take the nearest hard call.
 *
 * Results do not depend on the number of threads. */
#ifndef EVENPCA_KERNEL_KERNEL_H
#define EVENPCA_KERNEL_KERNEL_H

#include "base/dense.h"
#include "base/pool.h"

enum { EP_STRIP = 32, EP_CODES = 4, EP_QUARTERS = 4 };
/* The bytes for a dosage of 1, and for a missing call. */
enum { EP_BYTE_ONE = 127, EP_BYTE_MISSING = 255 };

/* The words that a strip has for each row. */
static inline int64_t ep_strip_depth(bool dosages) {
    return dosages ? EP_QUARTERS : 1;
}

/* How far a product may move each vector that it multiplies, as a share of that vector's length.
 * Time grows with the digits that this takes. The closest that any product gets is about 1e-14. */
typedef double ep_precision;
#define EP_SINGLE 3e-7
#define EP_DOUBLE 0.0

/* A list of the places that hold code 1, which spares products a second sweep for them. It has a
 * cell for each EP_TILE chosen rows of each strip, strip by strip. */
enum { EP_TILE = 256 };
typedef struct {
    const int64_t *start; /* cell c is places[start[c] .. start[c + 1]) */
    const uint16_t *places;
    /* What it was made from. Tiles that have been narrowed since then ignore it. */
    const uint64_t *words;
    const int32_t *rows;
    int64_t row_count;
} ep_missing_list;

/* Chosen rows of consecutive strips. All borrowed. Columns past the last are homozygous. */
typedef struct {
    const uint64_t *words; /* row r of strip s is words[s * stride + r] */
    int64_t stride;        /* the quarters of dosages are a quarter of this apart */
    int64_t columns;
    const int32_t *rows; /* ascending */
    int64_t row_count;
    const double *values;    /* EP_CODES per column, for whole strips; only products read them */
    ep_missing_list missing; /* optional */
    bool dosages;
} ep_tiles;

static inline int64_t ep_strips(int64_t columns) {
    return (columns + EP_STRIP - 1) / EP_STRIP;
}

/* An instruction set's routines, and the threads' work space. */
typedef struct {
    const char *name;
    const struct ep_routines *routines;
    int threads;
    char *work;
} ep_kernel;

/* What ep_kernel_init allocates. */
int64_t ep_kernel_bytes(int threads);
/* The named instruction set, or the best that this processor has if the name is NULL. */
EP_CHECKED int ep_kernel_init(ep_kernel *kernel, const char *name, int threads, ep_pool *pool,
                              ep_error *err);

/* y += A x, where x has a row for each column of the tiles and y one for each chosen row. */
void ep_kernel_matmul(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                      ep_dense x, ep_dense y);
/* y += A' x */
void ep_kernel_matmul_t(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                        ep_dense x, ep_dense y);

/* y += A A' x in one sweep over the calls, where the kernel has a way for that shape of x. */
bool ep_kernel_has_round_trip(const ep_kernel *kernel, int64_t rows, int64_t width);
void ep_kernel_round_trip(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision there,
                          ep_precision back, ep_dense x, ep_dense y);

/* Sets EP_CODES counts per column, for whole strips: how many chosen rows hold each code. */
void ep_kernel_count_columns(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *counts);
/* Sets two sums per column of dosages, for whole strips: of the called bytes, and of their squares.
 */
void ep_kernel_sum_bytes(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *sums);
/* Adds to two counts per chosen row: its columns with code 1, and those with code 2. */
void ep_kernel_count_rows(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *counts);

/* Sets the number of missing calls in each cell; then, given the cells' starts, lists them. */
void ep_kernel_count_missing(const ep_kernel *kernel, const ep_tiles *tiles, int64_t *counts);
void ep_kernel_list_missing(const ep_kernel *kernel, const ep_tiles *tiles, const int64_t *start,
                            uint16_t *places);

/* Bytes that ep_kernel_transpose may read past the end of a column. */
enum { EP_COLUMN_SLACK = 32 };

/* Makes a strip of `rows` rows from 32 columns, which hold either 4 codes or one dosage in each
 * byte. Not threaded. */
void ep_kernel_transpose(const ep_kernel *kernel, const uint8_t *const *columns, int64_t rows,
                         bool dosages, uint64_t *words);
/* Makes a strip of the nearest hard calls from one of dosages. Not threaded. */
void ep_kernel_round_dosages(const ep_kernel *kernel, const uint64_t *strip, int64_t rows,
                             uint64_t *calls);

#endif
