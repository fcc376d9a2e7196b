#include "report/page/page.h"

#include "base/sizes.h"
#include "base/version.h"
#include "report/page/warnings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* report/page.mk makes these from the files in web/. */
extern const unsigned char ep_page_style[], ep_page_script[];

enum { NO_VALUE = 0xffff, DIGITS = 6, MOST_OPEN_NOTES = 3 };

static int out_of_memory(const ep_page *page, ep_error *err) {
    return ep_fail(err, "%s.html: out of memory while writing it", page->output->prefix);
}

static bool open_prose(ep_prose *prose) {
    prose->stream = open_memstream(&prose->text, &prose->size);
    return prose->stream;
}

static void free_prose(ep_prose *prose) {
    if (prose->stream)
        fclose(prose->stream);
    free(prose->text);
}

int ep_page_open(ep_page *page, ep_output *output, const json_t *record, ep_log *log,
                 ep_error *err) {
    *page = (ep_page){.output = output,
                      .record = record,
                      .log = log,
                      .stage_before = ep_log_stage(log, EP_STAGE_REPORT),
                      .data = json_pack("{sO so}", "analysis", json_object_get(record, "analysis"),
                                        "name", ep_json_text(basename(output->prefix)))};
    if (!page->data || !open_prose(&page->finding) || !open_prose(&page->methods))
        return out_of_memory(page, err);
    ep_page_set(page, "warnings", ep_list_warnings(page));
    return 0;
}

void ep_page_free(ep_page *page) {
    ep_names_free(&page->named);
    free_prose(&page->finding);
    free_prose(&page->methods);
    json_decref(page->data);
    ep_pool_free(&page->pool);
    if (page->log)
        ep_log_stage(page->log, page->stage_before);
}

void ep_page_set(ep_page *page, const char *key, json_t *value) {
    page->incomplete |= json_object_set_new(page->data, key, value) != 0;
}

int64_t ep_page_intern(ep_page *page, ep_names *names, const char *text) {
    ep_error told_when_writing;
    int64_t number = 0;
    page->incomplete |= ep_names_intern(names, text, &number, &told_when_writing) != 0;
    return number;
}

json_t *ep_page_sample(ep_page *page, const char *fid, const char *iid) {
    ep_page_intern(page, &page->named, iid);
    return ep_json_texts((const char *[]){fid, iid}, 2);
}

const char *ep_text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

json_t *ep_page_column(const double *values, int64_t count) {
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    EP_SCOPED ep_pool scratch = {0};
    char *codes = ep_alloc(&scratch, 3 * count + 2, 1), *next = codes;
    if (!codes)
        return NULL;
    double low = NAN, high = NAN;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            low = values[i] >= low ? low : values[i];
            high = values[i] <= high ? high : values[i];
        }
    double step = high > low ? (high - low) / (NO_VALUE - 1) : 0;
    uint32_t bits = 0;
    int held = 0;
    for (int64_t i = 0; i < count; i++) {
        uint32_t code = !isfinite(values[i]) ? NO_VALUE
                        : step > 0           ? (uint32_t)lrint((values[i] - low) / step)
                                             : 0;
        bits = bits << 16 | (code & 0xff) << 8 | code >> 8;
        for (held += 16; held >= 6; held -= 6)
            *next++ = base64[bits >> (held - 6) & 63];
    }
    if (held)
        *next = base64[bits << (6 - held) & 63];
    return json_pack("{so sf ss}", "low", ep_json_number(low), "step", step, "codes", codes);
}

json_t *ep_page_numbers(const double *values, int64_t count) {
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, ep_json_number(values[i]));
    return array;
}

json_t *ep_page_axis(int64_t number, double proportion) {
    return json_pack("{so so}", "name", json_sprintf("PC%lld", (long long)number), "proportion",
                     ep_json_number(proportion));
}

/* For the content of an element, not for an attribute. */
static void put_text(FILE *stream, const char *text) {
    json_t *valid = ep_json_text(text ? text : "");
    for (const char *at = json_string_value(valid); at && *at; at++)
        if (strchr("<>&", *at))
            fprintf(stream, "&#%d;", *at);
        else
            fputc(*at, stream);
    json_decref(valid);
}

void ep_put_html(FILE *stream, const char *start, const char *text, const char *end) {
    fputs(start, stream);
    put_text(stream, text);
    fputs(end, stream);
}

static void put_paragraphs(FILE *stream, char *text) {
    for (char *rest, *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        ep_put_html(stream, "<p>", line, "</p>\n");
}

static void put_notes(FILE *stream, const ep_names *notes) {
    if (notes->count == 0)
        return;
    fprintf(stream, "<details id=\"notes\"%s><summary>",
            notes->count <= MOST_OPEN_NOTES ? " open" : "");
    ep_say_count(stream, notes->count, "note");
    fputs(" on this run</summary><ul>\n", stream);
    for (int64_t i = 0; i < notes->count; i++)
        ep_put_html(stream, "<li>", notes->at[i], "</li>\n");
    fputs("</ul></details>\n", stream);
}

/* The policy forbids every request, so the page behaves alike on and off a network. */
static void put_head(FILE *stream, const ep_page *page, const char *title) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "img-src data:; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n",
          stream);
    ep_put_html(stream, "<title>", ep_text_at(page->data, "name"), ": ");
    ep_put_html(stream, "", title, "</title>\n");
    fprintf(stream, "<style>\n%s</style>\n</head>\n", (const char *)ep_page_style);
}

static void put_main(FILE *stream, const ep_page *page, const char *title) {
    ep_put_html(stream, "<main>\n<p class=\"run\">", ep_text_at(page->data, "name"), "</p>\n");
    ep_put_html(stream, "<h1>", title, "</h1>\n<div id=\"finding\">\n");
    put_paragraphs(stream, page->finding.text);
    fputs("</div>\n", stream);
    ep_put_warnings(stream, page);
    put_notes(stream, &page->log->notes);
    fputs("<nav></nav>\n<div id=\"figures\"></div>\n"
          "<noscript><p>The figures need JavaScript.</p></noscript>\n"
          "<section id=\"methods\"><header><h2>Methods</h2></header>\n<div class=\"copy\">\n",
          stream);
    put_paragraphs(stream, page->methods.text);
    fputs("</div></section>\n"
          "<section id=\"command\"><header><h2>To repeat this run</h2></header>\n",
          stream);
    ep_put_html(stream, "<pre class=\"copy\">", ep_text_at(page->record, "command"), "</pre>\n");
    ep_put_html(stream, "</section>\n<footer>evenpca " EP_VERSION ", ",
                ep_text_at(page->record, "started"), "</footer>\n</main>\n");
}

/* Without "<", no name can end the script element or open a comment in it. */
static int put_json(const char *text, size_t size, void *stream) {
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc_unlocked(text[i], stream);
    return 0;
}

int ep_page_write(ep_page *page, const char *title, ep_error *err) {
    FILE *stream;
    if (ep_pool_check(&page->pool, err) || ep_output_open(page->output, ".html", &stream, err))
        return 1;
    if (page->incomplete || fflush(page->finding.stream) || fflush(page->methods.stream))
        return out_of_memory(page, err);
    put_head(stream, page, title);
    fputs("<body>\n", stream);
    put_main(stream, page, title);
    fputs("<script id=\"data\" type=\"application/json\">", stream);
    if (json_dump_callback(page->data, put_json, stream,
                           JSON_COMPACT | JSON_REAL_PRECISION(DIGITS)))
        return out_of_memory(page, err);
    fprintf(stream, "</script>\n<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
            (const char *)ep_page_script);
    return 0;
}
