/* A run's output files, which appear whole or not at all: each is written beside its final name,
 * and all are renamed once every one is safely on disk. Rank 0 only. Start from {0}. */
#ifndef EVENPCA_REPORT_OUTPUT_H
#define EVENPCA_REPORT_OUTPUT_H

#include "base/names.h"

#include <stdio.h>

typedef struct {
    char *at; /* from malloc */
    size_t size;
} ep_output_bytes;

typedef struct {
    const char *suffix, *path, *partial;
    FILE *stream;
    ep_output_bytes *bytes; /* of an output in memory */
} ep_output_file;

typedef struct {
    const char *from, *to;
} ep_output_move;

typedef struct {
    const char *prefix; /* borrowed */
    ep_output_file *files;
    ep_output_move *moves;
    int count, move_count;
    bool in_memory; /* no file is touched, and ep_output_init is not needed */
    bool committed;
    ep_pool pool;
} ep_output;

/* Finds, before any computing, what would stop files with these suffixes from being written.
 * The list ends with NULL. */
EP_CHECKED int ep_output_init(ep_output *output, const char *prefix, const char *const *suffixes,
                              ep_error *err);
/* Refuses if one of those files is this input. */
EP_CHECKED int ep_output_spare(const ep_output *output, const char *const *suffixes,
                               const char *input, ep_error *err);
/* The stream for PREFIX + suffix. It stays the output's, and write errors surface at the commit. */
EP_CHECKED int ep_output_open(ep_output *output, const char *suffix, FILE **stream, ep_error *err);
bool ep_output_has(const ep_output *output, const char *suffix);
/* Has the commit first rename the earlier PREFIX + suffix, if any, to PREFIX.stem + suffix. */
EP_CHECKED int ep_output_set_aside(ep_output *output, const char *suffix, const char *stem,
                                   ep_error *err);
EP_CHECKED int ep_output_commit(ep_output *output, ep_error *err);
/* Hands over the bytes of a committed output in memory. */
ep_output_bytes ep_output_take(ep_output_file *file);
/* Removes whatever was not committed. */
void ep_output_free(ep_output *output);

/* Flushes the stream. Returns 0 if all that was ever written to it arrived, and else an errno. */
int ep_flush_cause(FILE *stream);

#endif
