#include "format/genotypes/call_rows.h"

#include <string.h>

int ep_call_rows_init(ep_call_rows *rows, int64_t columns, ep_error *err) {
    rows->columns = columns;
    rows->next = ep_alloc(&rows->pool, columns, 1);
    return ep_pool_check(&rows->pool, err);
}

int ep_call_rows_add(ep_call_rows *rows, ep_error *err) {
    bool widens = rows->kind == EP_CALLS && !ep_dosages_are_whole(rows->next, rows->columns);
    rows->kind = widens ? EP_DOSAGES : rows->kind;
    int64_t size = ep_record_bytes(rows->kind, rows->columns);
    rows->records = ep_grow(&rows->pool, rows->records, (rows->count + 1) * size, 1);
    if (!rows->records)
        return ep_pool_check(&rows->pool, err);
    if (widens)
        ep_records_widen(rows->records, rows->count, rows->columns);
    if (rows->kind == EP_CALLS)
        ep_records_narrow(rows->next, 1, rows->columns);
    memcpy(rows->records + rows->count++ * size, rows->next, size);
    return 0;
}

int ep_call_rows_load(const ep_call_rows *rows, ep_matrix_rows are, ep_part *part, ep_error *err) {
    part->markers = are == EP_ROWS_SAMPLES ? rows->columns : rows->count;
    part->kind = rows->kind;
    if (are == EP_ROWS_SAMPLES && rows->kind == EP_CALLS)
        return ep_part_load_rows(part, rows->records, rows->count, err);
    int64_t bytes = rows->count * ep_record_bytes(rows->kind, rows->columns);
    part->loaded = ep_alloc(&part->lasting, bytes, 1);
    if (ep_pool_check(&part->lasting, err))
        return 1;
    if (are == EP_ROWS_SAMPLES)
        for (int64_t j = 0; j < rows->columns; j++)
            for (int64_t i = 0; i < rows->count; i++)
                part->loaded[j * rows->count + i] = rows->records[i * rows->columns + j];
    else if (bytes > 0)
        memcpy(part->loaded, rows->records, bytes);
    return 0;
}

void ep_call_rows_free(ep_call_rows *rows) {
    ep_pool_free(&rows->pool);
}
