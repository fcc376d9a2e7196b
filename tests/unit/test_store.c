#include "base/sizes.h"
#include "matrix/store.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A strip is 32 KiB, and the last slab is not full. */
enum { ROWS = 4096, STEP = 4, STRIPS = 402, MIB = 1 << 20 };

static uint64_t word_at(int64_t strip, int64_t row) {
    return (uint64_t)(strip * ROWS + row) * 0x9e3779b97f4a7c15;
}

static void fill(ep_store *store, int64_t expected, int64_t budget, ep_log *log) {
    ep_error err;
    ep_log_init(log, NULL);
    ep_store_init(store, ROWS, STEP, expected, budget, P_tmpdir, log);
    for (int64_t first = 0; first < STRIPS; first += STEP) {
        uint64_t *words;
        int64_t count = ep_min(STEP, STRIPS - first);
        assert_int_equal(ep_store_room(store, first, &words, &err), 0);
        for (int64_t i = 0; i < count * ROWS; i++)
            words[i] = word_at(first, i);
        assert_int_equal(ep_store_write(store, first, count, words, &err), 0);
        assert_true(ep_store_resident_bytes(store) <= budget);
    }
}

static void assert_holds(ep_store *store, int64_t strips) {
    ep_error err;
    int64_t wrong = 0;
    for (int64_t strip = 0; strip < strips; strip++) {
        const uint64_t *words;
        assert_int_equal(ep_store_read(store, strip, 1, &words, &err), 0);
        for (int64_t row = 0; row < ROWS; row++)
            wrong += words[row] != word_at(strip, row);
    }
    assert_int_equal(wrong, 0);
}

static void strips_survive_every_change_of_budget(void **state) {
    (void)state;
    static const int64_t budgets[] = {14, 6, 2, 9, 13, 4, 14};
    for (int start = 0; start < 3; start++) {
        ep_log log;
        ep_error err;
        ep_store store;
        fill(&store, STRIPS, budgets[start] * MIB, &log);
        for (int i = start; i < EP_COUNT(budgets); i++) {
            assert_int_equal(ep_store_fit(&store, budgets[i] * MIB, &err), 0);
            assert_int_equal(ep_store_has_spilled(&store), budgets[i] < 13);
            assert_in_range(ep_store_resident_bytes(&store),
                            (budgets[i] - 4) * MIB * (budgets[i] > 4), budgets[i] * MIB);
            assert_holds(&store, STRIPS);
        }
        ep_store_free(&store);
    }
}

static void what_is_left_after_trimming_comes_back_to_memory(void **state) {
    (void)state;
    ep_log log;
    ep_error err;
    ep_store store;
    fill(&store, -1, 10L * MIB, &log);
    assert_true(ep_store_has_spilled(&store));
    assert_holds(&store, STRIPS);
    ep_store_trim(&store, 300);
    assert_int_equal(ep_store_fit(&store, 10L * MIB, &err), 0);
    assert_false(ep_store_has_spilled(&store));
    assert_holds(&store, 300);
    ep_store_free(&store);
}

/* With room for a copy of the last slab, and without. */
static void the_last_slab_shrinks_to_its_strips(void **state) {
    (void)state;
    const int64_t bytes = 300L * ROWS * sizeof(uint64_t), budgets[] = {200L * MIB, bytes};
    for (int i = 0; i < EP_COUNT(budgets); i++) {
        ep_log log;
        ep_error err;
        ep_store store;
        fill(&store, -1, 200L * MIB, &log);
        int64_t before = ep_store_resident_bytes(&store), others = ep_memory_held() - before;
        ep_store_trim(&store, 300);
        ep_memory_reset_peak();
        assert_int_equal(ep_store_fit(&store, budgets[i], &err), 0);
        assert_true(ep_memory_peak() - others <= ep_max(before, budgets[i]) + 1024);
        assert_int_equal(ep_store_resident_bytes(&store), bytes);
        assert_false(ep_store_has_spilled(&store));
        assert_holds(&store, 300);
        ep_store_free(&store);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_survive_every_change_of_budget),
        cmocka_unit_test(what_is_left_after_trimming_comes_back_to_memory),
        cmocka_unit_test(the_last_slab_shrinks_to_its_strips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
