#include "report/map_tables.h"

#include "base/plural.h"
#include "base/sizes.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

ep_table ep_map_table(const ep_map *map) {
    const ep_map_entry *entry = map->entry;
    return (ep_table){map->count,
                      {{EP_FIELD("FID", TEXT, entry, fid)},
                       {EP_FIELD("IID", TEXT, entry, iid)},
                       {EP_FIELD("group", TEXT, entry, group)},
                       {EP_FIELD("role", WORD, entry, role), .words = ep_role_names},
                       {EP_FIELD("called", INTEGER, entry, called)},
                       ep_column_series("PC", map->position),
                       ep_column_series("SE", map->error),
                       {EP_FIELD("reason", TEXT, entry, reason)}}};
}

int ep_write_map(ep_output *output, const char *suffix, const ep_map *map, ep_error *err) {
    ep_table table = ep_map_table(map);
    return ep_table_write(output, suffix, &table, err);
}

/* Positions are nearly the scores times one factor, so their product gives their length. */
double ep_axis_length(double score_squares, double score_by_position, double radius) {
    return (score_by_position > 0 ? score_by_position : score_squares / radius) /
           sqrt(score_squares);
}

static ep_table covariates_of(const ep_map *map, const char *first, const int64_t *entry,
                              ep_dense values) {
    return (ep_table){values.rows,
                      {{EP_FIELD(first, TEXT, map->entry, fid), .index = entry},
                       {EP_FIELD("IID", TEXT, map->entry, iid), .index = entry},
                       ep_column_series("PC", values)}};
}

int ep_write_eigenvec(ep_output *output, const ep_map *map, const int64_t *entry, ep_dense vectors,
                      ep_error *err) {
    ep_table table = covariates_of(map, "#FID", entry, vectors);
    return ep_table_write_plain(output, ".eigenvec", &table, err);
}

int ep_write_covariates(ep_output *output, const ep_map *map, const double *length, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t *entry = ep_alloc(&scratch, map->count, sizeof *entry);
    ep_dense values = ep_dense_new(&scratch, map->count, map->axes);
    if (ep_pool_check(&scratch, err))
        return 1;
    values.rows = 0;
    for (int64_t i = 0; i < map->count; i++)
        if (map->entry[i].role != EP_ROLE_UNPLACED) {
            memcpy(ep_dense_row(values, values.rows), ep_dense_row(map->position, i),
                   map->axes * sizeof(double));
            entry[values.rows++] = i;
        }
    ep_table table = covariates_of(map, "FID", entry, values);
    if (ep_table_write_plain(output, ".covar", &table, err))
        return 1;
    for (int64_t i = 0; length && i < values.rows; i++)
        for (int64_t a = 0; a < values.columns; a++)
            ep_dense_row(values, i)[a] /= length[a];
    return length && ep_write_eigenvec(output, map, entry, values, err);
}

/* Scripts split these lines at white space, and take # for the start of a remark. */
static void put_word(FILE *stream, const char *word, int64_t width) {
    fprintf(stream, "%*s", ep_int(ep_max(0, width - (int64_t)strlen(word))), "");
    for (; *word; word++)
        putc(isspace((unsigned char)*word) || *word == '#' ? '_' : *word, stream);
}

static int iids_repeat(const ep_map *map, bool *repeat, ep_error *err) {
    EP_CLEANUP(ep_names_free) ep_names seen = {0};
    for (int64_t i = 0, number; i < map->count; i++)
        if (ep_names_intern(&seen, map->entry[i].iid, &number, err))
            return 1;
    *repeat = seen.count < map->count;
    return 0;
}

/* smartpca scales its eigenvalues to a mean of 1 over the members' degrees of freedom. */
int ep_write_evec(ep_output *output, const ep_map *map, const ep_model *model, ep_error *err) {
    enum { ID_WIDTH = 20, GROUP_WIDTH = 16 };
    FILE *stream;
    bool with_fid;
    if (iids_repeat(map, &with_fid, err) || ep_output_open(output, ".evec", &stream, err))
        return 1;
    fprintf(stream, "%*s", ID_WIDTH, "#eigvals:");
    for (int64_t a = 0; a < map->axes; a++)
        fprintf(stream, " %9.3f",
                model->axis[a].eigenvalue * (double)(model->members - 1) / model->trace);
    putc('\n', stream);
    for (int64_t i = 0; i < map->count; i++) {
        const ep_map_entry *entry = &map->entry[i];
        if (entry->role == EP_ROLE_UNPLACED)
            continue;
        if (with_fid) {
            put_word(stream, entry->fid, ID_WIDTH - 1 - (int64_t)strlen(entry->iid));
            putc(':', stream);
        }
        put_word(stream, entry->iid, with_fid ? 0 : ID_WIDTH);
        for (int64_t a = 0; a < map->axes; a++)
            fprintf(stream, " %12.9f", ep_dense_row(map->position, i)[a]);
        putc(' ', stream);
        put_word(stream, entry->group ? entry->group : "Unknown", GROUP_WIDTH);
        putc('\n', stream);
    }
    return 0;
}

static void count_roles(const ep_map *map, int64_t counts[EP_ROLES]) {
    memset(counts, 0, EP_ROLES * sizeof *counts);
    for (int64_t i = 0; i < map->count; i++)
        counts[map->entry[i].role]++;
}

void ep_summarise_map(FILE *stream, const ep_map *map) {
    enum { NAMED = 3 };
    int64_t counts[EP_ROLES];
    count_roles(map, counts);
    fprintf(stream, "Map      %s member%s, %s placed, %s unplaced",
            ep_count_text(counts[EP_ROLE_MEMBER]).text, ep_plural(counts[EP_ROLE_MEMBER]),
            ep_count_text(counts[EP_ROLE_PLACED]).text,
            ep_count_text(counts[EP_ROLE_UNPLACED]).text);
    int64_t named = 0;
    for (int64_t i = 0; i < map->count && named < NAMED; i++)
        if (map->entry[i].role == EP_ROLE_UNPLACED)
            fprintf(stream, "%s%s (%s)", named++ ? ", " : ": ", map->entry[i].iid,
                    map->entry[i].reason);
    fputs(named < counts[EP_ROLE_UNPLACED] ? ", ...\n" : "\n", stream);
}

json_t *ep_record_map(const ep_map *map) {
    int64_t counts[EP_ROLES];
    count_roles(map, counts);
    json_t *record = json_pack("{so so}", "radius", ep_json_number(map->scale.radius), "spread",
                               ep_json_number(map->scale.spread));
    for (int role = 0; role < EP_ROLES; role++)
        json_object_set_new(record, ep_role_names[role], json_integer(counts[role]));
    return record;
}
