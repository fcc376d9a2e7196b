/* At a marker, two alleles from different groups differ with the chance p_a q_b + p_b q_a, and two
 * from one group with the chance 2 p q. Fst is 1 less the ratio of their sums. One sweep over the
 * blocks adds those up, and a second leaves out each block in turn, so no block is stored. */
#include "analysis/markers/fst.h"

#include "analysis/dataset/genome.h"
#include "analysis/markers/fst_selection.h"
#include "base/dense.h"
#include "base/sizes.h"
#include "matrix/ranges.h"

#include <math.h>
#include <string.h>

enum { NO_BLOCK = UINT8_MAX };

typedef struct {
    const ep_dataset *dataset;
    ep_selection selection;
    bool by_individual;
    ep_moments *of_members; /* per column */
    uint8_t *block;         /* per marker of the input */
    ep_row_groups groups;
    double *information; /* per group: the mean of its samples', if there are likelihoods */

    /* A row for each marker of a range, and a column for each group. All are 0 where the group's
     * calls do not tell. */
    ep_moments *moments;
    ep_dense known, p, q, pq;

    /* Groups by groups: the sums of p_a q_b, and below them those of p_a q_a where b is known. */
    ep_dense of_block, total;
    ep_pool pool;
} estimator;

static void estimator_free(estimator *self) {
    ep_selection_free(&self->selection);
    ep_pool_free(&self->pool);
}

/* Rank 0. The blocks follow the genome, and have equally many markers. */
static int cut_blocks(const estimator *self, int64_t blocks, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_dataset *dataset = self->dataset;
    int64_t markers = self->selection.marker_count;
    int64_t *used = ep_alloc(&scratch, markers, sizeof *used);
    ep_locus *loci;
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t j = 0, count = 0; j < dataset->marker_count; j++)
        if (self->selection.fate[j] == EP_USED)
            used[count++] = j;
    if (ep_genome_order(&dataset->markers, dataset->settings.input.species, used, markers, &scratch,
                        &loci, err))
        return 1;
    memset(self->block, NO_BLOCK, dataset->marker_count);
    for (int64_t at = 0; at < markers; at++)
        self->block[used[loci[at].index]] = (uint8_t)(at * blocks / markers);
    return 0;
}

/* `start` has room for two more than the groups. */
static void list_groups(estimator *self, int32_t *row, int64_t *start) {
    const ep_dataset *dataset = self->dataset;
    const ep_matrix *matrix = dataset->matrix;
    const uint8_t *standing = self->selection.standing;
    for (int64_t i = 0; i < matrix->rows; i++)
        if (standing[matrix->sample[i]] == EP_MEMBER)
            start[dataset->group[matrix->sample[i]] + 2]++;
    for (int64_t g = 0; g < dataset->group_count; g++)
        start[g + 2] += start[g + 1];
    for (int64_t i = 0; i < matrix->rows; i++)
        if (standing[matrix->sample[i]] == EP_MEMBER)
            row[start[dataset->group[matrix->sample[i]] + 1]++] = ep_int(i);
    self->groups = (ep_row_groups){row, start, dataset->group_count};
    for (int64_t i = 0; dataset->information && i < dataset->sample_count; i++)
        if (standing[i] == EP_MEMBER)
            self->information[dataset->group[i]] +=
                dataset->information[i] / (double)self->selection.group_members[dataset->group[i]];
}

