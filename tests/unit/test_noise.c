/* The noise edge and the shrinkage, against closed forms and against drawn noise. */
#include "analysis/fit/edge.h"
#include "analysis/map/shrinkage.h"
#include "base/dense.h"
#include "base/random.h"
#include "fixture.h"

enum { PEOPLE = 120, MARKERS = 1500 };

static ep_covariance of_people(const ep_grid *grid, const double *diagonal) {
    return (ep_covariance){.op = {.grid = grid, .size = PEOPLE, .rows = PEOPLE},
                           .terms = {.diagonal = diagonal}};
}

static void fill(double *values, double value) {
    for (int i = 0; i < PEOPLE; i++)
        values[i] = value;
}

static void equal_noise_has_the_edge_of_marchenko_and_pastur(void **state) {
    double variance[PEOPLE], diagonal[PEOPLE], n = PEOPLE;
    fill(variance, 3);
    fill(diagonal, 2);
    for (int markers = 1; markers <= 100000; markers *= 10) {
        double m = markers, edge = 3 * pow(1 + sqrt(n / m), 2);
        double spread = 3 / m * (sqrt(n) + sqrt(m)) * cbrt(1 / sqrt(n) + 1 / sqrt(m));
        ep_covariance plain = of_people(*state, NULL), lowered = of_people(*state, diagonal);
        ep_noise_bulk bulk = ep_noise_bulk_of(&plain, variance, m);
        assert_near(bulk.edge, edge, 1e-5 * edge);
        assert_near(bulk.spread, spread, 1e-2 * spread);
        assert_near(ep_noise_bulk_of(&lowered, variance, m).edge, edge - 2, 1e-5 * edge);
    }
}

static void the_tail_has_the_known_percentiles(void **state) {
    (void)state;
    assert_near(ep_tracy_widom_tail(-1.2686), 0.5, 0.005);
    assert_near(ep_tracy_widom_tail(0.9793), 0.05, 0.001);
    assert_near(ep_tracy_widom_tail(2.0234), 0.01, 0.0005);
    assert_near(ep_tracy_widom_tail(3.2724), 0.001, 0.0001);
    assert_near(ep_tracy_widom_tail(-50), 1, 1e-12);
}

/* A third of the people have twice the noise. The mean of the law is 1.21 spreads below the edge.
 */
static void drawn_noise_of_unequal_people_reaches_the_edge(void **state) {
    enum { DRAWS = 40 };
    EP_SCOPED ep_pool pool = {0};
    ep_dense noise = ep_dense_new(&pool, PEOPLE, MARKERS),
             gram = ep_dense_new(&pool, PEOPLE, PEOPLE);
    double variance[PEOPLE], values[PEOPLE], mean = 0;
    ep_random random = ep_random_stream(1, 0);
    ep_error err;
    for (int i = 0; i < PEOPLE; i++)
        variance[i] = i % 3 ? 1 : 2;
    ep_covariance covariance = of_people(*state, NULL);
    ep_noise_bulk bulk = ep_noise_bulk_of(&covariance, variance, MARKERS);
    for (int draw = 0; draw < DRAWS; draw++) {
        for (int i = 0; i < PEOPLE * MARKERS; i++)
            noise.at[i] =
                sqrt(-2 * variance[i / MARKERS] / MARKERS * log(ep_random_uniform(&random))) *
                cos(2 * M_PI * ep_random_uniform(&random));
        ep_dense_multiply(1, noise, ep_dense_t(noise), 0, gram);
        assert_false(ep_dense_eigen(gram.at, PEOPLE, values, &err));
        assert_true(values[0] < ep_noise_edge(&covariance, variance, MARKERS));
        mean += (values[0] - bulk.edge) / bulk.spread / DRAWS;
    }
    assert_near(mean, -1.21, 0.7);
}

/* For equal noise t, and s = t n / m, the gain at x is the smaller root of t q^2 - (x + t - s) q +
 * x. */
static void equal_members_have_the_gain_in_closed_form(void **state) {
    EP_SCOPED ep_pool pool = {0};
    ep_axis axis[] = {
        {.eigenvalue = 400}, {.eigenvalue = 30}, {.eigenvalue = 22}, {.eigenvalue = 16}};
    double weight[PEOPLE], own[PEOPLE], zeros[PEOPLE] = {0}, ones[PEOPLE], t = 12.5,
                                        s = t * PEOPLE / MARKERS;
    fill(weight, 1.0 / PEOPLE);
    fill(own, t * PEOPLE);
    fill(ones, 1);
    ep_panel panel = {.grid = *state, .member_count = PEOPLE, .rows = PEOPLE};
    ep_fit fit = {.panel = &panel,
                  .weights = &(ep_weights){.count = PEOPLE},
                  .axes = 4,
                  .axis = axis,
                  .effective_markers = MARKERS,
                  .weight = weight,
                  .own_noise = own,
                  .diagonal = zeros,
                  .factor = ones,
                  .stretch = ones,
                  .mix = ep_dense_new(&pool, PEOPLE, 4)};
    ep_dense taken = ep_dense_new(&pool, PEOPLE, 4);
    for (int i = 0; i < 4 * PEOPLE; i++)
        fit.mix.at[i] = 0.01 * (i % 7 - 3);
    ep_error err;
    assert_false(ep_shrinkage_apply(&fit, taken, &err));
    for (int i = 0; i < 4 * PEOPLE; i++) {
        double x = axis[i % 4].eigenvalue, middle = x + t - s;
        double gain = (middle - sqrt(fmax(0, middle * middle - 4 * t * x))) / (2 * t);
        assert_near(taken.at[i], -gain * own[i / 4] * fit.mix.at[i], 2e-3 * own[i / 4] * 0.03);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_noise_has_the_edge_of_marchenko_and_pastur),
        cmocka_unit_test(the_tail_has_the_known_percentiles),
        cmocka_unit_test(drawn_noise_of_unequal_people_reaches_the_edge),
        cmocka_unit_test(equal_members_have_the_gain_in_closed_form)};
    return cmocka_run_group_tests(tests, start_grid, end_grid);
}
