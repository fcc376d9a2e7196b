/* r-squared is taken over the members that have both calls. One distance per pair, with missing
 * calls as the common homozygote, bounds it and clears nearly all pairs. Only those left in doubt
 * are counted in full. All counts are integers, so no decision depends on the grid. */
#include "analysis/clean/ld_window.h"

#include "analysis/clean/limits.h"
#include "base/sizes.h"

#include <string.h>

/* The bound must clear the limit by this factor, which covers its own rounding. */
static const double SAFETY = 0.999;
enum { THREADED_FROM_BLOCKS = 1 << 14, THREADED_FROM_LINES = 1 << 9 };

/* A marker's sums over all members, in copies of its rarer allele. */
typedef struct ep_tally {
    int64_t step, sum, squares, twos, missing;
} tally;

typedef struct ep_doubt {
    int32_t line, newcomer; /* from the round's first line, and from the batch's */
} doubt;

/* The batch's tallies, side by side for vector arithmetic. */
typedef struct {
    double sum[EP_LINE_BATCH], squares[EP_LINE_BATCH], twos[EP_LINE_BATCH], missing[EP_LINE_BATCH];
} tallies;

/* The batch lies in the lines from window->end on, and meets lines [first, end) in one round. */
typedef struct {
    ep_ld_window *window;
    const ep_candidate *batch;
    tallies side;
    uint32_t alive; /* a bit for each of the batch that is not yet dropped */
    int64_t first, end;
} meeting;

void ep_ld_window_free(ep_ld_window *window) {
    ep_pool_free(&window->pool);
}

static void move_lines(ep_ld_window *to, int64_t place, const ep_ld_window *from, int64_t first,
                       int64_t count) {
    if (count == 0)
        return;
    memmove(ep_line(to->lines, place), ep_line(from->lines, first),
            count * ep_line_words(to->lines) * sizeof(uint64_t));
    memmove(to->tally + place, from->tally + first, count * sizeof *to->tally);
}

static int grow(ep_ld_window *window, int64_t room, ep_error *err) {
    int64_t pairs = room * EP_LINE_BATCH;
    int64_t per_line =
        window->fetch->widest * EP_LINE_PLANES * EP_BLOCK_BITS / 8 +
        EP_LINE_BATCH * (int64_t)(sizeof(uint32_t) + sizeof(doubt) + sizeof(ep_hidden_calls));
    int64_t bytes = (window->room + room) * per_line; /* the old lines are still there */
    if (bytes > window->memory)
        return ep_fail(err,
                       "--prune: a window holds %s unlinked markers, which need %s on a rank that "
                       "has %s to spare. Narrow --prune-window, or use more memory or ranks",
                       ep_count_text(window->end - window->first).text,
                       ep_bytes_text((double)bytes).text,
                       ep_bytes_text((double)window->memory).text);
    EP_CLEANUP(ep_ld_window_free) ep_ld_window old = *window;
    ep_pool *pool = &window->pool;
    *pool = (ep_pool){0};
    window->room = room;
    window->lines.blocks = window->fetch->blocks;
    window->lines.words = ep_alloc(pool, room * ep_line_words(window->lines), sizeof(uint64_t));
    window->tally = ep_alloc(pool, room, sizeof *window->tally);
    window->doubted = ep_alloc(pool, room, sizeof *window->doubted);
    window->distances = ep_alloc(pool, pairs, sizeof *window->distances);
    window->doubts = ep_alloc(pool, pairs, sizeof *window->doubts);
    window->overlaps = ep_alloc(pool, pairs, sizeof *window->overlaps);
    if (ep_comm_check(&window->panel->grid->all, pool, err))
        return 1;
    move_lines(window, 0, &old, old.first, old.end - old.first);
    return 0;
}

/* Forgets the markers before `reach`, and leaves room for a batch after the rest. */
static int slide(ep_ld_window *window, int64_t reach, ep_error *err) {
    while (window->first < window->end && window->tally[window->first].step < reach)
        window->first++;
    if (window->end + EP_LINE_BATCH <= window->room)
        return 0;
    int64_t held = window->end - window->first;
    if (held + held / 4 + EP_LINE_BATCH <= window->room)
        move_lines(window, 0, window, window->first, held);
    else if (grow(window, held + held / 2 + 2L * EP_LINE_BATCH, err))
        return 1;
    window->first = 0;
    window->end = held;
    return 0;
}

