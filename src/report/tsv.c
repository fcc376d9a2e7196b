#include "report/tsv.h"

#include "report/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static FILE *cell(ep_tsv *tsv) {
    if (tsv->mid_row)
        putc_unlocked('\t', tsv->stream);
    tsv->mid_row = true;
    return tsv->stream;
}

int ep_tsv_open(ep_tsv *tsv, ep_output *output, const char *suffix, const char *columns,
                ep_error *err) {
    *tsv = (ep_tsv){.mid_row = *columns != '\0'};
    if (ep_output_open(output, suffix, &tsv->stream, err))
        return 1;
    for (; *columns; columns++)
        putc(*columns == ' ' ? '\t' : *columns, tsv->stream);
    return 0;
}

int ep_tsv_open_plain(ep_tsv *tsv, ep_output *output, const char *suffix, const char *columns,
                      ep_error *err) {
    int failed = ep_tsv_open(tsv, output, suffix, columns, err);
    tsv->plain = true;
    return failed;
}

void ep_tsv_series(ep_tsv *tsv, const char *stem, int count) {
    for (int i = 1; i <= count; i++)
        fprintf(cell(tsv), "%s%d", stem, i);
}

bool ep_tsv_looks_like_formula(const char *text) {
    if (text[0] != '+' && text[0] != '-')
        return text[0] == '=' || text[0] == '@';
    char *end;
    strtod(text, &end);
    return text[1] != '\0' && *end != '\0';
}

static void put_plain(FILE *stream, const char *text) {
    for (; *text; text++)
        putc_unlocked(strchr("\t\r\n", *text) ? '_' : *text, stream);
}

static void put_for_spreadsheet(FILE *stream, const char *text) {
    bool quoted = strpbrk(text, "\"\t\r\n");
    if (quoted)
        putc_unlocked('"', stream);
    if (ep_tsv_looks_like_formula(text))
        putc_unlocked('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', stream);
        putc_unlocked(*text, stream);
    }
    if (quoted)
        putc_unlocked('"', stream);
}

void ep_tsv_text(ep_tsv *tsv, const char *text) {
    (tsv->plain ? put_plain : put_for_spreadsheet)(cell(tsv), text);
}

void ep_tsv_integer(ep_tsv *tsv, int64_t value) {
    fprintf(cell(tsv), "%" PRId64, value);
}

void ep_tsv_number(ep_tsv *tsv, double value) {
    char text[EP_DECIMAL_SIZE] = "NA";
    /* Adding zero turns -0 into 0. */
    fwrite_unlocked(text, 1, isnan(value) ? 2 : ep_decimal(value + 0.0, text), cell(tsv));
}

void ep_tsv_numbers(ep_tsv *tsv, const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ep_tsv_number(tsv, values[i]);
}

void ep_tsv_precise(ep_tsv *tsv, double value) {
    if (isnan(value))
        fputs("NA", cell(tsv));
    else
        fprintf(cell(tsv), "%.15g", value + 0.0);
}

void ep_tsv_end_row(ep_tsv *tsv) {
    putc_unlocked('\n', tsv->stream);
    tsv->mid_row = false;
}
