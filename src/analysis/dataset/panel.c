#include "analysis/dataset/panel.h"

#include "analysis/dataset/markers.h"
#include "base/sizes.h"
#include "matrix/view.h"

#include <string.h>

/* Collective. */
static int take_matrix(ep_panel *panel, ep_matrix *whole, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    panel->matrix = whole;
    if (whole->markers == panel->marker_count)
        return 0;
    bool *keep = ep_markers_mark_used(whole, panel->selection.fate, &scratch);
    panel->matrix = panel->copy = ep_alloc(&panel->pool, 1, sizeof *panel->matrix);
    return ep_comm_check(&panel->grid->all, &scratch, err) ||
           ep_comm_check(&panel->grid->all, &panel->pool, err) ||
           ep_matrix_copy(panel->matrix, whole, keep, err);
}

static void list_members(ep_panel *panel) {
    const ep_matrix *matrix = panel->matrix;
    for (int64_t i = 0, row = 0, member = 0; row < matrix->rows; i++) {
        bool is_member = panel->selection.standing[i] == EP_MEMBER, mine = matrix->sample[row] == i;
        if (is_member && mine) {
            panel->row[panel->rows] = ep_int(row);
            panel->sample[panel->rows] = i;
            panel->member[panel->rows++] = member;
        }
        row += mine;
        member += is_member;
    }
}

static void list_markers(ep_panel *panel) {
    for (int64_t input = 0, j = 0, used = 0; input < panel->dataset->marker_count; input++) {
        if (panel->selection.fate[input] != EP_USED)
            continue;
        if (j < panel->columns && panel->marker[j] == input)
            panel->used[j++] = used;
        if (ep_grid_is_root(panel->grid))
            panel->used_marker[used] = input;
        used++;
    }
}

/* Collective. `whole` has at least the selection's markers. */
static int make_from(ep_panel *panel, const ep_selection *selection, ep_matrix *whole,
                     ep_error *err) {
    const ep_grid *grid = &selection->dataset->grid;
    *panel = (ep_panel){.dataset = selection->dataset,
                        .grid = grid,
                        .member_count = selection->member_count,
                        .marker_count = selection->marker_count};
    if (ep_selection_copy(&panel->selection, selection, err) || take_matrix(panel, whole, err))
        return 1;
    ep_matrix *matrix = panel->matrix;
    assert(matrix->markers == panel->marker_count);
    ep_pool *pool = &panel->pool;
    panel->columns = matrix->columns;
    panel->marker = matrix->marker;
    panel->row = ep_alloc(pool, matrix->rows, sizeof *panel->row);
    panel->sample = ep_alloc(pool, matrix->rows, sizeof *panel->sample);
    panel->member = ep_alloc(pool, matrix->rows, sizeof *panel->member);
    panel->used = ep_alloc(pool, matrix->columns, sizeof *panel->used);
    panel->used_marker =
        ep_alloc(pool, ep_grid_is_root(grid) ? panel->marker_count : 0, sizeof(int64_t));
    panel->members = ep_alloc(pool, 1, sizeof *panel->members);
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    list_members(panel);
    list_markers(panel);
    *panel->members = (ep_view){.matrix = matrix, .rows = panel->row, .row_count = panel->rows};
    return 0;
}

int ep_panel_make(ep_panel *panel, const ep_selection *selection, ep_error *err) {
    return make_from(panel, selection, selection->dataset->matrix, err);
}

/* Neighbours are stored together, so runs of them are as quick to read as one. */
static bool is_in_run(int64_t number, int64_t total, int64_t most, int64_t run) {
    int64_t runs = number / run;
    return total <= most || (runs + 1) * most / total > runs * most / total;
}

int ep_panel_thin(ep_panel *thinned, const ep_panel *panel, const ep_selection *selection,
                  int64_t members, int64_t markers, ep_error *err) {
    enum { MEMBER_RUN = 8, MARKER_RUN = 32 };
    EP_CLEANUP(ep_selection_free) ep_selection fewer = {0};
    if (ep_selection_copy(&fewer, selection, err))
        return 1;
    for (int64_t i = 0, member = 0; i < panel->dataset->sample_count; i++)
        if (fewer.standing[i] == EP_MEMBER &&
            !is_in_run(member++, selection->member_count, members, MEMBER_RUN))
            fewer.standing[i] = EP_NOT_REFERENCE;
    for (int64_t j = 0, used = 0; j < panel->dataset->marker_count; j++)
        if (fewer.fate[j] == EP_USED &&
            !is_in_run(used++, selection->marker_count, markers, MARKER_RUN))
            fewer.fate[j] = EP_PRUNED;
    ep_selection_count(&fewer);
    return make_from(thinned, &fewer, panel->matrix, err);
}

int ep_panel_list_missing(ep_panel *panel, ep_error *err) {
    return ep_view_list_missing(panel->members, &panel->pool, err);
}

void ep_panel_free(ep_panel *panel) {
    if (panel->copy)
        ep_matrix_free(panel->copy);
    ep_selection_free(&panel->selection);
    ep_pool_free(&panel->pool);
    *panel = (ep_panel){0};
}

/* `along` holds one copy of each row; only the communicator that has rank 0 takes part. */
static int gather(const ep_panel *panel, const ep_comm *along, bool has_root, const int64_t *place,
                  int64_t total, ep_dense mine, ep_pool *pool, ep_dense *whole, ep_error *err) {
    const ep_grid *grid = panel->grid;
    *whole = mine;
    if (along->size == 1)
        return 0;
    *whole = ep_dense_new(pool, ep_grid_is_root(grid) ? total : 0, mine.columns);
    if (ep_comm_check(&grid->all, pool, err))
        return 1;
    int failed =
        has_root && ep_comm_gatherv(along, mine.at, place, mine.rows, mine.columns, whole->at, err);
    return ep_comm_agree(&grid->all, failed, err);
}

int ep_panel_gather_members(const ep_panel *panel, ep_dense mine, ep_pool *pool, ep_dense *whole,
                            ep_error *err) {
    return gather(panel, &panel->grid->column, panel->grid->my_column == 0, panel->member,
                  panel->member_count, mine, pool, whole, err);
}

int ep_panel_gather_markers(const ep_panel *panel, ep_dense mine, ep_pool *pool, ep_dense *whole,
                            ep_error *err) {
    return gather(panel, &panel->grid->row, panel->grid->my_row == 0, panel->used,
                  panel->marker_count, mine, pool, whole, err);
}

int ep_panel_call_rates(const ep_panel *panel, double *rate, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = panel->matrix;
    ep_view everyone = ep_view_all(matrix, NULL);
    ep_call_counts *counts = ep_alloc(&scratch, matrix->rows, sizeof *counts);
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_view_count_calls(&everyone, counts, err))
        return 1;
    memset(rate, 0, matrix->samples * sizeof *rate);
    for (int64_t i = 0; i < matrix->rows; i++)
        rate[matrix->sample[i]] =
            (double)(matrix->markers - counts[i].missing) / (double)matrix->markers;
    ep_comm_sum(&panel->grid->column, rate, matrix->samples);
    return 0;
}