static void enter(meeting *self, int64_t b, const uint64_t *planes) {
    ep_ld_window *window = self->window;
    ep_genotype_counts count = self->batch[b].count;
    int64_t ones = count.one, twos = ep_min(count.zero, count.two);
    tally sums = {self->batch[b].step, ones + 2 * twos, ones + 4 * twos, twos, count.missing};
    window->tally[window->end + b] = sums;
    self->side.sum[b] = (double)sums.sum;
    self->side.squares[b] = (double)sums.squares;
    self->side.twos[b] = (double)sums.twos;
    self->side.missing[b] = (double)sums.missing;
    self->alive |= (uint32_t)1 << b;
    ep_planes_fill(window->lines, window->end + b, planes,
                   planes + window->lines.blocks * EP_BLOCK_WORDS, twos == count.zero);
}

static inline double least(double a, double b) {
    return a < b ? a : b;
}

static inline double greatest(double a, double b) {
    return a > b ? a : b;
}

/* A bit for each of the batch that may exceed the limit with this marker. Each side's sums are
 * lowered by the most that the other's missing calls could hide, which bounds the covariance from
 * both sides and the variances from below. */
static uint32_t screen(const tally *marker, const tallies *batch, const uint32_t *distances,
                       double members, double limit) {
    double sum = (double)marker->sum, squares = (double)marker->squares;
    double twos = (double)marker->twos, missing = (double)marker->missing, each = 1 / members;
    double slack[EP_LINE_BATCH];
#pragma omp simd
    for (int b = 0; b < EP_LINE_BATCH; b++) {
        double their_sum = batch->sum[b], their_missing = batch->missing[b];
        double fewest = greatest(0, members - missing - their_missing);
        double product = (squares + batch->squares[b] - (int32_t)distances[b]) / 2;
        double low = fewest * product - sum * their_sum;
        double high = fewest * (product - greatest(0, sum - 2 * their_missing) *
                                              greatest(0, their_sum - 2 * missing) * each);
        double mine =
            fewest * (squares - their_missing - 3 * least(their_missing, twos)) - sum * sum;
        double theirs =
            fewest * (batch->squares[b] - missing - 3 * least(missing, batch->twos[b])) -
            their_sum * their_sum;
        slack[b] = limit * greatest(0, mine) * theirs - greatest(low * low, high * high);
    }
    uint32_t doubted = 0;
    for (int b = 0; b < EP_LINE_BATCH; b++)
        doubted |= (uint32_t)(slack[b] <= 0) << b;
    return doubted;
}

static bool is_alive(const meeting *self, int64_t line) {
    return line < self->window->end || self->alive >> (line - self->window->end) & 1;
}

/* Lists the pairs within reach that the bound does not clear, by their earlier marker. */
static int64_t list_doubts(const meeting *self) {
    ep_ld_window *window = self->window;
    const ep_panel *panel = window->panel;
    const tally *line = window->tally + self->first;
    int64_t count = self->end - self->first, doubts = 0;
#pragma omp parallel for schedule(static) if (count >= THREADED_FROM_LINES)
    for (int64_t a = 0; a < count; a++)
        window->doubted[a] = screen(line + a, &self->side, window->distances + a * EP_LINE_BATCH,
                                    (double)panel->member_count, SAFETY * window->limit.value);
    for (int64_t a = 0; a < count; a++) {
        uint32_t bits = is_alive(self, self->first + a) ? window->doubted[a] & self->alive : 0;
        for (; bits; bits &= bits - 1) {
            int b = __builtin_ctz(bits);
            if (line[a].step < self->batch[b].step && line[a].step >= self->batch[b].reach)
                window->doubts[doubts++] = (doubt){ep_int(a), b};
        }
    }
    return doubts;
}

static bool has_missing(const meeting *self, doubt pair) {
    return self->window->tally[self->first + pair.line].missing > 0 ||
           self->window->tally[self->window->end + pair.newcomer].missing > 0;
}

