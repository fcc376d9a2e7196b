#include "api/given.h"

#include "base/sizes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The options that read a table of keys and values, and that table's headings. */
typedef struct {
    const char *option, *key, *value;
} pairing;

static const pairing PAIRINGS[] = {{"groups", "IID", "group"},
                                   {"batch", "IID", "group"},
                                   {"weights", "IID", "weight"},
                                   {"target", "group", "share"}};

struct ep_sample_values {
    struct ep_sample_values *next;
    const pairing *pairing;
    const char *name, **items;
    int64_t count;
};

typedef struct {
    const char *heading; /* may be NULL */
    const char *const *cells;
} column;

static const pairing *pairing_of(const ep_option *option) {
    for (int i = 0; i < EP_COUNT(PAIRINGS); i++)
        if (strcmp(PAIRINGS[i].option, option->name) == 0)
            return &PAIRINGS[i];
    return NULL;
}

static void put_cell(FILE *stream, const char *text, bool last) {
    bool quoted = strpbrk(text, "\"\t\r\n ,;");
    fputs(quoted ? "\"" : "", stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fprintf(stream, "%s%c", quoted ? "\"" : "", last ? '\n' : '\t');
}

static int add_table(ep_given *given, const char *name, const column *columns, int width,
                     int64_t rows, ep_error *err) {
    char *bytes = NULL;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    for (int64_t row = columns->heading ? -1 : 0; stream && row < rows; row++)
        for (int c = 0; c < width; c++) {
            const char *cell = row < 0 ? columns[c].heading : columns[c].cells[row];
            put_cell(stream, cell ? cell : "NA", c == width - 1);
        }
    int failed = !stream || (ferror(stream) | fclose(stream))
                     ? ep_fail(err, "out of memory while copying %s", name)
                     : ep_memory_inputs_add_file(&given->inputs, name, bytes, (int64_t)size, err);
    free(bytes);
    return failed;
}

static int join(ep_given *given, const char *const *items, int64_t count, const char **text,
                ep_error *err) {
    int64_t size = 1;
    for (int64_t i = 0; i < count; i++)
        size += (int64_t)strlen(items[i] ? items[i] : "NA") + 1;
    char *end = ep_alloc(&given->pool, size, 1);
    *text = end;
    for (int64_t i = 0; end && i < count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), items[i] ? items[i] : "NA");
    return ep_pool_check(&given->pool, err);
}

static int wait_for_names(ep_given *given, struct ep_sample_values values, const char *const *items,
                          ep_error *err) {
    struct ep_sample_values *kept = ep_alloc(&given->pool, 1, sizeof *kept);
    values.items = ep_alloc(&given->pool, values.count, sizeof *values.items);
    for (int64_t i = 0; values.items && i < values.count; i++)
        values.items[i] = items[i] ? ep_format(&given->pool, "%s", items[i]) : NULL;
    if (ep_pool_check(&given->pool, err))
        return 1;
    values.next = given->waiting;
    *kept = values;
    given->waiting = kept;
    return 0;
}

int ep_given_list(ep_given *given, const ep_option *option, const char *const *items, int64_t count,
                  const char **text, ep_error *err) {
    const pairing *pairs = pairing_of(option);
    if (option->kind != EP_OPTION_INPUT)
        return join(given, items, count, text, err);
    *text = ep_format(&given->pool, "<%s>", option->name);
    if (ep_pool_check(&given->pool, err))
        return 1;
    if (!pairs)
        return add_table(given, *text, &(column){NULL, items}, 1, count, err);
    if (strcmp(pairs->key, "IID") != 0)
        return ep_wrong_call(err, "--%s needs the %s of each %s by name", option->name,
                             pairs->value, pairs->key);
    return wait_for_names(
        given, (struct ep_sample_values){.pairing = pairs, .name = *text, .count = count}, items,
        err);
}

int ep_given_pairs(ep_given *given, const ep_option *option, const char *const *keys,
                   const char *const *values, int64_t count, const char **text, ep_error *err) {
    const pairing *pairs = pairing_of(option);
    if (!pairs)
        return ep_given_list(given, option, values, count, text, err);
    *text = ep_format(&given->pool, "<%s>", option->name);
    const column columns[] = {{pairs->key, keys}, {pairs->value, values}};
    return ep_pool_check(&given->pool, err) ||
           add_table(given, *text, columns, EP_COUNT(columns), count, err);
}

int ep_given_name_samples(ep_given *given, const ep_samples *samples, ep_error *err) {
    for (const struct ep_sample_values *list = given->waiting; list; list = list->next) {
        const column columns[] = {{"FID", samples->fid.at},
                                  {"IID", samples->iid.at},
                                  {list->pairing->value, list->items}};
        if (list->count != samples->count)
            return ep_wrong_call(err,
                                 "--%s has %s values, but %s has %s samples. Give one for each "
                                 "sample, in their order",
                                 list->pairing->option, ep_count_text(list->count).text,
                                 samples->path, ep_count_text(samples->count).text);
        if (add_table(given, list->name, columns, EP_COUNT(columns), list->count, err))
            return 1;
    }
    return 0;
}

void ep_given_free(ep_given *given) {
    ep_memory_inputs_free(&given->inputs);
    ep_pool_free(&given->pool);
}
