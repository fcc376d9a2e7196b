/* The input is a table of coordinates and an .eigenval. Its first byte chooses the table's name and
 * the options. */
#include "files.h"

#include "base/sizes.h"
#include "format/tables/coordinates.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static void check(const ep_coordinates *table) {
    int64_t placed = 0;
    for (int64_t i = 0; i < table->samples.count; i++) {
        const double *position = table->position + i * table->axes;
        assert(table->group[i] >= -1 && table->group[i] < table->groups.count);
        for (int k = 0; k < table->axes; k++)
            assert(isnan(position[0]) ? isnan(position[k]) : isfinite(position[k]));
        placed += !isnan(position[0]);
    }
    assert(placed > 0 && placed == table->placed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *name, *axes, *group_column;
    } cases[] = {{"a.txt", "1,2", NULL},
                 {"a.eigenvec", "1-2", "FID"},
                 {"a.txt", "2", "3"},
                 {"a.txt", "3,1", "role"}};
    if (size == 0)
        return 0;
    int64_t chosen = data[0] % EP_COUNT(cases);
    const char *names[] = {cases[chosen].name, "a.eigenval", NULL};
    EP_SCOPED ep_pool pool = {0};
    const char *beside = fuzz_fileset(&pool, names, data + 1, size - 1);
    int folder = (int)(strlen(beside) - strlen(names[1]));
    ep_coordinates_source source = {.path = ep_format(&pool, "%.*s%s", folder, beside, names[0]),
                                    .axes = cases[chosen].axes,
                                    .group_column = cases[chosen].group_column};
    EP_CLEANUP(ep_coordinates_free) ep_coordinates table = {0};
    EP_CLEANUP(ep_log_free) ep_log log = {0};
    ep_error err;
    if (!ep_coordinates_read(&table, &source, &log, &err))
        check(&table);
    return 0;
}
