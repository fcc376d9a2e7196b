#include "analysis/coordinates/strangers.h"

#include "analysis/coordinates/discriminant.h"

#include <math.h>
#include <string.h>

/* A source stands in for its close relatives, so these shares of the distance between the nearest
 * two sources are allowed beyond their scatter. The axes that were not chosen for the shares get
 * more, since it is mostly those that part a source from its relatives. */
static const double CHOSEN_ALLOWANCE = 0.1, OTHER_ALLOWANCE = 0.6;
/* An axis may show no more than one family if it is carried by fewer samples than this, and by
 * under a tenth of all. */
static const double FAMILY = 12;

/* The effective number of samples is (sum of squares)^2 / (sum of fourth powers). */
static bool may_be_a_family(const ep_coordinates *table, int axis) {
    const double *column = table->column + axis * table->samples.count;
    double mean = 0, fourth = 0, count = (double)table->placed;
    for (int64_t i = 0; i < table->samples.count; i++)
        mean += isnan(column[i]) ? 0 : column[i] / count;
    for (int64_t i = 0; i < table->samples.count; i++)
        if (!isnan(column[i]))
            fourth += pow(pow(column[i] - mean, 2) / table->axis[axis].variance, 2);
    return count * count / fourth < fmin(FAMILY, count / 10);
}

/* The chosen axes that are not noise, and the others that are known to be above it, unless they
 * may be a family's. */
static int list_judged_axes(const ep_coordinates *table, int *judged) {
    int count = 0;
    for (int k = 0; k < table->table_axes; k++)
        if (!table->axis[k].is_noise &&
            (k < table->axes || (table->noise_path && !may_be_a_family(table, k))))
            judged[count++] = k;
    if (count == 0) /* all are noise */
        judged[count++] = 0;
    return count;
}

/* The same samples on other axes. The view borrows from the table, and is not to be freed. */
static int view_axes(ep_coordinates *view, const ep_coordinates *table, const int *axis, int axes,
                     ep_pool *pool, ep_error *err) {
    int64_t samples = table->samples.count;
    *view = (ep_coordinates){.samples = table->samples,
                             .axes = axes,
                             .axis = ep_alloc(pool, axes, sizeof *view->axis),
                             .position = ep_alloc(pool, samples * axes, sizeof(double)),
                             .error = ep_alloc(pool, axes * samples, sizeof(double))};
    if (ep_pool_check(pool, err))
        return 1;
    for (int a = 0; a < axes; a++) {
        const double *column = table->column + axis[a] * samples;
        view->axis[a] = table->axis[axis[a]];
        memcpy(view->error + a * samples, table->error + axis[a] * samples,
               samples * sizeof(double));
        for (int64_t i = 0; i < samples; i++) {
            view->position[i * axes + a] = column[i];
            if (isnan(column[i]) && !isnan(table->position[i * table->axes]))
                return ep_fail(err,
                               "%s: '%s' has no coordinate on PC%d. Complete its line, or "
                               "remove it",
                               table->samples.path, table->samples.iid.at[i], view->axis[a].number);
        }
    }
    return 0;
}

int ep_measure_from_mixes(ep_ancestry *result, const int32_t *source, double span, ep_error *err) {
    const ep_coordinates *table = result->table;
    EP_SCOPED ep_pool scratch = {0};
    ep_coordinates view;
    ep_discriminant model;
    int *judged = ep_alloc(&scratch, table->table_axes, sizeof *judged);
    if (ep_pool_check(&scratch, err) ||
        view_axes(&view, table, judged, list_judged_axes(table, judged), &scratch, err) ||
        ep_discriminant_init(&model, &view, source, result->sources, &scratch, err))
        return 1;
    double *work = ep_alloc(&scratch, ep_discriminant_work(&model), sizeof *work);
    double *allowance = ep_alloc(&scratch, view.axes, sizeof *allowance), gap = INFINITY;
    if (ep_pool_check(&scratch, err) || ep_discriminant_fit(&model, err))
        return 1;
    for (int s = 0; s < result->sources; s++)
        gap = fmin(gap, model.class[s].gap);
    for (int a = 0; a < view.axes; a++)
        allowance[a] = judged[a] < table->axes ? CHOSEN_ALLOWANCE * span
                                               : OTHER_ALLOWANCE * gap * model.unit[a];
    for (int64_t i = 0; i < table->samples.count; i++) {
        ep_mix_distance found = {NAN, NAN};
        if (!isnan(table->position[i * table->axes]))
            found = ep_discriminant_mix_distance(&model, result->share + i * result->sources,
                                                 allowance, i, work);
        result->distance[i] = found.distance;
        result->limit[i] = found.limit;
    }
    return 0;
}
