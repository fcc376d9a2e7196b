/* STRUCTURE's input, for diploids and SNPs. A line holds a label, perhaps a population and other
 * columns, and then alleles as whole numbers: both of each locus side by side, or one on each of
 * two lines with the same label. Lines of locus names and of map distances may stand above. A
 * locus's first allele in the file is taken for REF, and every other allele is counted.
 *
 * The file does not state its layout, so a first pass finds that, and a second reads the calls. */
#include "format/genotypes/text_formats.h"

#include "base/sizes.h"
#include "format/tables/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TOP_LINES = 5, MOST_LEADING = 8, NOT_A_NUMBER = INT_MIN };

/* What one of the first columns holds. */
typedef struct {
    int first;
    bool words, numbers, varies, above_one, heterozygous;
} column_facts;

typedef struct {
    ep_part *part;
    ep_text_file file;
    int64_t columns, leading, loci;
    int64_t first_line; /* of the first sample */
    int64_t lines;      /* per sample */
    ep_names names;
    char separator;
    column_facts facts[MOST_LEADING + 2];
    bool has_negative;
    int highest;
    int *values; /* of a sample's lines, `columns` each */
    const char *label, *group;
    int (*alleles)[2]; /* by locus: the first two seen, or -1 */
    bool *multiallelic;
    ep_pool pool;
} structure;

static void free_structure(structure *in) {
    ep_text_file_free(&in->file);
    ep_names_free(&in->names);
    ep_pool_free(&in->pool);
}

static int value_of(const char *cell) {
    if (*cell >= '0' && *cell <= '9' && !cell[1])
        return *cell - '0';
    char *end;
    double value = strtod(cell, &end);
    if (end > cell && !*end && fabs(value) < INT_MAX && value == floor(value))
        return (int)value;
    return ep_cell_is_missing(cell) ? -1 : NOT_A_NUMBER;
}

/* STRUCTURE splits at any blanks, and some programs leave empty columns between tabs. */
static int next_line(structure *in, ep_error *err) {
    ep_cells *cells = &in->file.cells;
    ep_lines *lines = &in->file.lines;
    do {
        if (ep_lines_next(lines, err))
            return 1;
        if (!lines->text)
            return 0;
        char separator = in->separator ? in->separator : ep_separator_of(lines->text);
        cells->separator = separator == '\t' ? ' ' : separator;
        if (ep_cells_split(cells, lines->text, err))
            return 1;
    } while (cells->filled == 0 || ep_starts_remark(cells->at[0]));
    return 0;
}

static int open_at(structure *in, int64_t line, ep_error *err) {
    ep_lines *lines = &in->file.lines;
    ep_lines_close(lines);
    int failed = ep_lines_open(lines, in->part->path, err) || next_line(in, err);
    while (!failed && lines->text && lines->number < line)
        failed = next_line(in, err);
    return failed;
}

/* The samples start at the first line that is as wide as the fifth, and ends in a number. */
static int read_top(structure *in, ep_error *err) {
    const ep_cells *cells = &in->file.cells;
    const ep_lines *lines = &in->file.lines;
    int failed = open_at(in, 0, err);
    for (int line = 0; !failed && lines->text && line < TOP_LINES; line++) {
        in->columns = cells->filled;
        failed = next_line(in, err);
    }
    for (failed = failed || open_at(in, 0, err); !failed && lines->text;
         failed = next_line(in, err)) {
        if (cells->filled == in->columns && value_of(cells->at[in->columns - 1]) != NOT_A_NUMBER)
            break;
        bool names = in->names.count == 0 && 2 * cells->filled + MOST_LEADING >= in->columns;
        for (int64_t c = 0; names && c < cells->filled; c++)
            if ((in->names.count > 0 || *cells->at[c]) &&
                ep_names_add(&in->names, cells->at[c], strlen(cells->at[c]), err))
                return 1;
    }
    if (failed || !lines->text || in->columns < 2)
        return failed ||
               ep_fail(err, "%s has no lines of a label and alleles, as STRUCTURE reads them",
                       in->part->path);
    in->first_line = lines->number;
    in->separator = cells->separator;
    const char *label = ep_format(&in->pool, "%s", cells->at[0]);
    in->values = ep_alloc(&in->pool, 2 * in->columns, sizeof *in->values);
    if (ep_pool_check(&in->pool, err) || next_line(in, err))
        return 1;
    in->lines = lines->text && strcmp(label, cells->at[0]) == 0 ? 2 : 1;
    return 0;
}

