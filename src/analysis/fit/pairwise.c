/* Samples typed on one array, or sequenced in one way, lack the same markers. Call rates alone then
 * misjudge how many markers a pair shares, and the error would make an axis of the batch. */
#include "analysis/fit/patterns.h"
#include "analysis/thresholds.h"
#include "base/sizes.h"
#include "matrix/view.h"

#include <math.h>

static const double ERRORS = 3;

/* Sums over the members of each pattern, and over pairs of them. */
typedef struct {
    double shared[EP_MOST_PATTERNS][EP_MOST_PATTERNS]; /* markers, for each ordered pair */
    double rates[EP_MOST_PATTERNS], squares[EP_MOST_PATTERNS];
} overlaps;

/* Collective. Each marker's calls in each pattern give the pairs that share it. */
static int count_shared(overlaps *sums, const ep_scaling *scaling, const ep_panel *panel,
                        ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_pairwise *pairwise = &scaling->pairwise;
    int count = pairwise->patterns;
    ep_dense calls = ep_dense_new(&scratch, panel->columns, count);
    ep_dense belongs = ep_dense_new(&scratch, count > 1 ? panel->rows : 0, count);
    ep_view called = *panel->members;
    called.values = count > 1 ? ep_called_values(panel, &scratch) : NULL;
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < belongs.rows; i++)
        ep_dense_row(belongs, i)[pairwise->pattern[panel->sample[i]]] = 1;
    if (count > 1 && ep_view_to_markers(&called, EP_DOUBLE, belongs, calls, err))
        return 1;
    for (int64_t j = 0; j < panel->columns; j++) {
        const double *in = count > 1 ? ep_dense_row(calls, j) : &scaling->moments[j].called;
        for (int p = 0; p < count; p++)
            for (int q = 0; q < count; q++)
                sums->shared[p][q] += round(in[p]) * (round(in[q]) - (p == q));
    }
    ep_comm_sum(&panel->grid->row, *sums->shared, (int64_t)EP_MOST_PATTERNS * EP_MOST_PATTERNS);
    return 0;
}

/* Returns the number of members' pairs that cannot be compared. */
static double weigh_patterns(ep_pairwise *pairwise, const overlaps *sums, const double *size,
                             double markers) {
    double least = fmin(ep_threshold.least_shared_markers, markers / 4), apart = 0;
    for (int p = 0; p < pairwise->patterns; p++)
        for (int q = 0; q < pairwise->patterns; q++) {
            double pairs = size[p] * (size[q] - (p == q)), shared = sums->shared[p][q];
            double by_chance =
                markers * (sums->rates[p] * sums->rates[q] - (p == q) * sums->squares[p]);
            bool comparable = shared >= least * pairs;
            apart += comparable ? 0 : pairs / 2;
            pairwise->weight[p][q] = shared == 0            ? p == q
                                     : comparable || p == q ? by_chance / shared
                                                            : 0;
        }
    return apart;
}

static void note_apart(const ep_panel *panel, const ep_pairwise *pairwise, double apart) {
    double members = (double)panel->member_count;
    if (apart > 0)
        ep_log_note(panel->grid->log,
                    "%.0f%% of the pairs of members have too few called markers in common to be "
                    "compared, so %s",
                    100 * apart / (members * (members - 1) / 2),
                    pairwise->patterns > 1 ? "the map cannot show how far apart they are."
                                           : "the axes mean little: the data are nearly empty.");
}

/* Collective. */
static int compare_pairwise(ep_scaling *scaling, const ep_panel *panel, ep_error *err) {
    ep_pairwise *pairwise = &scaling->pairwise;
    int64_t samples = panel->dataset->sample_count;
    overlaps sums = {0};
    double size[EP_MOST_PATTERNS] = {0};
    if (ep_patterns_find(pairwise, panel, &scaling->pool, err) ||
        count_shared(&sums, scaling, panel, err))
        return 1;
    for (int64_t i = 0; i < samples; i++) {
        if (panel->selection.standing[i] != EP_MEMBER)
            continue;
        int p = pairwise->pattern ? pairwise->pattern[i] : 0;
        size[p]++;
        sums.rates[p] += pairwise->rate[i];
        sums.squares[p] += pairwise->rate[i] * pairwise->rate[i];
    }
    note_apart(panel, pairwise, weigh_patterns(pairwise, &sums, size, (double)panel->marker_count));
    double common = pairwise->pattern ? 1 : sqrt(pairwise->weight[0][0]);
    for (int64_t i = 0; i < samples; i++)
        pairwise->factor[i] = common / pairwise->rate[i];
    return 0;
}

/* Whether weights that follow the call rate would change some group's share by much, and by more
 * than a random set of as many members would show. `sums` is zeroed, with a place for each group.
 */
static bool rates_differ_by_group(const ep_panel *panel, const double *rate, double *sums) {
    const ep_dataset *dataset = panel->dataset;
    double mean = 0, squares = 0, members = (double)panel->member_count;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (panel->selection.standing[i] == EP_MEMBER) {
            sums[dataset->group[i]] += rate[i];
            mean += rate[i] / members;
            squares += rate[i] * rate[i] / members;
        }
    for (int64_t g = 0; g < dataset->group_count; g++) {
        double size = (double)panel->selection.group_members[g], even = mean * size;
        double error = sqrt(fmax(0, squares - mean * mean) * size * (1 - size / members));
        if (fabs(sums[g] - even) > fmax(ep_threshold.group_call_rate_gap * even, ERRORS * error))
            return true;
    }
    return false;
}

int ep_scaling_make_pairwise(ep_scaling *scaling, const ep_panel *panel, ep_error *err) {
    int64_t samples = panel->dataset->sample_count;
    double *rate = ep_alloc(&scaling->pool, samples, sizeof *rate);
    double *factor = ep_alloc(&scaling->pool, samples, sizeof *factor);
    double *sums = ep_alloc(&scaling->pool, panel->dataset->group_count + 1, sizeof *sums);
    if (ep_comm_check(&panel->grid->all, &scaling->pool, err) ||
        ep_panel_call_rates(panel, rate, err))
        return 1;
    bool complete = true;
    for (int64_t i = 0; i < samples; i++) {
        complete = complete && (rate[i] == 1 || panel->selection.standing[i] != EP_MEMBER);
        /* Whoever has no call counts as having one of the mean, and so weighs next to nothing. */
        rate[i] = fmax(rate[i], 1 / (double)panel->marker_count);
    }
    if (complete) {
        ep_release(&scaling->pool, rate);
        ep_release(&scaling->pool, factor);
        return 0;
    }
    scaling->pairwise = (ep_pairwise){.rate = rate, .factor = factor, .patterns = 1};
    scaling->pairwise.keeps_shares = rates_differ_by_group(panel, rate, sums);
    if (!panel->dataset->information)
        return compare_pairwise(scaling, panel, err);
    /* Likelihoods tell a sample's share of every marker, so any pair shares the product. */
    scaling->pairwise.weight[0][0] = 1;
    for (int64_t i = 0; i < samples; i++)
        factor[i] = 1 / rate[i];
    return 0;
}
