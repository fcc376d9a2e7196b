/* The input is a STRUCTURE file. Its size chooses how many columns stand before the alleles. */
#include "genotypes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const codings[] = {NULL, "structure:1", "structure:2", "structure:12"};
    EP_SCOPED ep_pool pool = {0};
    fuzz_genotypes((ep_input){.coding = codings[size % 4]}, fuzz_file(&pool, "a.str", data, size));
    return 0;
}
