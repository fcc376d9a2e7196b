/* Products by 8-bit integer instructions.
 *
 * A column's values are split into a constant and three planes: dosage, missing call (code 1) and
 * the middle code's distance from the line. The vectors are rounded to as many signed base-256
 * digits as the precision needs, and each digit is multiplied exactly with the planes that are not
 * zero. */
#ifndef EVENPCA_KERNEL_DIGITS_H
#define EVENPCA_KERNEL_DIGITS_H

#include "kernel/routines.h"

typedef enum { EP_PLANE_DOSAGE, EP_PLANE_MISSING, EP_PLANE_MIDDLE, EP_PLANES } ep_plane;

enum {
    EP_WIDTH = 16, /* vectors in one sweep */
    EP_MOST_DIGITS = 6,
    EP_MOST_LINES = EP_WIDTH * EP_MOST_DIGITS,
    EP_CHUNK = 16 * EP_STRIP, /* columns that are rounded to one step */
    EP_BAND = 4 * EP_TILE,    /* rows that are */
    EP_WINDOW = 16            /* chunks or bands that are ready at a time */
};

/* A line is one digit of one vector, lowest first. Bytes go by blocks of 32 items, then by line. */
typedef struct {
    int digits, lines; /* lines are padded to a multiple of 4 */
    double step[EP_WIDTH];
    _Alignas(64) int8_t bytes[EP_MOST_LINES * EP_BAND];
} ep_digits;

/* Listed missing calls are added in floats, four vectors at a time. A row or column that is all
 * missing calls may so be off by 1e-5 of their sum. */
typedef float ep_quad __attribute__((vector_size(16), may_alias));

/* A band of x for A' x, or a chunk of it for A x. */
typedef struct {
    ep_digits planes[EP_PLANES]; /* a band's digits serve every plane, and are the first */
    double total[EP_WIDTH];      /* a band's sum, or what a chunk adds to every row */
    ep_quad at_missing[EP_WIDTH / 4][EP_BAND];
} ep_operand;

typedef struct {
    _Alignas(64) double by_row[EP_WIDTH * EP_SPAN], by_slot[EP_PLANES][EP_WIDTH * EP_CHUNK];
    ep_quad row_missing[EP_WIDTH / 4 * EP_SPAN], slot_missing[EP_WIDTH / 4][EP_CHUNK];
    ep_operand chunk;
    uint64_t words[EP_CHUNK / EP_STRIP * EP_SPAN], layer[EP_QUARTERS * EP_BAND];
    uint8_t interleaved[2][EP_BAND * sizeof(uint64_t)];
    int32_t sums[EP_MOST_LINES][EP_STRIP];
} ep_thread_work;

/* A round trip suits rows so few that a chunk stays in the cache. Its numbers by row, for all of
 * them, must fit a thread's work space. */
enum { EP_TRIP_ROWS = 4 * EP_SPAN, EP_TRIP_WIDTH = EP_WIDTH / 4, EP_TRIP_PARTS = 24 };

typedef struct {
    union {
        ep_operand operands[EP_WINDOW];
        struct {
            ep_operand bands[EP_TRIP_ROWS / EP_BAND];
            double parts[EP_TRIP_PARTS * EP_TRIP_ROWS * EP_TRIP_WIDTH];
        };
    };
    ep_thread_work threads[];
} ep_digit_work;

/* One window of one sweep. Operand 0 begins at row or column `first` of x. */
typedef struct {
    const ep_tiles *tiles;
    ep_precision precision;
    bool listed; /* missing calls come from the tiles' list */
    ep_dense x, y;
    int64_t first, end;
    ep_operand *operands;
} ep_digit_sweep;

typedef struct ep_digit_tasks {
    void (*round_band)(const ep_digit_sweep *sweep, int64_t row, ep_thread_work *work);
    void (*matmul_t_chunk)(const ep_digit_sweep *sweep, int64_t column, ep_thread_work *work);
    void (*round_chunk)(const ep_digit_sweep *sweep, int64_t column, ep_thread_work *work);
    /* From a multiple of EP_TILE, and no more than EP_SPAN. */
    void (*matmul_rows)(const ep_digit_sweep *sweep, int64_t row, int64_t rows,
                        ep_thread_work *work);
    /* Multiplies the bands with these columns, and the sums with them again. Sets y. */
    void (*round_trip)(const ep_digit_sweep *sweep, ep_precision back, int64_t column, int64_t end,
                       ep_dense y, ep_thread_work *work);
} ep_digit_tasks;

ep_product_routine ep_digits_matmul, ep_digits_matmul_t;

#endif
