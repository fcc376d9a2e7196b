#include "solver/choice.h"

#include "base/sizes.h"
#include "solver/iterative.h"
#include "solver/symmetric.h"

#include <math.h>

/* Multiply-adds a second on one core, and seconds for pdsyevd over the order cubed. */
static const double PBLAS_RATE = 20e9, PACKED_RATE = 50e9, NARROW_DENSE_RATE = 6e9,
                    PDSYEVD_SECONDS = 4e-10;
/* The exact solver is preferred until it takes this long, and this many times the other's time. */
static const double PATIENCE_SECONDS = 2, PATIENCE_RATIO = 2;

const char *ep_solver_name(ep_solver solver) {
    return (const char *[]){"auto", "exact", "iterative"}[solver];
}

static int64_t exact_order(const ep_problem *problem) {
    bool either_side = problem->markers > 0 && !problem->diagonal;
    return either_side ? ep_min(problem->samples, problem->markers) : problem->samples;
}

/* An operator's product with that many columns. */
static double product_bytes(const ep_problem *problem, int64_t columns) {
    double rows = (double)problem->samples / problem->grid_rows;
    double inner = problem->markers ? (double)problem->markers / problem->grid_columns
                                    : (double)problem->samples;
    return sizeof(double) * (2 * rows + inner) * (double)columns;
}

ep_choice ep_solver_cost(const ep_problem *problem, ep_solver solver, int threads) {
    double samples = (double)problem->samples, markers = (double)problem->markers;
    double ranks = problem->grid_rows * problem->grid_columns, rows = samples / problem->grid_rows;
    ep_choice choice = {.solver = solver};
    if (solver == EP_SOLVER_EXACT) {
        double order = (double)exact_order(problem);
        choice.marker_side = order < samples;
        choice.bytes = ep_symmetric_bytes(order, problem->grid_rows, problem->grid_columns);
        choice.seconds = (order * samples * markers / 2 / PBLAS_RATE / threads +
                          order * order * order * PDSYEVD_SECONDS / sqrt(threads)) /
                         ranks;
    } else {
        int64_t block = ep_iterative_block(problem->axes);
        int64_t capacity = ep_iterative_capacity(problem->axes, block, problem->samples);
        /* Between what axes of clear structure take and what axes in the noise do. */
        double columns = (double)ep_min(problem->samples, 40 + 10 * problem->axes);
        double each = markers > 0 ? 2 * markers / PACKED_RATE : samples / NARROW_DENSE_RATE;
        choice.bytes = sizeof(double) * rows * (double)capacity + product_bytes(problem, block);
        choice.seconds = columns * samples * each / ranks / threads;
    }
    /* The answer is checked by one more product, once the solver has let go of its memory. */
    choice.bytes = fmax(choice.bytes, product_bytes(problem, problem->axes)) +
                   sizeof(double) * rows * (double)problem->axes;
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
                 ep_bytes_text(ep_solver_cost(problem, EP_SOLVER_ITERATIVE, 1).bytes).text);
    return 1;
}

int ep_solver_choose(const ep_problem *problem, const ep_solver_settings *settings,
                     ep_choice *choice, ep_error *err) {
    ep_choice exact = ep_solver_cost(problem, EP_SOLVER_EXACT, settings->threads);
    ep_choice iterative = ep_solver_cost(problem, EP_SOLVER_ITERATIVE, settings->threads);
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
