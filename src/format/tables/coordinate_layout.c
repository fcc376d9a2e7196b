#include "format/tables/coordinate_layout.h"

#include "base/sizes.h"
#include "format/tables/sample_rows.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_ABOVE_HEADER = 100 };

static const char DIGITS[] = "0123456789";

/* The 2 of PC2, pc_2, EV2, Dim.2, PC2_AVG or "PC2 (4.1%)"; or 0. */
static int axis_number(const char *heading) {
    char stem[32] = "", *end;
    size_t length = strcspn(heading, DIGITS);
    if (length >= sizeof stem)
        return 0;
    memcpy(stem, heading, length);
    long number = strtol(heading + length, &end, 10);
    bool ends = !*end || end[strspn(end, " ")] == '(' || strcmp(end, "_AVG") == 0;
    return ends && number <= EP_MOST_TABLE_AXES &&
                   ep_word_rank(stem, "pc pca ev dim axis comp component principalcomponent "
                                      "eigenvector") >= 0
               ? (int)number
               : 0;
}

static bool is_coordinate(const char *text) {
    return ep_cell_is_number(text) || strcmp(text, "NA") == 0;
}

/* A sample may be called PC1 too, but its row also holds numbers. */
static bool heads_axes(const ep_sheet *sheet, int64_t row) {
    for (int64_t column = 0; column < sheet->row[row].cells; column++)
        if (axis_number(ep_sheet_cell(sheet, row, column)) > 0)
            return sheet->row[row].cells > 1 && ep_sheet_count_numbers(sheet, row) == 0;
    return false;
}

/* A title may hold a number too, but then it is not as wide as the table. */
static bool looks_like_data(const ep_sheet *sheet, int64_t row) {
    int64_t cells = sheet->row[row].cells, numbers = 0;
    for (int64_t column = 1; column < cells; column++)
        numbers += is_coordinate(ep_sheet_cell(sheet, row, column));
    return !ep_sheet_is_comment(sheet, row) && numbers > 0 &&
           (cells == sheet->row[sheet->rows - 1].cells || 2 * numbers >= cells);
}

static int add_axis(ep_coordinate_layout *layout, const ep_sheet *sheet, int number, int64_t column,
                    ep_error *err) {
    if (layout->axes == EP_MOST_TABLE_AXES)
        return ep_fail(err, "%s has more than %s axes. Keep the leading ones", sheet->path,
                       ep_count_text(EP_MOST_TABLE_AXES).text);
    for (int axis = 0; axis < layout->axes; axis++)
        if (layout->number[axis] == number)
            return ep_fail(err, "%s has axis %d twice, in columns %s and %s. Keep one", sheet->path,
                           number, ep_sheet_column_text(sheet, layout->column[axis]).text,
                           ep_sheet_column_text(sheet, column).text);
    layout->number[layout->axes] = number;
    layout->column[layout->axes++] = column;
    return 0;
}

/* A title may name axes too, so the header is the last such row above the data. -1 for none. */
static int64_t find_header(const ep_sheet *sheet) {
    int64_t header = -1;
    for (int64_t row = 0; row < ep_min(sheet->rows, ROWS_ABOVE_HEADER); row++) {
        if (heads_axes(sheet, row))
            header = row;
        else if (header >= 0 && looks_like_data(sheet, row))
            break;
    }
    /* A remark such as "# PC1 and PC2" above a table without a header is not as wide. */
    bool remark = header >= 0 && ep_sheet_is_comment(sheet, header) &&
                  sheet->row[header].cells != sheet->row[sheet->rows - 1].cells &&
                  sheet->row[header].cells != sheet->row[header + 1].cells;
    return remark ? -1 : header;
}

static int from_header(ep_coordinate_layout *layout, ep_sheet *sheet, int64_t header,
                       ep_error *err) {
    /* R writes no heading above row names, so the first axis seems to head them. */
    int64_t below = ep_min(header + 1, sheet->rows - 1);
    bool row_names = sheet->row[below].cells == sheet->row[header].cells + 1 &&
                     (axis_number(ep_sheet_cell(sheet, header, 0)) > 0 ||
                      strcmp(ep_sheet_cell(sheet, below, 0), "1") == 0);
    if (ep_sheet_set_header(sheet, header, row_names, err))
        return 1;
    layout->width = sheet->headings.count;
    layout->fid = ep_sheet_column(sheet, EP_FID_WORDS);
    layout->iid = ep_sheet_column(sheet, EP_IID_WORDS);
    layout->group = ep_sheet_column(sheet, EP_GROUP_WORDS);
    for (int64_t column = 0; column < layout->width; column++) {
        const char *heading = ep_sheet_heading(sheet, column);
        int number = axis_number(heading);
        if (strncasecmp(heading, "plain_PC", strlen("plain_PC")) == 0)
            return ep_fail(err,
                           "%s is already rescaled (it has a column %s). Rescaled positions are "
                           "no shares of ancestry, and cannot be rescaled again: give the table "
                           "that they were made from",
                           sheet->path, heading);
        if (number > 0 && add_axis(layout, sheet, number, column, err))
            return 1;
        if (layout->iid < 0 && layout->axes == 0 && column != layout->group &&
            column != layout->fid)
            layout->iid = column;
    }
    return 0;
}

