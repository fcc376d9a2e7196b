#include "format/genotypes/text_grid.h"

#include "base/sizes.h"
#include "format/tables/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_GENOTYPE = -1, MOST_LEADING = 12, MOST_TITLE_LINES = 20, DIGITS = 10 };

static const char UNUSED_WORDS[] = "pat mat sex gender cm pop population group cluster family "
                                   "batch plate status affection pheno trait maf freq callrate";

const char *const ep_lead_words[EP_LEAD_KINDS] = {
    [EP_LEAD_SAMPLE] = "iid sample sampleid samplename ind indiv individual individualid",
    [EP_LEAD_MARKER] = "snp snpid rsid marker markerid locus variant variantid",
    [EP_LEAD_NAME] = "id name",
    [EP_LEAD_FID] = "fid",
    [EP_LEAD_CHROMOSOME] = "chr chrom chromosome",
    [EP_LEAD_POSITION] = "pos position bp",
    [EP_LEAD_COUNTED] = "counted",
    [EP_LEAD_ALT] = "alt",
    [EP_LEAD_REF] = "ref",
    [EP_LEAD_PHENOTYPE] = "phenotype",
    [EP_LEAD_UNUSED] = UNUSED_WORDS,
};

/* A column before or after the genotypes. */
typedef struct {
    int64_t at;
    ep_lead kind;
    bool unknown; /* its heading says nothing; it is left out because it holds words */
} side_column;

typedef struct {
    ep_text_grid *grid;
    ep_lines lines;
    ep_cells cells;
    ep_coding coding;
    int digit[DIGITS]; /* the dosage for each */
    int64_t leading, sides;
    side_column side[2 * MOST_LEADING];
    ep_pool pool;
} scanner;

static void free_scanner(scanner *scan) {
    ep_lines_close(&scan->lines);
    ep_cells_free(&scan->cells);
    ep_pool_free(&scan->pool);
}

void ep_text_grid_free(ep_text_grid *grid) {
    ep_names_free(&grid->headings);
    for (int kind = 0; kind < EP_LEAD_KINDS; kind++)
        ep_names_free(&grid->lead[kind]);
    ep_call_rows_free(&grid->calls);
}

/* Imputed dosages may lie a little outside their range. */
static int dosage_of_number(ep_coding coding, double value) {
    double copies = 2 * (value - coding.low) / (coding.high - coding.low);
    if (copies >= -0.1 && copies <= 2.1 && (value != floor(value) || fabs(copies - 1) <= 1))
        return ep_dosage_byte(fmin(2, fmax(0, copies)));
    return value == -1 || fabs(value) == 9 ? EP_DOSAGE_MISSING : NO_GENOTYPE;
}

static inline int dosage_of(const scanner *scan, const char *cell) {
    if ((unsigned)(cell[0] - '0') < DIGITS && !cell[1])
        return scan->digit[cell[0] - '0'];
    if (ep_cell_is_missing(cell))
        return EP_DOSAGE_MISSING;
    return dosage_of_number(scan->coding, ep_cell_number(cell, strchr(cell, ',') ? ',' : '.'));
}

static bool is_genotype(const scanner *scan, const char *cell) {
    return dosage_of(scan, cell) != NO_GENOTYPE;
}

static bool ends_in_run_of_digits(const ep_cells *cells) {
    const char *last = cells->at[cells->filled - 1];
    return cells->filled <= 2 && strlen(last) > 1 && !last[strspn(last, "0129")];
}

static ep_lead kind_of(const char *heading) {
    ep_lead kind = 0;
    while (kind < EP_LEAD_KINDS && ep_word_rank(heading, ep_lead_words[kind]) < 0)
        kind++;
    return kind;
}

/* A header starts with a known heading, or is pandas' ,0,1,2. Otherwise a line holds genotypes if
 * most of its cells do; or if any does, below a line that is as wide. */
static bool holds_genotypes(const scanner *scan, int64_t width_above) {
    const ep_cells *cells = &scan->cells;
    int64_t found = 0, counting = 0;
    for (int64_t c = 0, number; c < cells->filled; c++) {
        found += *cells->at[c] && is_genotype(scan, cells->at[c]);
        counting += ep_position_parse(cells->at[c], &number) && number == c - 1;
    }
    bool from_pandas = !*cells->at[0] && counting == cells->filled - 1 && width_above == 0;
    if (from_pandas || kind_of(cells->at[0]) < EP_LEAD_KINDS)
        return false;
    return 2 * found > cells->filled || ends_in_run_of_digits(cells) ||
           (width_above > 1 && llabs(cells->count - width_above) <= 1 &&
            found + (cells->filled == 1) > 0);
}

