/* The input is a DArT report. Its size chooses the coding. */
#include "genotypes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const codings[] = {NULL, "dart", "0..1"};
    EP_SCOPED ep_pool pool = {0};
    fuzz_genotypes((ep_input){.coding = codings[size % 3]}, fuzz_file(&pool, "a.csv", data, size));
    return 0;
}
