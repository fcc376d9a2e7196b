#include "solver/iterative.h"

#include "base/dense.h"
#include "base/sizes.h"
#include "solver/basis.h"
#include "solver/settings.h"

#include <math.h>
#include <string.h>

enum { LEAST_CAPACITY = 128, MOST_STEPS = 2000, CHEAP_LOOK = 96, MOST_WAIT = 12 };

typedef struct {
    const ep_operator *op;
    ep_iteration how;
    int64_t axes, block;
    ep_basis basis;
    ep_product product;
    ep_dense projected; /* the upper triangle of basis' A basis */
    ep_dense ritz;      /* its eigenvectors */
    double *values;
    ep_pool pool;
} lanczos;

int64_t ep_iterative_block(int64_t axes) {
    return axes <= 48 ? 4 : axes <= 120 ? 8 : axes <= 240 ? 16 : 32;
}

int64_t ep_iterative_capacity(int64_t axes, int64_t block, int64_t size) {
    int64_t capacity = ep_max(LEAST_CAPACITY, 3 * axes + 6 * block + 24);
    return capacity + block > size ? size : capacity;
}

static void lanczos_free(lanczos *self) {
    ep_pool_free(&self->pool);
}

/* Adds the start vectors into the random block, several to a column, since a narrow block goes
 * deeper for the same products. What is left of the random part finds any axis that they lack. */
static void fold_start(const lanczos *self, ep_dense block) {
    static const double RANDOM_SHARE = 0.01;
    ep_dense start = self->how.start;
    double *squared = self->values, random = RANDOM_SHARE * sqrt(3 / (double)self->op->size);
    int64_t count = ep_min(start.columns, self->axes);
    for (int64_t i = 0; i < start.rows; i++)
        for (int64_t a = 0; a < count; a++)
            squared[a] += pow(ep_dense_row(start, i)[a], 2);
    ep_comm_sum(&self->op->grid->column, squared, count);
    for (int64_t i = 0; i < block.rows; i++) {
        double *row = ep_dense_row(block, i);
        for (int64_t j = 0; j < block.columns; j++)
            row[j] *= random;
        for (int64_t a = 0; a < count; a++)
            row[a % block.columns] +=
                squared[a] > 0 ? ep_dense_row(start, i)[a] / sqrt(squared[a]) : 0;
    }
}

static int lanczos_start(lanczos *self, ep_dense start, ep_error *err) {
    ep_pool *pool = &self->pool;
    int64_t block = self->block;
    int64_t capacity = ep_iterative_capacity(self->axes, block, self->op->size);
    ep_basis_init(&self->basis, self->op, capacity, block, pool);
    self->product = ep_product_new(self->op, block, pool);
    self->projected = ep_dense_new(pool, capacity, capacity);
    self->ritz = ep_dense_new(pool, capacity, capacity);
    self->values = ep_alloc(pool, capacity, sizeof(double));
    if (ep_comm_check(&self->op->grid->all, pool, err))
        return 1;
    ep_dense first = self->product.result;
    ep_operator_randomise(self->op, 0, first);
    self->basis.drawn = block;
    if (self->how.warm)
        ep_dense_copy(start, ep_dense_columns(first, 0, start.columns));
    else if (self->how.start.columns > 0)
        fold_start(self, first);
    return ep_basis_append(&self->basis, first, block, err);
}

/* The product's result is left with what is new in it. Only rounding ties it to the vectors before
 * `near`. */
static int multiply_newest(lanczos *self, int64_t near, ep_error *err) {
    int64_t size = self->basis.vectors.columns, count = self->basis.newest.columns;
    if (ep_operator_apply(self->op, self->how.precision, self->basis.newest, &self->product, err))
        return 1;
    ep_basis_remove(&self->basis, near, self->product.result,
                    ep_dense_columns(ep_dense_rows(self->projected, 0, size), size - count, count));
    return 0;
}

static int find_ritz_pairs(lanczos *self, ep_error *err) {
    int64_t size = self->basis.vectors.columns;
    self->ritz = ep_dense_of(self->ritz.at, size, size);
    ep_dense_copy(ep_dense_columns(ep_dense_rows(self->projected, 0, size), 0, size), self->ritz);
    return ep_shared_eigen(self->op->grid, self->ritz, self->values, err);
}

/* An eigenvalue or a residual below this may be nothing but the products' rounding. */
static double rounding_level(const lanczos *self) {
    return fmax(1e-12, 3 * self->how.precision) * fabs(self->values[0]);
}

/* Only the newest vectors' products reach outside the basis, so a pair's residual is their
 * remainder times its last coefficients. `gram` is the remainder's. */
static double residual_of(const lanczos *self, ep_dense gram, int64_t axis) {
    ep_dense last = ep_dense_rows(self->ritz, self->ritz.rows - gram.rows, gram.rows);
    double squared = 0;
    for (int64_t i = 0; i < gram.rows; i++)
        for (int64_t j = 0; j < gram.rows; j++)
            squared += ep_dense_row(last, i)[axis] * ep_dense_row(gram, i)[j] *
                       ep_dense_row(last, j)[axis];
    return sqrt(fmax(squared, 0));
}

