/* The counts on bit planes against plain loops, for the best instruction set and those below it. */
#include "base/random.h"
#include "base/sizes.h"
#include "kernel/plane_pairs.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ROWS = 500, BLOCKS = 3, GUESTS = 20, LINE_WORDS = BLOCKS * EP_PAIR_BLOCK_WORDS };

/* The last places of the block have no row, and count as missing calls. */
static void check_markers(const ep_kernel *kernel, ep_random *random, ep_pool *pool) {
    static const int VALUE[] = {2, 0, 1, 0};
    uint64_t strip[ROWS], blocks[2 * EP_STRIP][EP_BLOCK_WORDS];
    uint32_t distances[EP_LINE_BATCH];
    int32_t rows[ROWS];
    for (int32_t i = 0; i < ROWS; i++)
        strip[rows[i] = i] = ep_random_bits(random);
    ep_plane_lines lines = {ep_alloc(pool, EP_STRIP, EP_LINE_PLANES * sizeof *blocks), 1};
    ep_planes_split(kernel, strip, rows, ROWS, (uint64_t *)blocks);
    for (int64_t j = 0; j < EP_STRIP; j++)
        ep_planes_fill(lines, j, blocks[2 * j], blocks[2 * j + 1], false);
    ep_planes_distances(kernel, lines, 0, 1, 0, distances);
    for (int j = 1; j < EP_STRIP; j++) {
        ep_hidden_calls wanted = {.missing = EP_BLOCK_BITS - ROWS};
        uint32_t distance = 0;
        for (int i = 0; i < ROWS; i++) {
            uint64_t code[] = {strip[i] & 3, strip[i] >> 2 * j & 3};
            distance += (VALUE[code[0]] - VALUE[code[1]]) * (VALUE[code[0]] - VALUE[code[1]]);
            wanted.missing += code[0] == 1 && code[1] == 1;
            for (int side = 0; side < 2; side++) {
                wanted.ones[side] += code[side] == 2 && code[!side] == 1;
                wanted.twos[side] += code[side] == 0 && code[!side] == 1;
            }
        }
        ep_hidden_calls found = ep_planes_hidden(kernel, lines, 0, j);
        assert_int_equal(distances[j], distance);
        assert_memory_equal(&found, &wanted, sizeof found);
    }
}

static ep_stretch_counts count_plainly(const uint64_t *a, const uint64_t *b) {
    ep_stretch_counts counts = {0};
    for (int place = 0; place < BLOCKS * EP_BLOCK_BITS; place++) {
        int stretch = place / 64 % EP_STRETCHES, bit = place % 64;
        int word = place / EP_BLOCK_BITS * EP_PAIR_BLOCK_WORDS + stretch;
        bool homozygous[] = {a[word] >> bit & 1, b[word] >> bit & 1};
        bool high[] = {a[word + EP_BLOCK_WORDS] >> bit & 1, b[word + EP_BLOCK_WORDS] >> bit & 1};
        if (!(homozygous[0] || high[0]) || !(homozygous[1] || high[1]))
            continue;
        counts.called[stretch]++;
        counts.heterozygous[0][stretch] += !homozygous[0];
        counts.heterozygous[1][stretch] += !homozygous[1];
        counts.both_heterozygous[stretch] += !homozygous[0] && !homozygous[1];
        counts.opposite[stretch] += homozygous[0] && homozygous[1] && high[0] != high[1];
    }
    return counts;
}

static void check_samples(const ep_kernel *kernel, ep_random *random, ep_pool *pool) {
    uint64_t(*line)[LINE_WORDS] = ep_alloc(pool, GUESTS, sizeof *line);
    ep_guests guests = {ep_alloc(pool, ep_guest_words(BLOCKS), sizeof(uint64_t)), BLOCKS, false};
    ep_tile_counts *tile = ep_alloc(pool, 1, sizeof *tile);
    for (int guest = 0; guest < GUESTS; guest++) {
        for (int word = 0; word < LINE_WORDS; word++)
            line[guest][word] = ep_random_bits(random);
        ep_pairs_set_guest(&guests, guest, line[guest]);
    }
    ep_pairs_tile(kernel, (const uint64_t *[]){line[0], line[1], line[2], line[3]}, &guests, GUESTS,
                  tile);
    for (int host = 0; host < EP_TILE_HOSTS; host++)
        for (int guest = 0; guest < GUESTS; guest++) {
            ep_stretch_counts found, wanted = count_plainly(line[host], line[guest]);
            ep_pairs_compare(kernel, line[host], line[guest], BLOCKS, &found);
            assert_memory_equal(&found, &wanted, sizeof found);
            uint64_t both = 0, opposite = 0;
            for (int stretch = 0; stretch < EP_STRETCHES; stretch++) {
                both += wanted.both_heterozygous[stretch];
                opposite += wanted.opposite[stretch];
            }
            assert_int_equal(tile->both[host][guest], both);
            assert_int_equal(tile->opposite[host][guest], opposite);
        }
}

static void counts_are_those_of_plain_loops(void **state) {
    (void)state;
    static const char *const names[] = {NULL, "avx2", "portable"};
    ep_random random = {1};
    for (int i = 0; i < EP_COUNT(names); i++) {
        EP_SCOPED ep_pool pool = {0};
        ep_kernel kernel;
        ep_error err;
        if (ep_kernel_init(&kernel, names[i], 1, &pool, &err)) {
            assert_int_equal(i, 1);
            continue;
        }
        check_markers(&kernel, &random, &pool);
        check_samples(&kernel, &random, &pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_are_those_of_plain_loops)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
