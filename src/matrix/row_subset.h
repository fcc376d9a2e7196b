/* Copies of chosen samples' rows, one for each team of ranks. A team's copy is a matrix on a grid
 * of one process row, with the rows in input order and the source's strips distributed in turn. The
 * columns that pad the source's strips come along, and have values of zero. */
#ifndef EVENPCA_MATRIX_ROW_SUBSET_H
#define EVENPCA_MATRIX_ROW_SUBSET_H

#include "matrix/view.h"

/* Team t has the ranks from ep_team_start(t) up to ep_team_start(t + 1). */
static inline int ep_team_start(int team, int teams, int ranks) {
    return (int)((int64_t)team * ranks / teams);
}

static inline int ep_team_of(int rank, int teams, int ranks) {
    return (int)((((int64_t)rank + 1) * teams - 1) / ranks);
}

typedef struct {
    ep_matrix matrix;
    ep_values *values; /* the source's, for the copy's columns */

    ep_view source;
    int teams;
    int64_t strips, step; /* of the widest process column: all, and those of one exchange */
    int32_t *sent;        /* for each team: the rows that this rank holds of its samples */
    int64_t *sent_count;
    int *holder; /* for each sample of this rank's team: its process row */
    int64_t *held, *send_start, *receive_start, *cursor;
    uint64_t *send, *receive;
} ep_row_subset;

/* Collective over the source's grid. Makes room for `size` rows on this rank's team, whose grid
 * it borrows. Strips beyond `budget` bytes go to a scratch file. */
EP_CHECKED int ep_row_subset_init(ep_row_subset *self, const ep_view *source, const ep_grid *team,
                                  int teams, int64_t size, int64_t budget, ep_error *err);
/* Collective likewise. `samples` holds an ascending list for each of the first `active` teams. */
EP_CHECKED int ep_row_subset_fill(ep_row_subset *self, const int64_t *samples, int active,
                                  ep_error *err);
void ep_row_subset_free(ep_row_subset *self);

/* How a matrix's samples lie on its process rows. */
static inline ep_cycle ep_sample_cycle(const ep_matrix *matrix) {
    return (ep_cycle){matrix->block, matrix->grid->rows};
}

/* Sets this rank's rows for those of the samples that it holds, and returns their number. */
int64_t ep_rows_held(const ep_matrix *matrix, const int64_t *samples, int64_t count, int32_t *rows);

#endif
