/* The input is a table, read as groups, weights, a target, a sample list and a reference. Its first
 * byte chooses the file's name, on which some rules depend. */
#include "files.h"

#include "base/sizes.h"
#include "format/genotypes/catalog.h"
#include "format/tables/labels.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { SAMPLES = 8 };

static void make_samples(ep_samples *samples) {
    static const char *const rows[SAMPLES][3] = {
        {"F1", "a1", "A"}, {"F1", "a2", "A"}, {"F2", "b1", "B b"}, {"F2", "a1", "B b"},
        {"0", "1", "C,c"}, {"0", "2", "7"},   {"0", "d 1", "NA"},  {"e", "e", "a"}};
    ep_error err;
    samples->path = "input.vcf";
    for (int i = 0; i < SAMPLES; i++) {
        int failed = ep_samples_add(samples, rows[i][0], rows[i][1], &err) ||
                     ep_names_add(&samples->label, rows[i][2], strlen(rows[i][2]), &err);
        assert(!failed);
    }
}

static void read_groups(const char *path, const char *column, const ep_samples *samples,
                        ep_log *log) {
    EP_CLEANUP(ep_names_free) ep_names groups = {0};
    int32_t group[SAMPLES];
    ep_error err;
    if (ep_groups_read(path, column, samples, &groups, group, log, &err))
        return;
    for (int i = 0; i < SAMPLES; i++)
        assert(group[i] >= -1 && group[i] < groups.count);
}

static void check_amounts(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        assert(isnan(values[i]) || (isfinite(values[i]) && values[i] >= 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a.txt", "a.fam", "a.ind", "a.janno"};
    if (size == 0)
        return 0;
    EP_SCOPED ep_pool pool = {0};
    EP_CLEANUP(ep_samples_free) ep_samples samples = {0};
    EP_CLEANUP(ep_names_free) ep_names groups = {0};
    EP_CLEANUP(ep_log_free) ep_log log = {0};
    const char *path = fuzz_file(&pool, names[data[0] % EP_COUNT(names)], data + 1, size - 1);
    make_samples(&samples);
    read_groups(path, NULL, &samples, &log);
    read_groups(path, size % 2 ? "pop" : "3", &samples, &log);

    ep_error err;
    int32_t group[SAMPLES];
    double values[SAMPLES];
    bool listed[SAMPLES];
    int failed = ep_groups_read(NULL, NULL, &samples, &groups, group, &log, &err);
    assert(!failed);
    EP_CLEANUP(ep_names_free) ep_names batches = {0};
    int32_t batch[SAMPLES];
    if (!ep_batches_read(path, &samples, &batches, batch, &log, &err))
        assert(batches.count > 0);
    if (!ep_weights_read(path, &samples, values, &log, &err))
        check_amounts(values, SAMPLES);
    if (!ep_target_read(path, &groups, values, &log, &err))
        check_amounts(values, groups.count);
    if (ep_choice_read("--keep", path, &samples, &(ep_names){0}, NULL, listed, &log, &err))
        assert(strstr(err.message, path));
    if (ep_choice_read("--reference", path, &samples, &groups, group, listed, &log, &err))
        assert(strstr(err.message, path));
    return 0;
}
