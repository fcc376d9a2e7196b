/* A grid of one rank, for the tests that need one. */
#ifndef EVENPCA_TESTS_UNIT_FIXTURE_H
#define EVENPCA_TESTS_UNIT_FIXTURE_H

#include "base/grid.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct {
    ep_log log;
    ep_grid grid;
} fixture;

static inline int start_grid(void **state) {
    static fixture lone;
    ep_log_init(&lone.log, NULL);
    ep_comm world = ep_comm_alone(&lone.log);
    ep_grid_init(&lone.grid, &world, 1);
    *state = &lone.grid;
    return 0;
}

static inline int end_grid(void **state) {
    ep_grid_free(*state);
    return 0;
}

#define assert_near(found, wanted, tolerance)                                                      \
    do {                                                                                           \
        if (!(fabs((found) - (wanted)) <= (tolerance)))                                            \
            fail_msg("%.12g is not %.12g", (double)(found), (double)(wanted));                     \
    } while (0)

#endif
