#include "format/tables/noise_axes.h"

#include "base/memory_inputs.h"
#include "base/sizes.h"

#include <string.h>
#include <unistd.h>

/* NULL unless the table has the name of an output of pca or project. */
static const char *variance_path(const char *table, ep_pool *pool) {
    static const char *const suffixes[] = {".map.tsv",  ".joint.tsv", ".scores.tsv",
                                           ".eigenvec", ".evec",      ".covar"};
    for (int i = 0; i < EP_COUNT(suffixes); i++) {
        int64_t stem = (int64_t)strlen(table) - (int64_t)strlen(suffixes[i]);
        if (stem > 0 && strcmp(table + stem, suffixes[i]) == 0)
            return ep_format(pool, "%.*s.variance.tsv", ep_int(stem), table);
    }
    return NULL;
}

int ep_noise_axes_read(const char *table, const ep_coordinate_layout *layout, bool *is_noise,
                       const char **found, ep_pool *pool, ep_error *err) {
    EP_SHEET sheet = {0};
    const char *path = variance_path(table, pool);
    *found = NULL;
    memset(is_noise, 0, (size_t)layout->axes * sizeof *is_noise);
    if (!path || access(ep_path_of(path), F_OK) != 0)
        return ep_pool_check(pool, err);
    if (ep_sheet_read(&sheet, path, err) ||
        (sheet.rows > 0 && ep_sheet_set_header(&sheet, 0, 0, err)))
        return 1;
    int64_t numbers = ep_sheet_column(&sheet, "pc"), above = ep_sheet_column(&sheet, "abovenoise");
    bool lists_all = above >= 0;
    for (int place = 0; lists_all && place < layout->axes; place++) {
        int row = layout->number[place];
        lists_all =
            row < sheet.rows && ep_cell_number(ep_sheet_cell(&sheet, row, numbers), '.') == row;
    }
    for (int place = 0; lists_all && place < layout->axes; place++)
        is_noise[place] = strcmp(ep_sheet_cell(&sheet, layout->number[place], above), "no") == 0;
    *found = lists_all ? path : NULL;
    return 0;
}
