#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int cannot_write(const char *path, int cause, ep_error *err) {
    return ep_fail(err, "%s: cannot write it: %s", path, strerror(cause));
}

static int check_name(const char *path, ep_error *err) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT ? 0 : cannot_write(path, errno, err);
    if (!S_ISREG(status.st_mode))
        return ep_fail(err, "%s: cannot write it: it exists and is not a file", path);
    return access(path, W_OK) == 0 ? 0 : cannot_write(path, errno, err);
}

int ep_output_init(ep_output *output, const char *prefix, const char *const *suffixes,
                   ep_error *err) {
    output->prefix = prefix;
    const char *slash = strrchr(prefix, '/'), *name = slash ? slash + 1 : prefix;
    if (name[strspn(name, ".")] == '\0')
        return ep_wrong_call(err,
                             "--out %s is a folder. Add the start of the files' names, as in "
                             "--out results/run1",
                             prefix);
    EP_CLEANUP(ep_output_free) ep_output trial = {.prefix = prefix};
    for (; *suffixes; suffixes++) {
        FILE *stream;
        if (ep_output_open(&trial, *suffixes, &stream, err) ||
            check_name(trial.files[trial.count - 1].path, err)) {
            ep_error_add(err, ". Choose another --out");
            return 1;
        }
    }
    return 0;
}

int ep_output_spare(const ep_output *output, const char *const *suffixes, const char *input,
                    ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    struct stat source, target;
    for (; !output->in_memory && *suffixes && stat(input, &source) == 0; suffixes++) {
        const char *path = ep_format(&scratch, "%s%s", output->prefix, *suffixes);
        if (path && stat(path, &target) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino)
            return ep_wrong_call(err,
                                 "the output %s would replace an input of this run. Choose "
                                 "another --out",
                                 path);
    }
    return ep_pool_check(&scratch, err);
}

/* The name is fixed, so that what a killed run left is reused; the lock keeps live runs apart.
 * File systems without locks refuse with another error, and then there is no such guard. */
static int create(ep_output_file *file, ep_error *err) {
    int descriptor = open(file->partial, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return cannot_write(file->path, errno, err);
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        return ep_fail(err, "%s: another run is writing it", file->path);
    }
    if (ftruncate(descriptor, 0) != 0 || !(file->stream = fdopen(descriptor, "w"))) {
        int cause = errno;
        close(descriptor);
        return cannot_write(file->path, cause, err);
    }
    return 0;
}

static int create_in_memory(ep_output_file *file, ep_pool *pool, ep_error *err) {
    file->bytes = ep_alloc(pool, 1, sizeof *file->bytes);
    if (ep_pool_check(pool, err))
        return 1;
    file->stream = open_memstream(&file->bytes->at, &file->bytes->size);
    return !file->stream && cannot_write(file->path, errno, err);
}

int ep_output_open(ep_output *output, const char *suffix, FILE **stream, ep_error *err) {
    ep_pool *pool = &output->pool;
    ep_output_file file = {.suffix = ep_format(pool, "%s", suffix),
                           .path = ep_format(pool, "%s%s", output->prefix, suffix),
                           .partial = ep_format(pool, "%s%s.partial", output->prefix, suffix)};
    ep_output_file *files = ep_grow(pool, output->files, output->count + 1, sizeof *files);
    if (files)
        output->files = files;
    if (ep_pool_check(pool, err) ||
        (output->in_memory ? create_in_memory(&file, pool, err) : create(&file, err)))
        return 1;
    output->files[output->count++] = file;
    *stream = file.stream;
    return 0;
}

bool ep_output_has(const ep_output *output, const char *suffix) {
    for (int i = 0; i < output->count; i++)
        if (strcmp(output->files[i].suffix, suffix) == 0)
            return true;
    return false;
}

int ep_output_set_aside(ep_output *output, const char *suffix, const char *stem, ep_error *err) {
    ep_pool *pool = &output->pool;
    ep_output_move move = {ep_format(pool, "%s%s", output->prefix, suffix),
                           ep_format(pool, "%s.%s%s", output->prefix, stem, suffix)};
    ep_output_move *moves = ep_grow(pool, output->moves, output->move_count + 1, sizeof *moves);
    if (ep_pool_check(pool, err))
        return 1;
    output->moves = moves;
    if (access(move.from, F_OK) != 0)
        return 0;
    moves[output->move_count++] = move;
    return check_name(move.to, err);
}

int ep_flush_cause(FILE *stream) {
    /* After an earlier failed write, one more byte brings its cause back into errno. */
    bool failed = ferror(stream);
    errno = EIO;
    if (failed)
        fputc('\n', stream);
    return fflush(stream) != 0 || failed ? errno : 0;
}

static int finish(ep_output_file *file, ep_error *err) {
    int cause = ep_flush_cause(file->stream);
    if (!cause && !file->bytes && fsync(fileno(file->stream)) != 0)
        cause = errno;
    return cause && cannot_write(file->path, cause, err);
}

int ep_output_commit(ep_output *output, ep_error *err) {
    for (int i = 0; i < output->count; i++)
        if (finish(&output->files[i], err) ||
            (!output->in_memory && check_name(output->files[i].path, err))) {
            ep_error_add(err, ". No earlier result was replaced");
            return 1;
        }
    for (int i = 0; i < output->move_count; i++)
        if (rename(output->moves[i].from, output->moves[i].to) != 0)
            return cannot_write(output->moves[i].to, errno, err);
    for (int i = 0; !output->in_memory && i < output->count; i++)
        if (rename(output->files[i].partial, output->files[i].path) != 0)
            return cannot_write(output->files[i].path, errno, err);
    output->committed = true;
    return 0;
}

ep_output_bytes ep_output_take(ep_output_file *file) {
    fclose(file->stream);
    file->stream = NULL;
    return *file->bytes;
}

void ep_output_free(ep_output *output) {
    for (int i = 0; i < output->count; i++) {
        ep_output_file *file = &output->files[i];
        if (!output->committed && !output->in_memory)
            unlink(file->partial);
        if (file->stream)
            fclose(file->stream);
        if (file->stream && file->bytes)
            free(file->bytes->at);
    }
    ep_pool_free(&output->pool);
    *output = (ep_output){0};
}
