#include "analysis/clean/filters.h"
#include "analysis/clean/limits.h"
#include "analysis/thresholds.h"
#include "base/compare.h"
#include "base/sizes.h"

#include <math.h>
#include <stdlib.h>

/* As in smartpca. */
enum { OUTLIER_AXES = 10 };

/* Per sample of the dataset. */
typedef struct {
    ep_selection *selection;
    ep_matrix *matrix;
    ep_call_counts *counts;
    bool *haploid;
    double *work;
} census;

static double call_rate(const census *self, int64_t i) {
    return (double)(self->matrix->markers - self->counts[i].missing) /
           (double)self->matrix->markers;
}

/* Collective. */
static int count_calls(const census *self, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = self->matrix;
    ep_view everyone = ep_view_all(matrix, NULL);
    ep_call_counts *mine = ep_alloc(&scratch, matrix->rows, sizeof *mine);
    if (ep_comm_check(&matrix->grid->all, &scratch, err) ||
        ep_view_count_calls(&everyone, mine, err))
        return 1;
    for (int64_t i = 0; i < matrix->rows; i++)
        self->counts[matrix->sample[i]] = mine[i];
    ep_comm_reduce(&matrix->grid->column, self->counts, 2 * matrix->samples, EP_INT64, EP_SUM);
    return 0;
}

/* The median call rate of the members that are, or are not, haploid. Sets *count to their number.
 */
static double usual_rate(const census *self, bool haploid, int64_t *count) {
    *count = 0;
    for (int64_t i = 0; i < self->selection->dataset->sample_count; i++)
        if (self->selection->standing[i] == EP_MEMBER && self->haploid[i] == haploid)
            self->work[(*count)++] = call_rate(self, i);
    qsort(self->work, *count, sizeof *self->work, ep_compare_doubles);
    return *count > 0 ? self->work[*count / 2] : 0;
}

static void mark_haploids(const census *self) {
    int64_t samples = self->selection->dataset->sample_count;
    double heterozygous = 0, called = 0;
    for (int64_t i = 0; i < samples; i++)
        if (self->selection->standing[i] == EP_MEMBER && self->counts[i].heterozygous > 0) {
            heterozygous += (double)self->counts[i].heterozygous;
            called += call_rate(self, i);
        }
    for (int64_t i = 0; called > 0 && i < samples; i++)
        self->haploid[i] =
            self->counts[i].heterozygous == 0 &&
            call_rate(self, i) * heterozygous / called >= ep_threshold.expected_heterozygotes;
}

/* Among diploids, a pseudo-haploid sample has twice the noise, and as a rule the damage of ancient
 * DNA. Inbred lines have no heterozygotes either, but they have their calls. If most such samples
 * lack many, only those with nearly every call are lines. */
static void set_aside_poor_calls(const census *self) {
    int64_t diploids, haploids;
    mark_haploids(self);
    double usual = usual_rate(self, false, &diploids);
    double of_haploids = usual_rate(self, true, &haploids);
    double least = ep_threshold.pseudo_haploid_call_rate * usual;
    if (of_haploids < least)
        least = ep_threshold.inbred_call_rate * usual;
    bool minority = haploids < diploids;
    for (int64_t i = 0; i < self->selection->dataset->sample_count; i++) {
        uint8_t *standing = &self->selection->standing[i];
        if (*standing != EP_MEMBER)
            continue;
        if (minority && self->haploid[i] && call_rate(self, i) < least)
            *standing = EP_PSEUDO_HAPLOID;
        else if (call_rate(self, i) <=
                 ep_threshold.sparse_call_rate * (minority ? usual : of_haploids))
            *standing = EP_SPARSE;
    }
}

static int filter_samples(ep_selection *selection, ep_matrix *matrix,
                          const ep_cleaning_settings *settings, double *missing, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_dataset *dataset = selection->dataset;
    census self = {.selection = selection,
                   .counts = ep_alloc(&scratch, dataset->sample_count, sizeof *self.counts),
                   .matrix = matrix,
                   .haploid = ep_alloc(&scratch, dataset->sample_count, sizeof *self.haploid),
                   .work = ep_alloc(&scratch, dataset->sample_count, sizeof *self.work)};
    if (ep_comm_check(&dataset->grid.all, &scratch, err) || count_calls(&self, err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++) {
        missing[i] = (double)self.counts[i].missing / (double)matrix->markers;
        if (ep_limit_exceeded(settings->mind, missing[i]))
            selection->standing[i] = EP_FAILED_MIND;
    }
    if (settings->automatic)
        set_aside_poor_calls(&self);
    ep_selection_count(selection);
    return 0;
}

int ep_filter_samples(ep_selection *selection, const ep_cleaning_settings *settings,
                      double *missing, ep_error *err) {
    return filter_samples(selection, selection->dataset->matrix, settings, missing, err);
}

int ep_filter_sparse_again(ep_selection *selection, const ep_panel *panel, double *missing,
                           ep_error *err) {
    for (int64_t i = 0; i < selection->dataset->sample_count; i++)
        if (selection->standing[i] == EP_SPARSE)
            selection->standing[i] = EP_MEMBER;
    return filter_samples(selection, panel->matrix, &(ep_cleaning_settings){.automatic = true},
                          missing, err);
}

/* An eigenvector holds each score times the root of its weight, which evens out the noise of the
 * sparse. */
void ep_filter_outliers(ep_selection *selection, const ep_baseline *baseline, double deviations) {
    const ep_panel *panel = baseline->mixture.panel;
    ep_dense vectors = baseline->eigen.vectors;
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t a = 0; a < ep_min(OUTLIER_AXES, vectors.columns); a++)
            if (fabs(ep_dense_row(vectors, i)[a]) * sqrt((double)panel->member_count - 1) >
                deviations)
                selection->standing[panel->sample[i]] = EP_OUTLIER;
    ep_comm_reduce(&panel->grid->all, selection->standing, panel->dataset->sample_count, EP_UINT8,
                   EP_MAX);
    ep_selection_count(selection);
}
