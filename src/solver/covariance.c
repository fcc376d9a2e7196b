#include "solver/covariance.h"

#include "base/dense.h"
#include "solver/symmetric.h"

#include <math.h>
#include <string.h>

static const ep_covariance *self_of(const ep_operator *op) {
    return (const ep_covariance *)op;
}

/* Otherwise the roots are a null vector of R K R already. */
static bool needs_projection(const ep_covariance *self) {
    return self->terms.diagonal || self->terms.pattern;
}

/* The work space holds two rows of sums. With patterns, it also has an image for each, and the rows
 * and row numbers of one. */
static ep_product new_product(const ep_operator *op, int64_t width, ep_pool *pool) {
    const ep_row_terms *terms = &self_of(op)->terms;
    int64_t count = terms->pattern ? terms->patterns.rows : 0, rows = count > 0 ? op->rows : 0;
    return (ep_product){
        .image = ep_dense_new(pool, op->columns, width),
        .scores = ep_dense_new(pool, op->rows, width),
        .result = ep_dense_new(pool, op->rows, width),
        .work = ep_alloc(pool, (2 + rows + count * op->columns) * width + rows, sizeof(double))};
}

/* Rounding an image spreads its error over all markers, so it counts for less by the root of an
 * eigenvalue. The leading ones reach at least the edge of the noise. */
static ep_precision image_precision(const ep_operator *op, ep_precision precision) {
    return precision * fmin(3, 1 + sqrt((double)op->markers / (double)op->size));
}

/* Collective. Sets the scores to Z Z' x. */
static int through_markers(const ep_covariance *self, ep_precision precision, ep_dense x,
                           const ep_product *product, ep_error *err) {
    ep_precision back = image_precision(&self->op, precision);
    ep_dense image = product->image, y = product->scores;
    return product->keeps_image
               ? ep_view_to_markers(&self->view, precision, x, image, err) ||
                     ep_view_to_samples(&self->view, back, image, y, err)
               : ep_view_round_trip(&self->view, precision, back, x, image, y, err);
}

static ep_view pattern_view(const ep_covariance *self, int64_t pattern, int32_t *rows) {
    ep_view view = {.matrix = self->view.matrix, .rows = rows, .values = self->view.values};
    for (int64_t i = 0; i < self->op.rows; i++)
        if (self->terms.pattern[i] == pattern)
            rows[view.row_count++] = self->view.rows[i];
    return view;
}

/* Copies a pattern's rows from `all` to `some`, or back. */
static void copy_pattern(const ep_covariance *self, int64_t pattern, ep_dense all, ep_dense some,
                         bool back) {
    for (int64_t i = 0, taken = 0; i < all.rows; i++)
        if (self->terms.pattern[i] == pattern) {
            double *ends[] = {ep_dense_row(some, taken++), ep_dense_row(all, i)};
            memcpy(ends[back], ends[!back], all.columns * sizeof *all.at);
        }
}

/* Sets the image to the sum of the rows of `images`, each times its weight, or 1 if there are none.
 */
static void mix_images(ep_dense images, const double *weight, ep_dense image) {
    memset(image.at, 0, images.columns * sizeof *image.at);
    for (int64_t p = 0; p < images.rows; p++) {
        const double *from = ep_dense_row(images, p), factor = weight ? weight[p] : 1;
#pragma omp simd
        for (int64_t i = 0; i < images.columns; i++)
            image.at[i] += factor * from[i];
    }
}

/* Collective. Each pattern's rows give an image, and take their scores from their own mix of those.
 * So each row is multiplied once each way, however many patterns there are. */
static int through_patterns(const ep_covariance *self, ep_precision precision, ep_dense x,
                            const ep_product *product, ep_error *err) {
    int64_t width = x.columns;
    ep_dense image = product->image, some = ep_dense_of(product->work + 2 * width, x.rows, width);
    ep_dense images =
        ep_dense_of(ep_dense_row(some, x.rows), self->terms.patterns.rows, image.rows * width);
    int32_t *rows = (int32_t *)ep_dense_row(images, images.rows);
    for (int64_t p = 0; p < images.rows; p++) {
        ep_view view = pattern_view(self, p, rows);
        copy_pattern(self, p, x, some, false);
        if (ep_view_to_markers(&view, precision, ep_dense_rows(some, 0, view.row_count),
                               ep_dense_of(ep_dense_row(images, p), image.rows, width), err))
            return 1;
    }
    for (int64_t p = 0; p < images.rows; p++) {
        ep_view view = pattern_view(self, p, rows);
        mix_images(images, ep_dense_row(self->terms.patterns, p), image);
        if (ep_view_to_samples(&view, image_precision(&self->op, precision), image,
                               ep_dense_rows(some, 0, view.row_count), err))
            return 1;
        copy_pattern(self, p, product->scores, some, true);
    }
    if (product->keeps_image)
        mix_images(images, NULL, image);
    return 0;
}

