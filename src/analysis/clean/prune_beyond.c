/* Two markers are linked if their dosages still correlate once the genome-wide axes are taken out.
 * That covariance is their plain one, from exact counts, less the product of their parts along the
 * axes.
 *
 * The genome is cut into pieces that threads and ranks prune apart. Each starts a window early, and
 * keeps nothing of that, so the cuts hardly show; they do not depend on the grid. */
#include "analysis/clean/prune.h"
#include "analysis/clean/windows.h"
#include "analysis/thresholds.h"
#include "base/sizes.h"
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

/* A batch's numbers side by side, so that one loop over them rules out most pairs. */
typedef struct {
    float mean[EP_LINE_BATCH], sum[EP_LINE_BATCH], squares[EP_LINE_BATCH];
    float missing[EP_LINE_BATCH], left[EP_LINE_BATCH], structured[EP_LINE_BATCH];
} batch_numbers;

static batch_numbers side_by_side(const double *const *numbers, int64_t count) {
    batch_numbers batch = {0};
    for (int64_t b = 0; b < count; b++) {
        batch.mean[b] = (float)numbers[b][MEAN];
        batch.sum[b] = (float)numbers[b][SUM];
        batch.squares[b] = (float)numbers[b][SQUARES];
        batch.missing[b] = (float)numbers[b][MISSING];
        batch.left[b] = (float)numbers[b][LEFT];
        batch.structured[b] = (float)numbers[b][STRUCTURED];
    }
    return batch;
}

static inline float least(float a, float b) {
    return a < b ? a : b;
}

/* A missing call is the mean. In the planes it is 0, which can only lower the covariance, and by no
 * more than the other marker can hold there. Returns a bit for each of the batch that may then be
 * linked with the marker x. */
static uint32_t screen(const pruner *self, const double *x, const batch_numbers *y,
                       const uint32_t *distance) {
    static const float ROUNDING = 0.01F;
    float mean = (float)x[MEAN], sum = (float)x[SUM], squares = (float)x[SQUARES];
    float missing = (float)x[MISSING], structured = (float)x[STRUCTURED];
    float limit = (float)(self->limit * x[LEFT]), people = (float)self->people;
    int32_t open[EP_LINE_BATCH], any = 0;
#pragma omp simd reduction(| : any)
    for (int b = 0; b < EP_LINE_BATCH; b++) {
        float means = mean * y->mean[b];
        float low = (squares + y->squares[b] - (float)(int32_t)distance[b]) / 2 - people * means;
        float hidden =
            (least(missing, y->missing[b]) * means + y->mean[b] * least(2 * y->missing[b], sum) +
             mean * least(2 * missing, y->sum[b])) /
            2;
        open[b] = fabsf(low + hidden) + hidden + structured * y->structured[b] + ROUNDING >
                  limit * y->left[b];
        any |= open[b];
    }
    uint32_t bits = 0;
    for (int b = 0; any && b < EP_LINE_BATCH; b++)
        bits |= (uint32_t)open[b] << b;
    return bits;
}

static bool are_linked(const pruner *self, const window *kept, int64_t a, int64_t b,
                       uint32_t distance) {
    const double *x = kept->numbers[a], *y = kept->numbers[b];
    double means = x[MEAN] * y[MEAN], limit = self->limit * x[LEFT] * y[LEFT];
    double covariance = (x[SQUARES] + y[SQUARES] - distance) / 2 - self->people * means;
    for (int64_t axis = ALONG; axis < ALONG + self->axes; axis++)
        covariance -= x[axis] * y[axis];
    double most_hidden = x[MISSING] * (means + 2 * x[MEAN]) + 2 * y[MISSING] * y[MEAN];
    if (most_hidden > 0 && fabs(covariance + most_hidden / 2) + most_hidden / 2 > limit) {
        ep_hidden_calls calls = ep_planes_hidden(self->kernel, kept->lines, a, b);
        covariance += (double)(calls.missing - self->fetched.padding) * means +
                      y[MEAN] * (calls.ones[0] + 2.0 * calls.twos[0]) +
                      x[MEAN] * (calls.ones[1] + 2.0 * calls.twos[1]);
    }
    return fabs(covariance) > limit * (1 + 1e-6);
}

/* Meets a batch with the kept lines from `first` up to `end`, and returns the new end. */
static int64_t admit(const pruner *self, const window *kept, int64_t first, int64_t end,
                     int64_t count, int64_t decides_from) {
    uint32_t dropped = 0;
    ep_planes_distances(self->kernel, kept->lines, first, end + count, end, kept->distances);
    batch_numbers batch = side_by_side(kept->numbers + end, count);
    for (int64_t a = first; a < end + count; a++) {
        if (a >= end && dropped >> (a - end) & 1)
            continue;
        const uint32_t *distance = kept->distances + (a - first) * EP_LINE_BATCH;
        for (uint32_t open = screen(self, kept->numbers[a], &batch, distance) & ~dropped; open;
             open &= open - 1) {
            int b = __builtin_ctz(open);
            if (b < count && end + b > a && kept->step[a] >= self->reach[kept->step[end + b]] &&
                are_linked(self, kept, a, end + b, distance[b]))
                dropped |= (uint32_t)1 << b;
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
