/* A DArT report: columns about the marker, and then a score per sample, with - for missing.
 *
 *   one row    0 is homozygous for the reference allele, 1 for the SNP allele, and 2 heterozygous
 *   two rows   1 where the allele is present; the reference allele's row comes first
 *
 * An allele's ID is like 100049687|F|0-12:A>G-12:A>G. The reference allele's has -- in place of
 * the first change. The SNP allele is counted. */
#include "format/genotypes/text_formats.h"

#include "base/sizes.h"
#include "format/tables/sheet.h"

#include <math.h>
#include <string.h>

#define METRIC_WORDS                                                                               \
    "alleleid cloneid markername allelesequence trimmedsequence snp snpposition callrate "         \
    "oneratioref oneratiosnp freqhomref freqhomsnp freqhets picref picsnp avgpic avgcountref "     \
    "avgcountsnp repavg reproducibility"

typedef struct {
    ep_part *part;
    ep_text_file *file;
    ep_coding coding;
    int64_t first, columns;            /* of the samples' scores; of a line */
    int64_t snp, chromosome, position; /* columns, or 0 */
    bool two_rows;
    char clone[64]; /* of the reference row that awaits its partner, or empty */
    double misfit;  /* see weigh_codings */
} dart;

static void read_header(dart *report) {
    const ep_cells *cells = &report->file->cells;
    bool starred = report->first > 0;
    report->columns = cells->filled;
    report->first = ep_max(report->first, 1);
    for (int64_t c = 1; !starred && c < cells->filled; c++)
        report->first = ep_word_rank(cells->at[c], METRIC_WORDS) >= 0 ? c + 1 : report->first;
    /* The tags may have been aligned to several genomes, of which the first is used. */
    for (int64_t c = ep_min(report->first, cells->filled) - 1; c > 0; c--) {
        const char *heading = cells->at[c];
        if (strcasecmp(heading, "SNP") == 0)
            report->snp = c;
        else if (strncasecmp(heading, "Chrom_", strlen("Chrom_")) == 0)
            report->chromosome = c;
        else if (strncasecmp(heading, "ChromPos", strlen("ChromPos")) == 0)
            report->position = c;
    }
}

static bool is_reference_row(const dart *report) {
    char *const *cell = report->file->cells.at;
    return strstr(cell[0], "--") || (report->snp > 0 && !*cell[report->snp]);
}

/* Returns the dosage, or -1. In a reference row, it is that of the reference allele's presence. */
static int dosage_of(const dart *report, const char *cell) {
    if (ep_cell_is_missing(cell))
        return EP_DOSAGE_MISSING;
    double score =
        !cell[1] && *cell >= '0' && *cell <= '2' ? *cell - '0' : ep_cell_number(cell, '.');
    ep_coding coding = report->coding;
    if (coding.kind == EP_CODING_RANGE && !report->two_rows)
        return score >= coding.low && score <= coding.high
                   ? ep_dosage_byte(2 * (score - coding.low) / (coding.high - coding.low))
                   : -1;
    return score == 0                        ? 0
           : score == 1                      ? EP_DOSAGE_TWO
           : score == 2 && !report->two_rows ? EP_DOSAGE_ONE
                                             : -1;
}

static uint8_t joined(int reference, int snp) {
    if (reference == EP_DOSAGE_MISSING || snp == EP_DOSAGE_MISSING || reference + snp == 0)
        return EP_DOSAGE_MISSING;
    return (uint8_t)(reference ? snp / 2 : snp);
}

/* A report that was cut down to its calls may have been recoded to count alleles too. This adds up
 * how much further DArT's coding is from Hardy-Weinberg proportions than that one. */
static void weigh_codings(dart *report) {
    const ep_call_rows *calls = &report->file->calls;
    double called = 0, ones = 0, twos = 0;
    for (int64_t i = 0; i < calls->columns; i++) {
        called += calls->next[i] != EP_DOSAGE_MISSING;
        ones += calls->next[i] == EP_DOSAGE_TWO;
        twos += calls->next[i] == EP_DOSAGE_ONE;
    }
    double as_dart = (ones + twos / 2) / fmax(called, 1),
           as_counts = (twos + ones / 2) / fmax(called, 1);
    report->misfit += fabs(twos - 2 * called * as_dart * (1 - as_dart)) -
                      fabs(ones - 2 * called * as_counts * (1 - as_counts));
}

