/* Both solvers, on matrices whose eigenpairs are known. */
#include "base/sizes.h"
#include "fixture.h"
#include "solver/solve.h"
#include "solver/stored.h"

enum { ORDER = 300 };

/* The discrete sine transform is orthonormal. */
static double basis(int64_t i, int64_t axis) {
    return sqrt(2.0 / (ORDER + 1)) * sin(M_PI * (double)((i + 1) * (axis + 1)) / (ORDER + 1));
}

/* These eigenvalues, and after them a bulk that falls evenly from `bulk` to 0. */
static ep_stored with_spectrum(const ep_grid *grid, const double *leading, int64_t count,
                               double bulk, ep_pool *pool) {
    ep_dense matrix = ep_dense_new(pool, ORDER, ORDER);
    for (int64_t axis = 0; axis < ORDER; axis++) {
        double value = axis < count ? leading[axis] : bulk * (double)(ORDER - axis) / ORDER,
               vector[ORDER];
        for (int64_t i = 0; i < ORDER; i++)
            vector[i] = basis(i, axis);
        for (int64_t i = 0; i < ORDER; i++)
            for (int64_t j = 0; j < ORDER; j++)
                ep_dense_row(matrix, i)[j] += value * vector[i] * vector[j];
    }
    return ep_stored_of(grid, matrix);
}

static ep_eigen solved(const ep_stored *stored, ep_solver solver, int64_t axes, ep_dense start) {
    ep_solver_settings settings = {
        .solver = solver, .tolerance = 1e-7, .memory = INT64_MAX, .threads = 1};
    ep_eigen eigen;
    ep_error err;
    if (ep_solve(&eigen, &stored->op, axes, start, &settings, &err))
        fail_msg("%s", err.message);
    return eigen;
}

static ep_dense basis_columns(int64_t first, int64_t count, ep_pool *pool) {
    ep_dense columns = ep_dense_new(pool, ORDER, count);
    for (int64_t i = 0; i < ORDER; i++)
        for (int64_t a = 0; a < count; a++)
            ep_dense_row(columns, i)[a] = basis(i, first + a);
    return columns;
}

static void both_find_the_leading_pairs(void **state) {
    EP_SCOPED ep_pool pool = {0};
    const double leading[] = {900, 40, 39, 5, 1.5};
    ep_stored stored = with_spectrum(*state, leading, EP_COUNT(leading), 1, &pool);
    for (ep_solver solver = EP_SOLVER_EXACT; solver <= EP_SOLVER_ITERATIVE; solver++) {
        EP_CLEANUP(ep_eigen_free) ep_eigen eigen = solved(&stored, solver, 7, (ep_dense){0});
        assert_int_equal(eigen.count, 7);
        for (int64_t a = 0; a < eigen.count; a++) {
            double cosine = 0;
            for (int64_t i = 0; i < ORDER; i++)
                cosine += basis(i, a) * ep_dense_row(eigen.vectors, i)[a];
            assert_near(eigen.values[a], a < 5 ? leading[a] : (double)(ORDER - a) / ORDER, 1e-9);
            assert_near(fabs(cosine), 1, 1e-8);
            assert_true(eigen.residuals[a] <= 1e-7);
        }
    }
}

static void more_copies_than_a_block_has_columns(void **state) {
    EP_SCOPED ep_pool pool = {0};
    const double leading[] = {9, 9, 9, 9, 9, 9, 9, 3};
    ep_stored stored = with_spectrum(*state, leading, EP_COUNT(leading), 1, &pool);
    EP_CLEANUP(ep_eigen_free)
    ep_eigen eigen = solved(&stored, EP_SOLVER_ITERATIVE, 8, (ep_dense){0});
    for (int64_t a = 0; a < 8; a++)
        assert_near(eigen.values[a], leading[a], 1e-9);
}

static void the_next_eigenvalue_shows_a_tie(void **state) {
    EP_SCOPED ep_pool pool = {0};
    const double leading[] = {9, 5, 5, 5, 5, 5, 3};
    ep_stored stored = with_spectrum(*state, leading, EP_COUNT(leading), 1, &pool);
    for (ep_solver solver = EP_SOLVER_EXACT; solver <= EP_SOLVER_ITERATIVE; solver++)
        for (int64_t axes = 1; axes < EP_COUNT(leading); axes++) {
            EP_CLEANUP(ep_eigen_free) ep_eigen eigen = solved(&stored, solver, axes, (ep_dense){0});
            assert_int_equal(eigen.next >= (1 - EP_TIED_SHARE) * eigen.values[axes - 1],
                             leading[axes] == leading[axes - 1]);
        }
}

static void null_axes_are_not_counted(void **state) {
    EP_SCOPED ep_pool pool = {0};
    ep_stored stored = with_spectrum(*state, (double[]){4, 2}, 2, 0, &pool);
    for (ep_solver solver = EP_SOLVER_EXACT; solver <= EP_SOLVER_ITERATIVE; solver++) {
        EP_CLEANUP(ep_eigen_free) ep_eigen eigen = solved(&stored, solver, 5, (ep_dense){0});
        assert_int_equal(eigen.count, 2);
    }
}

static void a_start_saves_products_and_hides_no_axis(void **state) {
    EP_SCOPED ep_pool pool = {0};
    const double leading[] = {8, 6, 4, 3};
    ep_stored stored = with_spectrum(*state, leading, EP_COUNT(leading), 1, &pool);
    EP_CLEANUP(ep_eigen_free)
    ep_eigen cold = solved(&stored, EP_SOLVER_ITERATIVE, 4, (ep_dense){0});
    EP_CLEANUP(ep_eigen_free)
    ep_eigen warm = solved(&stored, EP_SOLVER_ITERATIVE, 4, basis_columns(0, 4, &pool));
    EP_CLEANUP(ep_eigen_free)
    ep_eigen misled = solved(&stored, EP_SOLVER_ITERATIVE, 4, basis_columns(1, 4, &pool));
    assert_true(warm.products < cold.products);
    for (int64_t a = 0; a < 4; a++) {
        assert_near(warm.values[a], leading[a], 1e-9);
        assert_near(misled.values[a], leading[a], 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_find_the_leading_pairs),
                                       cmocka_unit_test(more_copies_than_a_block_has_columns),
                                       cmocka_unit_test(the_next_eigenvalue_shows_a_tie),
                                       cmocka_unit_test(null_axes_are_not_counted),
                                       cmocka_unit_test(a_start_saves_products_and_hides_no_axis)};
    return cmocka_run_group_tests(tests, start_grid, end_grid);
}
