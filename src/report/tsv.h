/* Writes tab-separated tables cell by cell. */
#ifndef EVENPCA_REPORT_TSV_H
#define EVENPCA_REPORT_TSV_H

#include "report/output.h"

typedef struct {
    FILE *stream;
    bool mid_row;
    bool plain; /* text is written as it is */
} ep_tsv;

/* Opens PREFIX + suffix and begins its header with the space-separated column names. */
EP_CHECKED int ep_tsv_open(ep_tsv *tsv, ep_output *output, const char *suffix, const char *columns,
                           ep_error *err);
/* The same for a file that programs read, such as PLINK, which know neither quotes nor apostrophes.
 * Its text is written exactly as given, except that a tab or a line end, which would shift the
 * other cells, becomes an underscore. */
EP_CHECKED int ep_tsv_open_plain(ep_tsv *tsv, ep_output *output, const char *suffix,
                                 const char *columns, ep_error *err);
/* Header cells stem1 .. stemN, such as PC1 PC2. */
void ep_tsv_series(ep_tsv *tsv, const char *stem, int count);
/* Users' text. Unless the file is plain, it is quoted if it must be, and behind an apostrophe if a
 * spreadsheet would run it. */
void ep_tsv_text(ep_tsv *tsv, const char *text);
bool ep_tsv_looks_like_formula(const char *text);
void ep_tsv_integer(ep_tsv *tsv, int64_t value);
/* 9 significant digits; NAN is written as NA. */
void ep_tsv_number(ep_tsv *tsv, double value);
void ep_tsv_numbers(ep_tsv *tsv, const double *values, int64_t count);
/* 15 significant digits, for eigenvalues. */
void ep_tsv_precise(ep_tsv *tsv, double value);
void ep_tsv_end_row(ep_tsv *tsv);

#endif
