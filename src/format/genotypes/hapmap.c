/* TASSEL's HapMap: a line per marker, with eleven columns about it and then a call per sample. A
 * call is two bases, or one IUPAC letter for both. Every allele but the first listed is counted. */
#include "format/genotypes/text_formats.h"

#include "base/sizes.h"
#include "format/tables/sheet.h"

#include <ctype.h>
#include <string.h>

enum { ID, ALLELES, CHROMOSOME, POSITION, LEADING_COLUMNS = 11 };

/* + and - are an insertion and a deletion, and 0 is one of each. */
static const char BASES[] = "ACGT+-N", IUPAC[] = "RYSWKM0", IUPAC_BASES[] = "AGCTCGATGTAC+-";
enum { DELETION = 5, UNKNOWN = 6 };

static int base_of(char letter) {
    const char *base = letter ? strchr(BASES, toupper((unsigned char)letter)) : NULL;
    return base ? (int)(base - BASES) : -1;
}

static bool parse_call(const char *cell, bool has_deletion, int base[2]) {
    size_t length = strlen(cell);
    const char *both = length == 1 ? strchr(IUPAC, toupper((unsigned char)*cell)) : NULL;
    if (both)
        cell = IUPAC_BASES + 2 * (both - IUPAC);
    else if (length == 0 || strcmp(cell, "NA") == 0)
        cell = "NN";
    else if (length > 2 && (length > 3 || cell[1] != '/'))
        return false;
    base[0] = base_of(cell[0]);
    base[1] = base_of(cell[both || length == 0 ? 1 : length - 1]);
    for (int k = 0; k < 2; k++) /* other programs write -- for a missing call */
        base[k] = base[k] == DELETION && !has_deletion ? UNKNOWN : base[k];
    return base[0] >= 0 && base[1] >= 0;
}

/* The first two alleles that are listed or called, or -1. If the calls have bases that the list
 * lacks, the list is out of date and only they count. Returns how many there are. */
static int find_alleles(const char *listed, const bool *called, int allele[2]) {
    bool seen[UNKNOWN] = {false}, current = true;
    int count = 0;
    for (int b = 0; b < UNKNOWN; b++)
        current &= !called[b] || strchr(listed, BASES[b]);
    allele[0] = allele[1] = -1;
    for (const char *letter = current ? listed : BASES; *letter; letter++) {
        int b = base_of(*letter);
        if (b < 0 || b == UNKNOWN || seen[b] || !(called[b] || (current && strlen(listed) == 3)))
            continue;
        seen[b] = true;
        if (count++ < 2)
            allele[count - 1] = b;
    }
    return count;
}

static int read_marker(ep_part *part, ep_text_file *file, ep_error *err) {
    char *const *cell = file->cells.at;
    uint8_t *calls = file->calls.next; /* holds both bases, until the alleles are known */
    bool has_deletion = strchr(cell[ALLELES], '-'), called[UNKNOWN + 1] = {false};
    if (!*cell[ALLELES] && file->cells.filled <= LEADING_COLUMNS)
        return ep_lines_fail(&file->lines, err,
                             "'%.40s' has neither alleles nor calls. Remove the line, or "
                             "write NA in its cells",
                             cell[ID]);
    for (int64_t i = 0; i < file->calls.columns; i++) {
        int base[2];
        if (!parse_call(cell[LEADING_COLUMNS + i], has_deletion, base))
            return ep_lines_fail(
                &file->lines, err,
                "'%.40s' in column %lld is not a HapMap call. Write two bases such "
                "as AG, one IUPAC letter, or NN for missing",
                cell[LEADING_COLUMNS + i], (long long)(LEADING_COLUMNS + i + 1));
        part->tallies[EP_TALLY_HALF_CALLED] += (base[0] == UNKNOWN) != (base[1] == UNKNOWN);
        called[base[0]] = called[base[1]] = true;
        calls[i] = (uint8_t)(base[0] << 4 | base[1]);
    }
    int allele[2], alleles = find_alleles(cell[ALLELES], called, allele);
    for (int64_t i = 0; i < file->calls.columns; i++) {
        int first = calls[i] >> 4, second = calls[i] & 15;
        calls[i] = first == UNKNOWN || second == UNKNOWN
                       ? EP_DOSAGE_MISSING
                       : ep_dosage_byte((first != allele[0]) + (second != allele[0]));
    }
    part->tallies[EP_TALLY_MULTIALLELIC] += alleles > 2;
    char other[2] = "", counted[2] = "";
    if (alleles > 0)
        other[0] = BASES[allele[0]];
    if (alleles == 2)
        counted[0] = BASES[allele[1]];
    ep_marker marker = {cell[CHROMOSOME], 0, cell[ID], counted, other};
    return ep_text_file_position(file, POSITION, &marker.position, err) ||
           ep_markers_add(part->catalog, marker, err) || ep_call_rows_add(&file->calls, err);
}

bool ep_hapmap_starts(const ep_cells *cells) {
    for (int64_t c = 0; c < cells->filled; c++)
        if (ep_word_rank(cells->at[c], "protlsid assaylsid qccode") >= 0)
            return true;
    return ep_word_rank(cells->at[ID], "rs") == 0 &&
           ep_word_rank(cells->at[ALLELES], "alleles") == 0;
}

/* The columns are known by their places, so none may have been moved or removed. */
static int check_header(const ep_text_file *file, ep_error *err) {
    static const char *const HEADINGS[LEADING_COLUMNS] = {[ID] = "rs",
                                                          [ALLELES] = "allele",
                                                          [CHROMOSOME] = "chr",
                                                          [POSITION] = "pos",
                                                          [LEADING_COLUMNS - 1] = "QC"};
    for (int c = 0; c < ep_min(LEADING_COLUMNS, file->cells.filled); c++)
        if (HEADINGS[c] && !strcasestr(file->cells.at[c], HEADINGS[c]))
            return ep_lines_fail(&file->lines, err,
                                 "column %d is headed '%.40s'. HapMap starts with rs#, alleles, "
                                 "chrom and pos, and has the samples after QCcode in column 11",
                                 c + 1, file->cells.at[c]);
    return 0;
}

int ep_hapmap_read(ep_part *part, ep_text_file *file, ep_samples *samples, ep_error *err) {
    ep_cells *cells = &file->cells;
    int64_t columns = cells->filled;
    part->variant = "TASSEL HapMap";
    if (check_header(file, err) || ep_text_file_samples(file, LEADING_COLUMNS, samples, err) ||
        ep_cells_next(cells, &file->lines, err))
        return 1;
    while (file->lines.text)
        if (ep_cells_check_width(cells, &file->lines, columns, err) ||
            read_marker(part, file, err) || ep_cells_next(cells, &file->lines, err))
            return 1;
    return ep_call_rows_load(&file->calls, EP_ROWS_MARKERS, part, err);
}