static int add_marker(const dart *report, ep_error *err) {
    char *const *cell = report->file->cells.at;
    const char *change = strrchr(cell[report->snp], '>');
    char other[2] = "", counted[2] = "";
    if (change && change > cell[report->snp]) {
        other[0] = change[-1];
        counted[0] = change[1];
    }
    ep_marker marker = {report->chromosome ? cell[report->chromosome] : NULL, 0, cell[0], counted,
                        other};
    return (report->position &&
            ep_text_file_position(report->file, report->position, &marker.position, err)) ||
           ep_markers_add(report->part->catalog, marker, err) ||
           ep_call_rows_add(&report->file->calls, err);
}

static int read_row(dart *report, ep_error *err) {
    ep_text_file *file = report->file;
    char *const *cell = file->cells.at, clone[sizeof report->clone];
    bool reference = is_reference_row(report), awaited = *report->clone;
    snprintf(clone, sizeof clone, "'%.*s'", (int)ep_min(60, (int64_t)strcspn(cell[0], "|")),
             cell[0]);
    if (reference != (report->two_rows && !awaited) ||
        (awaited && strcmp(clone, report->clone) != 0))
        return ep_lines_fail(&file->lines, err,
                             "the rows of clone %s do not pair up. In a two-row DArT report, each "
                             "reference allele's row is followed by its SNP allele's",
                             awaited ? report->clone : clone);
    for (int64_t i = 0; i < file->calls.columns; i++) {
        int dosage = dosage_of(report, cell[report->first + i]);
        if (dosage < 0)
            return ep_lines_fail(&file->lines, err,
                                 "'%.40s' in column %lld is not a score of a %s DArT report, or - "
                                 "for missing. Reports of read counts are not read",
                                 cell[report->first + i], (long long)(report->first + i + 1),
                                 report->two_rows ? "two-row" : "one-row");
        file->calls.next[i] = awaited ? joined(file->calls.next[i], dosage) : (uint8_t)dosage;
    }
    snprintf(report->clone, sizeof report->clone, "%s", reference ? clone : "");
    if (reference)
        return 0;
    weigh_codings(report);
    return add_marker(report, err);
}

static int ask_for_coding(const char *path, const char *doubt, ep_error *err) {
    return ep_fail(err,
                   "%s has a DArT heading, but %s. Add --coding dart if 2 is a heterozygote, "
                   "--coding 0..2 if the numbers count an allele, or --coding 0..1 if they are "
                   "presence and absence, as in SilicoDArT",
                   path, doubt);
}

int ep_dart_read(ep_part *part, ep_coding coding, ep_text_file *file, int64_t first,
                 ep_samples *samples, ep_error *err) {
    dart report = {.part = part, .file = file, .coding = coding, .first = first};
    ep_lines *lines = &file->lines;
    read_header(&report);
    if (ep_text_file_samples(file, report.first, samples, err) ||
        ep_cells_next(&file->cells, lines, err) ||
        (lines->text && ep_cells_check_width(&file->cells, lines, report.columns, err)))
        return 1;
    report.two_rows = lines->text && is_reference_row(&report);
    bool unsettled = lines->text && coding.kind == EP_CODING_NONE && !report.two_rows;
    if (unsettled && !strchr(file->cells.at[report.snp], '>'))
        return ask_for_coding(part->path, "does not name the two alleles of a SNP", err);
    while (lines->text)
        if (ep_cells_check_width(&file->cells, lines, report.columns, err) ||
            read_row(&report, err) || ep_cells_next(&file->cells, lines, err))
            return 1;
    if (*report.clone)
        return ep_lines_fail(lines, err, "clone %s lacks its second row. The file seems truncated",
                             report.clone);
    if (unsettled && first == 0 && report.misfit > 0)
        return ask_for_coding(part->path, "its calls look recoded", err);
    part->variant = report.two_rows ? "DArT report, two rows" : "DArT report, one row";
    return ep_call_rows_load(&file->calls, EP_ROWS_MARKERS, part, err);
}
