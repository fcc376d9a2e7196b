#include "format/tables/marker_lists.h"

#include "base/sizes.h"
#include "format/chromosomes.h"
#include "format/tables/examples.h"
#include "format/tables/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LARGEST_POSITION = 1e15;
enum { MOST_CHROMOSOMES = 100, MOST_MEGABASES = 1000, MEGABASE = 1000000 };

typedef struct {
    int64_t chromosome; /* index into the canonical names */
    int64_t start, end; /* from 1, both included */
} region;

typedef struct {
    ep_sheet sheet;
    int64_t column[3]; /* of the chromosome, the start and the end */
    bool headed;       /* a header has named those columns */
    bool human, from_zero;
    ep_names chromosomes; /* the input's, in canonical spelling */
    region *at;
    int64_t count;
    bool numbered;         /* some region is on a chromosome that is named by a number */
    ep_examples elsewhere; /* regions on other chromosomes */
    ep_pool pool;
} region_list;

static void region_list_free(region_list *list) {
    ep_sheet_free(&list->sheet);
    ep_names_free(&list->chromosomes);
    ep_pool_free(&list->pool);
}

/* A whole number of base pairs, or -1. It has no decimals, so 25.000 is as 25,000. */
static int64_t position_of(const char *text) {
    double point = ep_cell_number(text, '.'), comma = ep_cell_number(text, ',');
    double value = fmax(point, comma);
    return value >= 0 && value <= LARGEST_POSITION && value == floor(value) ? (int64_t)value : -1;
}

/* Cuts up a region that the sheet has not split in three: chr6:25,000,000-35,000,000 as genome
 * browsers show it, or one whose thousands were taken for separators. */
static int split_words(region_list *list, int64_t row, const char *part[3], ep_error *err) {
    enum { MOST_PIECES = 9 };
    const ep_sheet *sheet = &list->sheet;
    char *rest = ep_format(&list->pool, "%s", ep_sheet_cell(sheet, row, 0)), *state;
    int64_t pieces = sheet->separator == ',' ? ep_min(sheet->row[row].cells, MOST_PIECES) : 1;
    for (int64_t at = 1; rest && at < pieces; at++)
        rest = ep_format(&list->pool, "%s,%s", rest, ep_sheet_cell(sheet, row, at));
    for (int i = 0; rest && i < 3; i++) {
        const char *word = strtok_r(i ? NULL : rest, i ? " -" : " :", &state);
        part[i] = word ? word : "";
    }
    return ep_pool_check(&list->pool, err);
}

/* A data frame may write chromosome 6 as 6.0. A failed allocation is left in the pool. */
static const char *chromosome_name(region_list *list, const char *text) {
    double number = ep_cell_number(text, '.');
    const char *whole = number == floor(number) ? ep_format(&list->pool, "%.0f", number) : NULL;
    const char *name = ep_chromosome_canonical(text, list->human);
    return whole && ep_names_find(&list->chromosomes, name) < 0
               ? ep_chromosome_canonical(whole, list->human)
               : name;
}

static int find_header(region_list *list, ep_error *err) {
    static const char *const words[3] = {"chr chrom chromosome contig seqnames",
                                         "start chromstart startbp bp1 from begin first",
                                         "end chromend endbp bp2 to stop last"};
    ep_sheet *sheet = &list->sheet;
    int64_t first = 0;
    while (first < sheet->rows &&
           (ep_sheet_is_comment(sheet, first) || ep_sheet_count_numbers(sheet, first) < 2))
        first++;
    if (first < sheet->rows && ep_sheet_find_header(sheet, first, words[1], err))
        return 1;
    list->headed = true;
    for (int i = 0; i < 3; i++)
        list->headed &= (list->column[i] = ep_sheet_column(sheet, words[i])) >= 0;
    for (int i = 0; i < 3 && !list->headed; i++)
        list->column[i] = i;
    return 0;
}

static int read_row(region_list *list, int64_t row, ep_error *err) {
    const ep_sheet *sheet = &list->sheet;
    bool started = list->count + list->elsewhere.count > 0;
    const char *part[3];
    for (int i = 0; i < 3; i++)
        part[i] = ep_sheet_cell(sheet, row, list->column[i]);
    bool unsplit = position_of(part[1]) < 0 || sheet->separator == ',';
    if (unsplit && strpbrk(part[0], " :") && split_words(list, row, part, err))
        return 1;
    if (ep_word_rank(part[0], "track browser") >= 0)
        return 0;
    int64_t start = position_of(part[1]), end = position_of(part[2]);
    const char *name = chromosome_name(list, part[0]);
    int64_t chromosome = ep_names_find(&list->chromosomes, name);
    bool on_chromosome = chromosome >= 0 || ep_cell_is_number(name);
    bool has_span = ep_cell_is_number(part[1]) && ep_cell_is_number(part[2]);
    if (!started && !has_span && !on_chromosome)
        return 0; /* a title */
    if (start < 0 || end < 0 || ep_cell_is_missing(name) || name[0] == '#')
        return ep_sheet_fail(sheet, row, err,
                             "expected a chromosome, and a start and an end in whole base pairs; "
                             "found '%s', '%s' and '%s'",
                             part[0], part[1], part[2]);
    if (!list->headed && start <= MOST_CHROMOSOMES &&
        position_of(ep_sheet_cell(sheet, row, 3)) > end)
        return ep_sheet_fail(sheet, row, err,
                             "the region may start in column 1 or, after a row number, in column "
                             "2. Head its columns chr, start and end");
    if (end < start)
        return ep_sheet_fail(sheet, row, err, "the region ends at %s, before its start at %s",
                             part[2], part[1]);
    list->numbered |= ep_cell_is_number(name);
    if (chromosome < 0)
        ep_examples_add(&list->elsewhere, part[0]);
    else
        list->at[list->count++] = (region){chromosome, start + list->from_zero, end};
    return 0;
}

