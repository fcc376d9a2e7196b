#include "base/sizes.h"
#include "kernel/digits.h"

#include <strings.h>

#ifdef __x86_64__
#define HAS(feature) __builtin_cpu_supports(feature)
#define X86(routines) &(routines)
#else
#define HAS(feature) false
#define X86(routines) NULL
#endif

int64_t ep_kernel_bytes(int threads) {
    return (int64_t)(sizeof(ep_digit_work) + threads * sizeof(ep_thread_work));
}

int ep_kernel_init(ep_kernel *kernel, const char *name, int threads, ep_pool *pool, ep_error *err) {
    bool avx2 = HAS("avx2") && HAS("fma") && HAS("popcnt");
    bool avx512 = avx2 && HAS("avx512f") && HAS("avx512bw") && HAS("avx512vl") && HAS("avx512dq") &&
                  HAS("avx512vnni");
    const struct {
        const char *name;
        const ep_routines *routines;
        bool runs;
    } best_first[] = {{"avx512", X86(ep_routines_avx512), avx512},
                      {"avx2", X86(ep_routines_avx2), avx2},
                      {"portable", &ep_routines_portable, true}};

    for (int i = 0; i < EP_COUNT(best_first); i++) {
        if (name ? strcasecmp(name, best_first[i].name) != 0 : !best_first[i].runs)
            continue;
        if (!best_first[i].runs)
            return ep_fail(err, "--kernel %s: this processor lacks those instructions", name);
        *kernel = (ep_kernel){best_first[i].name, best_first[i].routines, threads,
                              ep_alloc(pool, ep_kernel_bytes(threads), 1)};
        return ep_pool_check(pool, err);
    }
    return ep_wrong_call(err, "--kernel: \"%s\" is not one of avx512|avx2|portable", name);
}

void ep_kernel_matmul(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                      ep_dense x, ep_dense y) {
    assert(x.rows == tiles->columns && y.rows == tiles->row_count && x.columns == y.columns);
    kernel->routines->matmul(kernel, tiles, precision, x, y);
}

void ep_kernel_matmul_t(const ep_kernel *kernel, const ep_tiles *tiles, ep_precision precision,
                        ep_dense x, ep_dense y) {
    assert(x.rows == tiles->row_count && y.rows == tiles->columns && x.columns == y.columns);
    kernel->routines->matmul_t(kernel, tiles, precision, x, y);
}

void ep_kernel_transpose(const ep_kernel *kernel, const uint8_t *const *columns, int64_t rows,
                         bool dosages, uint64_t *words) {
    (dosages ? kernel->routines->transpose_bytes : kernel->routines->transpose)(columns, rows,
                                                                                words);
}
