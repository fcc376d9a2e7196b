/* The input is a list of samples, a list of markers and a text matrix. Its size chooses the
 * options. */
#include "genotypes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a.012.indv", "a.012.pos", "a.012", NULL};
    static const char *const plain_names[] = {"samples", "markers", "matrix", NULL};
    EP_SCOPED ep_pool pool = {0};
    const char *samples = fuzz_file(&pool, "samples", "", 0);
    const char *markers = fuzz_file(&pool, "markers", "", 0);
    ep_input input = {.matrix_rows = size % 3,
                      .coding = size % 4 ? NULL : "-1..4",
                      .sample_names = size % 5 == 0 ? samples : NULL,
                      .marker_names = size % 5 <= 1 ? markers : NULL,
                      .labels = size % 5 == 2 ? samples : NULL};
    fuzz_genotypes(input, fuzz_fileset(&pool, size % 7 ? plain_names : names, data, size));
    return 0;
}
