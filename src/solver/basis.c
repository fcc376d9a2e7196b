#include "solver/basis.h"

#include "base/dense.h"

#include <math.h>

/* A Gram matrix cannot resolve squared lengths below this share of its largest. */
static const double RESOLUTION = 1e-15;
enum { MOST_SWEEPS = 12 };

void ep_basis_init(ep_basis *basis, const ep_operator *op, int64_t capacity, int64_t block,
                   ep_pool *pool) {
    *basis = (ep_basis){.op = op,
                        .vectors = ep_dense_columns(ep_dense_new(pool, op->rows, capacity), 0, 0),
                        .overlap = ep_alloc(pool, capacity * block, sizeof(double)),
                        .gram = ep_alloc(pool, block * block, sizeof(double)),
                        .values = ep_alloc(pool, block, sizeof(double)),
                        .work = ep_alloc(pool, EP_TURN_ROWS * capacity, sizeof(double))};
}

int ep_shared_eigen(const ep_grid *grid, ep_dense a, double *values, ep_error *err) {
    int failed = ep_grid_is_root(grid) && ep_dense_eigen(a.at, a.rows, values, err);
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;
    ep_comm_bcast(&grid->all, a.at, a.rows * a.rows * (int64_t)sizeof *a.at);
    ep_comm_bcast(&grid->all, values, a.rows * (int64_t)sizeof *values);
    return 0;
}

ep_dense ep_basis_remove(ep_basis *basis, ep_dense x) {
    ep_dense overlap = ep_dense_of(basis->overlap, basis->vectors.columns, x.columns);
    ep_operator_dot(basis->op, basis->vectors, x, overlap);
    ep_dense_multiply(-1, basis->vectors, overlap, 1, x);
    return overlap;
}

/* Makes the `count` longest directions of x its first columns, scaled towards unit length. Lengths
 * whose square is under `least` are scaled as if it were that. */
static ep_dense normalise(ep_basis *basis, ep_dense x, ep_dense directions, int64_t count,
                          double least) {
    for (int64_t j = 0; j < count; j++) {
        double squared = fmax(basis->values[j], least);
        for (int64_t i = 0; i < directions.rows; i++)
            ep_dense_row(directions, i)[j] *= squared > 0 ? 1 / sqrt(squared) : 0;
    }
    return ep_dense_turn(x, ep_dense_columns(directions, 0, count), basis->work);
}

/* A sweep takes the basis out of the block, which the caller did for the first, and orthonormalises
 * it. That is accurate only if it shortens no direction much, so sweeps repeat until one does not.
 */
int ep_basis_append(ep_basis *basis, ep_dense x, int64_t count, ep_error *err) {
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        if (sweep > 0)
            ep_basis_remove(basis, x);
        ep_dense gram = ep_dense_of(basis->gram, x.columns, x.columns);
        ep_operator_dot(basis->op, x, x, gram);
        if (ep_shared_eigen(basis->op->grid, gram, basis->values, err))
            return 1;
        double longest = basis->values[0];
        x = normalise(basis, x, gram, count, RESOLUTION * longest);
        if (sweep == 0)
            continue;
        if (basis->values[count - 1] > 0.25 * fmax(1, longest)) {
            /* Each process column has a copy of the basis. Processors round differently, and the
             * recurrence would blow that up, so all copies grow by the first one's block. */
            ep_comm_bcast(&basis->op->grid->row, x.at, x.rows * x.stride * (int64_t)sizeof *x.at);
            ep_dense_copy(x, ep_dense_columns(basis->vectors, basis->vectors.columns, count));
            basis->vectors.columns += count;
            return 0;
        }
        int64_t sound = 0;
        while (sound < count && basis->values[sound] > RESOLUTION * fmax(1, longest))
            sound++;
        ep_operator_randomise(basis->op, basis->drawn, ep_dense_columns(x, sound, count - sound));
        basis->drawn += count - sound;
    }
    return ep_fail(err,
                   "the iterative solver cannot keep its basis orthogonal. Try --solver exact");
}

void ep_basis_combine(ep_basis *basis, ep_dense combinations) {
    basis->vectors = ep_dense_turn(basis->vectors, combinations, basis->work);
}
