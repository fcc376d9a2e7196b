#include "analysis/fit/start.h"

#include "matrix/matrix.h"

#include <string.h>

int ep_start_keep(ep_start *start, const ep_panel *panel, ep_dense scores, ep_error *err) {
    ep_start_free(start);
    start->scores = ep_dense_new(&start->pool, panel->matrix->rows, scores.columns);
    if (ep_comm_check(&panel->grid->all, &start->pool, err))
        return 1;
    for (int64_t i = 0; i < panel->rows; i++)
        memcpy(ep_dense_row(start->scores, panel->row[i]), ep_dense_row(scores, i),
               scores.columns * sizeof(double));
    return 0;
}

int ep_start_from(ep_start *start, const ep_fit *fit, ep_error *err) {
    return ep_start_keep(start, fit->panel, fit->scores, err);
}

void ep_start_free(ep_start *start) {
    ep_pool_free(&start->pool);
    *start = (ep_start){0};
}

ep_dense ep_start_vectors(const ep_mixture *mixture, ep_dense scores, const int32_t *row,
                          ep_pool *pool) {
    ep_dense vectors = ep_dense_new(pool, mixture->panel->rows, scores.columns);
    for (int64_t i = 0; vectors.at && i < vectors.rows; i++)
        for (int64_t a = 0; a < vectors.columns; a++)
            ep_dense_row(vectors, i)[a] =
                mixture->covariance.terms.root[i] * ep_dense_row(scores, row ? row[i] : i)[a];
    return vectors;
}
