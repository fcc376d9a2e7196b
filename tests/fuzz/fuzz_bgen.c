/* The input is a .sample and then a .bgen, which is read with and without it. */
#include "genotypes.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EP_SCOPED ep_pool pool = {0};
    const char *path = fuzz_fileset(&pool, (const char *[]){"a", "a.bgen", NULL}, data, size);
    fuzz_genotypes((ep_input){0}, path);
    fuzz_genotypes((ep_input){.sample_names =
                                  ep_format(&pool, "%.*s", (int)(strrchr(path, '.') - path), path)},
                   path);
    return 0;
}
