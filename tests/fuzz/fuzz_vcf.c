/* The input is a VCF or a BCF, which is read for each kind of field. */
#include "genotypes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EP_SCOPED ep_pool pool = {0};
    const char *path = fuzz_file(&pool, "a.vcf", data, size);
    fuzz_genotypes((ep_input){0}, path);
    fuzz_genotypes((ep_input){.calls = EP_FIELD_DS}, path);
    fuzz_genotypes((ep_input){.calls = EP_FIELD_PL}, path);
    return 0;
}
