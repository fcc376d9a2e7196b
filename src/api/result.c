#include "api/parse.h"
#include "api/run.h"
#include "base/sizes.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RECORD "run.json"

int ep_result_add(evenpca_result *result, const char *name, char *bytes, size_t size,
                  ep_error *err) {
    ep_result_output output = {ep_format(&result->pool, "%s", name), bytes, size};
    ep_result_output *outputs =
        ep_grow(&result->pool, result->outputs, result->count + 1, sizeof *outputs);
    result->outputs = outputs ? outputs : result->outputs;
    if (ep_pool_check(&result->pool, err)) {
        free(bytes);
        return 1;
    }
    result->outputs[result->count++] = output;
    return 0;
}

/* The length of the option's name, if the text starts with one of our flags, and otherwise 0. */
static size_t flag_at(const char *text) {
    char name[32];
    size_t length =
        strncmp(text, "--", 2) == 0 ? strspn(text + 2, "abcdefghijklmnopqrstuvwxyz-") : 0;
    snprintf(name, sizeof name, "%.*s", ep_int((int64_t)length), text + (length ? 2 : 0));
    return length > 1 && ep_option_find(name, EP_ALL_COMMANDS) ? length : 0;
}

/* An indented line that starts with the program's name is a command to copy, and stays. */
static void drop_flags(char *text) {
    char *to = text;
    bool is_command = false;
    for (const char *from = text; *from;) {
        if (*from == '\n')
            is_command =
                from[1] == ' ' && strncmp(from + 1 + strspn(from + 1, " "), "evenpca ", 8) == 0;
        size_t length = is_command ? 0 : flag_at(from);
        if (length == 0)
            *to++ = *from++;
        else
            for (from += 2; length > 0; length--, from++)
                *to++ = (char)(*from == '-' ? '_' : *from);
    }
    *to = '\0';
}

void ep_result_drop_flags(evenpca_result *result) {
    static const char *const about_the_program[] = {". See evenpca ", ". Usage: evenpca "};
    for (int i = 0; i < EP_COUNT(about_the_program); i++) {
        char *tail = strstr(result->error.message, about_the_program[i]);
        if (tail)
            *tail = '\0';
    }
    drop_flags(result->error.message);
    if (result->summary)
        drop_flags(result->summary);
}

static int read_output(evenpca_result *result, const char *prefix, const char *name,
                       ep_error *err) {
    const char *path = ep_format(&result->pool, "%s.%s", prefix, name);
    if (ep_pool_check(&result->pool, err))
        return 1;
    struct stat status = {0};
    FILE *stream = fopen(path, "rbe");
    char *bytes =
        stream && fstat(fileno(stream), &status) == 0 ? calloc(1, status.st_size + 1) : NULL;
    size_t size = bytes ? fread(bytes, 1, status.st_size, stream) : 0;
    int cause = bytes && !ferror(stream) ? 0 : errno;
    if (stream)
        fclose(stream);
    if (!cause)
        return ep_result_add(result, name, bytes, size, err);
    free(bytes);
    /* People copy only the files that they need from a cluster. */
    return (cause != ENOENT || result->count == 0) &&
           ep_fail(err, "cannot read %s: %s", path, strerror(cause));
}

/* The record lists the outputs by the prefix that they had then, and itself last. */
static int read_listed(evenpca_result *result, const char *prefix, ep_error *err) {
    json_auto_t *record = json_loadb(result->outputs->bytes, result->outputs->size, 0, NULL);
    const json_t *paths = json_object_get(record, "outputs");
    size_t count = json_array_size(paths);
    const char *own = json_string_value(json_array_get(paths, count - 1));
    if (!own || strlen(own) < strlen(RECORD) ||
        !json_is_string(json_object_get(record, "analysis")))
        return ep_fail(err, "%s." RECORD " is not the record of a run of evenpca", prefix);
    size_t stem = strlen(own) - strlen(RECORD);
    for (size_t i = 0; i + 1 < count; i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        if (path && strncmp(path, own, stem) == 0 && !strchr(path + stem, '/') &&
            read_output(result, prefix, path + stem, err))
            return 1;
    }
    const char *summary = json_string_value(json_object_get(record, "summary"));
    result->summary = summary ? strdup(summary) : NULL;
    return 0;
}

evenpca_result *evenpca_result_read(const char *prefix) {
    evenpca_result *result = calloc(1, sizeof *result);
    prefix = prefix ? prefix : "";
    if (result && !read_output(result, prefix, RECORD, &result->error) &&
        !read_listed(result, prefix, &result->error))
        ep_result_drop_flags(result);
    return result;
}

void evenpca_result_free(evenpca_result *result) {
    if (!result)
        return;
    for (int64_t i = 0; i < result->count; i++)
        free(result->outputs[i].bytes);
    free(result->summary);
    ep_pool_free(&result->pool);
    free(result);
}

evenpca_status evenpca_result_status(const evenpca_result *result) {
    return result ? (evenpca_status)result->error.status : EVENPCA_FAILED;
}

const char *evenpca_result_error(const evenpca_result *result) {
    return result ? result->error.message : "out of memory";
}

const char *evenpca_result_summary(const evenpca_result *result) {
    return result && result->summary ? result->summary : "";
}

const char *evenpca_result_output_name(const evenpca_result *result, int64_t index) {
    return result && index >= 0 && index < result->count ? result->outputs[index].name : NULL;
}

const void *evenpca_result_output(const evenpca_result *result, const char *name, int64_t *size) {
    ep_result_output found = {0};
    for (int64_t i = 0; result && name && i < result->count; i++)
        if (strcmp(result->outputs[i].name, name) == 0)
            found = result->outputs[i];
    if (size)
        *size = (int64_t)found.size;
    return found.bytes;
}