/* Stops at the first line of genotypes, and splits it. `header` gets the line before it. */
static int find_first_row(scanner *scan, char **header, ep_error *err) {
    ep_lines *lines = &scan->lines;
    ep_cells *cells = &scan->cells;
    bool headed = false; /* what is above is surely a header, so genotypes come next */
    for (int64_t passed = 0, width = 0; passed <= MOST_TITLE_LINES; passed++) {
        if (ep_lines_next(lines, err))
            return 1;
        if (!lines->text)
            break;
        char *copy = ep_format(&scan->pool, "%s", lines->text);
        if (!headed)
            cells->separator = ep_separator_of(lines->text);
        if (ep_pool_check(&scan->pool, err) || ep_cells_split(cells, lines->text, err))
            return 1;
        if (cells->filled > 0 && !ep_starts_remark(cells->at[0]) &&
            (headed || holds_genotypes(scan, width)))
            return 0;
        if (cells->filled > 1 && !headed) {
            bool known = kind_of(cells->at[0]) < EP_LEAD_KINDS;
            *header = copy;
            headed = known && cells->filled > 2 && cells->separator != ' ';
            width = known || cells->separator != ' ' ? cells->filled : 1;
        }
    }
    return ep_fail(err,
                   "%s is in no genotype format that is known. It is not VCF, HapMap or a DArT "
                   "report, nor a matrix of 0, 1 and 2; for other numbers, give --coding",
                   lines->path);
}

/* Takes a column for a side column if its heading, or its cell in the first row, says so. */
static bool take_side(scanner *scan, int64_t at, const char *heading) {
    const char *cell = scan->cells.at[at];
    ep_lead kind = kind_of(heading), before = scan->sides ? scan->side[scan->sides - 1].kind : kind;
    if ((kind == EP_LEAD_REF || kind == EP_LEAD_ALT) && ep_cell_is_number(cell) &&
        before != EP_LEAD_COUNTED)
        return false; /* a sample of that name, such as the reference genome */
    if (ep_word_rank(heading, "pat mat") >= 0 && scan->side[0].kind == EP_LEAD_MARKER)
        return false; /* the parents of a trio */
    bool unknown = kind == EP_LEAD_KINDS, is_call = is_genotype(scan, cell);
    bool names = at == 0 && (!is_call || !*heading);
    if (unknown && !names && (is_call || ep_cell_is_number(cell)))
        return false;
    kind = !unknown ? kind : names ? EP_LEAD_NAME : EP_LEAD_UNUSED;
    scan->side[scan->sides++] = (side_column){at, kind, unknown && !names};
    return true;
}

/* `shift` is 1 where row names have no heading, as R writes them. */
static int read_header(scanner *scan, const ep_cells *header, int64_t shift, ep_error *err) {
    int64_t first = 0, end = header->filled + shift;
    while (first < ep_min(MOST_LEADING, end) &&
           take_side(scan, first, first < shift ? "" : header->at[first - shift]))
        first++;
    while (end > first && scan->sides < first + MOST_LEADING &&
           take_side(scan, end - 1, header->at[end - 1 - shift]))
        end--;
    scan->leading = first;
    for (char **heading = header->at + first - shift; first < end; first++, heading++)
        if (ep_names_add(&scan->grid->headings, *heading, strlen(*heading), err))
            return 1;
    return ep_call_rows_init(&scan->grid->calls, end - scan->leading, err);
}

