#include "solver/teams.h"

#include "base/dense.h"
#include "solver/covariance.h"
#include "solver/solve.h"
#include "solver/stored.h"

#include <math.h>
#include <string.h>

int ep_teams_init(ep_teams *teams, const ep_view *view, const ep_team_settings *settings,
                  ep_error *err) {
    const ep_grid *whole = view->matrix->grid;
    *teams = (ep_teams){.settings = *settings,
                        .whole = whole,
                        .mine = ep_team_of(whole->all.rank, settings->count, whole->all.size)};
    ep_comm team = ep_comm_split(&whole->all, teams->mine);
    ep_grid_init(&teams->grid, &team, settings->shared ? ep_grid_best_rows(team.size, 1, 1) : 1);
    ep_comm_free(&team);
    teams->solution = ep_dense_new(&teams->pool, 1 + settings->size, settings->axes);
    if (ep_comm_check(&whole->all, &teams->pool, err))
        return 1;
    return settings->shared
               ? ep_gram_build(&teams->gram, view, settings->shared, settings->method, err)
               : ep_row_subset_init(&teams->subset, view, &teams->grid, settings->count,
                                    settings->size, settings->copy_budget, err);
}

void ep_teams_free(ep_teams *teams) {
    ep_gram_free(&teams->gram);
    ep_row_subset_free(&teams->subset);
    ep_grid_free(&teams->grid);
    ep_pool_free(&teams->pool);
}

static int solve(ep_teams *teams, const ep_operator *op, ep_error *err) {
    EP_CLEANUP(ep_eigen_free) ep_eigen eigen = {0};
    if (ep_solve(&eigen, op, teams->settings.axes, (ep_dense){0}, &teams->settings.solver, err))
        return 1;
    ep_dense solution = teams->solution, vectors = ep_dense_rows(solution, 1, op->size);
    memset(solution.at, 0, solution.rows * solution.columns * sizeof *solution.at);
    memcpy(solution.at, eigen.values, eigen.count * sizeof *solution.at);
    ep_dense_copy(eigen.vectors, ep_dense_columns(ep_dense_rows(vectors, op->first_row, op->rows),
                                                  0, eigen.count));
    ep_comm_sum(&teams->grid.column, vectors.at, vectors.rows * vectors.columns);
    teams->used = eigen.choice.solver;
    return 0;
}

/* For subsets that are equally weighted. The caller checks the pool. */
static ep_row_terms terms_of(const ep_team_settings *settings, const int64_t *samples,
                             ep_pool *pool) {
    int64_t size = settings->size;
    ep_row_terms terms = settings->pairwise
                             ? ep_pairwise_terms(settings->pairwise, samples, size, pool)
                             : (ep_row_terms){0};
    double *root = ep_alloc(pool, size, sizeof *root);
    double *diagonal = settings->pairwise ? ep_alloc(pool, size, sizeof *diagonal) : NULL;
    for (int64_t i = 0; root && i < size; i++)
        root[i] = 1 / sqrt((double)size);
    for (int64_t i = 0; diagonal && i < size; i++)
        diagonal[i] = settings->excess[samples[i]] / (double)size;
    terms.root = root;
    terms.diagonal = diagonal;
    return terms;
}

static int solve_shared(ep_teams *teams, const int64_t *samples, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_dense covariance = ep_dense_new(&scratch, teams->settings.size, teams->settings.size);
    ep_row_terms terms = terms_of(&teams->settings, samples, &scratch);
    int failed = ep_pool_check(&scratch, err) ||
                 ep_gram_covariance(&teams->gram, samples, &terms, covariance, err);
    if (ep_comm_agree(&teams->grid.all, failed, err))
        return 1;
    ep_stored stored = ep_stored_of(&teams->grid, covariance);
    return solve(teams, &stored.op, err);
}

static int centre_values(const ep_view *copy, ep_values *centred, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_moments *moments;
    if (ep_view_moments(copy, &scratch, &moments, err))
        return 1;
    double people = (double)copy->row_count;
    for (int64_t j = 0; j < copy->matrix->columns; j++) {
        ep_values x = copy->values[j];
        double mean = (moments[j].called * x.zero + moments[j].sum * (x.one - x.zero) +
                       (people - moments[j].called) * x.missing) /
                      people;
        centred[j] = (ep_values){x.two - mean, x.missing - mean, x.one - mean, x.zero - mean};
    }
    return 0;
}

static int solve_copy(ep_teams *teams, const int64_t *samples, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = &teams->subset.matrix;
    ep_view copy = ep_view_all(matrix, teams->subset.values);
    ep_row_terms terms = terms_of(&teams->settings, samples, &scratch);
    /* With a diagonal, the covariance centres its products itself. */
    ep_values *centred = terms.diagonal ? NULL : ep_view_new_values(matrix, &scratch);
    if (ep_comm_check(&teams->grid.all, &scratch, err) ||
        ep_view_list_missing(&copy, &scratch, err) ||
        (centred && centre_values(&copy, centred, err)))
        return 1;
    copy.values = centred ? centred : copy.values;
    ep_covariance covariance = ep_covariance_of(copy, matrix->rows, samples, terms);
    return solve(teams, &covariance.op, err);
}

int ep_teams_solve(ep_teams *teams, const int64_t *samples, int active, ep_error *err) {
    bool shared = teams->settings.shared;
    if (!shared && ep_row_subset_fill(&teams->subset, samples, active, err))
        return 1;
    const int64_t *mine = samples + teams->mine * teams->settings.size;
    int failed = teams->mine < active &&
                 (shared ? solve_shared(teams, mine, err) : solve_copy(teams, mine, err));
    return ep_comm_agree(&teams->whole->all, failed, err);
}

void ep_teams_share(const ep_teams *teams, int team, ep_dense solution) {
    if (team == teams->mine && ep_grid_is_root(&teams->grid))
        ep_dense_copy(teams->solution, solution);
    else
        memset(solution.at, 0, solution.rows * solution.columns * sizeof *solution.at);
    ep_comm_sum(&teams->whole->all, solution.at, solution.rows * solution.columns);
}
