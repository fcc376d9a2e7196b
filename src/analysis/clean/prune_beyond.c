/* Two markers are linked if their dosages still correlate once the genome-wide axes are taken out.
 * That covariance is their plain one, from exact counts, less the product of their parts along the
 * axes.
 *
 * The genome is cut into pieces that threads and ranks prune apart. Each starts a window early, and
 * keeps nothing of that, so the cuts hardly show; they do not depend on the grid. */
#include "analysis/clean/prune.h"
#include "analysis/clean/windows.h"
#include "base/sizes.h"
#include "evenpca/thresholds.h"
#include "matrix/marker_lines.h"

#include <math.h>
#include <string.h>

enum { PIECE = 2048, MOST_LEAD = 256, ROOM = PIECE + MOST_LEAD + EP_LINE_BATCH };
/* A marker that the axes nearly explain, such as a fixed difference, leaves only their own error,
 * which all such markers share. So no less than this share of its variance counts as left. */
static const double LEAST_LEFT = 0.25;

/* A marker's numbers, in copies of its rarer allele. Its parts along the axes follow them. */
enum { MEAN, SUM, SQUARES, MISSING, FLIPPED, LEFT, STRUCTURED, ALONG };

typedef struct {
    const ep_kernel *kernel;
    const int64_t *marker, *reach;
    int64_t count, axes;
    double people, limit; /* on the size of r */
    ep_marker_lines fetched;
    uint8_t *fate;
} pruner;

/* A thread's kept markers, and after them a batch of newcomers. */
typedef struct {
    ep_plane_lines lines;
    int64_t *step;
    const double **numbers;
    uint32_t *distances;
} window;

static void describe(const ep_structure *structure, int64_t j, double *numbers) {
    ep_genotype_counts count = structure->counts[j];
    bool flipped = count.zero < count.two;
    double ones = (double)count.one, twos = (double)(flipped ? count.zero : count.two),
           structured = 0;
    numbers[SUM] = ones + 2 * twos;
    numbers[SQUARES] = ones + 4 * twos;
    numbers[MEAN] = numbers[SUM] / (double)ep_max(1, count.zero + count.one + count.two);
    numbers[MISSING] = (double)count.missing;
    numbers[FLIPPED] = flipped;
    for (int64_t a = 0, at = ALONG; a < structure->along.columns; a++)
        if (ep_axis_is_genome_wide(&structure->baseline, a)) {
            double part = ep_dense_row(structure->along, j)[a];
            numbers[at++] = flipped ? -part : part;
            structured += part * part;
        }
    double total = numbers[SQUARES] - numbers[SUM] * numbers[MEAN];
    numbers[LEFT] = total > 0 ? sqrt(fmax(total - structured, LEAST_LEFT * total)) : INFINITY;
    numbers[STRUCTURED] = sqrt(structured);
}

static inline double least(double a, double b) {
    return a < b ? a : b;
}

/* A missing call is the mean. In the planes it is 0, which can only lower the covariance, and by no
 * more than the other marker can hold there. Few pairs need the exact counts. */
static bool are_linked(const pruner *self, const window *kept, int64_t a, int64_t b,
                       uint32_t distance) {
    const double *x = kept->numbers[a], *y = kept->numbers[b];
    double means = x[MEAN] * y[MEAN], limit = self->limit * x[LEFT] * y[LEFT];
    double low = (x[SQUARES] + y[SQUARES] - distance) / 2 - self->people * means;
    double hidden = least(x[MISSING], y[MISSING]) * means +
                    y[MEAN] * least(2 * y[MISSING], x[SUM]) +
                    x[MEAN] * least(2 * x[MISSING], y[SUM]);
    if (fabs(low + hidden / 2) + hidden / 2 + x[STRUCTURED] * y[STRUCTURED] <= limit)
        return false;
    for (int64_t axis = ALONG; axis < ALONG + self->axes; axis++)
        low -= x[axis] * y[axis];
    if (hidden > 0 && fabs(low + hidden / 2) + hidden / 2 > limit) {
        ep_hidden_calls calls = ep_planes_hidden(self->kernel, kept->lines, a, b);
        low += (double)(calls.missing - self->fetched.padding) * means +
               y[MEAN] * (calls.ones[0] + 2.0 * calls.twos[0]) +
               x[MEAN] * (calls.ones[1] + 2.0 * calls.twos[1]);
    }
    return fabs(low) > limit * (1 + 1e-6);
}

/* Meets a batch with the kept lines from `first` up to `end`, and returns the new end. */
static int64_t admit(const pruner *self, const window *kept, int64_t first, int64_t end,
                     int64_t count, int64_t decides_from) {
    uint32_t dropped = 0;
    ep_planes_distances(self->kernel, kept->lines, first, end + count, end, kept->distances);
    for (int64_t b = 0; b < count; b++) {
        int64_t reach = self->reach[kept->step[end + b]];
        for (int64_t a = end + b - 1; a >= first && kept->step[a] >= reach; a--)
            if ((a < end || !(dropped >> (a - end) & 1)) &&
                are_linked(self, kept, a, end + b,
                           kept->distances[(a - first) * EP_LINE_BATCH + b])) {
                dropped |= (uint32_t)1 << b;
                break;
            }
    }
    int64_t to = end;
    for (int64_t from = end; from < end + count; from++) {
        if (dropped >> (from - end) & 1) {
            if (kept->step[from] >= decides_from)
                self->fate[self->marker[kept->step[from]]] = EP_PRUNED;
            continue;
        }
        if (to < from)
            memcpy(ep_line(kept->lines, to), ep_line(kept->lines, from),
                   ep_line_words(kept->lines) * sizeof(uint64_t));
        kept->numbers[to] = kept->numbers[from];
        kept->step[to++] = kept->step[from];
    }
    return to;
}

