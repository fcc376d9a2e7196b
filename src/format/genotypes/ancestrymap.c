/* EIGENSOFT's unpacked ANCESTRYMAP: a line per call, in any order. An absent call is missing. */
#include "format/genotypes/part.h"
#include "format/lines.h"

#include <string.h>

enum { MARKER, SAMPLE, COPIES, COLUMNS };

static int load_calls(ep_part *part, const ep_names *samples, const ep_names *markers,
                      ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    if (ep_lines_open(&lines, part->path, err))
        return 1;
    while (true) {
        if (ep_lines_next(&lines, err))
            return 1;
        if (!lines.text)
            return 0;
        char *field[COLUMNS];
        if (ep_lines_split(&lines, field, COLUMNS, COLUMNS) < COLUMNS)
            return ep_lines_fail(&lines, err, "expected a marker, a sample and a genotype");
        int64_t j = ep_names_find(markers, field[MARKER]),
                i = ep_names_find(samples, field[SAMPLE]);
        if (j < 0)
            return ep_lines_fail(&lines, err, "marker '%.100s' is not in %s", field[MARKER],
                                 part->marker_path);
        if (i < 0)
            return ep_lines_fail(&lines, err, "sample '%.100s' is not in %s", field[SAMPLE],
                                 part->sample_path);
        uint8_t code = EP_CODE_MISSING;
        if (strcmp(field[COPIES], "-1") != 0 &&
            (strlen(field[COPIES]) != 1 || ep_codes_from_digits(field[COPIES], 1, &code) >= 0))
            return ep_lines_fail(&lines, err, "expected 0, 1, 2, or -1 for missing");
        ep_record_set(part->loaded + j * ep_record_size(samples->count), i,
                      ep_record_get(&code, 0));
    }
}

static int index_ids(const ep_part *part, ep_names *ids, const char *what, const char *path,
                     ep_error *err) {
    if (ep_names_index(ids, err))
        return 1;
    for (int64_t k = 0; k < ids->count; k++)
        if (ep_names_find(ids, ids->at[k]) != k)
            return ep_fail(err, "%s lists %s '%.100s' twice, but %s finds %ss by their ID", path,
                           what, ids->at[k], part->path, what);
    return 0;
}

int ep_ancestrymap_load(ep_part *part, ep_error *err) {
    EP_CLEANUP(ep_samples_free) ep_samples samples = {0};
    EP_CLEANUP(ep_markers_free) ep_markers markers = {0};
    if (ep_ind_read(part->sample_path, &samples, NULL, err) ||
        ep_snp_read(part->marker_path, &markers, err) ||
        index_ids(part, &samples.iid, "sample", part->sample_path, err) ||
        index_ids(part, &markers.id, "marker", part->marker_path, err) ||
        ep_part_check_count(part, part->samples + part->omitted.count, samples.count, "samples",
                            part->sample_path, err) ||
        ep_part_check_count(part, part->markers, markers.count, "markers", part->marker_path, err))
        return 1;
    int64_t bytes = part->markers * ep_record_size(samples.count);
    part->loaded = ep_alloc(&part->lasting, bytes, 1);
    if (!part->loaded)
        return ep_pool_check(&part->lasting, err);
    memset(part->loaded, EP_CODE_MISSING * EP_FOUR_CODES, bytes);
    return load_calls(part, &samples.iid, &markers.id, err);
}
