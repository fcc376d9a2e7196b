#include "solver/solve.h"

#include "base/dense.h"
#include "base/resources.h"
#include "base/sizes.h"
#include "solver/basis.h"
#include "solver/exact.h"
#include "solver/iterative.h"

#include <math.h>
#include <string.h>

/* Shares of the tolerance: for the recurrence's residual, and for the rounding in its products.
 * The two add as squares. The check itself rounds by a share of the latter. */
static const double RECURRENCE_SHARE = 0.7, ROUNDING_SHARE = 0.6, CHECK_SHARE = 0.01;
static const ep_precision LOOSEST_CHECK = 1e-6;

static void measure_residuals(ep_eigen *eigen, const ep_operator *op, ep_dense result) {
    memset(eigen->residuals, 0, eigen->count * sizeof *eigen->residuals);
    for (int64_t i = 0; op->grid->my_column == 0 && i < op->rows; i++)
        for (int64_t axis = 0; axis < eigen->count; axis++)
            eigen->residuals[axis] += pow(ep_dense_row(result, i)[axis] / eigen->values[axis] -
                                              ep_dense_row(eigen->vectors, i)[axis],
                                          2);
    ep_comm_sum(&op->grid->all, eigen->residuals, eigen->count);
    for (int64_t axis = 0; axis < eigen->count; axis++)
        eigen->residuals[axis] = sqrt(eigen->residuals[axis]);
}

/* Sets the values, the count and the true residuals. The vectors are first turned into the best
 * that they span, which takes out what rounding left of the strong axes in the weak ones. */
static int check(ep_eigen *eigen, const ep_operator *op, ep_precision precision, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t axes = eigen->vectors.columns;
    ep_product product = ep_product_new(op, axes, &eigen->pool);
    product.keeps_image = true;
    ep_dense turn = ep_dense_new(&scratch, axes, axes);
    double *work = ep_alloc(&scratch, EP_TURN_ROWS * axes, sizeof *work);
    if (ep_comm_check(&op->grid->all, &eigen->pool, err) ||
        ep_comm_check(&op->grid->all, &scratch, err) ||
        ep_operator_apply(op, precision, eigen->vectors, &product, err))
        return 1;
    eigen->products += axes;
    op->table->project(op, eigen->vectors, &product, turn);
    ep_comm_sum(&op->grid->all, turn.at, axes * axes);
    if (ep_shared_eigen(op->grid, turn, eigen->values, err))
        return 1;
    ep_dense turned[] = {eigen->vectors, product.image, product.scores, product.result};
    for (int i = 0; i < EP_COUNT(turned); i++)
        ep_dense_turn(turned[i], turn, work);
    eigen->count = 0;
    while (eigen->count < axes && eigen->values[eigen->count] > EP_NULL_SHARE * eigen->values[0])
        eigen->count++;
    measure_residuals(eigen, op, product.result);
    eigen->image = ep_dense_columns(product.image, 0, eigen->count);
    eigen->scores = ep_dense_columns(product.scores, 0, eigen->count);
    ep_release(&eigen->pool, product.result.at);
    ep_release(&eigen->pool, product.work);
    return 0;
}

/* The first axis that is outside the tolerance, or -1. */
static int64_t first_unsettled(const ep_eigen *eigen, const ep_solver_settings *settings) {
    int64_t strict = settings->strict > 0 ? ep_min(settings->strict, eigen->count) : eigen->count;
    for (int64_t axis = 0; axis < strict; axis++)
        if (!(eigen->residuals[axis] <= settings->tolerance))
            return axis;
    return -1;
}

/* If the check fails, goes on from there with finer products, and last with the finest. */
static int iterate(ep_eigen *eigen, const ep_operator *op, ep_dense start,
                   const ep_solver_settings *settings, ep_error *err) {
    double tolerance = settings->tolerance;
    bool rounds = op->markers > 0;
    ep_iteration how = {RECURRENCE_SHARE * tolerance,
                        rounds ? ROUNDING_SHARE * tolerance : EP_DOUBLE, settings->strict, start,
                        false};
    for (;; how.warm = true) {
        ep_precision checking = fmin(CHECK_SHARE * how.precision, LOOSEST_CHECK);
        if (ep_iterative_solve(op, how, eigen->vectors, &eigen->next, &eigen->products, err) ||
            check(eigen, op, checking, err))
            return 1;
        if (first_unsettled(eigen, settings) < 0 || (how.warm && how.precision == EP_DOUBLE))
            return 0;
        how.precision = how.warm ? EP_DOUBLE : checking;
        ep_release(&eigen->pool, eigen->image.at);
        ep_release(&eigen->pool, eigen->scores.at);
    }
}

int ep_solve(ep_eigen *eigen, const ep_operator *op, int64_t axes, ep_dense start,
             const ep_solver_settings *settings, ep_error *err) {
    ep_problem problem = {.samples = op->size,
                          .markers = op->markers,
                          .axes = ep_min(axes, op->size),
                          .diagonal = !op->either_side,
                          .grid_rows = op->grid->rows,
                          .grid_columns = op->grid->columns};
    if (problem.markers > 0)
        problem.axes = ep_min(problem.axes, problem.markers);
    int64_t fullest[] = {op->rows, op->columns};
    ep_comm_reduce(&op->grid->all, fullest, EP_COUNT(fullest), EP_INT64, EP_MAX);
    problem.rows = fullest[0];
    problem.columns = fullest[1];
    ep_solver_settings within = *settings;
    within.memory = ep_min(settings->memory, ep_memory_left_on_all(&op->grid->all));
    *eigen = (ep_eigen){.choice = ep_solver_plan(&problem, &within)};
    eigen->values = ep_alloc(&eigen->pool, problem.axes, sizeof(double));
    eigen->residuals = ep_alloc(&eigen->pool, problem.axes, sizeof(double));
    eigen->vectors = ep_dense_new(&eigen->pool, op->rows, problem.axes);
    /* Only the caller's own limit refuses here. That of the pools speaks for itself. */
    within = (ep_solver_settings){
        .solver = eigen->choice.solver, .memory = settings->memory, .threads = settings->threads};
    int failed = ep_solver_choose(&problem, &within, &eigen->choice, err) ||
                 ep_pool_check(&eigen->pool, err);
    if (ep_comm_agree(&op->grid->all, failed, err))
        return 1;
    if (eigen->choice.solver == EP_SOLVER_EXACT
            ? ep_exact_solve(op, eigen->choice.marker_side, eigen->vectors, &eigen->next, err) ||
                  check(eigen, op, EP_DOUBLE, err)
            : iterate(eigen, op, start, settings, err))
        return 1;
    eigen->vectors.columns = eigen->count;
    int64_t axis = first_unsettled(eigen, settings);
    if (axis < 0)
        return 0;
    return ep_fail(err,
                   "the %s solver left PC%d with a residual of %.1e, above the tolerance of %g; "
                   "its eigenvalue is %.1e of the first. Raise --tolerance, or ask for fewer axes",
                   ep_solver_name(eigen->choice.solver), (int)axis + 1, eigen->residuals[axis],
                   settings->tolerance, eigen->values[axis] / eigen->values[0]);
}

void ep_eigen_free(ep_eigen *eigen) {
    ep_pool_free(&eigen->pool);
    *eigen = (ep_eigen){0};
}
