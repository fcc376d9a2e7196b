#include "analysis/sensitivity/fingerprint.h"

#include "base/random.h"
#include "matrix/view.h"

#include <string.h>

static uint64_t fold(uint64_t hash, uint64_t word) {
    return ep_random_stream(hash, word).state;
}

/* As a float, since compilers may differ in the last bits of a double. */
static uint64_t fold_real(uint64_t hash, double value) {
    uint32_t bits;
    memcpy(&bits, &(float){(float)value}, sizeof bits);
    return fold(hash, bits);
}

/* A sum over the strata, since their order does not change a draw. */
static uint64_t hash_draws(const ep_draws *draws) {
    uint64_t sum = draws->seed;
    for (int64_t s = 0; s < draws->strata; s++) {
        uint64_t hash = draws->count[s];
        for (int64_t at = draws->start[s]; at < draws->start[s + 1]; at++)
            hash = fold_real(fold(hash, draws->sample[at]), draws->weight[draws->sample[at]]);
        sum += hash;
    }
    return sum;
}

int ep_fingerprint_run(const ep_panel *panel, const ep_scaling *scaling, const ep_draws *draws,
                       const ep_pca_settings *settings, uint64_t *fingerprint, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    uint64_t *row_key = ep_alloc(&scratch, panel->rows, sizeof *row_key), calls;
    uint64_t *column_key = ep_alloc(&scratch, panel->columns, sizeof *column_key);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        row_key[i] = fold(0, panel->sample[i]);
    for (int64_t j = 0; j < panel->columns; j++)
        column_key[j] = fold_real(fold_real(panel->used[j], scaling->mean[j]), scaling->scale[j]);
    if (ep_view_hash(panel->members, row_key, column_key, &calls, err))
        return 1;
    *fingerprint =
        fold_real(fold(fold(calls, hash_draws(draws)), settings->solver), settings->tolerance);
    if (scaling->pairwise.rate)
        *fingerprint = fold(*fingerprint, scaling->pairwise.patterns);
    return 0;
}

uint64_t ep_fingerprint_draw(const int64_t *samples, int64_t count) {
    uint64_t hash = 0;
    for (int64_t i = 0; i < count; i++)
        hash = fold(hash, samples[i]);
    return hash;
}
