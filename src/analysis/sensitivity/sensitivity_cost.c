#include "analysis/sensitivity/sensitivity_cost.h"

#include "analysis/fit/cost.h"
#include "analysis/sensitivity/landmarks.h"
#include "analysis/sensitivity/spans.h"
#include "base/rates.h"
#include "base/sizes.h"
#include "matrix/distribute.h"
#include "matrix/row_products.h"
#include "solver/choice.h"
#include "solver/symmetric.h"

/* The packed kernels fill tables, which costs about as much as this many more rows. */
static const double TABLE_ROWS = 300;
/* Under `auto`, PBLAS builds the shared matrix unless that takes one core longer than this. */
static const double PATIENCE_SECONDS = 0.5;
/* A copy may also list its missing calls. */
static const double LISTED_COPY = 1.26;

typedef struct {
    const ep_job *job;
    double room, rows, columns, axes, drawn, cores;
    int ranks;
} model;

/* One way to solve the replicates, on one rank. */
typedef struct {
    double bytes, seconds;
} load;

static bool landmarks_are_tabled(const ep_job *job) {
    return job->groups <= EP_MOST_TABLED;
}

/* What rank 0 keeps of the replicates. */
static double results_bytes(const ep_job *job) {
    double axes = (double)ep_job_axes(job), groups = (double)job->groups;
    return ep_words(axes * ((double)job->sensitivity.replicates * (groups + 5) + 8 * groups +
                            (double)job->members));
}

/* What the replicates hold, whichever way they are solved. */
static double held_bytes(const model *self, int teams) {
    const ep_job *job = self->job;
    return results_bytes(job) + (double)job->samples +
           ep_words((double)job->draw * (2 * self->axes + teams + 1));
}

/* Placing the groups and the members on a replicate's axes. */
static double measuring_bytes(const model *self) {
    const ep_job *job = self->job;
    return ep_words((self->axes + 1) *
                    (2 * self->rows + self->columns + (double)(job->groups + job->members)));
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
    int64_t rounds = ep_ceil_div(self->job->sensitivity.replicates, teams->count);
    teams->solver = (ep_solver_settings){.solver = self->job->pca.solver,
                                         .tolerance = self->job->pca.tolerance,
                                         .memory = (int64_t)fmax(0, self->room - held),
                                         .threads = self->job->resources.threads,
                                         .repeats = rounds};
    ep_choice choice = ep_solver_plan(&problem, &teams->solver);
    teams->solver.solver = choice.solver;
    teams->solver.memory = INT64_MAX;
    return (load){held + fmax(choice.bytes, measuring_bytes(self)),
                  (double)rounds * choice.seconds};
}

/* Rounding averages out over the markers: it leaves a draw of n people a residual of about
 * 2 sqrt(n / markers) times the precision. */
static ep_precision gram_precision(const model *self) {
    double slack = sqrt((double)self->job->used / (double)self->job->draw) / 8;
    return self->job->pca.tolerance * fmin(fmax(slack, 0.5), 4);
}

static load shared_load(const model *self, ep_team_settings *teams) {
    double n = self->drawn, markers = (double)self->job->used;
    double by_pblas = n * n * markers / 2 / EP_PBLAS_RATE;
    double by_kernels = n * (n / 2 + TABLE_ROWS) * markers / EP_PACKED_RATE;
    ep_solver solver = self->job->pca.solver;
    bool pblas = solver == EP_SOLVER_AUTO ? by_pblas <= fmax(PATIENCE_SECONDS, by_kernels)
                                          : solver == EP_SOLVER_EXACT;
    teams->method = (ep_gram_method){pblas, gram_precision(self)};
    /* One pass is only the usual case, so the choice above does not count on it. */
    if (self->job->grid_rows == 1 && !self->job->dosages)
        by_kernels = ep_view_row_products_seconds(n, markers);
    double held = held_bytes(self, teams->count) + sizeof(double) * n * (n + 1) / 2;
    double building =
        sizeof(double) * (pblas ? n * (n + (double)ep_symmetric_panel((int64_t)n)) / self->ranks
                                : EP_GRAM_BLOCK * (self->columns + n));
    building = fmax(building, pblas ? 0 : (double)ep_view_row_products_bytes((int64_t)n));
    load draws = solve_draws(self, held + sizeof(double) * pow((double)teams->size, 2), 0, teams);
    return (load){fmax(held + building, draws.bytes),
                  (pblas ? by_pblas : by_kernels) / self->cores + draws.seconds};
}

