/* The portable products, on the compiler's generic vectors. portable.c includes this once for
 * floats and once for doubles, having defined REAL and NAMED(name).
 *
 * A byte holds the codes of four columns. A x looks it up in a table of the 256 sums that
 * those columns can give, so one vector addition does four multiply-adds a lane. A' x is the
 * transpose: it adds a row's vector to the byte's entry, and then sums the entries by code. */

#define VECTOR NAMED(vector)
#define LANES ((int)(VECTOR_BYTES / sizeof(REAL)))

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), may_alias));

static void NAMED(pack)(ep_dense x, int64_t vectors, void *packed) {
    REAL *to = packed;
    memset(to, 0, vectors * VECTOR_BYTES);
    for (int64_t i = 0; i < x.rows; i++)
#pragma omp simd
        for (int64_t lane = 0; lane < x.columns; lane++)
            to[i * LANES + lane] = (REAL)x.at[i * x.stride + lane];
}

static void NAMED(add)(const void *packed, ep_dense y) {
    const REAL *from = packed;
    for (int64_t i = 0; i < y.rows; i++)
#pragma omp simd
        for (int64_t lane = 0; lane < y.columns; lane++)
            y.at[i * y.stride + lane] += from[i * LANES + lane];
}

/* Turns a batch's bytes into byte offsets into a table. Done here with vector instructions, it
 * saves the inner loops a shift per look-up. */
static inline void NAMED(find_offsets)(const ep_tiles *tiles, int64_t strip, int64_t first,
                                       int64_t count, uint16_t *offsets) {
    uint64_t buffer[EP_BATCH];
    const uint8_t *bytes = (const uint8_t *)ep_fetch_words(tiles->words + strip * tiles->stride,
                                                           tiles->rows + first, count, buffer);
#pragma omp simd
    for (int i = 0; i < EP_BATCH * TABLES; i++)
        offsets[i] = (uint16_t)(bytes[i] * VECTOR_BYTES);
}

static inline VECTOR *NAMED(entry)(VECTOR *tables, const uint16_t *offsets, int64_t table) {
    return (VECTOR *)((char *)(tables + table * TABLE_SIZE) + offsets[table]);
}

/* The 16 sums that two columns can give. */
static inline void NAMED(pair_sums)(const double *values, const VECTOR *x, VECTOR *sums) {
    for (int second = 0; second < EP_CODES; second++) {
        VECTOR term = (REAL)values[EP_CODES + second] * x[1];
#pragma GCC unroll 4
        for (int first = 0; first < EP_CODES; first++)
            sums[second * EP_CODES + first] = (REAL)values[first] * x[0] + term;
    }
}

static inline void NAMED(fill_table)(const double *values, const VECTOR *x, VECTOR *table) {
    VECTOR low[16], high[16];
    NAMED(pair_sums)(values, x, low);
    NAMED(pair_sums)(&values[2L * EP_CODES], x + 2, high);
    for (int h = 0; h < 16; h++)
#pragma GCC unroll 16
        for (int l = 0; l < 16; l++)
            table[16 * h + l] = high[h] + low[l];
}

static void NAMED(matmul)(const ep_tiles *tiles, const void *packed_x, void *packed_y, void *work) {
    const VECTOR *x = packed_x;
    VECTOR *y = packed_y, *tables = work;
    memset(y, 0, tiles->row_count * VECTOR_BYTES);
    for (int64_t strip = 0; strip < ep_strips(tiles->columns); strip++) {
        for (int64_t t = 0, column = strip * EP_STRIP; t < TABLES; t++, column += 4) {
            const double *values = tiles->values + column * EP_CODES;
            NAMED(fill_table)(values, x + column, tables + t * TABLE_SIZE);
        }
        for (int64_t first = 0; first < tiles->row_count; first += EP_BATCH) {
            int64_t count = ep_min(EP_BATCH, tiles->row_count - first);
            uint16_t offsets[EP_BATCH * TABLES];
            NAMED(find_offsets)(tiles, strip, first, count, offsets);
            for (int64_t i = 0; i < count; i++) {
                const uint16_t *at = offsets + i * TABLES;
                VECTOR even = *NAMED(entry)(tables, at, 0), odd = *NAMED(entry)(tables, at, 1);
#pragma GCC unroll 4
                for (int t = 2; t < TABLES; t += 2) {
                    even += *NAMED(entry)(tables, at, t);
                    odd += *NAMED(entry)(tables, at, t + 1);
                }
                y[first + i] += even + odd;
            }
        }
    }
}

/* Two columns' results from the 16 totals of their pairs of codes. */
static inline void NAMED(pair_results)(const double *values, const VECTOR *totals, VECTOR *y) {
    VECTOR first = {0}, second = {0};
#pragma GCC unroll 4
    for (int64_t code = 0; code < EP_CODES; code++) {
        const VECTOR *by_first = totals + code, *by_second = totals + code * EP_CODES;
        first += (REAL)values[code] * (by_first[0] + by_first[4] + by_first[8] + by_first[12]);
        second += (REAL)values[EP_CODES + code] *
                  (by_second[0] + by_second[1] + by_second[2] + by_second[3]);
    }
    y[0] = first;
    y[1] = second;
}

/* Leaves the table zeroed. Half a row at a time, so that the running sums stay in registers. */
static inline void NAMED(empty_table)(const double *values, VECTOR *table, VECTOR *y) {
    VECTOR low[16], high[16];
    for (int half = 0; half < 16; half += 8) {
        VECTOR down[8] = {{0}};
        for (int h = 0; h < 16; h++) {
            VECTOR along = half ? high[h] : (VECTOR){0};
#pragma GCC unroll 8
            for (int l = 0; l < 8; l++) {
                VECTOR total = table[16 * h + half + l];
                table[16 * h + half + l] = (VECTOR){0};
                down[l] += total;
                along += total;
            }
            high[h] = along;
        }
#pragma GCC unroll 8
        for (int l = 0; l < 8; l++)
            low[half + l] = down[l];
    }
    NAMED(pair_results)(values, low, y);
    NAMED(pair_results)(&values[2L * EP_CODES], high, y + 2);
}

static void NAMED(matmul_t)(const ep_tiles *tiles, const void *packed_x, void *packed_y,
                            void *work) {
    const VECTOR *x = packed_x;
    VECTOR *y = packed_y, *tables = work;
    memset(tables, 0, sizeof *tables * TABLES * TABLE_SIZE);
    for (int64_t strip = 0; strip < ep_strips(tiles->columns); strip++) {
        for (int64_t first = 0; first < tiles->row_count; first += EP_BATCH) {
            int64_t count = ep_min(EP_BATCH, tiles->row_count - first);
            uint16_t offsets[EP_BATCH * TABLES];
            NAMED(find_offsets)(tiles, strip, first, count, offsets);
            for (int64_t i = 0; i < count; i++) {
                VECTOR row = x[first + i];
#pragma GCC unroll 8
                for (int t = 0; t < TABLES; t++)
                    *NAMED(entry)(tables, offsets + i * TABLES, t) += row;
            }
        }
        for (int64_t t = 0, column = strip * EP_STRIP; t < TABLES; t++, column += 4) {
            const double *values = tiles->values + column * EP_CODES;
            NAMED(empty_table)(values, tables + t * TABLE_SIZE, y + column);
        }
    }
}

#undef LANES
#undef VECTOR
#undef NAMED
#undef REAL
