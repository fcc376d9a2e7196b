#include "solver/choice.h"

#include "base/dense.h"
#include "base/rates.h"
#include "base/sizes.h"
#include "solver/iterative.h"
#include "solver/symmetric.h"

#include <math.h>

/* PBLAS copies panels this wide. */
static const double PBLAS_PANEL = 256;
/* The exact solver is preferred until it takes this long, and this many times the other's time. */
static const double PATIENCE_SECONDS = 2, PATIENCE_RATIO = 2;

const char *ep_solver_name(ep_solver solver) {
    return (const char *[]){"auto", "exact", "iterative"}[solver];
}

static int64_t exact_order(const ep_problem *problem) {
    bool either_side = problem->markers > 0 && !problem->diagonal;
    return either_side ? ep_min(problem->samples, problem->markers) : problem->samples;
}

static double rows_of(const ep_problem *problem) {
    return problem->rows ? (double)problem->rows
                         : ceil((double)problem->samples / problem->grid_rows);
}

/* The length of what a product passes through. */
static double inner_of(const ep_problem *problem) {
    return !problem->markers  ? (double)problem->samples
           : problem->columns ? (double)problem->columns
                              : ceil((double)problem->markers / problem->grid_columns);
}

/* An operator's product with that many columns. */
static double product_bytes(const ep_problem *problem, int64_t columns) {
    return sizeof(double) * (2 * rows_of(problem) + inner_of(problem)) * (double)columns;
}

/* The same with its work space. */
static double working_bytes(const ep_problem *problem, int64_t columns) {
    double rows = problem->patterns > 0 ? rows_of(problem) : 0;
    double work = (rows + problem->patterns * inner_of(problem)) * (double)columns + rows;
    return product_bytes(problem, columns) + sizeof(double) * work;
}

/* Turning that many vectors by a small eigenproblem, which LAPACK copies. */
static double turn_bytes(int64_t vectors) {
    return sizeof(double) * (double)vectors * (double)(EP_TURN_ROWS + 5 * vectors);
}

/* No row changes rank, so the matrix is as large as if every rank were the fullest. */
static double padded_order(const ep_problem *problem, bool marker_side) {
    return marker_side ? inner_of(problem) * problem->grid_columns
                       : rows_of(problem) * problem->grid_rows;
}

static ep_choice exact_cost(const ep_problem *problem, int threads) {
    bool marker_side = exact_order(problem) < problem->samples;
    double samples = (double)problem->samples, order = padded_order(problem, marker_side);
    double ranks = problem->grid_rows * problem->grid_columns, axes = (double)problem->axes;
    double panels = PBLAS_PANEL * (order / problem->grid_rows + order / problem->grid_columns);
    /* LAPACK has no such panels, but keeps the wanted eigenvectors apart. */
    double beside = order * (axes + 16) + marker_side * inner_of(problem) * axes +
                    (ranks > 1 ? panels : order * axes);
    return (ep_choice){
        .solver = EP_SOLVER_EXACT,
        .marker_side = marker_side,
        .bytes = ep_symmetric_bytes(order, problem->grid_rows, problem->grid_columns) +
                 sizeof(double) * beside + working_bytes(problem, 2),
        .seconds = (order * samples * (double)problem->markers / 2 / EP_PBLAS_RATE / threads +
                    order * order * order * EP_PDSYEVD_SECONDS / sqrt(threads)) /
                   ranks,
        .products = axes};
}

static ep_choice iterative_cost(const ep_problem *problem, int threads) {
    double samples = (double)problem->samples, markers = (double)problem->markers;
    int64_t block = ep_iterative_block(problem->axes);
    int64_t capacity = ep_iterative_capacity(problem->axes, block, problem->samples);
    double vectors = (double)capacity / problem->grid_columns + (double)block;
    /* Between what axes of clear structure take and what axes in the noise do. */
    double products = (double)ep_min(problem->samples, 40 + 10 * problem->axes);
    double each = markers > 0 ? 2 * markers / EP_PACKED_RATE : samples / EP_NARROW_DENSE_RATE;
    return (ep_choice){.solver = EP_SOLVER_ITERATIVE,
                       .bytes = sizeof(double) * rows_of(problem) * vectors +
                                working_bytes(problem, block) + turn_bytes(capacity),
                       .seconds = products * samples * each / problem->grid_rows /
                                  problem->grid_columns / threads,
                       .products = products};
}

