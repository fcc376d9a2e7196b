#include "analysis/clean/prune.h"

#include "analysis/clean/ld_window.h"
#include "analysis/clean/windows.h"
#include "base/compare.h"
#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BUFFER_BYTES = 32 << 20 };
/* A distance, at most 4 for each member, must fit 31 bits. */
static const int64_t MOST_MEMBERS = INT32_MAX / 4;

typedef struct {
    const ep_panel *panel;
    const int64_t *marker, *reach; /* rank 0's: see windows.h */
    int64_t next;                  /* the column that a sorted input would ask for */
    /* For the markers of one fetch. */
    int64_t *column;
    ep_candidate *candidates;
} tour;

/* -1 if other ranks hold the marker. */
static int64_t column_of(tour *self, int64_t marker) {
    const ep_matrix *matrix = self->panel->matrix;
    if (self->next < matrix->columns && matrix->marker[self->next] == marker)
        return self->next++;
    const int64_t *mine =
        bsearch(&marker, matrix->marker, matrix->columns, sizeof marker, ep_compare_int64s);
    if (!mine)
        return -1;
    self->next = mine - matrix->marker + 1;
    return self->next - 1;
}

/* Collective. Rank 0 says which markers come next, and their owners add the counts. */
static void announce(tour *self, const ep_genotype_counts *counts, int64_t first, int64_t count) {
    const ep_panel *panel = self->panel;
    memset(self->candidates, 0, count * sizeof *self->candidates);
    for (int64_t k = 0; ep_grid_is_root(panel->grid) && k < count; k++) {
        self->candidates[k] = (ep_candidate){.step = first + k, .reach = self->reach[first + k]};
        self->column[k] = self->marker[first + k];
    }
    ep_comm_bcast(&panel->grid->all, self->column, count * (int64_t)sizeof *self->column);
    for (int64_t k = 0; k < count; k++) {
        self->column[k] = column_of(self, self->column[k]);
        if (self->column[k] >= 0 && panel->grid->my_row == 0)
            self->candidates[k].count = counts[self->column[k]];
    }
    ep_comm_reduce(&panel->grid->all, self->candidates,
                   count * (int64_t)(sizeof(ep_candidate) / sizeof(int64_t)), EP_INT64, EP_SUM);
}

static int admit_fetched(const tour *self, ep_ld_window *window, int64_t count, uint8_t *fate,
                         ep_error *err) {
    for (int64_t first = 0; first < count; first += EP_LINE_BATCH) {
        bool kept[EP_LINE_BATCH];
        int64_t batch = ep_min(EP_LINE_BATCH, count - first);
        if (ep_ld_window_admit(window, self->candidates + first, window->fetch->planes + first,
                               batch, kept, err))
            return 1;
        for (int64_t b = 0; b < batch; b++)
            if (!kept[b] && self->column[first + b] >= 0)
                fate[self->panel->marker[self->column[first + b]]] = EP_PRUNED;
    }
    return 0;
}

int ep_prune(ep_selection *selection, const ep_panel *panel, const ep_pruning *settings,
             ep_error *err) {
    int64_t total = selection->marker_count;
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_plane_fetch_free) ep_plane_fetch fetch = {0};
    const ep_grid *grid = panel->grid;
    if (panel->member_count > MOST_MEMBERS)
        return ep_fail(err, "--prune takes at most %s members", ep_count_text(MOST_MEMBERS).text);
    int64_t listed = ep_grid_is_root(grid) ? total : 0;
    int64_t *marker = ep_alloc(&scratch, listed, sizeof *marker),
            *reach = ep_alloc(&scratch, listed, sizeof *reach);
    int failed = ep_pool_check(&scratch, err) ||
                 (listed > 0 && ep_windows_find(selection, settings, marker, reach, err));
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;

    ep_genotype_counts *counts;
    int64_t spare = ep_memory_left_on_all(&grid->all),
            buffers = ep_min(MOST_BUFFER_BYTES, spare / 4);
    if (ep_view_count_genotypes(panel->members, &scratch, &counts, err) ||
        ep_plane_fetch_init(&fetch, panel->members, buffers, err))
        return 1;
    tour self = {.panel = panel,
                 .marker = marker,
                 .reach = reach,
                 .column = ep_alloc(&scratch, fetch.most, sizeof *self.column),
                 .candidates = ep_alloc(&scratch, fetch.most, sizeof *self.candidates)};
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    EP_CLEANUP(ep_ld_window_free)
    ep_ld_window window = {
        .panel = panel, .limit = settings->r2, .fetch = &fetch, .memory = spare - buffers};
    for (int64_t first = 0; first < total; first += fetch.most) {
        int64_t count = ep_min(fetch.most, total - first);
        announce(&self, counts, first, count);
        if (ep_plane_fetch_markers(&fetch, self.column, count, err) ||
            admit_fetched(&self, &window, count, selection->fate, err))
            return 1;
        ep_log_progress(grid->log, "%s of %s markers checked for LD",
                        ep_count_text(first + count).text, ep_count_text(total).text);
    }
    ep_selection_merge(selection);
    return 0;
}
