/* Missing calls move scores in two ways. If they depend on the genotype, scores follow the share
 * that is missing. If not, they still pull a sample towards the centre, and a batch that lacks the
 * same markers makes an axis on which its populations lie at both ends: then the scores' size
 * follows that share. */
#include "analysis/diagnosis/axis_checks.h"
#include "base/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LEAST_CORRELATION = 0.5, LEAST_STANDARD_ERRORS = 4.5;
/* How much more the worse samples must miss: to move along an axis, and to be visibly pulled in. */
static const double LEAST_CONTRAST = 0.01, LEAST_SHRINKAGE = 0.1;
/* An axis with this share between the groups is theirs. */
static const double GROUPS_AXIS = 0.8;
/* Markers fall in two classes if the split explains this much; of a bell curve it explains 0.64. */
static const double TWO_CLASSES = 0.8, MOST_MARKERS_LOST = 0.75;

/* The cut of some shares into a low and a high class that explains most of their variance. */
typedef struct {
    double limit, low, high; /* a short decimal between the classes, and their means */
    double explained, high_part;
} split;

static double short_decimal(double above, double below) {
    for (int digits = 1;; digits++) {
        double scale = pow(10, digits), rounded = round((above + below) / 2 * scale) / scale;
        if (rounded > above && rounded < below)
            return rounded;
    }
}

/* Sorts the values. All is 0 if they are equal. */
static split split_in_two(double *values, int64_t count) {
    qsort(values, count, sizeof *values, ep_compare_doubles);
    double n = (double)count, sum = 0, squares = 0, below = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    for (int64_t i = 0; i < count; i++)
        squares += pow(values[i] - sum / n, 2);
    split best = {0};
    for (int64_t i = 1; i < count; i++) {
        below += values[i - 1];
        double part = 1 - (double)i / n, low = below / (double)i, high = (sum - below) / (n * part);
        double explained = n * part * (1 - part) * (high - low) * (high - low) / squares;
        if (values[i] > values[i - 1] && explained > best.explained)
            best = (split){short_decimal(values[i - 1], values[i]), low, high, explained, part};
    }
    return best;
}

static double correlation(const ep_axis_checks *self, bool of_size) {
    const ep_panel *panel = self->panel;
    double mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    for (int64_t i = 0; i < panel->member_count; i++) {
        double x = of_size ? fabs(self->score[i]) : self->score[i];
        double y = self->cleaning->missing[self->sample[i]], dx = x - mean_x, dy = y - mean_y;
        mean_x += dx / (double)(i + 1);
        mean_y += dy / (double)(i + 1);
        xx += dx * (x - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
    }
    return xx > 0 && yy > 0 ? xy / sqrt(xx * yy) : 0;
}

static int describe(ep_axis_checks *self, ep_finding *finding, split members, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_panel *panel = self->panel;
    double *missing = ep_alloc(&scratch, panel->marker_count, sizeof *missing);
    if (ep_pool_check(&scratch, err))
        return 1;
    memcpy(missing, self->missing.at, panel->marker_count * sizeof *missing);
    split markers = split_in_two(missing, panel->marker_count);
    if (markers.explained >= TWO_CLASSES && markers.high_part <= MOST_MARKERS_LOST)
        finding->geno = markers.limit;
    /* --mind comes before --geno, and would see other shares than these. */
    if (panel->selection.marker_fates[EP_FAILED_GENO] == 0)
        finding->mind = members.limit;
    finding->missing = members.high;
    finding->missing_elsewhere = members.low;
    for (int64_t i = 0; i < panel->member_count; i++)
        if (self->cleaning->missing[self->sample[i]] > members.limit &&
            ep_axis_flag_sample(self, finding, self->sample[i], err))
            return 1;
    return 0;
}

int ep_check_missingness(ep_axis_checks *self, bool *found, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t count = self->panel->member_count;
    if (self->fit->axis[self->axis].eigenvalue <= self->fit->noise_edge)
        return 0;
    /* Pairwise comparison has settled what missing calls alone would do. A group with its own
     * dropout is still a group, but one that the batches within a group pull apart is not. */
    bool pairwise = self->fit->scaling->pairwise.rate;
    if (pairwise && self->fit->axis[self->axis].between_share > GROUPS_AXIS)
        return 0;
    double of_size = pairwise ? 0 : correlation(self, true),
           moved = fmax(fabs(correlation(self, false)), of_size);
    double least = fmax(LEAST_CORRELATION, LEAST_STANDARD_ERRORS / sqrt((double)count));
    if (moved < least && -of_size < least)
        return 0;
    double *missing = ep_alloc(&scratch, count, sizeof *missing);
    if (ep_pool_check(&scratch, err))
        return 1;
    for (int64_t i = 0; i < count; i++)
        missing[i] = self->cleaning->missing[self->sample[i]];
    split members = split_in_two(missing, count);
    *found = members.high - members.low >= (moved < least ? LEAST_SHRINKAGE : LEAST_CONTRAST);
    ep_finding *finding = ep_axis_finding(self, EP_FOUND_MISSINGNESS);
    bool is_new = !finding;
    return *found &&
           (ep_axis_flag(self, EP_FOUND_MISSINGNESS, fmax(moved, -of_size), &finding, err) ||
            (is_new && describe(self, finding, members, err)));
}