/* Reads the lines of one sample, and moves on to the next. */
static int read_sample(structure *in, ep_error *err) {
    const ep_cells *cells = &in->file.cells;
    const ep_lines *lines = &in->file.lines;
    ep_release(&in->pool, (char *)in->label);
    ep_release(&in->pool, (char *)in->group);
    in->label = ep_format(&in->pool, "%s", cells->at[0]);
    in->group = ep_format(&in->pool, "%s", cells->at[cells->filled > 1]);
    if (ep_pool_check(&in->pool, err))
        return 1;
    for (int64_t line = 0; line < in->lines; line++) {
        if (!lines->text || strcmp(cells->at[0], in->label) != 0)
            return ep_lines_fail(
                lines, err, "'%.80s' lacks the second line that the first sample has", in->label);
        if (ep_cells_check_width(cells, lines, in->columns, err))
            return 1;
        int *values = in->values + line * in->columns;
        for (int64_t c = 1; c < in->columns; c++)
            if ((values[c] = value_of(cells->at[c])) == NOT_A_NUMBER &&
                c >= (in->leading ? in->leading : MOST_LEADING))
                return ep_lines_fail(
                    lines, err,
                    "'%.40s' in column %lld is not an allele. Write a whole number, "
                    "or -9 for missing",
                    cells->at[c], (long long)c + 1);
        if (next_line(in, err))
            return 1;
    }
    return 0;
}

static int survey(structure *in, ep_error *err) {
    if (open_at(in, in->first_line, err))
        return 1;
    for (bool first = true; in->file.lines.text; first = false) {
        if (read_sample(in, err))
            return 1;
        for (int64_t c = 1; c < ep_min(in->columns, EP_COUNT(in->facts)); c++) {
            column_facts *facts = &in->facts[c];
            int value = in->values[c];
            facts->first = first ? value : facts->first;
            facts->words |= value == NOT_A_NUMBER;
            facts->numbers |= value >= 0;
            facts->varies |= value != facts->first;
            facts->above_one |= value > 1 || value < 0;
            facts->heterozygous |= in->lines == 2 && value != in->values[in->columns + c];
        }
        /* Columns that may be other than alleles are passed over, if there are others. */
        int64_t from = ep_min(MOST_LEADING, (in->columns + 1) / 2);
        for (int64_t line = 0; line < in->lines; line++)
            for (int64_t c = from; c < in->columns; c++) {
                int value = in->values[line * in->columns + c];
                in->has_negative |= value < 0;
                in->highest = value > in->highest ? value : in->highest;
            }
    }
    return 0;
}

/* Whether what would be the first locus that varies may be a population: it is the same on both of
 * everyone's lines or, on one line, followed by STRUCTURE's flag of 0 or 1. */
static bool may_be_population(const structure *in) {
    const column_facts *facts = in->facts;
    int64_t c = in->leading, end = ep_min(in->columns, MOST_LEADING);
    if (in->lines == 1)
        return c + 1 < end && facts[c].above_one && !facts[c + 1].above_one;
    while (c < end && !facts[c].varies && !facts[c].heterozygous)
        c++;
    return c < end && !facts[c].heterozygous;
}

/* Sets `leading`, unless --coding has, and `loci`. */
static int find_loci(structure *in, ep_error *err) {
    int64_t per_locus = 3 - in->lines, by_names = in->columns - in->names.count * per_locus;
    bool given = in->leading > 0, named = in->names.count > 0, doubt = false;
    if (!given && named) {
        in->leading = by_names;
        doubt = by_names < 1 || by_names > MOST_LEADING;
    } else if (!given) {
        in->leading = 1;
        for (int64_t c = 1; c < MOST_LEADING; c++) {
            in->leading = in->facts[c].words ? c + 1 : in->leading;
            doubt |= in->facts[c].words && in->facts[c].numbers;
        }
        in->leading += (in->columns - in->leading) % per_locus;
        doubt |= may_be_population(in);
    }
    in->loci = (in->columns - in->leading) / per_locus;
    if (doubt)
        return ep_fail(err,
                       "%s is read as STRUCTURE, but %s. Say how many columns stand before the "
                       "alleles: --coding structure:1 for the label alone, structure:2 with a "
                       "population, and so on",
                       in->part->path,
                       named ? "the line above the samples is no list of their loci"
                             : "its first columns may be populations or alleles");
    return (in->loci < 1 || (in->columns - in->leading) % per_locus != 0) &&
           ep_fail(err, "%s has %s columns, which leaves no pairs of alleles after the first %lld",
                   in->part->path, ep_count_text(in->columns).text, (long long)in->leading);
}

