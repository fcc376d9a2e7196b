#include "analysis/cohort/prune.h"

#include "analysis/cohort/genome.h"
#include "analysis/cohort/ld_window.h"
#include "analysis/cohort/markers.h"
#include "base/compare.h"
#include "base/resident.h"
#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BUFFER_BYTES = 32 << 20 };
/* A distance, at most 4 for each member, must fit 31 bits. */
static const int64_t MOST_MEMBERS = INT32_MAX / 4;

typedef struct {
    const ep_cohort *cohort;
    const ep_locus *loci; /* rank 0's */
    int64_t reach;        /* likewise */
    int64_t next;         /* the column that a sorted input would ask for */
    /* For the markers of one fetch. */
    int64_t *column;
    ep_candidate *candidates;
} tour;

static int check_placed(const ep_cohort *cohort, const ep_locus *loci, int64_t total,
                        ep_error *err) {
    int64_t unplaced = 0;
    for (int64_t step = 0; step < total; step++)
        unplaced += loci[step].position == 0;
    if (unplaced == total)
        return ep_fail(err,
                       "%s: no marker has a chromosome and position, so --prune-window cannot be "
                       "in kb. Give it as a number of markers",
                       cohort->settings.input.paths[0]);
    if (unplaced > 0)
        ep_log_note(cohort->grid.log,
                    "%s markers have no position, so no window in kb holds them, and they were "
                    "not pruned.",
                    ep_count_text(unplaced).text);
    return 0;
}

static bool in_window(const ep_selection *asked, const ep_locus *earlier, const ep_locus *later) {
    if (earlier->chromosome != later->chromosome)
        return false;
    return asked->window_in_bases
               ? earlier->position > 0 && later->position - earlier->position <= asked->window
               : later - earlier < asked->window;
}

/* -1 if other ranks hold the marker. */
static int64_t column_of(tour *self, int64_t marker) {
    const ep_matrix *matrix = self->cohort->matrix;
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
static void announce(tour *self, const int64_t *counts, int64_t first, int64_t count) {
    const ep_cohort *cohort = self->cohort;
    memset(self->candidates, 0, count * sizeof *self->candidates);
    for (int64_t k = 0; self->loci && k < count; k++) {
        const ep_locus *locus = self->loci + first + k;
        while (self->reach < first + k &&
               !in_window(&cohort->settings.selection, self->loci + self->reach, locus))
            self->reach++;
        self->candidates[k] = (ep_candidate){.step = first + k, .reach = self->reach};
        self->column[k] = cohort->used_marker[locus->index];
    }
    ep_comm_bcast(&cohort->grid.all, self->column, count * (int64_t)sizeof *self->column);
    for (int64_t k = 0; k < count; k++) {
        self->column[k] = column_of(self, self->column[k]);
        if (self->column[k] >= 0 && cohort->grid.my_row == 0)
            memcpy(self->candidates[k].count, counts + self->column[k] * EP_CODES,
                   sizeof self->candidates->count);
    }
    ep_comm_reduce(&cohort->grid.all, self->candidates,
                   count * (int64_t)(sizeof(ep_candidate) / sizeof(int64_t)), MPI_INT64_T, MPI_SUM);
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
                fate[self->column[first + b]] = EP_PRUNED;
    }
    return 0;
}

/* Collective. Memory that was freed may still count as resident, so some is always granted. */
static int64_t spare_memory(const ep_cohort *cohort) {
    int64_t held = ep_resident_bytes();
    ep_comm_reduce(&cohort->grid.all, &held, 1, MPI_INT64_T, MPI_MAX);
    return ep_max(cohort->resources.memory - held, cohort->resources.memory / 8);
}

int ep_prune(const ep_cohort *cohort, const int64_t *counts, int64_t total, uint8_t *fate,
             ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_plane_fetch_free) ep_plane_fetch fetch = {0};
    const ep_grid *grid = &cohort->grid;
    if (cohort->member_count > MOST_MEMBERS)
        return ep_fail(err, "--prune takes at most %s members", ep_count_text(MOST_MEMBERS).text);
    ep_locus *loci = NULL;
    int failed =
        ep_grid_is_root(grid) &&
        (ep_genome_order(&cohort->markers, cohort->settings.input.species, cohort->used_marker,
                         total, &scratch, &loci, err) ||
         (cohort->settings.selection.window_in_bases && check_placed(cohort, loci, total, err)));
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;

    ep_view members = ep_cohort_view(cohort, NULL);
    int64_t spare = spare_memory(cohort), buffers = ep_min(MOST_BUFFER_BYTES, spare / 4);
    if (ep_plane_fetch_init(&fetch, &members, buffers, err))
        return 1;
    tour self = {.cohort = cohort,
                 .loci = loci,
                 .column = ep_alloc(&scratch, fetch.most, sizeof *self.column),
                 .candidates = ep_alloc(&scratch, fetch.most, sizeof *self.candidates)};
    if (ep_comm_check(&grid->all, &scratch, err))
        return 1;
    EP_CLEANUP(ep_ld_window_free)
    ep_ld_window window = {.cohort = cohort, .fetch = &fetch, .memory = spare - buffers};
    for (int64_t first = 0; first < total; first += fetch.most) {
        int64_t count = ep_min(fetch.most, total - first);
        announce(&self, counts, first, count);
        if (ep_plane_fetch_markers(&fetch, self.column, count, err) ||
            admit_fetched(&self, &window, count, fate, err))
            return 1;
        ep_log_progress(grid->log, "%s of %s markers checked for LD",
                        ep_count_text(first + count).text, ep_count_text(total).text);
    }
    return 0;
}