/* Collective. Sets the product for R K R alone. x may be the product's result. */
static int multiply(const ep_covariance *self, ep_precision precision, ep_dense x,
                    const ep_product *product, ep_error *err) {
    const ep_row_terms *terms = &self->terms;
    ep_dense y = product->result;
    ep_dense_scale_rows(terms->root, x, y);
    if (terms->factor)
        ep_dense_scale_rows(terms->factor, y, y);
    if ((terms->pattern ? through_patterns : through_markers)(self, precision, y, product, err))
        return 1;
    if (terms->factor)
        ep_dense_scale_rows(terms->factor, product->scores, product->scores);
    ep_dense_scale_rows(terms->root, product->scores, y);
    return 0;
}

static int apply(const ep_operator *op, ep_precision precision, ep_dense x, ep_product *product,
                 ep_error *err) {
    const ep_covariance *self = self_of(op);
    if (!needs_projection(self))
        return multiply(self, precision, x, product, err);
    ep_dense root = ep_dense_of(self->terms.root, op->rows, 1), y = product->result;
    ep_dense along = ep_dense_of(product->work, 1, x.columns);
    ep_dense back = ep_dense_of(product->work + x.columns, 1, x.columns);
    ep_operator_dot(op, root, x, along);
    ep_dense_copy(x, y);
    ep_dense_multiply(-1, root, along, 1, y);
    if (multiply(self, precision, y, product, err))
        return 1;
    for (int64_t i = 0; self->terms.diagonal && i < x.rows; i++)
        for (int64_t a = 0; a < x.columns; a++)
            ep_dense_row(y, i)[a] -=
                self->terms.diagonal[i] * (ep_dense_row(x, i)[a] - root.at[i] * along.at[a]);
    ep_operator_dot(op, root, y, back);
    ep_dense_multiply(-1, root, back, 1, y);
    return 0;
}

/* As the images' products less the diagonal's part, if the rows are centred. Rounding enters it
 * squared, so a null axis shows as one at any precision. */
static void project(const ep_operator *op, ep_dense x, const ep_product *product, ep_dense h) {
    const ep_row_terms *terms = &self_of(op)->terms;
    bool by_images = !terms->factor || !needs_projection(self_of(op));
    if (by_images && op->grid->my_row == 0)
        ep_dense_multiply(1, ep_dense_t(product->image), product->image, 1, h);
    if (op->grid->my_column != 0 || !needs_projection(self_of(op)))
        return;
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t a = 0; a < x.columns; a++) {
            double rest = ep_dense_row(product->result, i)[a] -
                          (by_images ? terms->root[i] * ep_dense_row(product->scores, i)[a] : 0);
            for (int64_t b = 0; b < x.columns; b++)
                ep_dense_row(h, a)[b] += rest * ep_dense_row(x, i)[b];
        }
}

static int64_t place(const ep_operator *op, const ep_symmetric *matrix, int64_t i) {
    (void)op;
    return matrix->marker_side ? ep_symmetric_column(matrix, i) : ep_symmetric_row(matrix, i);
}

/* Collective. Turns R F Z Z' F R into the operator. With roots r and b = B r, P B P is
 * B - r b' - b r' + (r'b) r r'. */
