/* Errors. A function that can fail returns zero on success; otherwise it has filled an ep_error.
 * Steps therefore chain with ||. A function marked "collective" is called by every rank of its
 * grid, and fails on all of them or on none. */
#ifndef EVENPCA_BASE_ERROR_H
#define EVENPCA_BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EP_CHECKED __attribute__((warn_unused_result))
#define EP_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
/* Calls free_function(&variable) when the variable leaves scope. */
#define EP_CLEANUP(free_function) __attribute__((cleanup(free_function)))

/* The values are the program's exit statuses. */
typedef enum { EP_OK = 0, EP_FAILED = 1, EP_WRONG_CALL = 2, EP_CANCELLED = 130 } ep_status;

typedef struct {
    ep_status status;
    char message[2048]; /* the file, the place, the cause and what to do */
} ep_error;

void ep_error_set(ep_error *err, ep_status status, const char *format, ...) EP_PRINTF(3);
/* Adds to the end of the message, as far as it fits. */
void ep_error_add(ep_error *err, const char *format, ...) EP_PRINTF(2);

/* Macros, so that static analysis sees that `return ep_fail(...)` is never a success. */
#define ep_fail(err, ...) (ep_error_set(err, EP_FAILED, __VA_ARGS__), 1)
#define ep_wrong_call(err, ...) (ep_error_set(err, EP_WRONG_CALL, __VA_ARGS__), 1)

#endif
