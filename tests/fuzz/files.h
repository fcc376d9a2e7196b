/* Parsers take paths, so a fuzz target first writes its input to files. */
#ifndef EVENPCA_FUZZ_FILES_H
#define EVENPCA_FUZZ_FILES_H

#include "base/pool.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes a file in a temporary folder that is removed at exit, and returns its path. */
const char *fuzz_file(ep_pool *pool, const char *name, const void *data, size_t size);

/* Writes a file for each name, up to a NULL, cutting the data at each line "=====". A file that
 * gets no piece is empty. Returns the path of the last. */
const char *fuzz_fileset(ep_pool *pool, const char *const *names, const uint8_t *data, size_t size);

#endif