static int compare_starts(const void *first, const void *second) {
    const region *a = first, *b = second;
    if (a->chromosome != b->chromosome)
        return a->chromosome < b->chromosome ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

/* After this, a position is covered only if the last region that starts at or before it covers it.
 */
static void sort_and_extend(region_list *list) {
    qsort(list->at, (size_t)list->count, sizeof *list->at, compare_starts);
    for (int64_t i = 1; i < list->count; i++)
        if (list->at[i].chromosome == list->at[i - 1].chromosome)
            list->at[i].end = ep_max(list->at[i].end, list->at[i - 1].end);
}

static bool covers(const region_list *list, region point) {
    int64_t low = 0, high = list->count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (compare_starts(&list->at[middle], &point) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && list->at[low - 1].chromosome == point.chromosome &&
           list->at[low - 1].end >= point.start;
}

/* For regions that hold no marker. */
static bool seem_in_megabases(const region_list *list, const ep_markers *markers) {
    int64_t end = 0, reach = 0;
    for (int64_t i = 0; i < list->count; i++)
        end = ep_max(end, list->at[i].end);
    for (int64_t j = 0; j < markers->count; j++)
        reach = ep_max(reach, markers->position[j]);
    return list->count > 0 && end < MOST_MEGABASES && reach > MEGABASE;
}

static int report(const region_list *list, const ep_markers *markers, bool any, ep_log *log,
                  ep_error *err) {
    const char *path = list->sheet.path;
    ep_examples ours = {0};
    for (int64_t c = 0; c < markers->chromosomes.count; c++)
        ep_examples_add(&ours, markers->chromosomes.at[c]);
    /* A list for the whole genome may well miss an input of one chromosome. */
    bool named_alike = false;
    for (int64_t c = 0; list->numbered && c < list->chromosomes.count; c++)
        named_alike |= ep_cell_number(list->chromosomes.at[c], '.') > 0;
    if (list->count == 0 && list->elsewhere.count > 0 && !named_alike)
        return ep_fail(err,
                       "no region in %s is on a chromosome of the input. It has %s, and the input "
                       "has %s. Name the chromosomes as the input does",
                       path, list->elsewhere.text, ours.text);
    if (list->count + list->elsewhere.count == 0 && list->sheet.rows > 1)
        return ep_fail(err, "%s lists no regions. Each line needs a chromosome, a start and an end",
                       path);
    if (!any && seem_in_megabases(list, markers))
        return ep_fail(err,
                       "no marker lies in a region of %s, whose positions seem to be in megabases. "
                       "Write them in base pairs",
                       path);
    if (list->elsewhere.count > 0)
        ep_log_note(log, "The input lacks the chromosome of %s of the regions in %s: %s.",
                    ep_count_text(list->elsewhere.count).text, path, list->elsewhere.text);
    if (!any)
        ep_log_note(log, "No marker lies in a region of %s; positions are read as base pairs.",
                    path);
    return 0;
}

int ep_region_list_read(const char *path, const ep_markers *markers, ep_species species,
                        bool *listed, ep_log *log, ep_error *err) {
    EP_CLEANUP(region_list_free)
    region_list list = {.human = ep_markers_human(markers, species),
                        .from_zero = ep_has_extension(path, ".bed")};
    if (ep_sheet_read(&list.sheet, path, err) || find_header(&list, err))
        return 1;
    int64_t *canonical = ep_alloc(&list.pool, markers->chromosomes.count, sizeof *canonical);
    list.at = ep_alloc(&list.pool, list.sheet.rows, sizeof *list.at);
    if (ep_pool_check(&list.pool, err))
        return 1;
    for (int64_t c = 0; c < markers->chromosomes.count; c++)
        if (ep_names_intern(&list.chromosomes,
                            ep_chromosome_canonical(markers->chromosomes.at[c], list.human),
                            &canonical[c], err))
            return 1;
    for (int64_t row = list.headed ? list.sheet.body : 0; row < list.sheet.rows; row++)
        if (!ep_sheet_is_comment(&list.sheet, row) && read_row(&list, row, err))
            return 1;
    sort_and_extend(&list);
    bool any = false;
    for (int64_t j = 0; j < markers->count; j++) {
        region point = {canonical[markers->chromosome[j]], markers->position[j], 0};
        listed[j] = covers(&list, point);
        any |= listed[j];
    }
    return ep_pool_check(&list.pool, err) || report(&list, markers, any, log, err);
}
