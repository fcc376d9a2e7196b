/* The input is a HapMap file. */
#include "genotypes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EP_SCOPED ep_pool pool = {0};
    fuzz_genotypes((ep_input){0}, fuzz_file(&pool, "a.hmp.txt", data, size));
    return 0;
}