/* With `spill`, a copy keeps in memory only what the rest leaves room for. */
static load copies_load(const model *self, bool spill, ep_team_settings *teams) {
    const ep_job *job = self->job;
    ep_matrix_shape source = ep_job_matrix(job);
    source.markers = job->used_columns * job->grid_columns;
    source.may_widen = false;
    ep_matrix_shape shape = ep_row_subset_shape(source, teams->count, teams->size);
    double size = (double)teams->size, copy = LISTED_COPY * (double)ep_matrix_calls_bytes(shape);
    double held = held_bytes(self, teams->count) +
                  (double)ep_row_subset_bytes(source, teams->count, teams->size) + ep_words(size) +
                  3.0 * sizeof(ep_values) * (double)ep_rounds_of(shape).columns;
    if (spill) {
        double least = (double)ep_matrix_least_bytes(shape);
        double solving = solve_draws(self, held + least, job->used, teams).bytes - least;
        copy = fmin(copy, fmax(least, floor(self->room - solving)));
    }
    teams->copy_budget = (int64_t)copy;
    load draws = solve_draws(self, held + copy, job->used, teams);
    double read = fmin(self->rows, 8 * size * teams->count / job->grid_rows) * self->columns / 4;
    return (load){draws.bytes, draws.seconds * (1 + TABLE_ROWS / size) +
                                   (double)teams->solver.repeats * read / EP_COPY_RATE};
}

typedef enum { SHARED, COPIES, SPILLED_COPIES, WAYS } way;

/* A rank does the most on its own, so this takes as many teams as fit, unless they are given. */
static load load_of(const model *self, way how, ep_team_settings *teams) {
    int64_t given = self->job->sensitivity.teams;
    int64_t most =
        ep_min(ep_min(self->ranks, self->job->sensitivity.replicates), given ? given : INT_MAX);
    *teams = (ep_team_settings){.size = self->job->draw, .axes = (int64_t)self->axes};
    for (teams->count = ep_int(most);; teams->count /= 2) {
        load found = how == SHARED ? shared_load(self, teams)
                                   : copies_load(self, how == SPILLED_COPIES, teams);
        bool last = given || teams->count == 1;
        if (last || (how != SPILLED_COPIES && found.bytes <= self->room))
            return found;
    }
}

ep_sensitivity_cost ep_plan_teams(const ep_job *job, double room, ep_team_settings *teams) {
    double most =
        fmin((double)job->members, (double)job->draw * (double)job->sensitivity.replicates);
    model self = {.job = job,
                  .room = room,
                  .rows = (double)job->rows,
                  .columns = (double)job->used_columns,
                  .axes = (double)ep_job_axes(job),
                  .drawn = job->drawn > 0 ? fmin((double)job->drawn, most) : most,
                  .cores = (double)job->grid_rows * job->grid_columns * job->resources.threads,
                  .ranks = job->grid_rows * job->grid_columns};
    way chosen = SHARED;
    load best = load_of(&self, SHARED, teams);
    for (way how = COPIES; how < WAYS; how++) {
        ep_team_settings other;
        load found = load_of(&self, how, &other);
        if (best.bytes > room
                ? found.bytes < best.bytes
                : how == COPIES && found.bytes <= room && found.seconds < best.seconds) {
            chosen = how;
            best = found;
            *teams = other;
        }
    }
    return (ep_sensitivity_cost){.teams = teams->count,
                                 .shared = chosen == SHARED,
                                 .pblas = chosen == SHARED && teams->method.pblas,
                                 .bytes = best.bytes,
                                 .seconds = best.seconds};
}

/* Small groups are in every draw, and large ones are seldom used up. Chance may add a few more. */
void ep_expect_draws(ep_job *job, const ep_weights *weights) {
    int64_t groups = 0, per_group = job->sensitivity.per_group;
    for (int64_t g = 0; g <= job->groups; g++)
        groups += weights->group_count[g] > 0;
    double heaviest = 0, drawn = 0;
    for (int64_t i = 0; i < job->samples; i++)
        heaviest = fmax(heaviest, weights->of_sample[i]);
    int64_t most = llround(1 / heaviest);
    job->draw = ep_max(2, per_group > 0 ? ep_min(per_group * groups, most) : most);
    for (int64_t g = 0; g <= job->groups; g++) {
        double size = (double)weights->group_count[g],
               each = (double)job->draw * weights->group_share[g];
        drawn += size > each
                     ? size * (1 - pow(1 - each / size, (double)job->sensitivity.replicates))
                     : size;
    }
    job->drawn = ep_max(job->draw, llround(drawn + 2 * sqrt(drawn)));
}

