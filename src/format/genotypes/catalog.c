#include "format/genotypes/catalog.h"

#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DUPLICATES_SHOWN = 5, EXACT_DIGITS = 18 };

void ep_samples_free(ep_samples *samples) {
    ep_names_free(&samples->fid);
    ep_names_free(&samples->iid);
    ep_names_free(&samples->label);
    ep_pool_free(&samples->pool);
    *samples = (ep_samples){0};
}

void ep_markers_free(ep_markers *markers) {
    ep_names_free(&markers->chromosomes);
    ep_names_free(&markers->id);
    ep_names_free(&markers->counted);
    ep_names_free(&markers->other);
    ep_pool_free(&markers->pool);
    *markers = (ep_markers){0};
}

static int add_text(ep_names *names, const char *text, const char *unknown, ep_error *err) {
    if (!text || !*text)
        text = unknown;
    return ep_names_add(names, text, strlen(text), err);
}

/* Doubles the arrays whenever their length reaches a power of two. */
static int make_room(ep_markers *markers, ep_error *err) {
    int64_t count = markers->count, room = ep_max(1, 2 * count);
    if (count & (count - 1))
        return 0;
    int32_t *chromosome = ep_grow(&markers->pool, markers->chromosome, room, sizeof *chromosome);
    int64_t *position = ep_grow(&markers->pool, markers->position, room, sizeof *position);
    markers->chromosome = chromosome ? chromosome : markers->chromosome;
    markers->position = position ? position : markers->position;
    return ep_pool_check(&markers->pool, err);
}

int ep_markers_add(ep_markers *markers, ep_marker marker, ep_error *err) {
    int64_t j = markers->count;
    const char *name = marker.chromosome && *marker.chromosome ? marker.chromosome : "0";
    int64_t number = j > 0 ? markers->chromosome[j - 1] : -1;
    if (((number < 0 || strcmp(name, markers->chromosomes.at[number]) != 0) &&
         ep_names_intern(&markers->chromosomes, name, &number, err)) ||
        make_room(markers, err))
        return 1;
    markers->chromosome[j] = ep_int(number);
    markers->position[j] = marker.position;
    if (add_text(&markers->id, marker.id, ".", err) ||
        add_text(&markers->counted, marker.counted, ".", err) ||
        add_text(&markers->other, marker.other, ".", err))
        return 1;
    markers->count++;
    return 0;
}

ep_marker ep_markers_at(const ep_markers *markers, int64_t j) {
    return (ep_marker){markers->chromosomes.at[markers->chromosome[j]], markers->position[j],
                       markers->id.at[j], markers->counted.at[j], markers->other.at[j]};
}

int ep_samples_add(ep_samples *samples, const char *fid, const char *iid, ep_error *err) {
    if (add_text(&samples->fid, fid, "0", err) || add_text(&samples->iid, iid, ".", err))
        return 1;
    samples->count++;
    return 0;
}

/* "FID IID", or the IID alone where there is no family. */
static char *full_name(ep_pool *pool, const ep_samples *samples, int64_t i) {
    const char *fid = samples->fid.at[i], *iid = samples->iid.at[i];
    return strcmp(fid, "0") == 0 ? ep_format(pool, "%s", iid) : ep_format(pool, "%s %s", fid, iid);
}

int ep_samples_check_distinct(const ep_samples *samples, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_names_free) ep_names seen = {0};
    int64_t repeats = 0;
    for (int64_t i = 0; i < samples->count; i++) {
        char *name = full_name(&scratch, samples, i);
        int64_t number;
        if (ep_pool_check(&scratch, err) || ep_names_intern(&seen, name, &number, err))
            return 1;
        if (seen.count + repeats == i) {
            if (repeats == 0)
                ep_error_set(err, EP_FAILED, "%s has duplicate sample IDs:", samples->path);
            if (repeats++ < DUPLICATES_SHOWN)
                ep_error_add(err, "%s '%.100s' (again as sample %lld)", repeats > 1 ? "," : "",
                             name, (long long)i + 1);
        }
        ep_release(&scratch, name);
    }
    if (repeats > DUPLICATES_SHOWN)
        ep_error_add(err, " and %s more", ep_count_text(repeats - DUPLICATES_SHOWN).text);
    if (repeats > 0)
        ep_error_add(err, ". Give each sample an ID of its own");
    return repeats > 0;
}

int ep_samples_check_same(const ep_samples *first, const ep_samples *other, ep_error *err) {
    static const char ADVICE[] = "All inputs must hold the same samples in the same order";
    if (first->count != other->count)
        return ep_fail(err, "%s has %s samples, but %s has %s. %s", other->path,
                       ep_count_text(other->count).text, first->path,
                       ep_count_text(first->count).text, ADVICE);
    for (int64_t i = 0; i < first->count; i++) {
        if (strcmp(first->iid.at[i], other->iid.at[i]) == 0 &&
            strcmp(first->fid.at[i], other->fid.at[i]) == 0)
            continue;
        EP_SCOPED ep_pool scratch = {0};
        const char *here = full_name(&scratch, other, i), *there = full_name(&scratch, first, i);
        return ep_pool_check(&scratch, err) ||
               ep_fail(err, "sample %lld is '%.100s' in %s, but '%.100s' in %s. %s",
                       (long long)i + 1, here, other->path, there, first->path, ADVICE);
    }
    return 0;
}

bool ep_position_parse(const char *text, int64_t *position) {
    int digits = 0;
    int64_t whole = 0;
    while (digits < EXACT_DIGITS && text[digits] >= '0' && text[digits] <= '9')
        whole = whole * 10 + (text[digits++] - '0');
    *position = whole;
    if (digits > 0 && !text[digits])
        return true;
    char *end;
    double value = strtod(text, &end);
    if (strcmp(text + digits, ".000") == 0) /* the point may separate thousands */
        return false;
    if (end == text || *end || value != floor(value) || fabs(value) >= 0x1p53)
        return false;
    *position = (int64_t)value;
    return true;
}

bool ep_filter_failed(const char *filter) {
    for (const char *at = filter; *at; at += *at == ';') {
        size_t length = strcspn(at, ";");
        if (length == strlen("PASS") && strncasecmp(at, "PASS", length) == 0)
            return false;
        at += length;
    }
    return *filter && strcmp(filter, ".") != 0 &&
           strcmp(filter, "0") != 0; /* how VCF 3 wrote PASS */
}

void ep_omitted_free(ep_omitted *omitted) {
    ep_pool_free(&omitted->pool);
    *omitted = (ep_omitted){0};
}

int ep_omitted_count(ep_omitted *omitted, bool omit, ep_error *err) {
    if (omit) {
        int64_t *at = ep_grow(&omitted->pool, omitted->at, omitted->count + 1, sizeof *at);
        if (!at)
            return ep_pool_check(&omitted->pool, err);
        omitted->at = at;
        at[omitted->count++] = omitted->rows;
    }
    omitted->rows++;
    return 0;
}

int64_t ep_omitted_row(const ep_omitted *omitted, int64_t kept) {
    int64_t low = 0, high = omitted->count;
    while (low < high) {
        int64_t middle = (low + high) / 2, kept_before = omitted->at[middle] - middle;
        if (kept_before <= kept)
            low = middle + 1;
        else
            high = middle;
    }
    return kept + low;
}
