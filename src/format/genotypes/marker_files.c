/* The files that name the markers of a fileset: .bim, .map, .pvar and .snp. */
#include "base/sizes.h"
#include "format/chromosomes.h"
#include "format/genotypes/catalog.h"
#include "format/lines.h"

#include <string.h>

enum { CHROMOSOME, POSITION, ID, COUNTED, OTHER, FILTER, ROLES };
enum { ABSENT = -1, MOST_COLUMNS = 12, BIM_COLUMNS = 6, MOST_TITLE_LINES = 5 };

typedef struct {
    int column[ROLES];
    int width; /* the columns that a line must have */
    const char *expected;
} layout;

/* By their number of columns: a .bim may lack the centimorgans, and a .map the alleles too. */
static const layout PLINK_LAYOUTS[] = {
    {{0, 3, 1, 4, 5, ABSENT}, 6, "chromosome, ID, cM, position and two alleles"},
    {{0, 2, 1, 3, 4, ABSENT}, 5, "chromosome, ID, position and two alleles"},
    {{0, 3, 1, ABSENT, ABSENT, ABSENT}, 4, "chromosome, ID, cM and position"},
    {{0, 2, 1, ABSENT, ABSENT, ABSENT}, 3, "chromosome, ID and position"},
    {{0}, 0, NULL}};
static const layout SNP_LAYOUTS[] = {
    {{1, 3, 0, 4, 5, ABSENT}, 6, "ID, chromosome, Morgans, position and two alleles"},
    {{1, 3, 0, ABSENT, ABSENT, ABSENT}, 4, "ID, chromosome, Morgans and position"},
    {{0}, 0, NULL}};

static const layout POSITION_LAYOUTS[] = {
    {{0, 1, ABSENT, ABSENT, ABSENT, ABSENT}, 2, "chromosome and position"}, {{0}, 0, NULL}};

static int read_pvar_header(ep_lines *lines, layout *columns, ep_error *err) {
    static const char *const NAMES[ROLES] = {"#CHROM", "POS", "ID", "ALT", "REF", "FILTER"};
    char *field[MOST_COLUMNS];
    int count = ep_lines_split(lines, field, FILTER, MOST_COLUMNS);
    *columns = (layout){.expected = "as in the header"};
    for (int role = 0; role < ROLES; role++) {
        int c = ABSENT;
        for (int k = count - 1; k >= 0; k--)
            c = strcasecmp(field[k], NAMES[role]) == 0 ? k : c;
        if (c == ABSENT && role != FILTER)
            return ep_lines_fail(lines, err, "the header has no column %s", NAMES[role]);
        columns->column[role] = c;
        columns->width = ep_int(ep_max(columns->width, c + 1));
    }
    return 0;
}

static layout widest_layout(const layout *choices, int count) {
    for (const layout *choice = choices; choice->width > 0; choice++)
        if (choice->width <= count)
            return *choice;
    return choices[0];
}

/* A title or a row of headings. The genotype file then confirms the number of markers. */
static bool has_no_number(char *const *field, int count) {
    int64_t number;
    if (count == 1 && strpbrk(field[0], ",;"))
        return false;
    for (int c = 0; c < count; c++)
        if (ep_position_parse(field[c], &number) || strcmp(field[c], ".") == 0)
            return false;
    return true;
}

static int add_line(const ep_lines *lines, const layout *columns, char *const *field,
                    ep_markers *markers, ep_omitted *failed, ep_error *err) {
    const char *text[ROLES];
    for (int role = 0; role < ROLES; role++)
        text[role] = columns->column[role] == ABSENT ? "." : field[columns->column[role]];
    for (int role = COUNTED; role <= OTHER; role++)
        if ((text[role][0] == '0' || text[role][0] == 'X') && !text[role][1])
            text[role] = "."; /* how PLINK 1 and EIGENSOFT write an unknown allele */
    ep_marker marker = {text[CHROMOSOME], 0, text[ID], text[COUNTED], text[OTHER]};
    if (!ep_position_parse(text[POSITION], &marker.position) && strcmp(text[POSITION], "NA") != 0 &&
        strcmp(text[POSITION], ".") != 0)
        return ep_lines_fail(lines, err,
                             "the position '%.40s' is not a whole number. The columns should be %s",
                             text[POSITION], columns->expected);
    bool omit = failed && ep_filter_failed(text[FILTER]);
    return (failed && ep_omitted_count(failed, omit, err)) ||
           (!omit && ep_markers_add(markers, marker, err));
}

static int read_markers(const char *path, const layout *choices, ep_markers *markers,
                        ep_omitted *failed, ep_error *err) {
    EP_SCOPED_LINES ep_lines lines = {0};
    if (ep_lines_open(&lines, path, err))
        return 1;
    layout columns = {0};
    while (true) {
        if (ep_lines_next(&lines, err))
            return 1;
        if (!lines.text)
            return 0;
        bool known = columns.width > 0;
        if (!known && lines.text[0] == '#') {
            ep_markers_take_header_line(markers, lines.text);
            if (strncasecmp(lines.text, "#CHROM", 6) == 0 &&
                read_pvar_header(&lines, &columns, err))
                return 1;
            continue;
        }
        char *field[MOST_COLUMNS];
        int width = known ? columns.width : BIM_COLUMNS;
        int count = ep_lines_split(&lines, field, width, width);
        if (!known && lines.number <= MOST_TITLE_LINES && has_no_number(field, count))
            continue;
        if (!known)
            columns = widest_layout(choices, count);
        if (count < columns.width)
            return ep_lines_fail(&lines, err,
                                 "expected %d columns (%s) between spaces or tabs, found %d%s",
                                 columns.width, columns.expected, count,
                                 lines.unended ? ". The file seems truncated" : "");
        if (add_line(&lines, &columns, field, markers, failed, err))
            return 1;
    }
}

int ep_bim_read(const char *path, ep_markers *markers, ep_omitted *failed, ep_error *err) {
    return read_markers(path, PLINK_LAYOUTS, markers, failed, err);
}

int ep_positions_read(const char *path, ep_markers *markers, ep_error *err) {
    return read_markers(path, POSITION_LAYOUTS, markers, NULL, err);
}

int ep_snp_read(const char *path, ep_markers *markers, ep_error *err) {
    return read_markers(path, SNP_LAYOUTS, markers, NULL, err);
}
