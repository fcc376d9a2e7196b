/* One line of a large table, cut into cells in place. A cell cannot run over several lines. */
#ifndef EVENPCA_FORMAT_CELLS_H
#define EVENPCA_FORMAT_CELLS_H

#include "format/lines.h"

/* Start from {0}, and free the pool. */
typedef struct {
    char separator; /* a space stands for any run of blanks */
    char **at;      /* without quotes or padding */
    int64_t count;
    int64_t filled; /* up to the last cell that is not empty */
    ep_pool pool;
} ep_cells;

static inline void ep_cells_free(ep_cells *cells) {
    ep_pool_free(&cells->pool);
}

/* How often the line has the character outside quotation marks. */
int64_t ep_count_unquoted(const char *line, char wanted);
/* The first of tab, semicolon and comma that the line has, or else a space. */
char ep_separator_of(const char *line);

EP_CHECKED int ep_cells_split(ep_cells *cells, char *line, ep_error *err);
/* Splits the next line that is neither empty nor a remark. After the last, lines->text is NULL. */
EP_CHECKED int ep_cells_next(ep_cells *cells, ep_lines *lines, ep_error *err);
/* Fails unless the line has `columns` cells, of which the last may be empty. */
EP_CHECKED int ep_cells_check_width(const ep_cells *cells, const ep_lines *lines, int64_t columns,
                                    ep_error *err);

/* Whether a line that starts with this cell is a remark. A spreadsheet's #N/A starts none. */
bool ep_starts_remark(const char *cell);

#endif
