#include "base/memory_inputs.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct ep_memory_input {
    struct ep_memory_input *next;
    const char *name, *path;
    int descriptor;
    const void *array;
};

static _Thread_local const ep_memory_inputs *current;

static int add(ep_memory_inputs *inputs, struct ep_memory_input input, ep_error *err) {
    struct ep_memory_input *kept = ep_alloc(&inputs->pool, 1, sizeof *kept);
    input.next = inputs->first;
    input.name = ep_format(&inputs->pool, "%s", input.name);
    input.path =
        input.array ? input.name : ep_format(&inputs->pool, "/proc/self/fd/%d", input.descriptor);
    if (ep_pool_check(&inputs->pool, err))
        return 1;
    *kept = input;
    inputs->first = kept;
    return 0;
}

int ep_memory_inputs_add_file(ep_memory_inputs *inputs, const char *name, const void *bytes,
                              int64_t size, ep_error *err) {
    int descriptor = memfd_create("evenpca", MFD_CLOEXEC);
    int64_t done = descriptor < 0 ? -1 : 0;
    while (done >= 0 && done < size) {
        ssize_t more = write(descriptor, (const char *)bytes + done, size - done);
        done = more < 0 ? -1 : done + more;
    }
    int failed =
        done < 0
            ? ep_fail(err, "cannot keep %s in memory: %s", name, strerror(errno))
            : add(inputs, (struct ep_memory_input){.name = name, .descriptor = descriptor}, err);
    if (failed && descriptor >= 0)
        close(descriptor);
    return failed;
}

int ep_memory_inputs_add_array(ep_memory_inputs *inputs, const char *name, const void *array,
                               ep_error *err) {
    return add(inputs, (struct ep_memory_input){.name = name, .array = array}, err);
}

void ep_memory_inputs_free(ep_memory_inputs *inputs) {
    for (const struct ep_memory_input *input = inputs->first; input; input = input->next)
        if (!input->array)
            close(input->descriptor);
    ep_pool_free(&inputs->pool);
    inputs->first = NULL;
}

void ep_memory_inputs_use(const ep_memory_inputs *inputs) {
    current = inputs;
}

static const struct ep_memory_input *find(const char *name) {
    const struct ep_memory_input *input = current && name ? current->first : NULL;
    while (input && strcmp(input->name, name) != 0)
        input = input->next;
    return input;
}

const char *ep_path_of(const char *name) {
    const struct ep_memory_input *input = find(name);
    return input ? input->path : name;
}

const void *ep_array_of(const char *name) {
    const struct ep_memory_input *input = find(name);
    return input ? input->array : NULL;
}
