/* Groups' positions on a map. */
#include "format/tables/coordinates.h"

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

double ep_distance(const double *a, const double *b, int axes) {
    double squares = 0;
    for (int k = 0; k < axes; k++)
        squares += (a[k] - b[k]) * (a[k] - b[k]);
    return sqrt(squares);
}