/* Collective. */
static int prepare(estimator *self, const ep_cleaning *cleaning, ep_fst *fst, ep_error *err) {
    const ep_dataset *dataset = self->dataset;
    const ep_comm *all = &dataset->grid.all;
    ep_pool *pool = &self->pool;
    int64_t groups = dataset->group_count;
    ep_view members = {
        .matrix = dataset->matrix, .rows = cleaning->panel.row, .row_count = cleaning->panel.rows};
    if (ep_view_moments(&members, pool, &self->of_members, err) ||
        ep_fst_select(&self->selection, cleaning, self->of_members, err))
        return 1;
    fst->samples = self->selection.member_count;
    fst->markers = self->selection.marker_count;
    fst->blocks = ep_min(EP_FST_BLOCKS, fst->markers);
    int32_t *row = ep_alloc(pool, dataset->matrix->rows, sizeof *row);
    int64_t *start = ep_alloc(pool, groups + 2, sizeof *start);
    self->block = ep_alloc(pool, dataset->marker_count, sizeof *self->block);
    self->information = ep_alloc(pool, groups, sizeof *self->information);
    self->moments = ep_alloc(pool, EP_MOMENTS_RANGE * groups, sizeof *self->moments);
    self->known = ep_dense_new(pool, EP_MOMENTS_RANGE, groups);
    self->p = ep_dense_new(pool, EP_MOMENTS_RANGE, groups);
    self->q = ep_dense_new(pool, EP_MOMENTS_RANGE, groups);
    self->pq = ep_dense_new(pool, EP_MOMENTS_RANGE, groups);
    self->of_block = ep_dense_new(pool, 2 * groups, groups);
    self->total = ep_dense_new(pool, 2 * groups, groups);
    fst->pair = ep_alloc(&fst->pool, all->rank == 0 ? fst->pair_count : 0, sizeof *fst->pair);
    int failed = ep_pool_check(pool, err) || ep_pool_check(&fst->pool, err) ||
                 (all->rank == 0 && cut_blocks(self, fst->blocks, err));
    if (ep_comm_agree(all, failed, err))
        return 1;
    ep_comm_bcast(all, self->block, dataset->marker_count);
    list_groups(self, row, start);
    return 0;
}

/* The sampling variance of a group's frequency, or NAN. Between individuals it holds for inbred and
 * pseudo-haploid samples and for dosages too, but it takes two of them. */
static double sampling_variance(const estimator *self, int64_t group, ep_moments moments) {
    double n = moments.called, p = moments.sum / (2 * n);
    if (!self->by_individual || self->selection.group_members[group] == 1)
        return n > 0 ? p * (1 - p) / (2 * n - 1) : NAN;
    return n > 1 ? (moments.squares / (4 * n) - p * p) / (n - 1) : NAN;
}

static void describe_marker(const estimator *self, int64_t column, const ep_moments *moments,
                            int64_t row) {
    for (int64_t g = 0; g < self->groups.count; g++) {
        double p = moments[g].sum / (2 * moments[g].called);
        double variance = sampling_variance(self, g, moments[g]);
        if (self->information[g] > 0) {
            double mean = self->of_members[column].sum / (2 * self->of_members[column].called);
            p = mean + (p - mean) / self->information[g];
            variance /= self->information[g] * self->information[g];
        }
        bool known = isfinite(p + variance);
        ep_dense_row(self->known, row)[g] = known;
        ep_dense_row(self->p, row)[g] = known ? p : 0;
        ep_dense_row(self->q, row)[g] = known ? 1 - p : 0;
        ep_dense_row(self->pq, row)[g] = known ? p * (1 - p) + variance : 0;
    }
}

static bool is_in_block(const estimator *self, int64_t column, int64_t block) {
    return self->block[self->dataset->matrix->marker[column]] == block;
}

/* The ranks of a process column have the same moments, so they take the markers in turn. */
static void add_range(const estimator *self, int64_t block, int64_t first, int64_t end) {
    const ep_grid *grid = &self->dataset->grid;
    int64_t groups = self->groups.count, rows = 0;
    for (int64_t j = first + grid->my_row; j < end; j += grid->rows)
        if (is_in_block(self, j, block))
            describe_marker(self, j, self->moments + (j - first) * groups, rows++);
    ep_dense_multiply(1, ep_dense_t(ep_dense_rows(self->p, 0, rows)),
                      ep_dense_rows(self->q, 0, rows), 1, ep_dense_rows(self->of_block, 0, groups));
    ep_dense_multiply(1, ep_dense_t(ep_dense_rows(self->pq, 0, rows)),
                      ep_dense_rows(self->known, 0, rows), 1,
                      ep_dense_rows(self->of_block, groups, groups));
}

