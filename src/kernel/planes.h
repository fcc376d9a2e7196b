/* Exact counts between pairs of lines of codes, from bit planes.
 *
 * A line is three planes of `blocks` blocks each, with a bit set for every place that holds the
 * value 1, the value 2, or a missing call. Places are in any order, as long as all lines share it.
 */
#ifndef EVENPCA_KERNEL_PLANES_H
#define EVENPCA_KERNEL_PLANES_H

#include "kernel/kernel.h"

enum { EP_BLOCK_WORDS = 8, EP_BLOCK_BITS = 64 * EP_BLOCK_WORDS, EP_LINE_BATCH = 32 };
enum { EP_ONES, EP_TWOS, EP_MISSING, EP_LINE_PLANES };

typedef struct {
    uint64_t *words; /* aligned to 64 bytes */
    int64_t blocks;
} ep_plane_lines;

static inline int64_t ep_line_words(ep_plane_lines lines) {
    return lines.blocks * EP_LINE_PLANES * EP_BLOCK_WORDS;
}

static inline uint64_t *ep_line(ep_plane_lines lines, int64_t line) {
    return lines.words + line * ep_line_words(lines);
}

/* What each of two lines holds where the other has a missing call. */
typedef struct {
    uint32_t ones[2], twos[2], missing;
} ep_hidden_calls;

enum { EP_HIDDEN_COUNTS = sizeof(ep_hidden_calls) / sizeof(uint32_t) };

/* Makes a block of each of a strip's 64 bits from up to EP_BLOCK_BITS of its rows: column c's low
 * bits are block 2c, and its high bits the next. Places left over get code 1. Not threaded. */
void ep_planes_split(const ep_kernel *kernel, const uint64_t *strip, const int32_t *rows,
                     int64_t count, uint64_t *blocks);
/* Sets a line from the planes of its codes' low and high bits. Code 1 is a missing call, code 2 has
 * the value 1, and the value 2 goes to code 3 if `threes` and otherwise to code 0. */
void ep_planes_fill(ep_plane_lines lines, int64_t line, const uint64_t *low, const uint64_t *high,
                    bool threes);

/* Sums of squared differences, with a missing call as 0. `distances` gets a row for each line from
 * `first` to before `end`, with an entry for each of the EP_LINE_BATCH lines from `batch` on. Only
 * the entries for lines after the row's own are valid. */
void ep_planes_distances(const ep_kernel *kernel, ep_plane_lines lines, int64_t first, int64_t end,
                         int64_t batch, uint32_t *distances);
/* Not threaded. */
ep_hidden_calls ep_planes_hidden(const ep_kernel *kernel, ep_plane_lines lines, int64_t a,
                                 int64_t b);

#endif
