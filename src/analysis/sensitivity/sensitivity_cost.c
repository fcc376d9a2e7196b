#include "analysis/sensitivity/sensitivity_cost.h"

#include "analysis/sensitivity/group_means.h"
#include "analysis/sensitivity/spans.h"
#include "base/sizes.h"
#include "solver/choice.h"
#include "solver/symmetric.h"

/* On one core: multiply-adds a second for the shared matrix, and bytes a second for copies. */
static const double PBLAS_RATE = 20e9, PACKED_RATE = 70e9, COPY_RATE = 4e9;
/* The packed kernels fill tables, which costs about as much as this many more rows. */
static const double TABLE_ROWS = 300;
/* Under `auto`, PBLAS builds the shared matrix unless that takes one core longer than this. */
static const double PATIENCE_SECONDS = 0.5;
static const double WORD = sizeof(double), EXCHANGE_BYTES = 3 << 20;

typedef struct {
    const ep_sensitivity_sizes *sizes;
    const ep_sensitivity_settings *settings;
    double rows, columns, axes, reach; /* on one rank; and the axes of a fit and of a span */
    double drawn, cores;
    int ranks;
} model;

/* One stage on one rank. */
typedef struct {
    double bytes, seconds;
} load;

static ep_solver_settings solver_settings(const model *self, double held, int64_t repeats) {
    return (ep_solver_settings){.solver = self->settings->pca.solver,
                                .tolerance = self->settings->pca.tolerance,
                                .memory = (int64_t)fmax(0, (double)self->sizes->memory - held),
                                .threads = self->sizes->threads,
                                .repeats = repeats};
}

/* What does not fit shows in the bytes, so the refusal is not needed. */
static ep_choice choose(const ep_problem *problem, const ep_solver_settings *solver) {
    ep_choice choice;
    ep_error unfit;
    return ep_solver_choose(problem, solver, &choice, &unfit)
               ? ep_solver_cost(problem, choice.solver, solver->threads)
               : choice;
}

/* The two fits, which last to the end. */
static double fits_bytes(const model *self) {
    return EP_VIEWS * WORD * (self->columns * (self->axes + 1) + self->rows * (2 * self->axes + 2));
}

static double spans_bytes(const model *self) {
    return EP_VIEWS * WORD * self->rows * (2 * self->reach + 1);
}

/* Two fits and two spans. The peak comes with the second span, while the first's loadings wait. */
static load views_load(const model *self) {
    const ep_sensitivity_sizes *sizes = self->sizes;
    ep_problem problem = {.samples = sizes->members,
                          .markers = sizes->markers,
                          .axes = (int64_t)self->reach,
                          .diagonal = sizes->markers > sizes->members,
                          .grid_rows = sizes->grid_rows,
                          .grid_columns = sizes->grid_columns};
    ep_solver_settings solver =
        solver_settings(self, 0, ep_span_repeats(self->ranks, sizes->threads));
    ep_choice span = choose(&problem, &solver);
    problem.axes = (int64_t)self->axes;
    solver.repeats = 1;
    ep_choice fit = choose(&problem, &solver);
    double mixtures = EP_VIEWS * WORD * (self->columns * (EP_CODES + 1) + 4 * self->rows);
    double loadings = WORD * self->reach * (self->columns + 2 * self->rows);
    double held = mixtures + fits_bytes(self) + spans_bytes(self) / 2;
    double controls = EP_CONTROLS * (5 * self->rows * pow(self->reach, 2) / PBLAS_RATE +
                                     1e-7 * self->rows + 3e-8 * pow(self->reach, 3));
    double means = (6 * EP_GROUPS_AT_ONCE + 2 * (double)sizes->groups) * self->rows *
                   self->columns / PACKED_RATE / sizes->threads;
    return (load){held + fmax(fit.bytes, loadings + fmax(span.bytes, 2 * loadings)),
                  EP_VIEWS * (fit.seconds + span.seconds) + controls / sizes->grid_columns + means};
}

