#include "analysis/sensitivity/landmarks.h"

#include "analysis/fit/patterns.h"
#include "analysis/map/relatives.h"
#include "analysis/sensitivity/spans.h"
#include "base/dense.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

static bool stands_for_group(const ep_panel *panel, int64_t sample) {
    ep_standing standing = panel->selection.standing[sample];
    int32_t group = panel->dataset->group[sample];
    return group < panel->dataset->group_count &&
           (panel->selection.group_members[group] > 0 ? standing == EP_MEMBER
                                                      : standing != EP_FAILED_MIND);
}

/* Collective. A sample counts in its group's mean by its calls. Unless K makes up for them, missing
 * calls are zeros, and the shares then sum to more than 1. */
static int share_groups(ep_landmarks *self, const ep_kinship *kinship, ep_error *err) {
    const ep_panel *panel = self->panel;
    const ep_dataset *dataset = panel->dataset;
    const double *pairwise = self->baseline->mixture.scaling->pairwise.rate;
    if (ep_panel_call_rates(panel, self->rate, err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (stands_for_group(panel, i)) {
            self->rates[dataset->group[i]] += self->rate[i];
            if (panel->selection.standing[i] == EP_RELATIVE)
                self->kinship = kinship;
        }
    for (int64_t row = 0; row < panel->matrix->rows; row++) {
        int64_t sample = panel->matrix->sample[row];
        if (stands_for_group(panel, sample) && self->rate[sample] > 0)
            self->means.share[row] =
                (pairwise ? self->rate[sample] : 1) / self->rates[dataset->group[sample]];
    }
    return 0;
}

/* Collective. Sets what each row shares with the members of each pattern, in calls. */
static int count_shared_calls(const ep_mixture *sampled, ep_dense shared, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = sampled->panel;
    const ep_values *called = ep_called_values(panel, &scratch);
    ep_view members = ep_panel_view(panel, called), everyone = ep_view_all(panel->matrix, called);
    ep_dense belongs = ep_dense_new(&scratch, panel->rows, shared.columns);
    ep_dense calls = ep_dense_new(&scratch, panel->columns, shared.columns);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        ep_dense_row(belongs, i)[sampled->covariance.terms.pattern[i]] = 1;
    return ep_view_to_markers(&members, EP_DOUBLE, belongs, calls, err) ||
           ep_view_to_samples(&everyone, EP_DOUBLE, calls, shared, err);
}

/* Collective. A placed sample has no pattern, so the calls that it shares with each are counted. */
static int stretch_rows(const ep_landmarks *self, ep_error *err) {
    const ep_panel *panel = self->panel;
    const ep_mixture *sampled = &self->baseline->mixture;
    const ep_pairwise *pairwise = &sampled->scaling->pairwise;
    ep_dense stretch = self->means.stretch;
    double by_chance[EP_MOST_PATTERNS] = {0};
    if (pairwise->pattern && count_shared_calls(sampled, stretch, err))
        return 1;
    for (int64_t i = 0; pairwise->pattern && i < panel->dataset->sample_count; i++)
        if (panel->selection.standing[i] == EP_MEMBER)
            by_chance[pairwise->pattern[i]] += pairwise->rate[i] * (double)panel->marker_count;
    for (int64_t row = 0; row < stretch.rows; row++)
        for (int64_t p = 0, i = panel->matrix->sample[row]; p < stretch.columns; p++) {
            double *entry = &ep_dense_row(stretch, row)[p];
            if (!pairwise->pattern)
                *entry = pairwise->factor ? pairwise->factor[i] : 1;
            else if (panel->selection.standing[i] == EP_MEMBER)
                *entry = pairwise->factor[i] * pairwise->weight[pairwise->pattern[i]][p];
            else
                *entry = *entry > 0.5 ? by_chance[p] / *entry : 0;
        }
    return 0;
}

/* Collective. */
static int multiply_means(const ep_landmarks *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->panel;
    const ep_mixture *sampled = &self->baseline->mixture;
    const ep_row_terms *terms = &sampled->covariance.terms;
    int64_t most = ep_means_at_once(&self->means), patterns = ep_pattern_count(terms);
    ep_dense means = ep_dense_new(&scratch, panel->columns, most * patterns);
    ep_dense products = ep_dense_new(&scratch, panel->rows, most * patterns);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t first = 0; first < self->products.columns; first += most) {
        int64_t width = ep_min(most, self->products.columns - first);
        means = ep_dense_of(means.at, means.rows, width * patterns);
        products = ep_dense_of(products.at, products.rows, width * patterns);
        if (ep_means_form(sampled, &self->means, first, means, err) ||
            ep_view_to_samples(&sampled->covariance.view, EP_SINGLE, means, products, err))
            return 1;
        for (int64_t i = 0; i < panel->rows; i++)
            for (int64_t m = 0; m < width; m++)
                ep_dense_row(self->products, i)[first + m] =
                    ep_row_factor(terms, i) *
                    ep_dense_row(products, i)[m * patterns + ep_row_pattern(terms, i)];
    }
    return 0;
}

int ep_landmarks_find(ep_landmarks *self, const ep_baseline *baseline, const ep_kinship *kinship,
                      const ep_fit *fits, ep_error *err) {
    const ep_panel *panel = baseline->mixture.panel;
    int64_t groups = panel->dataset->group_count;
    bool tabled = groups <= EP_MOST_TABLED;
    *self = (ep_landmarks){.panel = panel, .baseline = baseline};
    self->means = ep_means_new(&baseline->mixture, groups, EP_VIEWS, &self->pool);
    self->products = ep_dense_new(&self->pool, panel->rows, tabled ? groups + EP_VIEWS : 0);
    self->rate = ep_alloc(&self->pool, panel->dataset->sample_count, sizeof *self->rate);
    self->rates = ep_alloc(&self->pool, groups, sizeof *self->rates);
    if (ep_comm_check(&panel->grid->all, &self->pool, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int view = 0; view < EP_VIEWS; view++)
            ep_dense_row(self->means.overall, panel->row[i])[view] = fits[view].weight[i];
    return share_groups(self, kinship, err) || stretch_rows(self, err) ||
           (tabled && multiply_means(self, err));
}

void ep_landmarks_free(ep_landmarks *self) {
    ep_pool_free(&self->pool);
}

/* Collective. Without the table, everyone is scored on the axes, and the scores are averaged. The
 * sums are this process row's part. */
static int average_scores(const ep_landmarks *self, ep_dense mix, ep_dense sums, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->panel;
    const ep_covariance *sampled = &self->baseline->mixture.covariance;
    const ep_means *means = &self->means;
    ep_view everyone = ep_view_all(panel->matrix, sampled->view.values);
    int64_t axes = mix.columns, width = axes * means->stretch.columns;
    ep_dense apart = ep_dense_new(&scratch, panel->rows, width);
    ep_dense loadings = ep_dense_new(&scratch, panel->columns, width);
    ep_dense scores = ep_dense_new(&scratch, everyone.row_count, width);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < axes; a++)
            ep_dense_row(apart, i)[ep_row_pattern(&sampled->terms, i) * axes + a] =
                ep_row_factor(&sampled->terms, i) * ep_dense_row(mix, i)[a];
    if (ep_view_to_markers(&sampled->view, EP_SINGLE, apart, loadings, err) ||
        ep_view_to_samples(&everyone, EP_SINGLE, loadings, scores, err))
        return 1;
    memset(sums.at, 0, sums.rows * sums.columns * sizeof *sums.at);
    for (int64_t row = 0; row < scores.rows; row++)
        for (int64_t c = 0; c < width; c++) {
            double score =
                ep_dense_row(means->stretch, row)[c / axes] * ep_dense_row(scores, row)[c];
            ep_dense_row(sums, panel->dataset->group[panel->matrix->sample[row]])[c % axes] +=
                means->share[row] * score;
            for (int view = 0; view < EP_VIEWS; view++)
                ep_dense_row(sums, means->groups + view)[c % axes] +=
                    ep_dense_row(means->overall, row)[view] * score;
        }
    return 0;
}

/* Collective. Takes out the part of the members' own noise that their placed relatives have. */
static int remove_shared_noise(const ep_landmarks *self, ep_dense mix, ep_dense scores,
                               ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->panel;
    ep_shared_noise shared;
    ep_dense own = ep_dense_new(&scratch, panel->rows, mix.columns);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < mix.columns; a++)
            ep_dense_row(own, i)[a] = ep_drawn_noise(self->baseline, i) * ep_dense_row(mix, i)[a];
    if (ep_shared_noise_find(&shared, panel, self->kinship, own, &scratch, err))
        return 1;
    for (int64_t i = 0; i < panel->dataset->sample_count; i++) {
        int32_t group = panel->dataset->group[i];
        for (int64_t a = 0; shared.place[i] >= 0 && stands_for_group(panel, i) && a < mix.columns;
             a++)
            ep_dense_row(scores, group)[a] -= self->rate[i] / self->rates[group] *
                                              ep_dense_row(shared.correction, shared.place[i])[a];
    }
    return 0;
}

int ep_landmarks_place(const ep_landmarks *self, ep_dense mix, ep_dense scores, ep_error *err) {
    const ep_panel *panel = self->panel;
    if (self->products.columns > 0)
        ep_dense_multiply(1, ep_dense_t(self->products), mix, 0, scores);
    else if (mix.columns > 0 && average_scores(self, mix, scores, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < mix.columns; a++)
            ep_dense_row(scores, panel->dataset->group[panel->sample[i]])[a] -=
                self->means.share[panel->row[i]] * self->baseline->own_noise[i] *
                ep_dense_row(mix, i)[a];
    ep_comm_sum(&panel->grid->column, scores.at, scores.rows * scores.columns);
    for (int64_t g = 0; g < panel->dataset->group_count; g++)
        for (int64_t a = 0; self->rates[g] == 0 && a < scores.columns; a++)
            ep_dense_row(scores, g)[a] = NAN;
    return self->kinship && remove_shared_noise(self, mix, scores, err);
}
