#include "analysis/sensitivity/group_means.h"

#include "base/dense.h"
#include "base/sizes.h"

#include <string.h>

ep_means ep_means_new(const ep_mixture *mixture, int64_t groups, int64_t overall, ep_pool *pool) {
    int64_t rows = mixture->panel->matrix->rows;
    return (ep_means){groups, ep_alloc(pool, rows, sizeof(double)),
                      ep_dense_new(pool, rows, overall),
                      ep_dense_new(pool, rows, ep_pattern_count(&mixture->covariance.terms))};
}

static double share_in(const ep_panel *panel, const ep_means *means, int64_t row, int64_t mean) {
    if (mean >= means->groups)
        return ep_dense_row(means->overall, row)[mean - means->groups];
    return panel->dataset->group[panel->matrix->sample[row]] == mean ? means->share[row] : 0;
}

int ep_means_form(const ep_mixture *mixture, const ep_means *means, int64_t first, ep_dense sums,
                  ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = mixture->panel;
    ep_matrix *matrix = panel->matrix;
    int32_t *rows = ep_alloc(&scratch, matrix->rows, sizeof *rows);
    ep_dense x = ep_dense_new(&scratch, matrix->rows, sums.columns);
    if (ep_comm_check(&panel->grid->all, &scratch, err))
        return 1;
    int64_t count = 0, patterns = means->stretch.columns;
    for (int32_t row = 0; row < matrix->rows; row++) {
        bool counts = false;
        for (int64_t c = 0; c < sums.columns; c++) {
            double share = share_in(panel, means, row, first + c / patterns);
            ep_dense_row(x, count)[c] = share * ep_dense_row(means->stretch, row)[c % patterns];
            counts = counts || share > 0;
        }
        rows[count] = row;
        count += counts;
    }
    ep_view view = mixture->covariance.view;
    /* The members' list of missing calls serves only their own rows. */
    if (count != view.row_count || memcmp(rows, view.rows, count * sizeof *rows) != 0)
        view = (ep_view){.matrix = matrix, .rows = rows, .row_count = count, .values = view.values};
    return ep_view_to_markers(&view, EP_SINGLE, ep_dense_rows(x, 0, count), sums, err);
}

int64_t ep_means_at_once(const ep_means *means) {
    return ep_min(means->groups + means->overall.columns,
                  EP_GROUPS_AT_ONCE / means->stretch.columns);
}
