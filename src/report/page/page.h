/* PREFIX.html: sentences that need no script, and the data that the script in web/ draws. */
#ifndef EVENPCA_REPORT_PAGE_PAGE_H
#define EVENPCA_REPORT_PAGE_PAGE_H

#include "base/names.h"
#include "report/page/words.h"
#include "report/record.h"

/* The most axes that a page's maps and loadings offer. */
enum { EP_PAGE_AXES = 25 };

/* Plain text, with a line for each paragraph. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} ep_prose;

/* Start from {0}; it must not move. Rank 0 only. */
typedef struct {
    ep_output *output;
    const json_t *record; /* the run's, for its command, settings and findings */
    ep_log *log;
    ep_stage stage_before;
    ep_prose finding, methods;
    json_t *data;
    ep_names named;  /* the IIDs that ep_page_sample has seen */
    bool incomplete; /* some of the data could not be allocated */
    ep_pool pool;
} ep_page;

EP_CHECKED int ep_page_open(ep_page *page, ep_output *output, const json_t *record, ep_log *log,
                            ep_error *err);
/* Takes the value, which is NULL if it could not be made. */
void ep_page_set(ep_page *page, const char *key, json_t *value);
/* Adds the log's notes and the record's findings. */
EP_CHECKED int ep_page_write(ep_page *page, const char *title, ep_error *err);
void ep_page_free(ep_page *page);

/* The text's place among the names, which it joins if it is new. */
int64_t ep_page_intern(ep_page *page, ep_names *names, const char *text);
/* Refers to a sample as [FID, IID]. Call it before ep_points_publish, and thinning keeps it. */
json_t *ep_page_sample(ep_page *page, const char *fid, const char *iid);
/* Values as 16-bit steps over their range; web/data.js unpacks them. NAN stays NAN. */
json_t *ep_page_column(const double *values, int64_t count);
json_t *ep_page_numbers(const double *values, int64_t count);
/* What a map calls an axis. The proportion of variance may be NAN. */
json_t *ep_page_axis(int64_t number, double proportion);

/* A string of a JSON object, or NULL. */
const char *ep_text_at(const json_t *object, const char *key);
/* Writes the text, escaped for the content of an element, between two pieces of markup. */
void ep_put_html(FILE *stream, const char *start, const char *text, const char *end);

#endif
