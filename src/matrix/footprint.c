#include "matrix/footprint.h"

#include "base/sizes.h"
#include "matrix/distribute.h"
#include "matrix/store.h"

static int64_t calls_bytes(ep_matrix_shape shape, ep_rounds rounds) {
    int64_t steps = ep_max(1, ep_ceil_div(ep_strips(rounds.columns), rounds.strips));
    return steps * rounds.strips * ep_max(1, rounds.rows) * ep_strip_depth(shape.dosages) *
           (int64_t)sizeof(uint64_t);
}

int64_t ep_matrix_calls_bytes(ep_matrix_shape shape) {
    return calls_bytes(shape, ep_rounds_of(shape));
}

static int64_t least_bytes(ep_matrix_shape shape, ep_rounds rounds) {
    int64_t slab =
        ep_store_slab_bytes(rounds.rows * ep_strip_depth(shape.dosages), rounds.strips, 0);
    return shape.seekable ? ep_min(slab, calls_bytes(shape, rounds)) : slab;
}

/* While calls are widened, there are two stores. */
int64_t ep_matrix_least_bytes(ep_matrix_shape shape) {
    ep_rounds rounds = ep_rounds_of(shape);
    ep_matrix_shape wide = shape;
    wide.dosages = true;
    return least_bytes(shape, rounds) + (shape.may_widen ? least_bytes(wide, rounds) : 0);
}

/* A row has two numbers, and a word of hard calls if it holds dosages. */
int64_t ep_matrix_held_bytes(ep_matrix_shape shape) {
    ep_rounds rounds = ep_rounds_of(shape);
    int64_t row = sizeof(int64_t) + sizeof(int32_t) + shape.dosages * sizeof(uint64_t);
    return ep_kernel_bytes(shape.threads) + rounds.rows * row +
           rounds.columns * (int64_t)sizeof(int64_t);
}