/* Without a header, a table is smartpca's (ID, axes, group), PLINK's (FID, IID, axes) or a
 * Global25 sheet (ID, axes). In PLINK's, the IIDs are words or the FIDs again. */
static int count_names(const ep_sheet *sheet, int64_t *names, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names first = {0}, second = {0};
    int64_t rows = 0, words = 0, same = 0, decimals = 0, number;
    for (int64_t row = sheet->body; row < sheet->rows; row++) {
        const char *one = ep_sheet_cell(sheet, row, 0), *two = ep_sheet_cell(sheet, row, 1);
        if (ep_starts_remark(one))
            continue;
        rows++;
        words += !is_coordinate(two);
        same += strcmp(one, two) == 0;
        decimals += strpbrk(two, ".,eE") != NULL;
        if (ep_names_intern(&first, one, &number, err) ||
            ep_names_intern(&second, two, &number, err))
            return 1;
    }
    bool is_plink = ep_has_extension(sheet->path, ".eigenvec") || same == rows;
    *names = 1 + (is_plink || words > 0);
    if (is_plink || (words > 0 ? second.count == rows || first.count < rows : decimals > 0))
        return 0;
    return ep_fail(err,
                   "%s has no header, and column 2 may hold IDs, groups or coordinates. Head the "
                   "columns with FID, IID, group, PC1, PC2 and so on",
                   sheet->path);
}

static int from_fixed_layout(ep_coordinate_layout *layout, const ep_sheet *sheet, ep_error *err) {
    int64_t names = 1, cells = sheet->row[sheet->body].cells, end = cells;
    if (layout->eigenvalue_row >= 0)
        end = sheet->row[layout->eigenvalue_row].cells;
    else if (count_names(sheet, &names, err))
        return 1;
    else
        end -= !is_coordinate(ep_sheet_cell(sheet, sheet->body, end - 1));
    for (int64_t column = names; column < end; column++)
        if (add_axis(layout, sheet, layout->axes + 1, column, err))
            return 1;
    layout->fid = names - 2;
    layout->iid = names - 1;
    layout->group = cells > end ? end : -1;
    layout->width = end + (cells > end);
    return 0;
}

static int without_header(ep_coordinate_layout *layout, ep_sheet *sheet, ep_error *err) {
    int64_t row = layout->eigenvalue_row + 1;
    while (row < sheet->rows && !looks_like_data(sheet, row))
        row++;
    if (row == sheet->rows)
        return ep_fail(err, "%s has no rows of coordinates", sheet->path);
    sheet->body = row;
    /* Under headings that we do not know, numbers may be anything. */
    bool other_header = row > 0 && layout->eigenvalue_row < 0 && sheet->separator != ' ' &&
                        sheet->row[row - 1].cells == sheet->row[row].cells &&
                        !ep_sheet_is_comment(sheet, row - 1);
    return !other_header && from_fixed_layout(layout, sheet, err);
}

int ep_coordinate_layout_find(ep_coordinate_layout *layout, ep_sheet *sheet, ep_error *err) {
    *layout = (ep_coordinate_layout){.fid = -1, .iid = -1, .group = -1, .eigenvalue_row = -1};
    for (int64_t row = ep_min(sheet->rows, ROWS_ABOVE_HEADER) - 1; row >= 0; row--)
        if (strcasecmp(ep_sheet_cell(sheet, row, 0), "#eigvals:") == 0)
            layout->eigenvalue_row = row;
    int64_t header = layout->eigenvalue_row < 0 ? find_header(sheet) : -1;
    if (header >= 0 ? from_header(layout, sheet, header, err) : without_header(layout, sheet, err))
        return 1;
    if (layout->axes == 0)
        return ep_fail(err,
                       "%s has no columns of coordinates. Give a map.tsv, scores.tsv, .evec or "
                       ".eigenvec, or a table with columns headed PC1, PC2 and so on",
                       sheet->path);
    return 0;
}
