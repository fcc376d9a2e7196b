#include "solver/gram.h"

#include "base/sizes.h"
#include "matrix/row_products.h"
#include "matrix/row_subset.h"
#include "solver/symmetric.h"

#include <string.h>

enum { BAND = 8 * EP_GRAM_BLOCK };

/* The chosen rows, and where they go. Process row p holds index[start[p] .. start[p + 1]). */
typedef struct {
    ep_gram *gram;
    ep_view view;
    double *ones, *block, *product;
    int64_t *start, *index;
    ep_pool pool;
} builder;

static void builder_free(builder *self) {
    ep_pool_free(&self->pool);
}

static double *entry(const ep_gram *gram, int64_t a, int64_t b) {
    int64_t i = ep_max(a, b);
    return gram->lower + i * (i + 1) / 2 + ep_min(a, b);
}

static int builder_start(builder *self, ep_error *err) {
    const ep_matrix *matrix = self->view.matrix;
    const ep_gram *gram = self->gram;
    int32_t *rows = ep_alloc(&self->pool, gram->size, sizeof *rows);
    self->ones = ep_alloc(&self->pool, gram->size, sizeof *self->ones);
    self->index = ep_alloc(&self->pool, gram->size, sizeof *self->index);
    self->start = ep_alloc(&self->pool, matrix->grid->rows + 1, sizeof *self->start);
    if (ep_comm_check(&matrix->grid->all, &self->pool, err))
        return 1;
    self->view.missing = (ep_missing_list){0};
    self->view.rows = rows;
    self->view.row_count = ep_rows_held(matrix, gram->sample, gram->size, rows);
    for (int p = 0; p < matrix->grid->rows; p++) {
        self->start[p + 1] = self->start[p];
        for (int64_t i = 0; i < gram->size; i++)
            if (ep_cycle_owner(ep_sample_cycle(matrix), gram->sample[i]) == p)
                self->index[self->start[p + 1]++] = i;
    }
    for (int64_t i = 0; i < gram->size; i++)
        self->ones[i] = 1;
    return 0;
}

/* The index of the sample at a place of the matrix, or -1 if the place is empty. */
static int64_t index_at(const builder *self, const ep_symmetric *symmetric, int64_t place) {
    int owner = ep_cycle_owner(symmetric->down, place);
    int64_t at = self->start[owner] + ep_cycle_local(symmetric->down, place);
    return at < self->start[owner + 1] ? self->index[at] : -1;
}

static int build_by_pblas(const builder *self, ep_error *err) {
    EP_CLEANUP(ep_symmetric_free) ep_symmetric symmetric = {0};
    const ep_grid *grid = self->view.matrix->grid;
    ep_covariance covariance =
        ep_covariance_of(self->view, self->gram->size, NULL, (ep_row_terms){0});
    const ep_operator op = covariance.op;
    if (ep_symmetric_init(&symmetric, &op, false, err) ||
        ep_symmetric_add_products(&symmetric, &self->view, self->ones, err))
        return 1;
    const int64_t *mine = self->index + self->start[grid->my_row];
    for (int64_t j = 0; j < symmetric.local.rows; j++) {
        int64_t place = ep_symmetric_column(&symmetric, j);
        int64_t other = index_at(self, &symmetric, place);
        for (int64_t i = 0; other >= 0 && i < op.rows; i++)
            if (ep_symmetric_row(&symmetric, i) >= place)
                *entry(self->gram, mine[i], other) = ep_dense_row(symmetric.local, j)[i];
    }
    ep_comm_sum(&grid->all, self->gram->lower, op.size * (op.size + 1) / 2);
    return 0;
}

/* Sets the block to Z' for the samples from `first` on in the order of `index`, all of which lie on
 * process row `owner`. */
static int expand_block(const builder *self, int owner, int64_t first, ep_dense block,
                        ep_error *err) {
    const ep_grid *grid = self->view.matrix->grid;
    int failed = 0;
    if (owner == grid->my_row)
        failed = ep_view_expand(&self->view, 0, first - self->start[owner], self->ones, block, err);
    else
        memset(block.at, 0, block.rows * block.columns * sizeof *block.at);
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;
    ep_comm_sum(&grid->column, block.at, block.rows * block.columns);
    return 0;
}

