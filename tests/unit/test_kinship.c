#include "analysis/clean/relatives.h"
#include "base/sizes.h"
#include "cohorts.h"
#include "kernel/kernel.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#define COHORT(name, samples, markers)                                                             \
    EP_CLEANUP(cohort_free) cohort name;                                                           \
    cohort_init(&(name), samples, markers)

typedef struct {
    ep_kinship kinship;
    ep_relatives choice;
} outcome;

static void outcome_free(outcome *found) {
    ep_kinship_free(&found->kinship);
}

#define OUTCOME EP_CLEANUP(outcome_free) outcome

/* Zero is the default of each. */
typedef struct {
    const char *kernel;
    int threads;
    int64_t budget;
    double limit;
    int first_candidate;
} settings;

static void load(cohort *c, settings how, const ep_comm *comm, ep_dataset *dataset) {
    static const char *const suffixes[] = {"bed", "bim", "fam"};
    char *folder = ep_format(&c->pool, "%s/kinship-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(folder));
    const char **paths = ep_alloc(&c->pool, 3, sizeof *paths);
    FILE *files[3];
    for (int i = 0; i < 3; i++) {
        paths[i] = ep_format(&c->pool, "%s/in.%s", folder, suffixes[i]);
        files[i] = fopen(paths[i], "w");
        assert_non_null(files[i]);
    }
    write_fileset(c, files[0], files[1], files[2]);
    for (int i = 0; i < 3; i++)
        assert_int_equal(fclose(files[i]), 0);
    ep_error err;
    ep_resources resources = {
        .threads = how.threads ? how.threads : 1, .scratch = P_tmpdir, .kernel = how.kernel};
    ep_resources_claim(&resources, comm);
    ep_dataset_settings input = {.input = {.paths = paths, .path_count = 1}};
    int failed = ep_dataset_open(dataset, &input, &resources, comm, &err) ||
                 ep_dataset_load(dataset, how.budget ? how.budget : 1 << 30, &err);
    for (int i = 0; i < 3; i++)
        remove(paths[i]);
    rmdir(folder);
    assert_false(failed);
}

static outcome search_with(cohort *c, settings how) {
    ep_log log;
    ep_log_init(&log, NULL);
    ep_comm comm = ep_comm_alone(&log);
    ep_dataset dataset = {0};
    ep_selection selection = {0};
    ep_panel panel = {0};
    outcome found = {0};
    ep_error err;
    load(c, how, &comm, &dataset);
    assert_false(ep_selection_init(&selection, &dataset, &err));
    memset(selection.standing, EP_NOT_REFERENCE, how.first_candidate);
    ep_selection_count(&selection);
    if (ep_panel_make(&panel, &selection, &err) ||
        ep_kinship_find(&found.kinship, &panel, how.limit > 0 ? how.limit : ep_threshold.kinship,
                        &err) ||
        ep_relatives_choose(&found.choice, &found.kinship, &c->pool, &err))
        fail_msg("%s", err.message);
    assert(found.choice.placed);
    ep_panel_free(&panel);
    ep_selection_free(&selection);
    ep_dataset_free(&dataset);
    ep_log_free(&log);
    return found;
}

static outcome search(cohort *c) {
    return search_with(c, (settings){0});
}

static ep_related_pair pair_of(const outcome *found, int a, int b) {
    for (int64_t i = 0; i < found->kinship.count; i++)
        if (found->kinship.pairs[i].a == a && found->kinship.pairs[i].b == b)
            return found->kinship.pairs[i];
    return (ep_related_pair){.degree = EP_UNRELATED};
}

static void assert_counts(cohort *c, int64_t pairs, int64_t placed) {
    OUTCOME found = search(c);
    assert_int_equal(found.kinship.count, pairs);
    assert_int_equal(found.choice.count, placed);
    assert_false(found.choice.families);
}

static double king_robust(const cohort *c, int a, int b) {
    double distance = 0, heterozygous[2] = {0};
    for (int j = 0; j < c->markers; j++) {
        int x = calls_of(c, a)[j], y = calls_of(c, b)[j];
        if (x != NO_CALL && y != NO_CALL) {
            distance += (x - y) * (x - y);
            heterozygous[0] += x == 1;
            heterozygous[1] += y == 1;
        }
    }
    return 0.5 - distance / (4 * fmin(heterozygous[0], heterozygous[1]));
}

static void each_degree_is_found_with_kings_value(void **state) {
    (void)state;
    COHORT(c, 304, 20001);
    add_people(&c, c.root, 300);
    int twin = add_copies(&c, 7, 1), child = add_children(&c, 290, -1, 1);
    int grandchild = add_children(&c, child, -1, 1), last = add_children(&c, grandchild, -1, 1);
    for (int row = 0; row < c.samples; row++)
        drop_calls(&c, row, 0.05);
    OUTCOME found = search(&c);
    assert_int_equal(found.kinship.count, 7);
    const int pairs[][2] = {{7, twin}, {290, child}, {290, grandchild}, {290, last}};
    for (int degree = 0; degree < 4; degree++) {
        int a = pairs[degree][0], b = pairs[degree][1];
        assert_int_equal(pair_of(&found, a, b).degree, degree);
        assert_true(fabs(pair_of(&found, a, b).kinship - king_robust(&c, a, b)) < 0.005);
    }
    OUTCOME close = search_with(&c, (settings){.limit = 0.177, .first_candidate = 8});
    assert_int_equal(close.kinship.count, 3);
    assert_int_equal(pair_of(&close, 290, child).degree, 1);
}

static void assert_same(cohort *c, const outcome *expected, settings how) {
    OUTCOME found = search_with(c, how);
    assert_int_equal(found.kinship.count, expected->kinship.count);
    for (int64_t i = 0; i < found.kinship.count; i++) {
        ep_related_pair pair = expected->kinship.pairs[i];
        assert_true(pair_of(&found, (int)pair.a, (int)pair.b).kinship == pair.kinship);
    }
    assert_memory_equal(found.choice.placed, expected->choice.placed, c->samples);
}

static void nothing_depends_on_the_machine_or_the_counted_allele(void **state) {
    (void)state;
    COHORT(c, 300, 30000);
    add_people(&c, c.root, 260);
    add_copies(&c, add_lines(&c, c.root, 20), 1);
    for (int parent = 0; parent < 19; parent++)
        add_children(&c, parent, -1, 1);
    for (int row = 0; row < c.samples; row++)
        drop_calls(&c, row, 0.3 * uniform(&c));
    OUTCOME found = search(&c);
    assert_int_equal(found.kinship.count, 20);
    assert_same(&c, &found, (settings){.threads = 3, .budget = 1 << 20});
    static const char *const kernels[] = {"avx2", "portable"};
    for (int i = 0; i < EP_COUNT(kernels); i++) {
        ep_kernel kernel;
        ep_error err;
        if (!ep_kernel_init(&kernel, kernels[i], 1, &c.pool, &err))
            assert_same(&c, &found, (settings){.kernel = kernels[i]});
    }
    for (int64_t at = 0; at < (int64_t)c.samples * c.markers; at += 3)
        c.calls[at] = c.calls[at] == NO_CALL ? NO_CALL : 2 - c.calls[at];
    assert_same(&c, &found, (settings){0});
}

/* So many that the screen has only a third of the markers. */
static void the_screen_of_a_large_cohort_loses_no_relative(void **state) {
    (void)state;
    COHORT(c, 4100, 12288);
    add_people(&c, c.root, 4000);
    for (int i = 0; i < 50; i++)
        add_children(&c, 80 * i, -1, 2);
    for (int row = 0; row < c.samples; row += 2)
        memset(calls_of(&c, row), NO_CALL, c.markers / 3);
    assert_counts(&c, 150, 100);
}

static void the_fewest_and_the_worse_called_are_placed(void **state) {
    (void)state;
    COHORT(c, 44, 4000);
    add_people(&c, c.root, 40);
    int child = add_children(&c, 0, 1, 1), better = add_copies(&c, 2, 1);
    int equal = add_copies(&c, 3, 1);
    drop_calls(&c, 0, 0.2);
    drop_calls(&c, 2, 0.2);
    OUTCOME found = search(&c);
    const bool *placed = found.choice.placed;
    assert_int_equal(found.choice.count, 3);
    assert_true(placed[child] && placed[2] && !placed[better] && placed[equal]);
}

static void strong_ld_is_no_kinship(void **state) {
    (void)state;
    COHORT(c, 201, 8000);
    add_people(&c, c.root, 200);
    add_copies(&c, 0, 1);
    link_markers(&c, 25);
    assert_counts(&c, 1, 1);
    for (int row = 0; row < c.samples; row++) {
        drop_alleles(&c, row, 1);
        drop_calls(&c, row, 0.3);
    }
    link_markers(&c, 200);
    assert_counts(&c, 0, 0);
}

static void diverged_groups_have_only_their_own_relatives(void **state) {
    (void)state;
    COHORT(c, 100, 8000);
    for (int group = 0; group < 12; group++)
        add_people(&c, drifted(&c, 0.5), 2 + group % 3);
    add_people(&c, c.root, 40);
    int first = add_people(&c, drifted(&c, 0.7), 8);
    add_children(&c, first, first + 1, 1);
    assert_counts(&c, 2, 1);
}

/* Collapsed paralogs are heterozygous in everyone, and are much of what such a species has. */
static void a_species_of_little_diversity_is_no_family(void **state) {
    (void)state;
    for (int size = 4; size <= 36; size *= 3) {
        COHORT(c, 97, 8000);
        add_people(&c, c.root, 60);
        int first = add_people(&c, drifted(&c, 0.92), size);
        for (int row = 0; row < c.samples; row++)
            memset(calls_of(&c, row), 1, 200);
        assert_true(king_robust(&c, first, first + 1) > 0.15);
        int copy = add_copies(&c, first, 1);
        for (int row = first + 1; row < copy; row++) {
            drop_alleles(&c, row, row % 2 * 0.4 * uniform(&c));
            drop_calls(&c, row, 0.6 * uniform(&c));
        }
        assert_counts(&c, 1, 1);
    }
}

/* Islands of one species have fixed most of their alleles, and neighbouring ones the same. */
static void islands_of_little_diversity_have_no_duplicates(void **state) {
    (void)state;
    COHORT(c, 91, 2000);
    add_people(&c, c.root, 40);
    for (int species = 0; species < 5; species++) {
        add_people(&c, drifted(&c, 0.85), 2);
        const double *common = drifted(&c, 0.75);
        for (int island = 0; island < 2; island++) {
            double *p = ep_alloc(&c.pool, c.markers, sizeof *p);
            for (int j = 0; j < c.markers; j++)
                p[j] = uniform(&c) < 0.6 ? uniform(&c) < common[j] : common[j];
            add_people(&c, p, 4);
        }
    }
    int original = c.samples - 1, copy = add_copies(&c, original, 1);
    OUTCOME found = search(&c);
    assert_int_equal(found.kinship.count, 1);
    assert_int_equal(pair_of(&found, original, copy).degree, EP_DUPLICATE);
}

static void a_duplicate_is_found_among_few_linked_markers(void **state) {
    (void)state;
    COHORT(c, 81, 1200);
    add_people(&c, drifted(&c, 0.3), 80);
    link_markers(&c, 10);
    add_copies(&c, 0, 1);
    assert_counts(&c, 1, 1);
}

static void hybrids_and_contaminated_samples_are_no_family(void **state) {
    (void)state;
    COHORT(c, 170, 6000);
    const double *p = drifted(&c, 0.3), *q = drifted(&c, 0.3);
    add_people(&c, p, 40);
    add_people(&c, q, 40);
    add_people(&c, drifted(&c, 0.3), 80);
    int hybrid = add_crosses(&c, p, q, 10);
    for (int row = 0; row < 3; row++)
        for (int j = 0; j < c.markers; j++)
            if (calls_of(&c, row)[j] != 2 * (uniform(&c) < p[j]) && uniform(&c) < 0.6)
                calls_of(&c, row)[j] = 1;
    assert_true(king_robust(&c, hybrid, hybrid + 1) > 0.1 && king_robust(&c, 0, 1) > 0.1);
    assert_counts(&c, 0, 0);
}

static void calls_imputed_with_the_commonest_genotype_are_no_kinship(void **state) {
    (void)state;
    for (int fifths = 1; fifths <= 5; fifths += 2) {
        COHORT(c, 200, 12000);
        add_people(&c, c.root, 200);
        for (int row = 0; row < c.samples; row++)
            for (int j = 0; j < c.markers; j++)
                if (uniform(&c) < 0.19 * fifths * row / c.samples)
                    calls_of(&c, row)[j] = (uint8_t)lround(2 * c.root[j]);
        assert_true(king_robust(&c, 198, 199) > 0.08);
        assert_counts(&c, 0, 0);
    }
}

static void a_sibship_is_found_through_dropout(void **state) {
    (void)state;
    COHORT(c, 110, 6000);
    add_people(&c, c.root, 100);
    add_children(&c, 0, 1, 10);
    for (int row = 0; row < c.samples; row++)
        drop_alleles(&c, row, 0.1);
    OUTCOME found = search_with(&c, (settings){.first_candidate = 2});
    assert_int_equal(found.kinship.count, 45);
    assert_int_equal(found.choice.count, 9);
}

static void inbred_lines_are_related_only_to_their_copies(void **state) {
    (void)state;
    COHORT(c, 100, 6000);
    add_lines(&c, drifted(&c, 0.4), 30);
    add_lines(&c, drifted(&c, 0.4), 30);
    add_lines(&c, drifted(&c, 0.7), 3);
    add_lines(&c, drifted(&c, 0.975), 10);
    add_copies(&c, 1, 9);
    miscall(&c, add_copies(&c, 0, 1), 0.02);
    /* Two lines from one cross: the same over half of the genome. */
    memcpy(calls_of(&c, 3), calls_of(&c, 2), c.markers / 2);
    for (int row = 0; row < c.samples; row++)
        drop_calls(&c, row, 0.2);
    assert_counts(&c, 45 + 1, 9 + 1);
}

static void lines_are_not_placed_for_their_f1s(void **state) {
    (void)state;
    COHORT(c, 46, 4000);
    add_lines(&c, drifted(&c, 0.3), 20);
    add_lines(&c, drifted(&c, 0.3), 20);
    for (int i = 0; i < 5; i++)
        add_children(&c, i, 20 + i, 1);
    int again = add_children(&c, 0, 20, 1);
    OUTCOME found = search(&c);
    assert_int_equal(found.kinship.count, 1);
    assert_int_equal(pair_of(&found, 40, again).degree, EP_DUPLICATE);
}

static void two_libraries_of_a_pseudo_haploid_are_duplicates(void **state) {
    (void)state;
    COHORT(c, 63, 12000);
    add_people(&c, c.root, 60);
    for (int row = 0; row < 3; row++)
        add_copies(&c, row, 1);
    for (int row = 0; row < c.samples; row++) {
        drop_alleles(&c, row, 1);
        drop_calls(&c, row, 0.2 + 0.5 * uniform(&c));
    }
    OUTCOME found = search(&c);
    assert_int_equal(found.kinship.count, 3);
    for (int row = 0; row < 3; row++)
        assert_int_equal(pair_of(&found, row, 60 + row).degree, EP_DUPLICATE);
}

static void small_haploid_groups_are_no_duplicates(void **state) {
    (void)state;
    COHORT(c, 60, 6000);
    for (int group = 0; group < 20; group++)
        add_lines(&c, drifted(&c, 0.45), 3);
    for (int row = 0; row < c.samples; row++)
        drop_calls(&c, row, 0.3);
    assert_counts(&c, 0, 0);
}

static void a_large_clone_and_a_large_sibship_each_leave_one(void **state) {
    (void)state;
    COHORT(c, 900, 3000);
    add_people(&c, c.root, 603);
    int clone = add_copies(&c, 0, 200), sibship = add_children(&c, 1, 2, 90);
    for (int row = clone; row < sibship; row++)
        miscall(&c, row, 0.01);
    OUTCOME found = search_with(&c, (settings){.first_candidate = 3});
    assert_int_equal(found.choice.count, 199 + 89);
    assert_false(found.choice.families);
    assert_in_range(found.kinship.count, 1, 290 * EP_LISTED_RELATIVES);
    assert_int_equal(pair_of(&found, clone, sibship - 1).degree, EP_DUPLICATE);
    assert_false(found.choice.placed[clone]);
}

/* The cohort's rarest markers are then those where the family does not vary. */
static void a_sibship_of_half_a_large_cohort_is_found(void **state) {
    (void)state;
    COHORT(c, 4002, 5000);
    add_people(&c, c.root, 2002);
    add_children(&c, 0, 1, 2000);
    OUTCOME found = search(&c);
    assert_true(found.choice.families);
    assert_int_equal(found.choice.avoided, 2000);
}

static void clones_without_strangers_each_leave_one(void **state) {
    (void)state;
    COHORT(c, 48, 4000);
    for (int clone = 0; clone < 4; clone++)
        add_copies(&c, add_people(&c, drifted(&c, 0.4), 1), 11);
    for (int row = 0; row < c.samples; row++)
        miscall(&c, row, 0.005);
    assert_counts(&c, 264, 44);
}

static void where_families_are_the_structure_only_duplicates_go(void **state) {
    (void)state;
    COHORT(c, 61, 4000);
    add_people(&c, c.root, 10);
    for (int family = 0; family < 5; family++)
        add_children(&c, 2 * family, 2 * family + 1, 10);
    int copy = add_copies(&c, 20, 1);
    OUTCOME found = search(&c);
    assert_true(found.choice.families && found.choice.placed[copy]);
    assert_int_equal(found.choice.count, 1);
    assert_int_equal(found.choice.avoided, 51);
}

static void replicates_of_everyone_are_not_families(void **state) {
    (void)state;
    COHORT(c, 61, 4000);
    add_people(&c, c.root, 30);
    for (int row = 0; row < 30; row++)
        add_copies(&c, row, 1);
    add_children(&c, 0, -1, 1);
    assert_counts(&c, 32, 31);
}

static void too_little_to_tell_gives_no_pair(void **state) {
    (void)state;
    COHORT(few, 2, 3);
    add_copies(&few, add_people(&few, few.root, 1), 1);
    assert_counts(&few, 0, 0);
    COHORT(empty, 100, 3000);
    add_people(&empty, empty.root, 100);
    for (int row = 0; row < empty.samples; row++)
        drop_calls(&empty, row, row % 10 ? 0.95 : 1);
    assert_counts(&empty, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_degree_is_found_with_kings_value),
        cmocka_unit_test(nothing_depends_on_the_machine_or_the_counted_allele),
        cmocka_unit_test(the_screen_of_a_large_cohort_loses_no_relative),
        cmocka_unit_test(the_fewest_and_the_worse_called_are_placed),
        cmocka_unit_test(strong_ld_is_no_kinship),
        cmocka_unit_test(diverged_groups_have_only_their_own_relatives),
        cmocka_unit_test(a_species_of_little_diversity_is_no_family),
        cmocka_unit_test(islands_of_little_diversity_have_no_duplicates),
        cmocka_unit_test(a_duplicate_is_found_among_few_linked_markers),
        cmocka_unit_test(hybrids_and_contaminated_samples_are_no_family),
        cmocka_unit_test(calls_imputed_with_the_commonest_genotype_are_no_kinship),
        cmocka_unit_test(a_sibship_is_found_through_dropout),
        cmocka_unit_test(inbred_lines_are_related_only_to_their_copies),
        cmocka_unit_test(lines_are_not_placed_for_their_f1s),
        cmocka_unit_test(two_libraries_of_a_pseudo_haploid_are_duplicates),
        cmocka_unit_test(small_haploid_groups_are_no_duplicates),
        cmocka_unit_test(a_large_clone_and_a_large_sibship_each_leave_one),
        cmocka_unit_test(a_sibship_of_half_a_large_cohort_is_found),
        cmocka_unit_test(clones_without_strangers_each_leave_one),
        cmocka_unit_test(where_families_are_the_structure_only_duplicates_go),
        cmocka_unit_test(replicates_of_everyone_are_not_families),
        cmocka_unit_test(too_little_to_tell_gives_no_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