/* The pair after the wanted ones only has to show whether it ties with the last of them. */
static bool is_good_enough(const lanczos *self, int64_t axis, double residual) {
    static const double SHOWS_A_TIE = 1e-3;
    double value = self->values[axis];
    if (value <= rounding_level(self) && residual <= rounding_level(self))
        return true;
    if (axis == self->axes)
        return self->how.strict > 0 || residual <= SHOWS_A_TIE * value ||
               value + 2 * residual < self->values[axis - 1];
    return self->how.strict > 0 && axis >= self->how.strict &&
           residual <= EP_ROUGH_TOLERANCE * value;
}

/* The largest relative residual that counts. */
static double worst_residual(lanczos *self) {
    ep_dense gram = ep_basis_gram(&self->basis, self->product.result);
    double worst = 0;
    for (int64_t axis = 0; axis <= self->axes; axis++) {
        double residual = residual_of(self, gram, axis);
        if (!is_good_enough(self, axis, residual))
            worst = fmax(worst, residual / fabs(self->values[axis]));
    }
    ep_comm_bcast(&self->op->grid->all, &worst, sizeof worst);
    return worst;
}

/* Shrinks the basis to its better Ritz vectors. */
static void restart(lanczos *self) {
    int64_t kept = (self->axes + self->ritz.rows - self->block) / 2;
    ep_basis_combine(&self->basis, ep_dense_columns(self->ritz, 0, kept));
    for (int64_t i = 0; i < kept; i++) {
        memset(ep_dense_row(self->projected, i), 0, kept * sizeof(double));
        ep_dense_row(self->projected, i)[i] = self->values[i];
    }
}

/* The steps until the next look at the residuals. Every rank waits for a look, which is dear once
 * the basis is large, and by then a step seldom shrinks a residual by more than this. */
static int64_t steps_to_wait(const lanczos *self, double worst) {
    static const double BEST_GAIN = 1.6;
    double steps = log(worst / self->how.tolerance) / log(BEST_GAIN);
    return self->ritz.rows < CHEAP_LOOK ? 1 : (int64_t)fmin(steps, MOST_WAIT);
}

static int converge(lanczos *self, int64_t *products, ep_error *err) {
    const ep_operator *op = self->op;
    double worst = INFINITY;
    for (int64_t step = 1, next_look = 1, near = 0; step <= MOST_STEPS; step++) {
        int64_t size = self->basis.vectors.columns, count = ep_min(self->block, op->size - size);
        bool full = size + count > self->basis.vectors.stride;
        if (multiply_newest(self, near, err))
            return 1;
        *products += self->basis.newest.columns;
        if (count == 0 || full || (size > self->axes && step >= next_look)) {
            if (find_ritz_pairs(self, err))
                return 1;
            worst = count == 0 ? 0 : worst_residual(self);
            if (worst <= self->how.tolerance)
                return 0;
            ep_log_progress(op->grid->log, "step %d, residual %.1e", (int)step, worst);
            next_look = step + steps_to_wait(self, worst);
        }
        near = full ? 0 : size - self->basis.newest.columns;
        if (full)
            restart(self);
        if (ep_basis_append(&self->basis, self->product.result, count, err))
            return 1;
    }
    return ep_fail(err,
                   "the iterative solver did not converge: after %d steps a residual is still "
                   "%.1e. Ask for fewer axes, raise --tolerance, or use --solver exact",
                   MOST_STEPS, worst);
}

/* A block sees no more copies of an eigenvalue than it has columns. If it saw that many, further
 * copies may belong in the place of the smaller eigenvalues that follow. Copies lie much closer
 * together than those do, which tells them from the crowded noise of a large panel. */
static bool may_hide_copies(const lanczos *self) {
    const double *values = self->values;
    if (self->ritz.rows == self->op->size)
        return false;
    for (int64_t i = 0; i + self->block <= self->axes; i++) {
        double spread = values[i] - values[i + self->block - 1];
        double drop = values[i] - values[self->axes];
        double same = 4 * self->how.tolerance * values[i];
        if (values[i] > rounding_level(self) && spread <= same &&
            drop >
                fmax(fmin(same, EP_TIED_SHARE * values[i]), 2 * spread * (double)(self->axes - i)))
            return true;
    }
    return false;
}

int ep_iterative_solve(const ep_operator *op, ep_iteration how, ep_dense vectors, double *next,
                       int64_t *products, ep_error *err) {
    int64_t axes = vectors.columns;
    for (int64_t block = how.warm ? axes + 1 : ep_iterative_block(axes);; block *= 2) {
        EP_CLEANUP(lanczos_free)
        lanczos self = {.op = op, .how = how, .axes = axes, .block = ep_min(block, op->size)};
        if (lanczos_start(&self, vectors, err) || converge(&self, products, err))
            return 1;
        if (may_hide_copies(&self))
            continue;
        ep_basis_expand(&self.basis, ep_dense_columns(self.ritz, 0, axes), vectors);
        *next = axes < self.ritz.rows ? self.values[axes] : 0;
        return 0;
    }
}
