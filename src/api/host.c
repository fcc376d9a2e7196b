#include "api/host.h"

#include <htslib/hts_log.h>
#include <omp.h>

/* Weak, so that another BLAS can be linked. */
extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int threads) __attribute__((weak));

locale_t ep_locale_enter(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

void ep_locale_leave(const locale_t *earlier) {
    locale_t ours = uselocale(*earlier);
    if (ours != *earlier)
        freelocale(ours);
}

static void say(void *context, const char *line) {
    const ep_host *host = context;
    locale_t ours = uselocale(host->locale);
    host->listener.say(host->listener.context, line);
    uselocale(ours);
}

static bool wants_to_stop(void *context) {
    const ep_host *host = context;
    locale_t ours = uselocale(host->locale);
    bool stop = host->listener.wants_to_stop(host->listener.context);
    uselocale(ours);
    return stop;
}

ep_listener ep_host_enter(ep_host *host, ep_listener listener, const ep_memory_inputs *inputs) {
    *host = (ep_host){.locale = ep_locale_enter(),
                      .threads = omp_get_max_threads(),
                      .dynamic = omp_get_dynamic(),
                      .blas_threads = openblas_get_num_threads ? openblas_get_num_threads() : 0,
                      .hts_level = hts_get_log_level(),
                      .listener = listener};
    ep_memory_inputs_use(inputs);
    ep_memory_start(INT64_MAX);
    return (ep_listener){listener.say ? say : NULL, listener.wants_to_stop ? wants_to_stop : NULL,
                         host};
}

void ep_host_leave(const ep_host *host) {
    ep_memory_start(INT64_MAX);
    ep_memory_inputs_use(NULL);
    hts_set_log_level(host->hts_level);
    /* A child that is forked while OpenMP's threads wait would hang in its first parallel loop. */
    omp_pause_resource_all(omp_pause_soft);
    if (openblas_set_num_threads)
        openblas_set_num_threads(host->blas_threads);
    omp_set_num_threads(host->threads);
    omp_set_dynamic(host->dynamic);
    ep_locale_leave(&host->locale);
}
