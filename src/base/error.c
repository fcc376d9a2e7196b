#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ep_error_set(ep_error *err, ep_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->status = status;
}

void ep_error_add(ep_error *err, const char *format, ...) {
    size_t used = strlen(err->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, arguments);
    va_end(arguments);
}