static int finish_form(const ep_covariance *self, ep_symmetric *matrix, ep_error *err) {
    enum { ROOT, DIAGONAL, PATTERN, ALONG, TERMS };
    EP_SCOPED ep_pool scratch = {0};
    const ep_operator *op = &self->op;
    const ep_row_terms *terms = &self->terms;
    ep_dense all = ep_dense_new(&scratch, matrix->order, TERMS);
    ep_product of_roots = new_product(op, 1, &scratch);
    if (ep_comm_check(&op->grid->all, &scratch, err) ||
        (terms->factor &&
         multiply(self, EP_DOUBLE, ep_dense_of(terms->root, op->rows, 1), &of_roots, err)))
        return 1;
    for (int64_t i = 0; i < op->rows; i++) {
        double *term = ep_dense_row(all, ep_symmetric_row(matrix, i));
        term[ROOT] = terms->root[i];
        term[DIAGONAL] = terms->diagonal ? terms->diagonal[i] : 0;
        term[PATTERN] = (double)ep_row_pattern(terms, i);
        term[ALONG] = of_roots.result.at[i] - term[DIAGONAL] * term[ROOT];
    }
    ep_comm_sum(&op->grid->column, all.at, all.rows * TERMS);
    double mean = 0;
    for (int64_t i = 0; i < all.rows; i++)
        mean += ep_dense_row(all, i)[ROOT] * ep_dense_row(all, i)[ALONG];
    for (int64_t j = 0; j < matrix->local.rows; j++)
        for (int64_t i = 0; i < matrix->local.columns; i++) {
            const double *a = ep_dense_row(all, ep_symmetric_row(matrix, i));
            const double *b = ep_dense_row(all, ep_symmetric_column(matrix, j));
            double *entry = &ep_dense_row(matrix->local, j)[i];
            if (terms->pattern)
                *entry *= ep_dense_row(terms->patterns, (int)a[PATTERN])[(int)b[PATTERN]];
            *entry += a[ROOT] * (b[ROOT] * mean - b[ALONG]) - a[ALONG] * b[ROOT] -
                      (a == b ? a[DIAGONAL] : 0);
        }
    return 0;
}

static int form(const ep_operator *op, ep_symmetric *matrix, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_covariance *self = self_of(op);
    double *factor = ep_alloc(&scratch, op->rows, sizeof *factor);
    if (ep_comm_check(&op->grid->all, &scratch, err))
        return 1;
    for (int64_t i = 0; i < op->rows; i++)
        factor[i] = self->terms.root[i] * ep_row_factor(&self->terms, i);
    return ep_symmetric_add_products(matrix, &self->view, factor, err) ||
           (needs_projection(self) && finish_form(self, matrix, err));
}

static int from_markers(const ep_operator *op, ep_dense x, ep_dense y, ep_error *err) {
    const ep_covariance *self = self_of(op);
    if (ep_view_to_samples(&self->view, EP_DOUBLE, x, y, err))
        return 1;
    ep_dense_scale_rows(self->terms.root, y, y);
    if (self->terms.factor)
        ep_dense_scale_rows(self->terms.factor, y, y);
    return 0;
}

ep_covariance ep_covariance_of(ep_view view, int64_t size, const int64_t *key, ep_row_terms terms) {
    static const ep_operator_table table = {new_product, apply, project, place, form, from_markers};
    return (ep_covariance){{.table = &table,
                            .grid = view.matrix->grid,
                            .size = size,
                            .rows = view.row_count,
                            .markers = view.matrix->markers,
                            .columns = view.matrix->columns,
                            .either_side = !terms.diagonal && !terms.pattern,
                            .key = key},
                           view,
                           terms};
}

ep_covariance ep_covariance_with(const ep_covariance *covariance, const double *diagonal) {
    ep_row_terms terms = covariance->terms;
    terms.diagonal = diagonal;
    return ep_covariance_of(covariance->view, covariance->op.size, covariance->op.key, terms);
}

ep_row_terms ep_pairwise_terms(const ep_pairwise *pairwise, const int64_t *sample, int64_t count,
                               ep_pool *pool) {
    double *factor = pairwise->factor ? ep_alloc(pool, count, sizeof *factor) : NULL;
    uint8_t *pattern = pairwise->pattern ? ep_alloc(pool, count, sizeof *pattern) : NULL;
    for (int64_t i = 0; factor && i < count; i++)
        factor[i] = pairwise->factor[sample[i]];
    for (int64_t i = 0; pattern && i < count; i++)
        pattern[i] = pairwise->pattern[sample[i]];
    ep_dense patterns = ep_dense_of(*pairwise->weight, pairwise->patterns, EP_MOST_PATTERNS);
    return (ep_row_terms){.factor = factor, .pattern = pattern, .patterns = patterns};
}
