/* What the pages of the commands that start from a table of coordinates share. */
#ifndef EVENPCA_REPORT_PAGE_COORDINATES_H
#define EVENPCA_REPORT_PAGE_COORDINATES_H

#include "report/page/points.h"

/* An entry of the page's "maps", with the table's names for the axes. */
json_t *ep_page_table_map(const ep_points *plotted, int map, const ep_coordinates *table);

/* Prints "PC1 and PC2". */
void ep_say_table_axes(FILE *out, const ep_coordinates *table);
/* Prints "1,289 samples in 12 groups on PC1 and PC2". */
void ep_say_table(FILE *out, const ep_coordinates *table);
/* Starts a paragraph with what the table holds and where it is from. It ends with a space. */
void ep_say_origin(FILE *out, const ep_coordinates *table);

#endif
