/* What a caller gives in memory, as the files and arrays that a session then finds by name. */
#ifndef EVENPCA_API_GIVEN_H
#define EVENPCA_API_GIVEN_H

#include "api/options.h"
#include "base/memory_inputs.h"
#include "format/input.h"

/* Start from {0}. */
typedef struct {
    ep_memory_inputs inputs;
    struct ep_sample_values *waiting; /* for the samples' names */
    ep_pool pool;
} ep_given;

/* These set *text to what the option must be set to. */
EP_CHECKED int ep_given_list(ep_given *given, const ep_option *option, const char *const *items,
                             int64_t count, const char **text, ep_error *err);
EP_CHECKED int ep_given_pairs(ep_given *given, const ep_option *option, const char *const *keys,
                              const char *const *values, int64_t count, const char **text,
                              ep_error *err);
/* Makes the tables of the lists that have an item for each of these samples. */
EP_CHECKED int ep_given_name_samples(ep_given *given, const ep_samples *samples, ep_error *err);
void ep_given_free(ep_given *given);

#endif
