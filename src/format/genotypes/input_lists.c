/* Many files in one word, for where no shell expands it: a config file or a job script. */
#include "format/input.h"

#include "format/lines.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int by_version(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static int add_matches(const char *pattern, ep_names *paths, ep_error *err) {
    EP_CLEANUP(globfree) glob_t found = {0};
    if (!strpbrk(pattern, "*?[") || access(pattern, F_OK) == 0 ||
        glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return ep_names_add(paths, pattern, strlen(pattern), err);
    qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, by_version);
    for (size_t k = 0; k < found.gl_pathc; k++)
        if (ep_names_add(paths, found.gl_pathv[k], strlen(found.gl_pathv[k]), err))
            return 1;
    return 0;
}

static int add_listed(const char *list, ep_names *paths, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    int64_t before = paths->count;
    if (ep_lines_open(&lines, list, err))
        return 1;
    while (true) {
        if (ep_lines_next(&lines, err))
            return 1;
        if (!lines.text)
            return paths->count == before &&
                   ep_fail(err, "%s lists no files. Write one on each line", list);
        char *field[2];
        int count = ep_lines_split(&lines, field, 1, 2);
        if (field[0][0] == '#')
            continue;
        if (count > 1)
            return ep_lines_fail(&lines, err, "expected one file or prefix, found more columns");
        if (add_matches(field[0], paths, err))
            return 1;
    }
}

int ep_input_expand(const char *argument, ep_names *paths, ep_error *err) {
    bool is_list = argument[0] == '@' && access(argument, F_OK) != 0;
    return is_list ? add_listed(argument + 1, paths, err) : add_matches(argument, paths, err);
}
