/* What a run changes in the calling process, and must leave as it found it. */
#ifndef EVENPCA_API_HOST_H
#define EVENPCA_API_HOST_H

#include "base/log.h"
#include "base/memory_inputs.h"

#include <locale.h>

typedef struct {
    locale_t locale;
    int threads, dynamic, blas_threads, hts_level;
    ep_listener listener; /* the caller's */
} ep_host;

/* Puts this thread in the C locale. Returns the one to give to ep_locale_leave. */
locale_t ep_locale_enter(void);
void ep_locale_leave(const locale_t *earlier);

/* Returns a listener that calls the given one in the caller's own locale. */
ep_listener ep_host_enter(ep_host *host, ep_listener listener, const ep_memory_inputs *inputs);
void ep_host_leave(const ep_host *host);

#endif
