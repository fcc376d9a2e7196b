#include "analysis/sensitivity/partition.h"

#include "analysis/sensitivity/group_means.h"
#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>

/* The squared length of a mean whose parts, one for each pattern, start at that column. */
static double squared_length(const ep_row_terms *terms, ep_dense sums, int64_t column) {
    double squared = 0;
    for (int64_t j = 0; j < sums.rows; j++) {
        const double *part = ep_dense_row(sums, j) + column;
        for (int64_t p = 0; p < ep_pattern_count(terms); p++)
            for (int64_t q = 0; q < ep_pattern_count(terms); q++)
                squared +=
                    part[p] * part[q] * (terms->pattern ? ep_dense_row(terms->patterns, p)[q] : 1);
    }
    return squared;
}

enum { TOTAL, BETWEEN, CENTRE, PARTS };

/* Collective. Adds the squared lengths of the groups' means, each times its share, and that of the
 * overall mean, which only patterns can leave off the centre. */
static int add_means(const ep_mixture *mixture, const double *share, int64_t groups, double *parts,
                     ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    const ep_row_terms *terms = &mixture->covariance.terms;
    ep_means means = ep_means_new(mixture, groups, terms->pattern != NULL, &scratch);
    int64_t count = groups + means.overall.columns, patterns = ep_pattern_count(terms);
    ep_dense room = ep_dense_new(&scratch, panel->columns, ep_means_at_once(&means) * patterns);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++) {
        int64_t row = panel->row[i];
        double weight = mixture->weight[i];
        means.share[row] = weight > 0 ? weight / share[panel->dataset->group[panel->sample[i]]] : 0;
        ep_dense_row(means.stretch, row)[ep_row_pattern(terms, i)] = ep_row_factor(terms, i);
        if (terms->pattern)
            means.overall.at[row] = weight;
    }
    double mine[PARTS] = {0};
    for (int64_t first = 0; first < count; first += ep_means_at_once(&means)) {
        int64_t width = ep_min(ep_means_at_once(&means), count - first);
        ep_dense sums = ep_dense_of(room.at, room.rows, width * patterns);
        if (ep_means_form(mixture, &means, first, sums, err))
            return 1;
        for (int64_t m = 0, g = first; m < width; m++, g++)
            mine[g < groups ? BETWEEN : CENTRE] +=
                (g < groups ? share[g] : 1) * squared_length(terms, sums, m * patterns);
    }
    ep_comm_sum(&panel->grid->row, mine, PARTS);
    for (int part = 0; part < PARTS; part++)
        parts[part] += mine[part];
    return 0;
}

/* Collective. K stretches a member's product with itself as it does that with any other, though it
 * shares all of its calls with itself. This takes the excess off. */
static void add_members(const ep_mixture *mixture, const double *share, double *parts) {
    const ep_panel *panel = mixture->panel;
    const double *rate = mixture->scaling->pairwise.rate;
    for (int64_t i = 0; i < panel->rows; i++) {
        double weight = mixture->weight[i], squared = mixture->squared[i];
        if (weight == 0)
            continue;
        double whole =
            rate ? squared / ep_row_stretch(&mixture->covariance.terms, i) / rate[panel->sample[i]]
                 : squared;
        parts[TOTAL] += weight * whole;
        parts[CENTRE] -= weight * weight * (squared - whole);
        parts[BETWEEN] -=
            weight * weight * (squared - whole) / share[panel->dataset->group[panel->sample[i]]];
    }
    ep_comm_sum(&panel->grid->column, parts, PARTS);
}

int ep_partition_variance(const ep_mixture *mixture, ep_partition *partition, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    int64_t groups = panel->dataset->group_count +
                     (panel->selection.group_members[panel->dataset->group_count] > 0);
    double *share = ep_alloc(&scratch, groups, sizeof *share), parts[PARTS] = {0};
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        share[panel->dataset->group[panel->sample[i]]] += mixture->weight[i];
    ep_comm_sum(&panel->grid->column, share, groups);
    add_members(mixture, share, parts);
    if (add_means(mixture, share, groups, parts, err))
        return 1;
    double total = parts[TOTAL] - parts[CENTRE];
    double between = fmax(0, fmin(parts[BETWEEN] - parts[CENTRE], total));
    *partition = (ep_partition){total, total - between, between};
    return 0;
}