static void count_alleles(structure *in) {
    /* 0 is an allele beside -9, and in the codes 0 to 1 and 0 to 3. Stacks and PLINK, which count
     * from 1, write it for missing. */
    int least = in->has_negative || in->highest == 1 || in->highest == 3 ? 0 : 1;
    const int *first = in->values + in->leading;
    int64_t step = 3 - in->lines, apart = in->lines == 2 ? in->columns : 1;
    for (int64_t j = 0; j < in->loci; j++) {
        int pair[2] = {first[j * step], first[j * step + apart]}, *seen = in->alleles[j],
            copies = 0;
        int missing = (pair[0] < least) + (pair[1] < least);
        for (int k = 0; k < 2 && !missing; k++) {
            bool other = seen[0] >= 0 && seen[0] != pair[k];
            in->multiallelic[j] |= other && seen[1] >= 0 && seen[1] != pair[k];
            seen[other] = pair[k];
            copies += other;
        }
        in->part->tallies[EP_TALLY_HALF_CALLED] += missing == 1;
        in->file.calls.next[j] = missing ? EP_DOSAGE_MISSING : ep_dosage_byte(copies);
    }
}

static int read_calls(structure *in, ep_samples *samples, ep_error *err) {
    in->alleles = ep_alloc(&in->pool, in->loci, sizeof *in->alleles);
    in->multiallelic = ep_alloc(&in->pool, in->loci, sizeof *in->multiallelic);
    if (ep_pool_check(&in->pool, err) || ep_call_rows_init(&in->file.calls, in->loci, err) ||
        open_at(in, in->first_line, err))
        return 1;
    memset(in->alleles, -1, (size_t)in->loci * sizeof *in->alleles);
    while (in->file.lines.text) {
        if (read_sample(in, err) || ep_samples_add(samples, NULL, in->label, err) ||
            (in->leading > 1 && ep_names_add(&samples->label, in->group, strlen(in->group), err)))
            return 1;
        count_alleles(in);
        if (ep_call_rows_add(&in->file.calls, err))
            return 1;
    }
    return 0;
}

static int add_markers(const structure *in, ep_error *err) {
    ep_part *part = in->part;
    int64_t multiallelic = 0;
    for (int64_t j = 0; j < in->loci; j++) {
        char number[24];
        snprintf(number, sizeof number, "%lld", (long long)part->catalog->count + 1);
        ep_marker marker = {.id = in->names.count == in->loci ? in->names.at[j] : number};
        if (ep_markers_add(part->catalog, marker, err))
            return 1;
        multiallelic += in->multiallelic[j];
    }
    part->tallies[EP_TALLY_MULTIALLELIC] += multiallelic;
    return 4 * multiallelic > in->loci &&
           ep_fail(err,
                   "%s has more than two alleles at %s of its %s loci. Only SNPs are read, not "
                   "microsatellites; and a sample on two lines needs the same label on both",
                   part->path, ep_count_text(multiallelic).text, ep_count_text(in->loci).text);
}

int ep_structure_read(ep_part *part, ep_coding coding, ep_samples *samples, ep_error *err) {
    EP_CLEANUP(free_structure) structure in = {.part = part, .leading = coding.leading};
    if (read_top(&in, err) || survey(&in, err) || find_loci(&in, err) ||
        read_calls(&in, samples, err) || add_markers(&in, err))
        return 1;
    part->variant = in.lines == 2 ? "STRUCTURE, two rows" : "STRUCTURE, one row";
    return ep_call_rows_load(&in.file.calls, EP_ROWS_SAMPLES, part, err);
}
