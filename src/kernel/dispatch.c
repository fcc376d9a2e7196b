#include "base/sizes.h"
#include "kernel/digits.h"

#include <strings.h>

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

enum { AVX512, AVX2, NEON_DOT, NEON, PORTABLE, KERNELS };
static const char *const BEST_FIRST[KERNELS] = {"avx512", "avx2", "neon-dot", "neon", "portable"};

/* NULL if this processor cannot run them. */
static const ep_routines *routines_of(int kernel) {
#if defined(__x86_64__)
#define HAS __builtin_cpu_supports
    bool avx2 = HAS("avx2") && HAS("fma") && HAS("popcnt");
    if (kernel == AVX512 && avx2 && HAS("avx512f") && HAS("avx512bw") && HAS("avx512vl") &&
        HAS("avx512dq") && HAS("avx512vnni"))
        return &ep_routines_avx512;
    if (kernel == AVX2 && avx2)
        return &ep_routines_avx2;
#elif defined(__aarch64__)
    if (kernel == NEON_DOT && getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        return &ep_routines_neon_dot;
    if (kernel == NEON)
        return &ep_routines_neon;
#endif
    return kernel == PORTABLE ? &ep_routines_portable : NULL;
}

int64_t ep_kernel_bytes(int threads) {
    return (int64_t)(sizeof(ep_digit_work) + threads * sizeof(ep_thread_work));
}

int ep_kernel_init(ep_kernel *kernel, const char *name, int threads, ep_pool *pool, ep_error *err) {
    for (int i = 0; i < KERNELS; i++) {
        const ep_routines *routines = routines_of(i);
        if (name ? strcasecmp(name, BEST_FIRST[i]) != 0 : !routines)
            continue;
        if (!routines)
            return ep_fail(err, "--kernel %s: this processor lacks those instructions", name);
        *kernel = (ep_kernel){BEST_FIRST[i], routines, threads,
                              ep_alloc(pool, ep_kernel_bytes(threads), 1)};
        return ep_pool_check(pool, err);
    }
    return ep_wrong_call(err, "--kernel: \"%s\" is not one of avx512|avx2|neon-dot|neon|portable",
                         name);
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

void ep_kernel_round_dosages(const ep_kernel *kernel, const uint64_t *strip, int64_t rows,
                             uint64_t *calls) {
    kernel->routines->round_dosages(strip, rows, rows, calls);
}