/* A span's axes. The target's may be searched further, as far as the groups can have structure. */
static int64_t span_reach(const ep_job *job, int view) {
    int64_t end = ep_tier_end(ep_job_axes(job));
    while (view == EP_VIEW_TARGET && end < EP_LAST_SEARCHED &&
           end + EP_NEIGHBOURS < job->groups - 1)
        end *= 2;
    return ep_min(end + EP_NEIGHBOURS, ep_min(job->members, job->used));
}

/* The two spans, which are `kept` here. The first's loadings wait for the second. The controls then
 * take less than those did. */
static ep_demand spans_demand(const ep_job *job, double room) {
    ep_demand sum = {0};
    double rows = ep_member_rows(job), waiting = 0, peak = 0;
    int64_t repeats = ep_span_repeats(job->grid_rows * job->grid_columns, job->resources.threads);
    for (int view = 0; view < EP_VIEWS; view++) {
        int64_t reach = span_reach(job, view);
        bool again = reach > span_reach(job, EP_VIEW_SAMPLED);
        double span = ep_words(rows * (double)(2 * reach + 1)), axes = ep_fit_bytes(job, reach);
        double held = sum.kept + waiting + again * span;
        ep_demand solve =
            ep_solve_demand(job, reach, (double)job->used > job->people, repeats, room - held);
        peak =
            fmax(peak, held + solve.kept +
                           fmax(solve.passing, axes + span + ep_words(rows * (double)(reach + 2))));
        waiting += axes;
        sum.kept += (1 + again) * span;
        sum.seconds += solve.seconds;
        sum.passes += solve.passes;
        sum.traffic += solve.traffic;
    }
    double reach = (double)span_reach(job, EP_VIEW_SAMPLED);
    sum.passing = peak - sum.kept + ep_words(6 * (double)job->members);
    sum.seconds += EP_CONTROLS *
                   (5 * rows * reach * reach / EP_PBLAS_RATE + 1e-7 * rows + 3e-8 * pow(reach, 3)) /
                   job->grid_columns;
    return sum;
}

/* The means of the groups, for the landmarks and for each view's partition. */
static ep_demand means_demand(const ep_job *job) {
    double rows = (double)job->rows, columns = (double)job->used_columns,
           groups = (double)job->groups + EP_VIEWS;
    double placings = (double)((job->sensitivity.replicates + EP_VIEWS) * ep_job_axes(job));
    bool tabled = landmarks_are_tabled(job);
    double products = 6 * EP_GROUPS_AT_ONCE + 2 * (tabled ? groups : placings);
    return (ep_demand){
        .kept = ep_words(rows * (2 + EP_VIEWS + tabled * groups) + groups + (double)job->samples),
        .passing = ep_words(fmin(groups, EP_GROUPS_AT_ONCE) * (columns + 2 * rows) + 4 * rows),
        .seconds = products * rows * columns / EP_PACKED_RATE / job->resources.threads,
        .passes = products / EP_GROUPS_AT_ONCE};
}

ep_demand ep_sensitivity_demand(const ep_job *sizes, double room) {
    ep_job job = *sizes;
    job.draw = ep_max(2, ep_min(job.draw, job.members));
    job.weighted = true;
    double fit = ep_fit_bytes(&job, ep_job_axes(&job)),
           draws = ep_words(2 * (double)(job.members + job.groups));
    ep_demand means = means_demand(&job), sum = ep_fit_demand(&job, room - draws - fit);
    double held = draws + EP_VIEWS * fit, target = ep_mixture_bytes(&job);
    double peak = held + fmax(sum.passing, target + means.passing);

    ep_demand spans = spans_demand(&job, room - held - target);
    peak = fmax(peak, held + target + spans.kept + spans.passing);
    held += spans.kept + means.kept +
            ep_words((double)(ep_job_axes(&job) * (4 * job.groups + 3L * EP_CONTROLS)));
    ep_team_settings teams;
    ep_sensitivity_cost replicates = ep_plan_teams(&job, room - held, &teams);
    peak = fmax(peak, held + fmax(means.passing, replicates.bytes));

    sum.kept = draws + EP_VIEWS * fit + results_bytes(&job) +
               ep_words(1.125 * (double)job.samples +
                        (double)(ep_job_axes(&job) * (4 * job.groups + 3L * EP_CONTROLS)));
    sum.passing = fmax(0, peak - sum.kept);
    sum.seconds += spans.seconds + means.seconds + replicates.seconds;
    sum.passes += spans.passes + means.passes +
                  (double)job.sensitivity.replicates / teams.count * !replicates.shared;
    sum.traffic += spans.traffic;
    sum.teams = teams.count;
    return sum;
}
