#include "solver/basis.h"

#include "base/dense.h"

#include <math.h>
#include <string.h>

/* A Gram matrix cannot resolve squared lengths below this share of its largest. */
static const double RESOLUTION = 1e-15;
enum { MOST_SWEEPS = 12 };

void ep_basis_init(ep_basis *basis, const ep_operator *op, int64_t capacity, int64_t block,
                   ep_pool *pool) {
    const ep_grid *grid = op->grid;
    int64_t first = op->rows * grid->my_column / grid->columns;
    int64_t rows = op->rows * (grid->my_column + 1) / grid->columns - first;
    *basis = (ep_basis){.op = op,
                        .first_row = first,
                        .vectors = ep_dense_columns(ep_dense_new(pool, rows, capacity), 0, 0),
                        .newest = ep_dense_new(pool, op->rows, block),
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

static ep_dense share_of(const ep_basis *basis, ep_dense x) {
    return ep_dense_rows(x, basis->first_row, basis->vectors.rows);
}

static ep_dense dot(const ep_basis *basis, ep_dense a, ep_dense b, double *room) {
    ep_dense c = ep_dense_of(room, a.columns, b.columns);
    ep_dense_multiply(1, ep_dense_t(a), b, 0, c);
    ep_comm_sum(&basis->op->grid->all, c.at, c.rows * c.columns);
    return c;
}

ep_dense ep_basis_gram(ep_basis *basis, ep_dense x) {
    return dot(basis, share_of(basis, x), share_of(basis, x), basis->gram);
}

/* Takes out the vectors from `first` on, and returns their coefficients. */
static ep_dense remove_from(ep_basis *basis, int64_t first, ep_dense x) {
    ep_dense vectors = ep_dense_columns(basis->vectors, first, basis->vectors.columns - first);
    ep_dense overlap = dot(basis, vectors, share_of(basis, x), basis->overlap);
    ep_dense_multiply(-1, vectors, overlap, 1, share_of(basis, x));
    return overlap;
}

/* With the large parts gone first, one pass over the whole basis is usually enough. */
void ep_basis_remove(ep_basis *basis, int64_t near, ep_dense x, ep_dense coefficients) {
    ep_dense_copy(remove_from(basis, near, x),
                  ep_dense_rows(coefficients, near, coefficients.rows - near));
    ep_dense rest = remove_from(basis, 0, x);
    basis->removed = 0;
    for (int64_t i = 0; i < rest.rows; i++)
        for (int64_t j = 0; j < rest.columns; j++) {
            double *sum = &ep_dense_row(coefficients, i)[j], part = ep_dense_row(rest, i)[j];
            *sum = i < near ? part : *sum + part;
            basis->removed += part * part;
        }
    ep_comm_bcast(&basis->op->grid->all, &basis->removed, sizeof basis->removed);
}

/* Gives each rank of the process row the others' shares of a contiguous x. */
static void join_shares(const ep_basis *basis, ep_dense x) {
    int64_t end = basis->first_row + basis->vectors.rows;
    memset(x.at, 0, basis->first_row * x.columns * sizeof *x.at);
    memset(ep_dense_row(x, end), 0, (x.rows - end) * x.columns * sizeof *x.at);
    ep_comm_sum(&basis->op->grid->row, x.at, x.rows * x.columns);
}

static void accept(ep_basis *basis, ep_dense x) {
    basis->newest = ep_dense_of(basis->newest.at, x.rows, x.columns);
    ep_dense_copy(share_of(basis, x), share_of(basis, basis->newest));
    join_shares(basis, basis->newest);
    ep_dense_copy(share_of(basis, x),
                  ep_dense_columns(basis->vectors, basis->vectors.columns, x.columns));
    basis->vectors.columns += x.columns;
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
    ep_dense_turn(share_of(basis, x), ep_dense_columns(directions, 0, count), basis->work);
    return ep_dense_columns(x, 0, count);
}

/* A sweep takes the basis out of the block, which the caller did for the first, and orthonormalises
 * it. That is accurate only if it shortens no direction much, so sweeps repeat until one does not.
 */
int ep_basis_append(ep_basis *basis, ep_dense x, int64_t count, ep_error *err) {
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        if (sweep > 0)
            remove_from(basis, 0, x);
        ep_dense gram = ep_basis_gram(basis, x);
        if (ep_shared_eigen(basis->op->grid, gram, basis->values, err))
            return 1;
        double longest = basis->values[0], shortest = basis->values[count - 1];
        x = normalise(basis, x, gram, count, RESOLUTION * longest);
        if (shortest >
            (sweep == 0 ? fmax(4 * basis->removed, longest / 16) : fmax(1, longest) / 4)) {
            accept(basis, x);
            return 0;
        }
        if (sweep == 0)
            continue;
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

void ep_basis_expand(const ep_basis *basis, ep_dense combinations, ep_dense x) {
    ep_dense_multiply(1, basis->vectors, combinations, 0, share_of(basis, x));
    join_shares(basis, x);
}
