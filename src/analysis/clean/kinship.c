#include "analysis/clean/kinship_search.h"

#include "base/random.h"
#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* On so many markers, kinship has a standard error near 0.014. A small cohort screens more, up to
 * a number of pairs times markers that takes no time to speak of. */
enum { SCREENED = 4096 };
static const double FREE_SCREEN = 3e10;
/* Markers this heterozygous are equally good. To prefer still commoner ones would pick the fixed
 * differences between groups, which say nothing within a group. */
static const double COMMON = 0.375;
/* A marker's merit is a grade, then random bits to break ties, then its number. */
enum { GRADE_SHIFT = 52, NUMBER_BITS = 40 };

static int64_t compared_markers(int64_t markers) {
    return ep_min(markers, EP_MOST_LINE_MARKERS);
}

static double pairs_of(int64_t samples) {
    return (double)samples * (double)(samples - 1) / 2;
}

static int64_t screened_markers(int64_t samples, int64_t markers) {
    double free = FREE_SCREEN / fmax(1, pairs_of(samples));
    return (int64_t)fmin((double)compared_markers(markers), fmax(SCREENED, free));
}

static double expected_heterozygosity(ep_genotype_counts calls) {
    double counted = (double)(2 * calls.two + calls.one);
    double other = (double)(2 * calls.zero + calls.one);
    return counted * other > 0 ? 2 * counted * other / ((counted + other) * (counted + other)) : 0;
}

/* It rests on allele counts alone: to choose by observed heterozygotes would bias kinship. */
static uint64_t merit_of(ep_genotype_counts calls, int64_t samples, int64_t number) {
    double rate = 1 - (double)calls.missing / (double)samples;
    double grade = fmin(expected_heterozygosity(calls) / COMMON, 1) * rate * rate;
    uint64_t tie = ep_mix_bits((uint64_t)number) >> (64 - GRADE_SHIFT + NUMBER_BITS);
    return (uint64_t)ceil(grade * (double)(UINT64_MAX >> GRADE_SHIFT)) << GRADE_SHIFT |
           tie << NUMBER_BITS | (uint64_t)number;
}

/* Collective. Cuts the markers into equal windows, and copies the best of each. */
static int copy_lines(const ep_panel *panel, ep_kinship_search *search, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t count = search->markers;
    int64_t *column = ep_alloc(&scratch, count, sizeof *column);
    uint64_t *best = ep_alloc(&scratch, count, sizeof *best);
    double *heterozygosity = ep_alloc(&scratch, count, sizeof *heterozygosity);
    ep_genotype_counts *calls;
    if (ep_comm_check(&panel->grid->all, &scratch, err) ||
        ep_view_count_genotypes(panel->members, &scratch, &calls, err))
        return 1;
    for (int64_t j = 0; j < panel->columns; j++) {
        uint64_t *window = best + panel->used[j] * count / panel->marker_count;
        uint64_t merit = merit_of(calls[j], panel->member_count, panel->used[j]);
        *window = merit > *window ? merit : *window;
    }
    ep_comm_reduce(&panel->grid->row, best, count, EP_UINT64, EP_MAX);
    memset(column, -1, count * sizeof *column);
    for (int64_t j = 0; j < panel->columns; j++) {
        int64_t window = panel->used[j] * count / panel->marker_count;
        if ((int64_t)(best[window] & UINT64_MAX >> (64 - NUMBER_BITS)) == panel->used[j]) {
            column[window] = j;
            heterozygosity[window] = expected_heterozygosity(calls[j]);
        }
    }
    ep_comm_sum(&panel->grid->row, heterozygosity, count);
    for (int64_t window = 0; window < count; window++)
        search->expected_heterozygosity += heterozygosity[window] / (double)count;
    ep_release(&scratch, calls);
    ep_line_markers markers = {count, column, best, screened_markers(panel->member_count, count)};
    return ep_sample_lines_init(search->lines, panel->members, panel->member, panel->member_count,
                                &markers, err);
}

