/* Tells the text formats apart, and names those that are not read. */
#include "format/genotypes/text_formats.h"

#include "base/sizes.h"
#include "format/tables/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_ABOVE_HEADER = 20, BYTES_SEARCHED = 16 << 20, MOST_LEADING = 100 };

void ep_text_file_free(ep_text_file *file) {
    ep_lines_close(&file->lines);
    ep_cells_free(&file->cells);
    ep_call_rows_free(&file->calls);
}

int ep_text_file_samples(ep_text_file *file, int64_t first, ep_samples *samples, ep_error *err) {
    for (int64_t c = first; c < file->cells.filled; c++) {
        if (!*file->cells.at[c])
            return ep_lines_fail(&file->lines, err, "the sample in column %lld has no name",
                                 (long long)c + 1);
        if (ep_samples_add(samples, NULL, file->cells.at[c], err))
            return 1;
    }
    if (samples->count == 0)
        return ep_lines_fail(&file->lines, err, "the header names no samples");
    return ep_call_rows_init(&file->calls, samples->count, err);
}

int ep_text_file_position(const ep_text_file *file, int64_t column, int64_t *position,
                          ep_error *err) {
    const char *text = file->cells.at[column];
    return !ep_position_parse(text, position) && !ep_cell_is_missing(text) &&
           ep_lines_fail(&file->lines, err, "the position '%.40s' is not a whole number", text);
}

static int parse_coding(const char *text, ep_coding *coding, ep_error *err) {
    static const char STRUCTURE[] = "structure";
    *coding = (ep_coding){EP_CODING_NONE, 0, 2, 0};
    if (!text)
        return 0;
    char *end;
    if (strcasecmp(text, "dart") == 0) {
        coding->kind = EP_CODING_DART;
    } else if (strncasecmp(text, STRUCTURE, strlen(STRUCTURE)) == 0) {
        const char *rest = text + strlen(STRUCTURE);
        coding->leading = *rest == ':' ? strtol(rest + 1, &end, 10) : 0;
        if (!*rest || (coding->leading > 0 && coding->leading <= MOST_LEADING && !*end))
            coding->kind = EP_CODING_STRUCTURE;
    } else {
        coding->low = (double)strtol(text, &end, 10);
        if (end > text && strncmp(end, "..", 2) == 0 &&
            (coding->high = (double)strtol(end + 2, &end, 10)) > coding->low && !*end)
            coding->kind = EP_CODING_RANGE;
    }
    return coding->kind == EP_CODING_NONE &&
           ep_wrong_call(
               err,
               "--coding: \"%s\" is neither a range such as 0..2, 0..1 or -1..1, nor dart, "
               "structure or structure:COLUMNS",
               text);
}

static bool is_base(const char *cell) {
    return *cell && !cell[strspn(cell, "ACGT")];
}

/* What a line shows the file to be, with the way to go on; or NULL. */
static const char *foreign_format(const ep_cells *cells) {
    char *const *at = cells->at;
    if (cells->filled == 1 && strcasecmp(at[0], "pop") == 0)
        return "a Genepop file, which is not read. Convert it to VCF or STRUCTURE, as PGDSpider "
               "does";
    if (cells->filled > 0 && strncmp(at[0], "genotypename:", strlen("genotypename:")) == 0)
        return "a parameter file of smartpca. Give the file that it names as genotypename, and its "
               "poplistname as --reference";
    if (cells->filled > 3 && is_base(at[1]) && is_base(at[2]) && ep_cell_is_number(at[3]))
        return "in BIMBAM's format, which does not name its samples. Put a first line above it "
               "with "
               "SNP, ALT, REF and then the samples' IDs";
    for (int64_t c = 3; c <= 4; c++)
        if (cells->filled > c + 4 && (cells->filled - c - 2) % 3 == 0 && is_base(at[c]) &&
            is_base(at[c + 1]) && ep_cell_is_number(at[c - 1]) && ep_cell_is_number(at[c + 2]))
            return "in the Oxford .gen format, which is not read. Convert it with plink2 --gen";
    return NULL;
}