/* What stays in memory through the replicates, whichever way they are solved. */
static double held_bytes(const model *self, int teams) {
    const ep_sensitivity_sizes *sizes = self->sizes;
    double groups = (double)sizes->groups + 1;
    double results = (double)self->settings->replicates * self->axes * (groups + 5);
    return fits_bytes(self) + spans_bytes(self) +
           WORD * (self->columns * (EP_CODES + 1) + self->rows * (groups + self->axes + 6) +
                   results + (double)sizes->members * (self->axes + 2) +
                   (double)sizes->draw * (2 * self->axes + teams));
}

/* Chooses the solver for the smallest team. That settles it for all, whose memory is counted here.
 */
static load solve_draws(const model *self, double held, int64_t markers, ep_team_settings *teams) {
    int ranks = self->ranks / teams->count, rows = markers ? 1 : ep_grid_best_rows(ranks, 1, 1);
    ep_problem problem = {.samples = teams->size,
                          .markers = markers,
                          .axes = ep_min(teams->axes, teams->size),
                          .grid_rows = rows,
                          .grid_columns = ranks / rows};
    int64_t rounds = ep_ceil_div(self->settings->replicates, teams->count);
    teams->solver = solver_settings(self, held, rounds);
    ep_choice choice = choose(&problem, &teams->solver);
    teams->solver.solver = choice.solver;
    teams->solver.memory = INT64_MAX;
    return (load){held + choice.bytes, (double)rounds * choice.seconds};
}

/* Rounding averages out over the markers: it leaves a draw of n people a residual of about
 * 2 sqrt(n / markers) times the precision. */
static ep_precision gram_precision(const model *self) {
    double slack = sqrt((double)self->sizes->markers / (double)self->sizes->draw) / 8;
    return self->settings->pca.tolerance * fmin(fmax(slack, 0.5), 4);
}

static load shared_load(const model *self, ep_team_settings *teams) {
    double n = self->drawn, markers = (double)self->sizes->markers;
    double by_pblas = n * n * markers / 2 / PBLAS_RATE;
    double by_kernels = n * (n / 2 + TABLE_ROWS) * markers / PACKED_RATE;
    ep_solver solver = self->settings->pca.solver;
    bool pblas = solver == EP_SOLVER_AUTO ? by_pblas <= fmax(PATIENCE_SECONDS, by_kernels)
                                          : solver == EP_SOLVER_EXACT;
    teams->method = (ep_gram_method){pblas, gram_precision(self)};
    double held = held_bytes(self, teams->count) + WORD * n * (n + 1) / 2;
    double building = WORD * (pblas ? n * (n + (double)ep_symmetric_panel((int64_t)n)) / self->ranks
                                    : EP_GRAM_BLOCK * (self->columns + n));
    load draws = solve_draws(self, held + WORD * pow((double)teams->size, 2), 0, teams);
    return (load){fmax(held + building, draws.bytes),
                  (pblas ? by_pblas : by_kernels) / self->cores + draws.seconds};
}

/* With `spill`, a copy keeps in memory only what the rest leaves room for. */
static load copies_load(const model *self, bool spill, ep_team_settings *teams) {
    const ep_sensitivity_sizes *sizes = self->sizes;
    int64_t strips = ep_ceil_div(ep_strips(sizes->markers), self->ranks / teams->count);
    double size = (double)teams->size, copy = WORD * size * (double)strips;
    double held = held_bytes(self, teams->count) + EXCHANGE_BYTES +
                  2 * WORD * EP_CODES * EP_STRIP * (double)strips;
    if (spill) {
        double least = (double)ep_store_slab_bytes(teams->size, 1, 0);
        double solving = solve_draws(self, held + least, sizes->markers, teams).bytes - least;
        copy = fmin(copy, fmax(least, floor((double)sizes->memory - solving)));
    }
    teams->copy_budget = spill ? (int64_t)copy : INT64_MAX;
    load draws = solve_draws(self, held + copy, sizes->markers, teams);
    double read = fmin(self->rows, 8 * size * teams->count / sizes->grid_rows) * self->columns / 4;
    return (load){draws.bytes, draws.seconds * (1 + TABLE_ROWS / size) +
                                   (double)teams->solver.repeats * read / COPY_RATE};
}

