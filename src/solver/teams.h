/* Teams of ranks, each with a grid of its own, that solve subsets of the samples side by side. A
 * subset is equally weighted and centred on its own mean. All is collective over the whole grid. */
#ifndef EVENPCA_SOLVER_TEAMS_H
#define EVENPCA_SOLVER_TEAMS_H

#include "matrix/row_subset.h"
#include "solver/gram.h"
#include "solver/pairwise.h"
#include "solver/settings.h"

typedef struct {
    int count;
    int64_t size, axes; /* of each subset */
    ep_solver_settings solver;
    /* Marks every sample that a subset will hold, for one shared matrix. With NULL, teams get
     * copies of their rows, of which `copy_budget` bytes a rank stay in memory. */
    const bool *shared;
    ep_gram_method method;
    int64_t copy_budget;
    /* NULL if a missing call is the mean. Otherwise each sample has an excess to take off its
     * diagonal. */
    const ep_pairwise *pairwise;
    const double *excess;
} ep_team_settings;

typedef struct {
    ep_team_settings settings;
    const ep_grid *whole;
    ep_grid grid;
    int mine;
    ep_gram gram;
    ep_row_subset subset;
    ep_dense solution;
    ep_solver used; /* by this rank's team */
    ep_pool pool;
} ep_teams;

/* Borrows the view's matrix and values. The teams must not move, and start zeroed. */
EP_CHECKED int ep_teams_init(ep_teams *teams, const ep_view *view, const ep_team_settings *settings,
                             ep_error *err);
void ep_teams_free(ep_teams *teams);

/* `samples` holds an ascending list for each of the first `active` teams. */
EP_CHECKED int ep_teams_solve(ep_teams *teams, const int64_t *samples, int active, ep_error *err);
/* Gives every rank a team's last solution: a row of eigenvalues, and under it their unit
 * eigenvectors, with a row for each sample. An axis that the subset lacks is all zeros. */
void ep_teams_share(const ep_teams *teams, int team, ep_dense solution);

#endif
