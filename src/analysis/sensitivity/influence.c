#include "analysis/sensitivity/influence.h"

#include "base/sizes.h"

enum { SHARE, TURN, FIGURES };
/* Members with the same calls differ by rounding. Within this share, the first of them leads. */
static const double TIE = 1e-7;

/* For one axis a of one view. */
typedef struct {
    const ep_panel *panel;
    const ep_span *span;
    int64_t a, reach;
    bool keeps_shares; /* the rest of a group takes over the weight of a member who leaves */
    ep_dense sums;     /* per group: of t_a t_b for each b, then of t_a^2 times the rest */
} removal;

static void sum_groups(const removal *self) {
    const ep_panel *panel = self->panel;
    for (int64_t i = 0; i < panel->rows; i++) {
        if (self->span->weight[i] == 0)
            continue;
        const double *t = ep_dense_row(self->span->position, i);
        double *sums = ep_dense_row(self->sums, panel->dataset->group[panel->sample[i]]);
        for (int64_t b = 0; b < self->reach; b++)
            sums[b] += t[self->a] * t[b];
        sums[self->reach] += pow(t[self->a], 2) * ep_span_rest(self->span, i, self->reach);
    }
    ep_comm_sum(&panel->grid->column, self->sums.at, self->sums.rows * self->sums.columns);
}

/* Without a member of weight w at t, the covariance loses w t t', and regains w times the mean of
 * that over the others of its group, if they take over. To first order a change turns axis a
 * towards axis b by its entry (a, b) over the gap between them. The part of each member that lies
 * beyond the span counts as one more axis, with an eigenvalue of zero. */
static double turn_without(const removal *self, int64_t row) {
    const ep_span *span = self->span;
    int64_t a = self->a, group = self->panel->dataset->group[self->panel->sample[row]];
    const double *t = ep_dense_row(span->position, row), *sums = ep_dense_row(self->sums, group);
    double others = (double)span->weights->group_count[group] - 1;
    double taken = self->keeps_shares && others > 0 ? 1 / others : 0;
    double value = span->values[a], own = t[a] * t[a] * ep_span_rest(span, row, self->reach);
    double squared = (own + taken * taken * fmax(0, sums[self->reach] - own)) / (value * value);
    for (int64_t b = 0; b < self->reach; b++) {
        double change = t[a] * t[b] - taken * (sums[b] - t[a] * t[b]);
        if (b != a)
            squared += pow(change / fmax(fabs(value - span->values[b]), TIE * value), 2);
    }
    double weight = span->weight[row];
    return atan((taken > 0 ? weight : weight / (1 - weight)) * sqrt(squared)) * 180 / M_PI;
}

static void keep_largest(const ep_panel *panel, const ep_weights *weights, ep_dense figures,
                         ep_influence *top) {
    for (int64_t i = 0, member = 0; i < panel->dataset->sample_count; i++) {
        if (panel->selection.standing[i] != EP_MEMBER)
            continue;
        const double *figure = ep_dense_row(figures, member++);
        if (weights->of_sample[i] == 0)
            continue;
        ep_influence next = {i, figure[SHARE], figure[TURN]};
        int place = EP_INFLUENTIAL;
        for (; place > 0 &&
               (top[place - 1].sample < 0 || next.turn > top[place - 1].turn * (1 + TIE) + TIE);
             place--)
            if (place < EP_INFLUENTIAL)
                top[place] = top[place - 1];
        if (place < EP_INFLUENTIAL)
            top[place] = next;
    }
}

/* Members turn an axis independently, so their squared turns add up to what chance does. Names the
 * fewest groups that hold most of that. */
static int name_small_groups(const ep_panel *panel, ep_dense figures, ep_stability *axis,
                             ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_dataset *dataset = panel->dataset;
    double *held = ep_alloc(&scratch, dataset->group_count + 1, sizeof *held), total = 0, named = 0;
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0, member = 0; i < dataset->sample_count; i++)
        if (panel->selection.standing[i] == EP_MEMBER) {
            double squared = pow(ep_dense_row(figures, member++)[TURN], 2);
            held[dataset->group[i]] += squared;
            total += squared;
        }
    while (axis->small_group_count < EP_SMALL_GROUPS &&
           named < ep_threshold.small_groups_share * total) {
        int64_t most = 0;
        for (int64_t g = 1; g <= dataset->group_count; g++)
            most = held[g] > held[most] * (1 + TIE) ? g : most;
        if (most < dataset->group_count)
            axis->small_group[axis->small_group_count++] = most;
        named += held[most];
        held[most] = 0;
    }
    return 0;
}

static void keep_scarce_groups(const ep_panel *panel, const ep_weights *target,
                               ep_stability *axis) {
    int64_t kept = 0;
    for (int64_t i = 0; i < axis->small_group_count; i++) {
        int64_t group = axis->small_group[i];
        if ((double)target->group_count[group] * (1 + TIE) <
            target->group_share[group] * (double)panel->member_count)
            axis->small_group[kept++] = group;
    }
    axis->scarce = kept > 0;
    axis->small_group_count = axis->scarce ? kept : axis->small_group_count;
}

static int rank_members(ep_sensitivity *result, const ep_spans *spans, int view, int64_t a,
                        ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = spans->panel;
    const ep_span *span = &spans->view[view];
    int64_t reach = ep_spans_tier(spans, a, a + 1).reach[view];
    bool keeps_shares = ep_target_is_by_group(span->weights->target.rule);
    removal self = {
        panel, span,         a,
        reach, keeps_shares, ep_dense_new(&scratch, panel->dataset->group_count + 1, reach + 1)};
    ep_dense mine = ep_dense_new(&scratch, panel->rows, FIGURES), whole;
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    sum_groups(&self);
    for (int64_t i = 0; i < panel->rows; i++) {
        double position = ep_dense_row(span->position, i)[a];
        ep_dense_row(mine, i)[SHARE] = span->weight[i] * position * position / span->values[a];
        ep_dense_row(mine, i)[TURN] = turn_without(&self, i);
    }
    if (ep_panel_gather_members(panel, mine, &scratch, &whole, err))
        return 1;
    bool root = ep_grid_is_root(panel->grid);
    if (root)
        keep_largest(panel, span->weights, whole, result->influence[view] + a * EP_INFLUENTIAL);
    bool unclear = root && view == EP_VIEW_TARGET && result->axis[a].verdict == EP_VERDICT_UNCLEAR;
    if (ep_comm_agree(&panel->grid->all,
                      unclear && name_small_groups(panel, whole, &result->axis[a], err), err))
        return 1;
    if (unclear)
        keep_scarce_groups(panel, span->weights, &result->axis[a]);
    return 0;
}

int ep_influence_find(ep_sensitivity *result, const ep_spans *spans, ep_error *err) {
    for (int view = 0; view < EP_VIEWS; view++) {
        int64_t count = result->axes * EP_INFLUENTIAL;
        ep_influence *top = result->influence[view] = ep_alloc(&result->pool, count, sizeof *top);
        if (ep_comm_check(&spans->panel->grid->all, &result->pool, err))
            return 1;
        for (int64_t i = 0; i < count; i++)
            top[i] = (ep_influence){-1, NAN, NAN};
        for (int64_t a = 0; a < ep_min(result->axes, spans->view[view].count); a++)
            if (rank_members(result, spans, view, a, err))
                return 1;
    }
    return 0;
}
