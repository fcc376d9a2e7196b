/* PLINK's text .ped beside a .map: a line per sample, with two alleles per marker. A marker's first
 * allele in the file is taken for REF, and every other allele is counted. */
#include "base/sizes.h"
#include "format/genotypes/part.h"
#include "format/lines.h"

#include <string.h>

enum { LEADING_COLUMNS = 6 };

typedef struct {
    ep_markers map;
    ep_names alleles;
    const char **reference, **alternate; /* per marker, from `alleles`; NULL until seen */
    bool *multiallelic;
    char **field;
    uint8_t *rows;
    ep_pool pool;
} ped;

static void free_ped(ped *file) {
    ep_markers_free(&file->map);
    ep_names_free(&file->alleles);
    ep_pool_free(&file->pool);
}

static bool is_missing(const char *allele) {
    return !allele[0] || (!allele[1] && strchr("0N.", allele[0]));
}

static int count_allele(ped *file, int64_t j, const char *allele, unsigned *copies, ep_error *err) {
    const char **slot = &file->reference[j];
    if (*slot && strcmp(*slot, allele) != 0) {
        slot = &file->alternate[j];
        ++*copies;
        file->multiallelic[j] |= *slot && strcmp(*slot, allele) != 0;
    }
    int64_t number;
    if (*slot)
        return 0;
    if (ep_names_intern(&file->alleles, allele, &number, err))
        return 1;
    *slot = file->alleles.at[number];
    return 0;
}

static int read_row(ep_part *part, ped *file, uint8_t *row, ep_error *err) {
    for (int64_t j = 0; j < part->markers; j++) {
        char *const *pair = file->field + LEADING_COLUMNS + 2 * j;
        int missing = is_missing(pair[0]) + is_missing(pair[1]);
        unsigned copies = 0;
        if (!missing && (count_allele(file, j, pair[0], &copies, err) ||
                         count_allele(file, j, pair[1], &copies, err)))
            return 1;
        part->tallies[EP_TALLY_HALF_CALLED] += missing == 1;
        ep_record_set(row, j, missing ? EP_CODE_MISSING : ep_code_of(copies));
    }
    return 0;
}

static int read_rows(ep_part *part, ped *file, ep_samples *samples, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    int columns = ep_int(LEADING_COLUMNS + 2 * part->markers);
    int64_t stride = ep_record_size(part->markers);
    if (ep_lines_open(&lines, part->path, err))
        return 1;
    while (true) {
        if (ep_lines_next(&lines, err))
            return 1;
        if (!lines.text)
            return 0;
        if (lines.text[0] == '#')
            continue;
        int found = ep_lines_split(&lines, file->field, columns, columns + 1);
        if (found != columns)
            return ep_lines_fail(&lines, err,
                                 "expected 6 columns and then two alleles for each of "
                                 "the %s markers of %s, found %s columns",
                                 ep_count_text(part->markers).text, part->marker_path,
                                 found > columns ? "more" : ep_count_text(found).text);
        file->rows = ep_grow(&file->pool, file->rows, (samples->count + 1) * stride, 1);
        if (ep_pool_check(&file->pool, err) ||
            read_row(part, file, file->rows + samples->count * stride, err) ||
            ep_samples_add(samples, file->field[0], file->field[1], err))
            return 1;
    }
}

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    EP_CLEANUP(free_ped) ped file = {0};
    const ep_markers *map = &file.map;
    if (ep_bim_read(part->marker_path, &file.map, NULL, err))
        return 1;
    if (map->count > INT_MAX / 2 - LEADING_COLUMNS)
        return ep_fail(err, "%s has too many markers for a .ped file", part->marker_path);
    part->markers = map->count;
    file.reference = ep_alloc(&file.pool, map->count, sizeof *file.reference);
    file.alternate = ep_alloc(&file.pool, map->count, sizeof *file.alternate);
    file.multiallelic = ep_alloc(&file.pool, map->count, sizeof *file.multiallelic);
    file.field = ep_alloc(&file.pool, LEADING_COLUMNS + 2 * map->count + 1, sizeof *file.field);
    if (ep_pool_check(&file.pool, err) || read_rows(part, &file, samples, err))
        return 1;
    for (int64_t j = 0; j < map->count; j++) {
        ep_marker marker = ep_markers_at(map, j);
        marker.counted = file.multiallelic[j] ? NULL : file.alternate[j];
        marker.other = file.reference[j];
        part->tallies[EP_TALLY_MULTIALLELIC] += file.multiallelic[j];
        if (ep_markers_add(part->catalog, marker, err))
            return 1;
    }
    return ep_part_load_rows(part, file.rows, samples->count, err);
}

const ep_genotype_format ep_ped_format = {"PLINK 1 .ped", describe, NULL, ep_part_read_loaded,
                                          NULL};
