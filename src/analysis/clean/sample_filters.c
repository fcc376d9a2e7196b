#include "analysis/clean/filters.h"
#include "analysis/clean/limits.h"
#include "base/sizes.h"
#include "matrix/view.h"

#include <string.h>

/* Without a heterozygote in this many calls, a sample is not diploid. */
enum { PSEUDO_HAPLOID_CALLS = 1000 };

/* Sets `missing` and, unless `fault` is NULL, the standing that each sample's calls alone
 * would give it. */
static int judge_calls(const ep_dataset *dataset, double *missing, uint8_t *fault, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = dataset->matrix;
    ep_view everyone = ep_view_all(matrix, NULL);
    ep_call_counts *counts = ep_alloc(&scratch, matrix->rows, sizeof *counts);
    if (ep_comm_check(&dataset->grid.all, &scratch, err) ||
        ep_view_count_calls(&everyone, counts, err))
        return 1;
    memset(missing, 0, dataset->sample_count * sizeof *missing);
    for (int64_t i = 0; i < matrix->rows; i++)
        missing[matrix->sample[i]] = (double)counts[i].missing / (double)matrix->markers;
    ep_comm_sum(&dataset->grid.column, missing, dataset->sample_count);
    if (!fault)
        return 0;
    for (int64_t i = 0; i < matrix->rows; i++) {
        int64_t called = matrix->markers - counts[i].missing;
        if (counts[i].missing > called)
            fault[matrix->sample[i]] = EP_SPARSE;
        else if (counts[i].heterozygous == 0 && called >= PSEUDO_HAPLOID_CALLS)
            fault[matrix->sample[i]] = EP_PSEUDO_HAPLOID;
    }
    ep_comm_reduce(&dataset->grid.column, fault, dataset->sample_count, MPI_UINT8_T, MPI_MAX);
    return 0;
}

int ep_count_missing(const ep_dataset *dataset, double *missing, ep_error *err) {
    return judge_calls(dataset, missing, NULL, err);
}

int ep_filter_samples(ep_selection *selection, ep_limit mind, double *missing, ep_error *err) {
    const ep_dataset *dataset = selection->dataset;
    EP_SCOPED ep_pool scratch = {0};
    uint8_t *fault = ep_alloc(&scratch, dataset->sample_count, sizeof *fault);
    if (ep_comm_check(&dataset->grid.all, &scratch, err) ||
        judge_calls(dataset, missing, fault, err))
        return 1;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (ep_limit_exceeded(mind, missing[i]))
            selection->standing[i] = EP_FAILED_MIND;
    ep_selection_count(selection);
    int64_t poor = 0;
    for (int64_t i = 0; i < dataset->sample_count; i++)
        poor += selection->standing[i] == EP_MEMBER && fault[i] != EP_MEMBER;
    if (2 * poor > selection->member_count) {
        ep_log_note(
            dataset->grid.log,
            "%s of the %s candidates are pseudo-haploid or miss over half of their calls. "
            "Since that is most of them, neither rule applies, and they build the axes too.",
            ep_count_text(poor).text, ep_count_text(selection->member_count).text);
        return 0;
    }
    for (int64_t i = 0; i < dataset->sample_count; i++)
        if (selection->standing[i] == EP_MEMBER)
            selection->standing[i] = fault[i];
    ep_selection_count(selection);
    return 0;
}