static void count_overlaps(const meeting *self, int64_t doubts) {
    ep_ld_window *window = self->window;
    const ep_panel *panel = window->panel;
#pragma omp parallel for schedule(static) if (doubts * window->lines.blocks >= THREADED_FROM_BLOCKS)
    for (int64_t i = 0; i < doubts; i++) {
        doubt pair = window->doubts[i];
        window->overlaps[i] =
            has_missing(self, pair)
                ? ep_planes_hidden(&panel->matrix->kernel, window->lines, self->first + pair.line,
                                   window->end + pair.newcomer)
                : (ep_hidden_calls){0};
    }
    ep_comm_reduce(&panel->grid->all, window->overlaps, doubts * EP_HIDDEN_COUNTS, EP_UINT32,
                   EP_SUM);
}

static bool is_linked(const meeting *self, doubt pair, const ep_hidden_calls *hidden) {
    const ep_ld_window *window = self->window;
    const tally *both[2] = {window->tally + self->first + pair.line,
                            window->tally + window->end + pair.newcomer};
    int64_t shared_missing = has_missing(self, pair) ? hidden->missing - window->fetch->padding : 0;
    int64_t called =
        window->panel->member_count - both[0]->missing - both[1]->missing + shared_missing;
    int64_t distance = window->distances[(int64_t)pair.line * EP_LINE_BATCH + pair.newcomer];
    int64_t product = (both[0]->squares + both[1]->squares - distance) / 2, sum[2];
    double variances = 1;
    for (int i = 0; i < 2; i++) {
        int64_t squares = both[i]->squares - hidden->ones[i] - 4 * (int64_t)hidden->twos[i];
        sum[i] = both[i]->sum - hidden->ones[i] - 2 * (int64_t)hidden->twos[i];
        variances *= (double)(called * squares - sum[i] * sum[i]);
    }
    double covariance = (double)(called * product - sum[0] * sum[1]);
    return variances > 0 && ep_limit_exceeded(window->limit, covariance * covariance / variances);
}

/* Collective. */
static void meet(meeting *self, int64_t first, int64_t end) {
    ep_ld_window *window = self->window;
    self->first = first;
    self->end = end;
    ep_planes_distances(&window->panel->matrix->kernel, window->lines, first, end, window->end,
                        window->distances);
    ep_comm_reduce(&window->panel->grid->all, window->distances, (end - first) * EP_LINE_BATCH,
                   EP_UINT32, EP_SUM);
    int64_t doubts = list_doubts(self);
    count_overlaps(self, doubts);
    /* In this order a marker's own fate is settled before it can drop another. */
    for (int64_t i = 0; i < doubts; i++) {
        doubt pair = window->doubts[i];
        if (is_alive(self, first + pair.line) && is_alive(self, window->end + pair.newcomer) &&
            is_linked(self, pair, window->overlaps + i))
            self->alive &= ~((uint32_t)1 << pair.newcomer);
    }
}

/* Lines of the batch that meet it in one round. With fewer, less is counted for markers about to be
 * dropped; with more, threads have work to share and ranks wait for each other less often. */
static int64_t lines_per_round(const ep_panel *panel) {
    return panel->grid->all.size > 1 ? EP_LINE_BATCH : panel->dataset->resources.threads;
}

int ep_ld_window_admit(ep_ld_window *window, const ep_candidate *batch,
                       const uint64_t *const *planes, int64_t count, bool *kept, ep_error *err) {
    if (slide(window, batch->reach, err))
        return 1;
    int64_t start = window->end, stride = lines_per_round(window->panel);
    meeting self = {.window = window, .batch = batch};
    for (int64_t b = 0; b < count; b++)
        enter(&self, b, planes[b]);
    meet(&self, window->first, start);
    for (int64_t line = start; line < start + count; line++)
        if (is_alive(&self, line)) {
            meet(&self, line, ep_min(line + stride, start + count));
            line += stride - 1;
        }
    for (int64_t b = 0; b < count; b++) {
        kept[b] = self.alive >> b & 1;
        if (kept[b] && window->end < start + b)
            move_lines(window, window->end, window, start + b, 1);
        window->end += kept[b];
    }
    return 0;
}