/* Collective. In a sorted input, all the blocks together take one pass. */
static int measure_block(const estimator *self, int64_t block, ep_error *err) {
    ep_matrix *matrix = self->dataset->matrix;
    int64_t cells = self->of_block.rows * self->of_block.columns;
    int failed = 0;
    memset(self->of_block.at, 0, cells * sizeof(double));
    for (int64_t j = 0; j < matrix->columns; j++) {
        if (!is_in_block(self, j, block))
            continue;
        int64_t first = ep_range_start(j);
        j = ep_min(first + EP_MOMENTS_RANGE, matrix->columns) - 1;
        while (!is_in_block(self, j, block))
            j--;
        failed |=
            ep_matrix_group_moments(matrix, self->groups, first, j + 1 - first, self->moments, err);
        add_range(self, block, first, j + 1);
    }
    ep_comm_sum(&matrix->grid->all, self->of_block.at, cells);
    return ep_comm_agree(&matrix->grid->all, failed, err);
}

static double between(ep_dense sums, int64_t a, int64_t b) {
    return ep_dense_row(sums, a)[b] + ep_dense_row(sums, b)[a];
}

static double within(ep_dense sums, int64_t a, int64_t b) {
    return between(ep_dense_rows(sums, sums.columns, sums.columns), a, b);
}

/* One individual without a heterozygote says nothing of the variation within its group. */
static bool is_untold(const estimator *self, int64_t g) {
    return self->by_individual && self->selection.group_members[g] == 1 &&
           within(self->total, g, g) == 0;
}

/* Rank 0. Leaving out the block moves the estimate by `moved`. Weighted by what is left, the
 * squares add up to its variance, even if a pair's calls make the blocks unequal. */
static void leave_out_block(const estimator *self, ep_fst_pair *pair) {
    for (int64_t a = 0; a < self->groups.count; a++)
        for (int64_t b = a + 1; b < self->groups.count; b++, pair++) {
            double all = between(self->total, a, b), rest = all - between(self->of_block, a, b);
            double inside = within(self->total, a, b);
            double moved = inside / all - (inside - within(self->of_block, a, b)) / rest;
            pair->se += rest > 0 ? moved * moved * rest / all : NAN;
        }
}

/* Rank 0. */
static void finish(const estimator *self, ep_fst_pair *pair) {
    const ep_dataset *dataset = self->dataset;
    for (int64_t a = 0; a < self->groups.count; a++)
        for (int64_t b = a + 1; b < self->groups.count; b++, pair++) {
            double all = between(self->total, a, b);
            bool told = all > 0 && !is_untold(self, a) && !is_untold(self, b);
            *pair = (ep_fst_pair){ep_group_name(dataset, a), ep_group_name(dataset, b),
                                  told ? 1 - within(self->total, a, b) / all : NAN,
                                  told ? sqrt(pair->se) : NAN};
        }
}

int ep_fst_find(ep_fst *fst, const ep_cleaning *cleaning, ep_error *err) {
    const ep_dataset *dataset = cleaning->dataset;
    bool is_root = ep_grid_is_root(&dataset->grid);
    EP_CLEANUP(estimator_free)
    estimator self = {.dataset = dataset, .by_individual = cleaning->settings.automatic};
    ep_log_stage(dataset->grid.log, EP_STAGE_MARKERS);
    fst->by_individual = self.by_individual;
    fst->pair_count = dataset->group_count * (dataset->group_count - 1) / 2;
    if (fst->pair_count == 0) {
        ep_log_note(dataset->grid.log, "The table of Fst is empty, since it takes two groups. "
                                       "Label the samples with --groups.");
        return 0;
    }
    if (prepare(&self, cleaning, fst, err))
        return 1;
    for (int64_t block = 0; block < fst->blocks; block++) {
        if (measure_block(&self, block, err))
            return 1;
        for (int64_t cell = 0; cell < self.total.rows * self.total.columns; cell++)
            self.total.at[cell] += self.of_block.at[cell];
    }
    for (int64_t block = 0; block < fst->blocks; block++) {
        if (measure_block(&self, block, err))
            return 1;
        if (is_root)
            leave_out_block(&self, fst->pair);
    }
    if (is_root)
        finish(&self, fst->pair);
    return 0;
}

void ep_fst_free(ep_fst *fst) {
    ep_pool_free(&fst->pool);
    *fst = (ep_fst){0};
}