static int64_t lead_of(const pruner *self, int64_t first) {
    return first < self->count ? ep_max(self->reach[first], first - MOST_LEAD) : self->count;
}

static void prune_piece(const pruner *self, const window *kept, ep_range run, int64_t start) {
    int64_t stop = ep_min(start + PIECE, self->count), first = 0, end = 0;
    for (int64_t step = lead_of(self, start); step < stop; step += EP_LINE_BATCH) {
        int64_t count = ep_min(EP_LINE_BATCH, stop - step);
        while (first < end && kept->step[first] < self->reach[step])
            first++;
        for (int64_t b = 0; b < count; b++) {
            kept->step[end + b] = step + b;
            kept->numbers[end + b] = ep_dense_row(self->fetched.numbers, step + b - run.first);
            ep_marker_lines_put(&self->fetched, step + b - run.first,
                                kept->numbers[end + b][FLIPPED] != 0, kept->lines, end + b);
        }
        end = admit(self, kept, first, end, count, start);
    }
}

static window *new_windows(const pruner *self, int threads, ep_pool *pool) {
    window *kept = ep_alloc(pool, threads, sizeof *kept);
    for (int t = 0; kept && t < threads; t++) {
        kept[t].lines.blocks = self->fetched.blocks;
        kept[t].lines.words = ep_alloc(pool, ROOM * ep_line_words(kept[t].lines), sizeof(uint64_t));
        kept[t].step = ep_alloc(pool, ROOM, sizeof *kept->step);
        kept[t].numbers = ep_alloc(pool, ROOM, sizeof *kept->numbers);
        kept[t].distances = ep_alloc(pool, ROOM, EP_LINE_BATCH * sizeof *kept->distances);
    }
    return kept;
}

/* Collective. In a round, each thread of each rank has a piece. */
static int prune_rounds(pruner *self, const ep_comm *all, int threads, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    window *kept = new_windows(self, threads, &scratch);
    ep_range *run = ep_alloc(&scratch, all->size, sizeof *run);
    if (ep_comm_check(all, &scratch, err))
        return 1;
    int64_t each = (int64_t)threads * PIECE;
    for (int64_t done = 0; done < self->count; done += all->size * each) {
        for (int r = 0; r < all->size; r++)
            run[r] = (ep_range){lead_of(self, done + r * each),
                                ep_min(self->count, done + (r + 1) * each)};
        if (ep_marker_lines_fetch(&self->fetched, run, err))
            return 1;
#pragma omp parallel for schedule(static) num_threads(threads)
        for (int t = 0; t < threads; t++)
            prune_piece(self, kept + t, run[all->rank],
                        done + all->rank * each + (int64_t)t * PIECE);
        ep_log_progress(all->log, "%s of %s markers checked for LD",
                        ep_count_text(run[all->size - 1].end).text,
                        ep_count_text(self->count).text);
    }
    return 0;
}

static void pruner_free(pruner *self) {
    ep_marker_lines_free(&self->fetched);
}

int ep_prune_beyond(ep_selection *selection, const ep_panel *panel, const ep_structure *structure,
                    const ep_pruning *settings, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_comm *all = &panel->grid->all;
    int64_t count = selection->marker_count, axes = 0;
    for (int64_t a = 0; a < structure->along.columns; a++)
        axes += ep_axis_is_genome_wide(&structure->baseline, a);
    int64_t *order = ep_alloc(&scratch, 2 * count, sizeof *order);
    ep_dense numbers = ep_dense_new(&scratch, panel->columns, ALONG + axes);
    int failed =
        ep_pool_check(&scratch, err) ||
        (all->rank == 0 && ep_windows_find(selection, settings, order, order + count, err));
    if (ep_comm_agree(all, failed, err))
        return 1;
    ep_comm_bcast(all, order, 2 * count * (int64_t)sizeof *order);
    for (int64_t j = 0; j < panel->columns; j++)
        describe(structure, j, ep_dense_row(numbers, j));

    double people = (double)structure->thinned.member_count;
    double chance = 1 - exp(-ep_threshold.ld_chance / fmax(1, people - (double)axes));
    EP_CLEANUP(pruner_free)
    pruner self = {.kernel = &panel->matrix->kernel,
                   .marker = order,
                   .reach = order + count,
                   .count = count,
                   .axes = axes,
                   .people = people,
                   .limit = sqrt(fmax(settings->r2.value, chance)),
                   .fate = selection->fate};
    int threads = ep_int(
        ep_min(panel->dataset->resources.threads, ep_ceil_div(count, (int64_t)PIECE * all->size)));
    if (ep_marker_lines_init(&self.fetched, &structure->members, order, count, numbers,
                             ep_min(count, (int64_t)threads * PIECE + MOST_LEAD), err) ||
        prune_rounds(&self, all, threads, err))
        return 1;
    ep_selection_merge(selection);
    return 0;
}
