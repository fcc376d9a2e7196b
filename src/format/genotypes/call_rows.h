/* The genotypes of a text file that is read whole, a row at a time. They stay packed unless one is
 * a fraction. */
#ifndef EVENPCA_FORMAT_GENOTYPES_CALL_ROWS_H
#define EVENPCA_FORMAT_GENOTYPES_CALL_ROWS_H

#include "format/genotypes/part.h"

typedef struct {
    int64_t count, columns;
    uint8_t *next; /* the dosages of the row to add, for the caller to fill */
    ep_record_kind kind;
    uint8_t *records;
    ep_pool pool;
} ep_call_rows;

/* Start from {0}, and free even after a failure. */
EP_CHECKED int ep_call_rows_init(ep_call_rows *rows, int64_t columns, ep_error *err);
EP_CHECKED int ep_call_rows_add(ep_call_rows *rows, ep_error *err);
/* Sets the part's records and its number of markers. */
EP_CHECKED int ep_call_rows_load(const ep_call_rows *rows, ep_matrix_rows are, ep_part *part,
                                 ep_error *err);
void ep_call_rows_free(ep_call_rows *rows);

#endif