static ep_sample_list shuffled(int64_t count, int64_t *order) {
    ep_random random = ep_random_stream(0, 0);
    for (int64_t i = 0; i < count; i++) {
        int64_t other = ep_random_below(&random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return (ep_sample_list){order, count};
}

static int compare_samples(const void *left, const void *right) {
    const ep_related_pair *x = left, *y = right;
    if (x->a != y->a)
        return x->a < y->a ? -1 : 1;
    return (x->b > y->b) - (x->b < y->b);
}

/* A pair that both estimators found has its higher kinship first. */
static int compare_pairs(const void *left, const void *right) {
    const ep_related_pair *x = left, *y = right;
    int order = compare_samples(x, y);
    return order ? order : (x->kinship < y->kinship) - (x->kinship > y->kinship);
}

/* Turns numbers among the candidates into the dataset's. `sample` is room for those. */
static void report(ep_kinship *result, const ep_panel *panel, const ep_kinship_search *search,
                   const ep_pair_list *found, int64_t *sample) {
    memset(result->unlisted, EP_UNRELATED, result->samples);
    for (int64_t i = 0, candidate = 0; i < result->samples; i++)
        if (panel->selection.standing[i] == EP_MEMBER) {
            result->called[i] = search->called[candidate];
            result->unlisted[i] = found->unlisted[candidate];
            sample[candidate++] = i;
        }
    result->pairs = found->pairs;
    qsort(found->pairs, found->count, sizeof *found->pairs, compare_pairs);
    for (int64_t i = 0; i < found->count; i++) {
        ep_related_pair pair = found->pairs[i], *next = result->pairs + result->count;
        pair.a = sample[pair.a];
        pair.b = sample[pair.b];
        if (result->count == 0 || next[-1].a != pair.a || next[-1].b != pair.b)
            result->pairs[result->count++] = pair;
    }
}

/* Collective. `outside` is as in ep_kinship_search. */
static int find_pairs(ep_kinship *result, const ep_panel *candidates, const uint8_t *outside,
                      double limit, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_sample_lines_free) ep_sample_lines lines = {0};
    const ep_comm *comm = &candidates->grid->all;
    int64_t count = candidates->member_count;
    *result = (ep_kinship){.candidates = count,
                           .markers = compared_markers(candidates->marker_count),
                           .samples = candidates->dataset->sample_count};
    result->called = ep_alloc(&result->pool, result->samples, sizeof *result->called);
    result->unlisted = ep_alloc(&result->pool, result->samples, sizeof *result->unlisted);
    int64_t *order = ep_alloc(&scratch, count, sizeof *order);
    int64_t *called = ep_alloc(&scratch, count, sizeof *called);
    int64_t *heterozygous = ep_alloc(&scratch, count, sizeof *heterozygous);
    ep_pair_list found = {.unlisted = ep_alloc(&scratch, count, 1), .pool = &result->pool};
    if (ep_comm_check(comm, &scratch, err) || ep_comm_check(comm, &result->pool, err))
        return 1;
    memset(found.unlisted, EP_UNRELATED, count);

    /* A normal variate passes this z in about one cohort in a hundred. */
    ep_kinship_search search = {.lines = &lines,
                                .everyone = shuffled(count, order),
                                .called = called,
                                .heterozygous = heterozygous,
                                .outside = outside,
                                .markers = result->markers,
                                .limit = limit,
                                .z = sqrt(2 * log(10 * fmax(pairs_of(count), 100)))};
    if (copy_lines(candidates, &search, err))
        return 1;
    ep_sample_lines_count(&lines, called, heterozygous);
    if (ep_kinship_king(&search, &found, err) || ep_kinship_inbred(&search, &found, err))
        return 1;
    report(result, candidates, &search, &found, order);
    return 0;
}

int ep_kinship_find(ep_kinship *result, const ep_panel *candidates, double limit, ep_error *err) {
    return find_pairs(result, candidates, NULL, limit, err);
}

/* Placed for the design of the study, and not for a fault of its calls. */
static bool is_outsider(ep_standing standing) {
    return standing == EP_NOT_REFERENCE || standing == EP_SMALL_GROUP || standing == EP_WEIGHTLESS;
}

static bool was_listed(const ep_kinship *kinship, int64_t count, const ep_related_pair *pair) {
    return count > 0 && bsearch(pair, kinship->pairs, count, sizeof *pair, compare_samples);
}

int ep_kinship_add_outsiders(ep_kinship *result, const ep_panel *members, double limit,
                             ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    EP_CLEANUP(ep_selection_free) ep_selection both = {0};
    EP_CLEANUP(ep_panel_free) ep_panel compared = {0};
    EP_CLEANUP(ep_kinship_free) ep_kinship across = {0};
    const uint8_t *standing = members->selection.standing;
    uint8_t *outside = ep_alloc(&scratch, result->samples, sizeof *outside);
    if (ep_comm_check(&members->grid->all, &scratch, err) ||
        ep_selection_copy(&both, &members->selection, err))
        return 1;
    for (int64_t i = 0, count = 0; i < result->samples; i++)
        if (standing[i] == EP_MEMBER || is_outsider(standing[i])) {
            outside[count++] = standing[i] != EP_MEMBER;
            both.standing[i] = EP_MEMBER;
        }
    ep_selection_count(&both);
    if (both.member_count == members->member_count)
        return 0;
    if (ep_panel_thin(&compared, members, &both, INT64_MAX, INT64_MAX, err) ||
        find_pairs(&across, &compared, outside, limit, err))
        return 1;
    int64_t listed = result->count;
    result->pairs =
        ep_grow(&result->pool, result->pairs, listed + across.count, sizeof *result->pairs);
    if (ep_comm_check(&members->grid->all, &result->pool, err))
        return 1;
    for (const ep_related_pair *pair = across.pairs; pair < across.pairs + across.count; pair++)
        if ((standing[pair->a] == EP_MEMBER) != (standing[pair->b] == EP_MEMBER) &&
            !was_listed(result, listed, pair))
            result->pairs[result->count++] = *pair;
    qsort(result->pairs, result->count, sizeof *result->pairs, compare_samples);
    return 0;
}

void ep_kinship_free(ep_kinship *result) {
    ep_pool_free(&result->pool);
    *result = (ep_kinship){0};
}

double ep_kinship_bytes(ep_kinship_shape shape) {
    /* Every rank has some numbers for each sample, and a list of relatives for each that it holds.
     */
    const double each_sample = 150, each_held = 16 * (EP_LISTED_RELATIVES + 1);
    int64_t rows = ep_ceil_div(shape.samples, shape.grid_rows);
    int64_t markers = compared_markers(shape.markers);
    double counts =
        (double)(ep_ceil_div(shape.markers, shape.grid_columns) * sizeof(ep_genotype_counts));
    double lines = ep_sample_lines_bytes(shape.samples, rows, shape.grid_columns, markers);
    return fmax(counts, lines + each_held * (double)rows / shape.grid_columns) +
           each_sample * (double)shape.samples + 3 * sizeof(double) * (double)markers;
}

double ep_kinship_seconds(ep_kinship_shape shape) {
    /* For one core with AVX-512: pairs times markers, and calls that are counted and copied. */
    const double screened_per_second = 4.5e11, read_per_second = 7e9;
    double screen =
        pairs_of(shape.samples) * (double)screened_markers(shape.samples, shape.markers);
    double calls = (double)shape.samples * (double)shape.markers;
    return (screen / screened_per_second + calls / read_per_second) /
           ((double)shape.grid_rows * shape.grid_columns * shape.threads);
}