typedef enum { SHARED, COPIES, SPILLED_COPIES, WAYS } way;

/* A rank does the most on its own, so this takes as many teams as fit, unless they are given. */
static load load_of(const model *self, way how, ep_team_settings *teams) {
    int64_t given = self->settings->teams;
    int64_t most = ep_min(ep_min(self->ranks, self->settings->replicates), given ? given : INT_MAX);
    *teams = (ep_team_settings){.size = self->sizes->draw, .axes = (int64_t)self->axes};
    for (teams->count = ep_int(most);; teams->count /= 2) {
        load found = how == SHARED ? shared_load(self, teams)
                                   : copies_load(self, how == SPILLED_COPIES, teams);
        bool last = given || teams->count == 1;
        if (last || (how != SPILLED_COPIES && found.bytes <= (double)self->sizes->memory))
            return found;
    }
}

static model model_of(const ep_sensitivity_sizes *sizes, const ep_sensitivity_settings *settings) {
    int64_t rank = ep_max(1, ep_min(sizes->members - 1, sizes->markers));
    int64_t axes = ep_min(settings->pca.axes, rank);
    double members = (double)sizes->members;
    return (model){.sizes = sizes,
                   .settings = settings,
                   .rows = members / sizes->grid_rows,
                   .columns = (double)sizes->markers / sizes->grid_columns,
                   .axes = (double)axes,
                   .reach = (double)ep_min(ep_tier_end(axes) + EP_NEIGHBOURS, rank),
                   .drawn = sizes->drawn > 0
                                ? (double)sizes->drawn
                                : fmin(members, (double)sizes->draw * (double)settings->replicates),
                   .cores = (double)sizes->grid_rows * sizes->grid_columns * sizes->threads,
                   .ranks = sizes->grid_rows * sizes->grid_columns};
}

ep_sensitivity_cost ep_plan_teams(const ep_sensitivity_sizes *sizes,
                                  const ep_sensitivity_settings *settings,
                                  ep_team_settings *teams) {
    model self = model_of(sizes, settings);
    double memory = (double)sizes->memory;
    way chosen = SHARED;
    load best = load_of(&self, SHARED, teams), views = views_load(&self);
    for (way how = COPIES; how < WAYS; how++) {
        ep_team_settings other;
        load found = load_of(&self, how, &other);
        if (best.bytes > memory
                ? found.bytes < best.bytes
                : how == COPIES && found.bytes <= memory && found.seconds < best.seconds) {
            chosen = how;
            best = found;
            *teams = other;
        }
    }
    return (ep_sensitivity_cost){.teams = teams->count,
                                 .shared = chosen == SHARED,
                                 .pblas = chosen == SHARED && teams->method.pblas,
                                 .bytes = fmax(views.bytes, best.bytes),
                                 .seconds = views.seconds + best.seconds};
}

ep_sensitivity_cost ep_sensitivity_plan(const ep_sensitivity_sizes *sizes,
                                        const ep_sensitivity_settings *settings) {
    ep_team_settings teams;
    return ep_plan_teams(sizes, settings, &teams);
}

static int64_t expected_draw(const ep_dataset *dataset, const ep_weights *weights,
                             int64_t per_group) {
    int64_t groups = 0;
    for (int64_t g = 0; g <= dataset->group_count; g++)
        groups += weights->group_count[g] > 0;
    double heaviest = 0;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        heaviest = fmax(heaviest, weights->of_sample[i]);
    int64_t most = llround(1 / heaviest);
    return ep_max(2, per_group > 0 ? ep_min(per_group * groups, most) : most);
}

ep_sensitivity_sizes ep_sensitivity_sizes_of(const ep_dataset *dataset, const ep_weights *weights,
                                             int64_t members, int64_t markers, int64_t per_group,
                                             int64_t memory) {
    return (ep_sensitivity_sizes){.members = members,
                                  .markers = markers,
                                  .groups = dataset->group_count,
                                  .draw = expected_draw(dataset, weights, per_group),
                                  .grid_rows = dataset->grid.rows,
                                  .grid_columns = dataset->grid.columns,
                                  .threads = dataset->resources.threads,
                                  .memory = memory};
}
