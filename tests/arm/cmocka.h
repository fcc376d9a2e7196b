/* The little of cmocka that the kernels' tests use. Debian has cmocka for ARM only as a package of
 * a foreign architecture, which would mean changing the whole machine's sources. */
#ifndef EVENPCA_TESTS_ARM_CMOCKA_H
#define EVENPCA_TESTS_ARM_CMOCKA_H

#include <assert.h>
#include <stdio.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
    void *initial_state;
};

#define cmocka_unit_test(test)                                                                     \
    { #test, test, NULL }
#define assert_true assert
#define assert_int_equal(a, b) assert((a) == (b))
#define assert_memory_equal(a, b, size) assert(memcmp(a, b, size) == 0)
#define skip() printf("skipped ")
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    run_tests(tests, sizeof(tests) / sizeof *(tests))

static inline int run_tests(const struct CMUnitTest *tests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tests[i].test_func(&(void *){tests[i].initial_state});
        puts(tests[i].name);
    }
    return 0;
}

#endif