/* Fills the columns from `first` up to `end`, from the diagonal down. */
static int add_band(const builder *self, ep_precision precision, int owner, int64_t first,
                    int64_t end, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_view below = self->view;
    int64_t mine = self->start[below.matrix->grid->my_row];
    int64_t skipped = ep_max(0, ep_min(below.row_count, first - mine));
    below.rows += skipped;
    below.row_count -= skipped;
    int failed = ep_view_list_missing(&below, &scratch, err);
    for (; !failed && first < end; first += EP_GRAM_BLOCK) {
        int64_t width = ep_min(EP_GRAM_BLOCK, end - first);
        ep_dense block = ep_dense_of(self->block, below.matrix->columns, width);
        ep_dense product = ep_dense_of(self->product, below.row_count, width);
        failed = expand_block(self, owner, first, block, err) ||
                 ep_view_to_samples(&below, precision, block, product, err);
        for (int64_t i = 0, at = mine + skipped; i < product.rows; i++, at++)
            for (int64_t j = 0; j < width && first + j <= at; j++)
                *entry(self->gram, self->index[at], self->index[first + j]) =
                    ep_dense_row(product, i)[j];
    }
    return failed;
}

static int build_by_kernels(builder *self, ep_precision precision, ep_error *err) {
    const ep_matrix *matrix = self->view.matrix;
    const ep_grid *grid = matrix->grid;
    int64_t size = self->gram->size;
    bool done;
    if (ep_view_row_products(&self->view, precision, self->gram->lower, &done, err))
        return 1;
    if (done)
        return 0;
    self->block = ep_dense_new(&self->pool, matrix->columns, EP_GRAM_BLOCK).at;
    self->product = ep_dense_new(&self->pool, self->view.row_count, EP_GRAM_BLOCK).at;
    if (ep_comm_check(&grid->all, &self->pool, err))
        return 1;
    for (int p = 0; p < grid->rows; p++)
        for (int64_t first = self->start[p]; first < self->start[p + 1]; first += BAND) {
            if (add_band(self, precision, p, first, ep_min(first + BAND, self->start[p + 1]), err))
                return 1;
            ep_log_progress(grid->log, "shared matrix, %d%%",
                            (int)(100 * first * (2 * size - first) / (size * size)));
        }
    ep_comm_sum(&grid->column, self->gram->lower, size * (size + 1) / 2);
    return 0;
}

int ep_gram_build(ep_gram *gram, const ep_view *view, const bool *chosen, ep_gram_method method,
                  ep_error *err) {
    EP_CLEANUP(builder_free) builder self = {.gram = gram, .view = *view};
    const ep_matrix *matrix = view->matrix;
    *gram = (ep_gram){0};
    for (int64_t i = 0; i < matrix->samples; i++)
        gram->size += chosen[i];
    gram->sample = ep_alloc(&gram->pool, gram->size, sizeof *gram->sample);
    gram->lower = ep_alloc(&gram->pool, gram->size * (gram->size + 1) / 2, sizeof *gram->lower);
    if (ep_comm_check(&matrix->grid->all, &gram->pool, err))
        return 1;
    for (int64_t i = 0, count = 0; i < matrix->samples; i++)
        if (chosen[i])
            gram->sample[count++] = i;
    if (builder_start(&self, err))
        return 1;
    return method.pblas ? build_by_pblas(&self, err)
                        : build_by_kernels(&self, method.precision, err);
}

void ep_gram_free(ep_gram *gram) {
    ep_pool_free(&gram->pool);
}

int ep_gram_covariance(const ep_gram *gram, const int64_t *samples, const ep_row_terms *terms,
                       ep_dense covariance, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t n = covariance.rows;
    int64_t *index = ep_alloc(&scratch, n, sizeof *index);
    double *mean = ep_alloc(&scratch, n, sizeof *mean), overall = 0;
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0, at = 0; i < n; at++)
        if (gram->sample[at] == samples[i])
            index[i++] = at;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++)
            ep_dense_row(covariance, i)[j] = ep_dense_row(covariance, j)[i] =
                *entry(gram, index[i], index[j]) * ep_pair_stretch(terms, i, j) / (double)n -
                (i == j && terms->diagonal ? terms->diagonal[i] : 0);
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++)
            mean[i] += ep_dense_row(covariance, i)[j];
        mean[i] /= (double)n;
        overall += mean[i] / (double)n;
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            ep_dense_row(covariance, i)[j] += overall - (mean[i] + mean[j]);
    return 0;
}
