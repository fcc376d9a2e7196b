#include "solver/operator.h"

#include "base/dense.h"
#include "base/random.h"

void ep_operator_dot(const ep_operator *op, ep_dense a, ep_dense b, ep_dense c) {
    ep_dense_multiply(1, ep_dense_t(a), b, 0, c);
    ep_comm_sum(&op->grid->column, c.at, c.rows * c.columns);
}

void ep_operator_randomise(const ep_operator *op, int64_t first, ep_dense x) {
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t j = 0; j < x.columns; j++) {
            ep_random random =
                ep_random_stream(op->key ? op->key[i] : op->first_row + i, first + j);
            ep_dense_row(x, i)[j] = 2 * ep_random_uniform(&random) - 1;
        }
}

int ep_operator_apply(const ep_operator *op, ep_precision precision, ep_dense x,
                      ep_product *product, ep_error *err) {
    product->image = ep_dense_of(product->image.at, product->image.rows, x.columns);
    product->scores = ep_dense_of(product->scores.at, product->scores.rows, x.columns);
    product->result = ep_dense_of(product->result.at, product->result.rows, x.columns);
    return op->table->apply(op, precision, x, product, err);
}
