/* Measures of a map's groups and axes. */
#include "evenpca/coordinates.h"

#include <math.h>
#include <string.h>

void ep_group_means(const ep_coordinates *table, const double *values, int width, double *means,
                    int64_t *counted) {
    int64_t groups = table->groups.count;
    memset(means, 0, (size_t)(groups * width) * sizeof *means);
    memset(counted, 0, (size_t)groups * sizeof *counted);
    for (int64_t i = 0; i < table->samples.count; i++) {
        int64_t g = table->group[i];
        if (g < 0 || isnan(values[i * width]))
            continue;
        counted[g]++;
        for (int k = 0; k < width; k++)
            means[g * width + k] += values[i * width + k];
    }
    for (int64_t g = 0; g < groups; g++)
        for (int k = 0; k < width; k++)
            means[g * width + k] = counted[g] ? means[g * width + k] / (double)counted[g] : NAN;
}

/* The effective number of samples is (sum of squares)^2 / (sum of fourth powers). */
bool ep_axis_is_narrow(const ep_coordinates *table, int axis) {
    enum { FAMILY = 12, LEAST_COHORT = 100 };
    const double *column = table->column + axis * table->samples.count;
    double mean = 0, fourth = 0, count = (double)table->placed;
    for (int64_t i = 0; i < table->samples.count; i++)
        mean += isnan(column[i]) ? 0 : column[i] / count;
    for (int64_t i = 0; i < table->samples.count; i++)
        fourth +=
            isnan(column[i]) ? 0 : pow(pow(column[i] - mean, 2) / table->axis[axis].variance, 2);
    return count >= LEAST_COHORT && count * count < FAMILY * fourth;
}

double ep_distance(const double *a, const double *b, int axes) {
    double squares = 0;
    for (int k = 0; k < axes; k++)
        squares += (a[k] - b[k]) * (a[k] - b[k]);
    return sqrt(squares);
}
