/* Inputs that a caller of the library holds in memory. Each has a name, which stands for a path in
 * options and messages, and which means something only to the thread of that run. */
#ifndef EVENPCA_BASE_MEMORY_INPUTS_H
#define EVENPCA_BASE_MEMORY_INPUTS_H

#include "base/pool.h"

/* Start from {0}. */
typedef struct {
    struct ep_memory_input *first;
    ep_pool pool;
} ep_memory_inputs;

/* Copies the bytes to an anonymous file. A later input of the same name hides an earlier one. */
EP_CHECKED int ep_memory_inputs_add_file(ep_memory_inputs *inputs, const char *name,
                                         const void *bytes, int64_t size, ep_error *err);
/* Borrows the array. */
EP_CHECKED int ep_memory_inputs_add_array(ep_memory_inputs *inputs, const char *name,
                                          const void *array, ep_error *err);
void ep_memory_inputs_free(ep_memory_inputs *inputs);

/* Makes these the thread's inputs. NULL stands for none. */
void ep_memory_inputs_use(const ep_memory_inputs *inputs);
/* The path to open for a name: the name itself, unless it is one of the thread's files. */
const char *ep_path_of(const char *name);
/* The thread's array of that name, or NULL. */
const void *ep_array_of(const char *name);

#endif
