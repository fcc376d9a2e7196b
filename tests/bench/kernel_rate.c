/* Prints each instruction set's rate on one core, beside that of a loop of nothing but its
 * multiply-add instructions. */
#include "base/log.h"
#include "base/random.h"
#include "base/sizes.h"
#include "kernel/kernel.h"

#include <math.h>

/* 256 MiB of calls, so that they come from memory. At this precision the vectors take two digits.
 */
enum { ROWS = 16384, COLUMNS = 65536, VECTORS = 8, DIGITS = 2, TRIES = 5, LOOPS = 20000000 };
static const ep_precision PRECISION = 6e-5;

#ifdef __x86_64__
#define CLOBBERS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9"

/* Both return the multiply-adds that they did. */
static double avx512_loop(void) {
    for (int i = 0; i < LOOPS; i++)
        __asm__ volatile(
            ".irp r,0,1,2,3,4,5,6,7,8,9\n vpdpbusd %%zmm14, %%zmm15, %%zmm\\r\n.endr" ::
                : CLOBBERS);
    __asm__ volatile("vzeroupper");
    return 10.0 * 64 * LOOPS;
}

static double avx2_loop(void) {
    for (int i = 0; i < LOOPS; i++)
        __asm__ volatile(".irp r,1,2,3,4,5,6,7,8,9\n vpmaddubsw %%ymm14, %%ymm15, %%ymm0\n"
                         "vpaddw %%ymm0, %%ymm\\r, %%ymm\\r\n.endr" ::
                             : CLOBBERS);
    __asm__ volatile("vzeroupper");
    return 9.0 * 32 * LOOPS;
}

static double peak_rate(double (*loop)(void)) {
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        double started = ep_now(), done = loop();
        best = fmax(best, done / (ep_now() - started));
    }
    return best;
}

/* No call is missing, and every column's values are evenly spaced. */
static ep_tiles random_tiles(ep_pool *pool) {
    ep_random random = {1};
    int64_t count = (int64_t)ROWS * ep_strips(COLUMNS);
    uint64_t *words = ep_alloc(pool, count, sizeof *words);
    int32_t *rows = ep_alloc(pool, ROWS, sizeof *rows);
    double *values = ep_alloc(pool, (int64_t)COLUMNS * EP_CODES, sizeof *values);
    if (!words || !rows || !values)
        return (ep_tiles){0};
    for (int64_t i = 0; i < count; i++)
        words[i] = ep_random_bits(&random) | 0xaaaaaaaaaaaaaaaa;
    for (int32_t i = 0; i < ROWS; i++)
        rows[i] = i;
    for (int i = 0; i < COLUMNS * EP_CODES; i++)
        values[i] = (double[]){1, -1, 0, -1}[i % EP_CODES];
    return (ep_tiles){words, ROWS, COLUMNS, rows, ROWS, values, {0}, false};
}

static double product_rate(const ep_kernel *kernel, const ep_tiles *tiles, ep_dense x, ep_dense y) {
    ep_random random = {2};
    double best = 0;
    for (int64_t i = 0; i < x.rows * x.columns; i++)
        x.at[i] = ep_random_uniform(&random) - 0.5;
    for (int i = 0; i < TRIES; i++) {
        double started = ep_now();
        ep_kernel_matmul_t(kernel, tiles, PRECISION, x, y);
        ep_kernel_matmul(kernel, tiles, PRECISION, y, x);
        best = fmax(best, 2.0 * ROWS * COLUMNS * VECTORS * DIGITS / (ep_now() - started));
    }
    return best;
}

int main(void) {
    static const struct {
        const char *name;
        double (*loop)(void);
    } sets[] = {{"avx512", avx512_loop}, {"avx2", avx2_loop}};
    EP_SCOPED ep_pool pool = {0};
    ep_error err;
    ep_tiles tiles = random_tiles(&pool);
    ep_dense x = ep_dense_new(&pool, ROWS, VECTORS), y = ep_dense_new(&pool, COLUMNS, VECTORS);
    if (!tiles.words || !x.at || !y.at)
        return 1;
    for (int i = 0; i < EP_COUNT(sets); i++) {
        ep_kernel kernel;
        if (ep_kernel_init(&kernel, sets[i].name, 1, &pool, &err) == 0)
            printf("%s %g %g\n", sets[i].name, product_rate(&kernel, &tiles, x, y),
                   peak_rate(sets[i].loop));
    }
    return 0;
}
#else
int main(void) {
    return 0;
}
#endif