/* A guess, so it only changes the message of a file that has failed as a matrix. */
static int name_foreign_format(const char *path, ep_error *err) {
    EP_CLEANUP(ep_text_file_free) ep_text_file file = {0};
    ep_lines *lines = &file.lines;
    ep_error ignored;
    if (err->status != EP_FAILED || ep_memory_wanted() > 0 || ep_lines_open(lines, path, &ignored))
        return 1;
    for (size_t bytes = 0; bytes < BYTES_SEARCHED; bytes += lines->length + 1) {
        if (ep_lines_next(lines, &ignored) || !lines->text)
            break;
        file.cells.separator = ep_separator_of(lines->text);
        if (ep_cells_split(&file.cells, lines->text, &ignored))
            break;
        /* Only Genepop and parameter files show what they are below their first line. */
        const char *what =
            bytes == 0 || file.cells.filled <= 2 ? foreign_format(&file.cells) : NULL;
        if (what)
            return ep_fail(err, "%s seems to be %s", path, what);
    }
    return 1;
}

static bool has_structure_ending(const char *path) {
    static const char *const ENDINGS[] = {".str", ".stru", ".ustr", ".structure", ".strct_in"};
    for (int k = 0; k < EP_COUNT(ENDINGS); k++)
        if (ep_has_extension(path, ENDINGS[k]))
            return true;
    return false;
}

/* Above a DArT report's header, a * stands over each column that is not a sample's. */
static int64_t starred_columns(const ep_cells *cells) {
    int64_t starred = 0;
    for (int64_t c = 0; c < cells->filled && (!*cells->at[c] || strcmp(cells->at[c], "*") == 0);
         c++)
        starred = *cells->at[c] ? c + 1 : starred;
    return starred;
}

/* As a matrix, DArT's scores would be read as counts. */
static int check_dart_order(const ep_text_file *file, ep_error *err) {
    char *const *at = file->cells.at;
    for (int64_t c = 1; c < file->cells.filled; c++)
        if (strcasecmp(at[c], "AlleleID") == 0 && ep_word_rank(at[0], "cloneid") < 0)
            return ep_lines_fail(&file->lines, err,
                                 "AlleleID heads column %lld. Make it the first, as in a DArT "
                                 "report, or add --coding 0..2 if the numbers count an allele",
                                 (long long)c + 1);
    return 0;
}

static int describe(ep_part *part, ep_samples *samples, ep_error *err) {
    EP_CLEANUP(ep_text_file_free) ep_text_file file = {0};
    ep_cells *cells = &file.cells;
    ep_coding coding;
    if (parse_coding(part->input->coding, &coding, err) ||
        ep_lines_open(&file.lines, part->path, err))
        return 1;
    if (coding.kind == EP_CODING_STRUCTURE ||
        (coding.kind == EP_CODING_NONE && has_structure_ending(part->path)))
        return ep_structure_read(part, coding, samples, err);
    for (int64_t line = 0, starred = 0; line < LINES_ABOVE_HEADER; line++) {
        if (ep_lines_next(&file.lines, err))
            return 1;
        if (!file.lines.text)
            break;
        cells->separator = ep_separator_of(file.lines.text);
        if (ep_cells_split(cells, file.lines.text, err))
            return 1;
        if (cells->filled < 2)
            continue;
        if (ep_hapmap_starts(cells))
            return ep_hapmap_read(part, &file, samples, err);
        if (starred == 0 && coding.kind != EP_CODING_RANGE && check_dart_order(&file, err))
            return 1;
        bool is_starred = strcmp(cells->at[0], "*") == 0;
        bool is_dart = starred > 0 || ep_word_rank(cells->at[0], "alleleid cloneid") >= 0;
        if (is_starred)
            starred = ep_max(starred, starred_columns(cells));
        else if (is_dart || coding.kind == EP_CODING_DART)
            return ep_dart_read(part, coding, &file, starred, samples, err);
    }
    ep_text_file_free(&file);
    return ep_text_matrix_read(part, coding, samples, err) && name_foreign_format(part->path, err);
}

const ep_genotype_format ep_text_matrix_format = {
    .name = "a text matrix", .describe = describe, .read = ep_part_read_loaded};