static ep_choice cost_of(const ep_problem *problem, ep_solver solver, int threads) {
    ep_choice choice =
        solver == EP_SOLVER_EXACT ? exact_cost(problem, threads) : iterative_cost(problem, threads);
    /* The answer is checked by one more product, once the solver has let go of its memory. */
    double checking = working_bytes(problem, problem->axes) + turn_bytes(problem->axes);
    choice.bytes =
        fmax(choice.bytes, checking) + sizeof(double) * rows_of(problem) * (double)problem->axes;
    choice.kept = product_bytes(problem, problem->axes);
    return choice;
}

static bool is_addressable(const ep_problem *problem, int64_t order) {
    return ep_symmetric_work((double)order, problem->grid_rows, problem->grid_columns) <= INT_MAX;
}

static int64_t largest_order(const ep_problem *problem, int64_t memory) {
    int64_t order = 0;
    for (int64_t step = 1 << 30; step > 0; step /= 2)
        if (is_addressable(problem, order + step) &&
            ep_symmetric_bytes((double)(order + step), problem->grid_rows, problem->grid_columns) <=
                (double)memory)
            order += step;
    return order;
}

static int refuse_exact(const ep_problem *problem, const ep_choice *exact, int64_t memory,
                        ep_error *err) {
    int64_t order = exact_order(problem);
    ep_error_set(err, EP_FAILED, "--solver exact: a matrix of order %s ",
                 ep_count_text(order).text);
    if (is_addressable(problem, order))
        ep_error_add(err, "needs %s per rank, and %s are free", ep_bytes_text(exact->bytes).text,
                     ep_bytes_text((double)memory).text);
    else
        ep_error_add(err, "is past ScaLAPACK's 32-bit sizes");
    ep_error_add(err,
                 ". On this %dx%d grid, an order of about %s would fit. Use more ranks or memory, "
                 "or --solver iterative, which needs %s",
                 problem->grid_rows, problem->grid_columns,
                 ep_count_text(largest_order(problem, memory)).text,
                 ep_bytes_text(cost_of(problem, EP_SOLVER_ITERATIVE, 1).bytes).text);
    return 1;
}

int ep_solver_choose(const ep_problem *problem, const ep_solver_settings *settings,
                     ep_choice *choice, ep_error *err) {
    ep_choice exact = cost_of(problem, EP_SOLVER_EXACT, settings->threads);
    ep_choice iterative = cost_of(problem, EP_SOLVER_ITERATIVE, settings->threads);
    double memory = (double)settings->memory;
    bool exact_fits = exact.bytes <= memory && is_addressable(problem, exact_order(problem));
    bool slow = exact.seconds * (double)ep_max(1, settings->repeats) > PATIENCE_SECONDS &&
                exact.seconds > PATIENCE_RATIO * iterative.seconds && iterative.bytes <= memory;
    if (settings->solver == EP_SOLVER_EXACT ||
        (settings->solver == EP_SOLVER_AUTO && exact_fits && !slow)) {
        *choice = exact;
        return !exact_fits && refuse_exact(problem, &exact, settings->memory, err);
    }
    *choice = iterative;
    if (iterative.bytes <= memory)
        return 0;
    return ep_fail(err,
                   "the iterative solver needs %s per rank for %s samples and %s axes, and %s are "
                   "free. Use more memory or ranks, or ask for fewer axes",
                   ep_bytes_text(iterative.bytes).text, ep_count_text(problem->samples).text,
                   ep_count_text(problem->axes).text, ep_bytes_text(memory).text);
}

ep_choice ep_solver_plan(const ep_problem *problem, const ep_solver_settings *settings) {
    ep_choice choice;
    ep_error unfit;
    if (!ep_solver_choose(problem, settings, &choice, &unfit))
        return choice;
    ep_choice exact = cost_of(problem, EP_SOLVER_EXACT, settings->threads);
    if (!is_addressable(problem, exact_order(problem)))
        exact.bytes = INFINITY;
    bool smaller = settings->solver == EP_SOLVER_AUTO && exact.bytes < choice.bytes;
    return smaller || settings->solver == EP_SOLVER_EXACT ? exact : choice;
}