static int read_layout(scanner *scan, bool numbered, ep_error *err) {
    const ep_cells *row = &scan->cells;
    char *above = NULL;
    if (find_first_row(scan, &above, err))
        return 1;
    EP_CLEANUP(ep_cells_free) ep_cells header = {.separator = row->separator};
    bool run_together = scan->grid->run_together = ends_in_run_of_digits(row);
    if (above && !run_together && ep_cells_split(&header, above, err))
        return 1;
    bool named = run_together ? row->filled == 2 : numbered || !is_genotype(scan, row->at[0]);
    int64_t shift =
        header.filled > 0 && *header.at[0] && header.filled != row->filled &&
        header.filled == (named && header.count < row->count ? row->count : row->filled) - 1;
    if (header.filled > 0 && header.filled + shift >= row->filled &&
        header.filled + shift <= row->count)
        return read_header(scan, &header, shift, err);
    if (2 * header.filled > row->filled &&
        (row->separator != ' ' || kind_of(header.at[0]) < EP_LEAD_KINDS))
        return ep_lines_fail(&scan->lines, err, "found %s columns, but the header has %s",
                             ep_count_text(row->count).text, ep_count_text(header.filled).text);
    scan->leading = scan->sides = named;
    scan->side[0] = (side_column){0, EP_LEAD_NAME, false};
    int64_t columns = run_together ? (int64_t)strlen(row->at[named]) : row->filled - named;
    return ep_call_rows_init(&scan->grid->calls, columns, err);
}

static int read_calls(scanner *scan, ep_error *err) {
    ep_text_grid *grid = scan->grid;
    const ep_cells *cells = &scan->cells;
    int64_t columns = grid->calls.columns;
    if (ep_cells_check_width(cells, &scan->lines, scan->sides + (grid->run_together ? 1 : columns),
                             err))
        return 1;
    char *const *cell = cells->at + scan->leading;
    if (grid->run_together && (int64_t)strlen(*cell) != columns)
        return ep_lines_fail(&scan->lines, err, "expected %s digits, as on the lines before",
                             ep_count_text(columns).text);
    if (cells->filled <= scan->leading && columns > 3)
        return ep_lines_fail(&scan->lines, err,
                             "'%.40s' has no genotypes. Remove the line, or write NA in its cells",
                             cells->at[0]);
    for (int64_t c = 0; c < columns; c++) {
        const char *text = grid->run_together ? (char[]){cell[0][c], 0} : cell[c];
        int dosage = dosage_of(scan, text);
        if (dosage == NO_GENOTYPE)
            return ep_lines_fail(&scan->lines, err,
                                 "'%.40s' in column %lld is not a genotype. Write a number from %g "
                                 "to %g, or NA for missing; or %s",
                                 text, (long long)(scan->leading + c + 1), scan->coding.low,
                                 scan->coding.high,
                                 scan->leading + c == 0 ? "head a column of names ID"
                                                        : "give the range, as in --coding 0..4");
        grid->has_low |= dosage < EP_DOSAGE_ONE;
        grid->has_high |= dosage > EP_DOSAGE_ONE && dosage != EP_DOSAGE_MISSING;
        grid->calls.next[c] = (uint8_t)dosage;
    }
    return ep_call_rows_add(&grid->calls, err);
}

static int read_side(scanner *scan, side_column side, ep_error *err) {
    const char *cell = scan->cells.at[side.at];
    if (side.unknown && ep_cell_is_number(cell) && is_genotype(scan, cell))
        return ep_lines_fail(
            &scan->lines, err,
            "column %lld holds a genotype here, but a word on the first line below "
            "the header. Write NA for a missing call",
            (long long)side.at + 1);
    if (side.kind <= EP_LEAD_NAME && !*cell)
        return ep_lines_fail(&scan->lines, err, "the name in column %lld is empty",
                             (long long)side.at + 1);
    ep_names *names = &scan->grid->lead[side.kind];
    return names->count < scan->grid->calls.count && ep_names_add(names, cell, strlen(cell), err);
}

int ep_text_grid_read(ep_text_grid *grid, const char *path, ep_coding coding, bool numbered,
                      ep_error *err) {
    EP_CLEANUP(free_scanner) scanner scan = {.grid = grid, .coding = coding};
    for (int d = 0; d < DIGITS; d++)
        scan.digit[d] = dosage_of_number(coding, d);
    if (ep_lines_open(&scan.lines, path, err) || read_layout(&scan, numbered, err))
        return 1;
    if (grid->calls.columns == 0)
        return ep_fail(err, "%s has names but no genotypes", path);
    while (scan.lines.text) {
        int failed = read_calls(&scan, err);
        for (int64_t s = 0; !failed && s < scan.sides; s++)
            failed = read_side(&scan, scan.side[s], err);
        if (failed || ep_cells_next(&scan.cells, &scan.lines, err))
            return 1;
    }
    return 0;
}
