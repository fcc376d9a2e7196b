#include "base/names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { MEBIBYTE = 1 << 20, OVERHEAD = 256 };

static void counts_what_is_held(void **state) {
    (void)state;
    ep_memory_start(INT64_MAX);
    ep_pool pool = {0};
    void *first = ep_alloc(&pool, MEBIBYTE, 1);
    assert_non_null(ep_reserve(&pool, MEBIBYTE));
    ep_release(&pool, first);
    assert_in_range(ep_memory_held(), MEBIBYTE, MEBIBYTE + OVERHEAD);
    assert_in_range(ep_memory_peak(), 2 * MEBIBYTE, 2 * (MEBIBYTE + OVERHEAD));
    ep_pool_free(&pool);
    ep_memory_reset_peak();
    assert_int_equal(ep_memory_peak(), 0);
}

static void refuses_past_the_limit(void **state) {
    (void)state;
    ep_memory_start(MEBIBYTE);
    EP_SCOPED ep_pool pool = {0};
    ep_error err;
    assert_non_null(ep_alloc(&pool, MEBIBYTE / 2, 1));
    assert_null(ep_alloc(&pool, MEBIBYTE, 1));
    assert_true(ep_pool_check(&pool, &err));
    assert_non_null(strstr(err.message, "memory limit"));
    assert_in_range(ep_memory_wanted(), 3 * MEBIBYTE / 2, 3 * MEBIBYTE / 2 + 2 * OVERHEAD);
}

static void a_run_counts_only_its_own(void **state) {
    (void)state;
    ep_memory_start(INT64_MAX);
    ep_pool earlier = {0};
    assert_non_null(ep_alloc(&earlier, MEBIBYTE, 1));
    ep_memory_start(INT64_MAX);
    ep_pool_free(&earlier);
    assert_int_equal(ep_memory_held(), 0);
}

static void the_index_of_names_counts(void **state) {
    (void)state;
    enum { COUNT = 50000 };
    ep_memory_start(INT64_MAX);
    EP_CLEANUP(ep_names_free) ep_names names = {0};
    ep_error err;
    char text[32];
    for (int i = 0; i < 2 * COUNT; i++)
        assert_false(ep_names_add(&names, text, (size_t)sprintf(text, "rs%d", i % COUNT), &err));
    ep_memory_set_limit(ep_memory_held() + COUNT);
    assert_true(ep_names_index(&names, &err));
    ep_memory_set_limit(INT64_MAX);
    assert_false(ep_names_index(&names, &err));
    for (int i = 0; i < 2 * COUNT; i++) {
        sprintf(text, "rs%d", i);
        assert_int_equal(ep_names_find(&names, text), i < COUNT ? i : -1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_what_is_held), cmocka_unit_test(refuses_past_the_limit),
        cmocka_unit_test(a_run_counts_only_its_own), cmocka_unit_test(the_index_of_names_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
