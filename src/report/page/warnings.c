#include "report/page/warnings.h"

#include "base/sizes.h"

#include <string.h>

/* Of one warning's samples or pairs: those that its text names, and those that it can select. */
enum { MOST_NAMED = 500, MOST_SELECTED = 2000 };
enum { MOST_OPEN_REGIONS = 2 };

static const json_t *findings_of(const ep_page *page) {
    return json_object_get(page->record, "findings");
}

/* Such a region is a finding, but no warning: cleaning has settled it. */
static bool was_left_out(const json_t *finding) {
    return json_object_get(finding, "left_out");
}

/* The page's map of the fit that the finding is about. */
static int map_of(const json_t *finding) {
    const char *fit = ep_text_at(finding, "fit");
    return fit && strstr(fit, "target");
}

/* A finding about relatives is about both of each pair, and not only those to remove. */
static const json_t *subjects_of(const json_t *finding) {
    const json_t *pairs = json_object_get(finding, "relations");
    return pairs ? pairs : json_object_get(finding, "samples");
}

static void list_sample(json_t *list, ep_page *page, const json_t *sample) {
    json_array_append_new(
        list, ep_page_sample(page, ep_text_at(sample, "FID"), ep_text_at(sample, "IID")));
}

static json_t *list_samples(ep_page *page, const json_t *subjects) {
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(subjects) && i < MOST_SELECTED; i++) {
        const json_t *subject = json_array_get(subjects, i);
        const json_t *pair = json_object_get(subject, "pair");
        list_sample(list, page, pair ? json_array_get(pair, 0) : subject);
        if (pair)
            list_sample(list, page, json_array_get(pair, 1));
    }
    return list;
}

json_t *ep_list_warnings(ep_page *page) {
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(findings_of(page)); i++) {
        const json_t *finding = json_array_get(findings_of(page), i);
        if (was_left_out(finding))
            continue;
        json_array_append_new(
            list, json_pack("{sO sO si so}", "kind", json_object_get(finding, "kind"), "axes",
                            json_object_get(finding, "axes"), "map", map_of(finding), "samples",
                            list_samples(page, subjects_of(finding))));
    }
    return list;
}

bool ep_is_blamed(const ep_page *page, int64_t axis) {
    for (size_t i = 0; i < json_array_size(findings_of(page)); i++) {
        const json_t *finding = json_array_get(findings_of(page), i);
        const json_t *axes = json_object_get(finding, "axes");
        for (size_t a = 0; map_of(finding) == 0 && a < json_array_size(axes); a++)
            if (json_integer_value(json_array_get(axes, a)) == axis + 1)
                return true;
    }
    return false;
}

static void put_sample(FILE *stream, const json_t *sample) {
    const char *fid = ep_text_at(sample, "FID"), *iid = ep_text_at(sample, "IID");
    if (strcmp(fid, "0") != 0 && strcmp(fid, iid) != 0)
        ep_put_html(stream, "", fid, " ");
    ep_put_html(stream, "", iid, "");
}

static void put_subjects(FILE *stream, const json_t *subjects) {
    int64_t count = (int64_t)json_array_size(subjects);
    for (int64_t i = 0; i < ep_min(count, MOST_NAMED); i++) {
        const json_t *subject = json_array_get(subjects, i);
        const json_t *pair = json_object_get(subject, "pair");
        fputs(i ? ", " : "", stream);
        put_sample(stream, pair ? json_array_get(pair, 0) : subject);
        if (pair) {
            fputs(" and ", stream);
            put_sample(stream, json_array_get(pair, 1));
            ep_put_html(stream, " (", ep_text_at(subject, "degree"), ")");
        }
    }
    fputc('.', stream);
    if (count > MOST_NAMED)
        fprintf(stream, " These are the first %d of %s; run.json lists all.", MOST_NAMED,
                ep_count_text(count).text);
}

/* A finding's text names a few samples after a colon. The page folds away all of them instead. */
static void put_warning(FILE *stream, const json_t *finding) {
    const char *text = ep_text_at(finding, "text"), *names = strstr(text, ": ");
    if (names && subjects_of(finding)) {
        json_auto_t *head = json_stringn(text, (size_t)(names - text));
        ep_put_html(stream, "<li><details><summary>", json_string_value(head), ". ");
        ep_put_html(stream, "", ep_text_at(finding, "remedy"), "</summary>");
        put_subjects(stream, subjects_of(finding));
        fputs("</details></li>\n", stream);
    } else {
        ep_put_html(stream, "<li><div>", text, " ");
        ep_put_html(stream, "", ep_text_at(finding, "remedy"), "</div></li>\n");
    }
}

static void put_list(FILE *stream, const char *start, const json_t *findings, bool left_out) {
    fputs(start, stream);
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (was_left_out(json_array_get(findings, i)) == left_out)
            put_warning(stream, json_array_get(findings, i));
    fputs("</ul>\n", stream);
}

void ep_put_warnings(FILE *stream, const ep_page *page) {
    int64_t warnings = (int64_t)json_array_size(json_object_get(page->data, "warnings"));
    int64_t regions = (int64_t)json_array_size(findings_of(page)) - warnings;
    if (warnings > 0)
        put_list(stream, "<ul id=\"diagnoses\">\n", findings_of(page), false);
    if (regions == 0)
        return;
    fprintf(stream, "<details id=\"regions\"%s><summary>Cleaning left out ",
            regions <= MOST_OPEN_REGIONS ? " open" : "");
    ep_say_count(stream, regions, "region");
    put_list(stream, " of the genome</summary><ul>\n", findings_of(page), true);
    fputs("</details>\n", stream);
}
