/* A list of markers may be longer than the input, so it is read a line at a time and not kept. */
#include "format/tables/marker_lists.h"

#include "base/sizes.h"
#include "format/cells.h"
#include "format/tables/examples.h"
#include "format/tables/sheet.h"

#include <string.h>

#define MARKER_WORDS                                                                               \
    "id snp snpid snps rsid rs marker markerid markername markers variant variantid"

enum { BIM_ID_COLUMN = 1, EVERY_CELL = -1 };
static const ep_text_size LIST_LIMIT = {INT64_C(4) << 30, 200000000};

typedef struct {
    ep_lines lines;
    ep_cells cells;
    ep_names ids;   /* the markers', of which only the index is its own */
    bool *listed;   /* set for the first marker with each ID */
    int64_t column; /* of the IDs, or EVERY_CELL as for PLINK */
    int64_t width;  /* of the header, until a row has fitted it */
    int64_t matches;
    ep_examples strangers;
} id_list;

static void id_list_free(id_list *list) {
    ep_lines_close(&list->lines);
    ep_cells_free(&list->cells);
    ep_names_free(&list->ids);
}

static bool mark(id_list *list, const char *id) {
    int64_t j = strcmp(id, ".") == 0 ? -1 : ep_names_find(&list->ids, id);
    if (j >= 0)
        list->listed[j] = true;
    list->matches += j >= 0;
    return j >= 0;
}

static bool take_header(id_list *list) {
    const ep_cells *cells = &list->cells;
    int best = INT_MAX;
    for (int64_t at = 0; at < cells->filled; at++) {
        int rank = ep_word_rank(cells->at[at], MARKER_WORDS);
        if (rank >= 0 && rank < best) {
            best = rank;
            list->column = cells->filled > 1 ? at : EVERY_CELL;
            list->width = cells->count;
        }
    }
    return best < INT_MAX;
}

static int read_line(id_list *list, ep_error *err) {
    enum { LINES_ABOVE_HEADER = 10 };
    ep_cells *cells = &list->cells;
    char *text = list->lines.text;
    /* What seems a separator may be part of an ID, as in rs1;rs2 or 1:752566:G:A,C. */
    if (mark(list, text))
        return 0;
    if (list->column == EVERY_CELL || list->width > 0 || !cells->separator)
        cells->separator = ep_separator_of(text);
    if (ep_cells_split(cells, text, err))
        return 1;
    bool at_top = list->matches == 0 && list->strangers.count < LINES_ABOVE_HEADER;
    if (cells->filled == 0 || (at_top && take_header(list)) || ep_starts_remark(cells->at[0]))
        return 0;
    /* R gives row names no heading. Words that fit no row were a title. */
    if (list->width > 0 && cells->count != list->width &&
        (cells->separator == ' ' || cells->count == 1))
        list->column = EVERY_CELL;
    else if (list->column >= 0 && list->width > 1 && cells->count == list->width + 1 &&
             cells->separator == '\t')
        list->column++;
    list->width = 0;
    int64_t first = ep_max(list->column, 0), before = list->matches;
    int64_t end = list->column == EVERY_CELL ? cells->filled : ep_min(first + 1, cells->filled);
    for (int64_t at = first; at < end && strcmp(cells->at[at], "#") != 0; at++)
        mark(list, cells->at[at]);
    if (list->matches == before && first < end && strcmp(cells->at[first], ".") != 0)
        ep_examples_add(&list->strangers, cells->at[first]);
    return 0;
}

static int report(const id_list *list, ep_log *log, ep_error *err) {
    const char *path = list->lines.path;
    if (list->matches > 0 && list->strangers.count > 0)
        ep_log_note(log, "No marker of the input is on %s of the lines of %s: %s.",
                    ep_count_text(list->strangers.count).text, path, list->strangers.text);
    if (list->matches == 0 && list->strangers.count == 0)
        ep_log_note(log, "%s lists no markers.", path);
    if (list->matches > 0 || list->strangers.count == 0)
        return 0;
    ep_examples ours = {0};
    for (int64_t j = 0; j < list->ids.count; j++)
        ep_examples_add(&ours, list->ids.at[j]);
    return ep_fail(err,
                   "no ID in %s matches a marker. It lists %s, and the input's IDs are %s. "
                   "Name the markers as the input does",
                   path, list->strangers.text, ours.text);
}

int ep_marker_list_read(const char *path, const ep_markers *markers, bool *listed, ep_log *log,
                        ep_error *err) {
    EP_CLEANUP(id_list_free)
    id_list list = {.ids = {.count = markers->count, .at = markers->id.at},
                    .listed = memset(listed, 0, (size_t)markers->count * sizeof *listed),
                    .column = ep_has_extension(path, ".bim") ? BIM_ID_COLUMN : EVERY_CELL};
    if (ep_lines_open_limited(&list.lines, path, LIST_LIMIT, err) ||
        ep_names_index(&list.ids, err) || ep_lines_next(&list.lines, err))
        return 1;
    while (list.lines.text)
        if (read_line(&list, err) || ep_lines_next(&list.lines, err))
            return 1;
    for (int64_t j = 0; j < markers->count; j++)
        listed[j] = listed[ep_names_find(&list.ids, markers->id.at[j])];
    return report(&list, log, err);
}
