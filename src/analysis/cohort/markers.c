#include "analysis/cohort/markers.h"

#include "analysis/cohort/limits.h"
#include "analysis/cohort/named_markers.h"
#include "analysis/cohort/prune.h"
#include "base/sizes.h"

#include <math.h>

const ep_reason ep_marker_reasons[EP_MARKER_FATES] = {
    [EP_USED] = {"used", "used"},
    [EP_OTHER_CHROMOSOME] = {"chr", "outside --chr"},
    [EP_NOT_EXTRACTED] = {"extract", "not in --extract"},
    [EP_EXCLUDED] = {"exclude", "in --exclude"},
    [EP_IN_EXCLUDED_REGION] = {"exclude_regions", "in --exclude-regions"},
    [EP_NOT_AUTOSOMAL] = {"not_autosomal", "not on an autosome"},
    [EP_FAILED_GENO] = {"geno", "missing more calls than --geno allows"},
    [EP_FAILED_MAF] = {"maf", "rarer than --maf"},
    [EP_CONSTANT] = {"constant", "without variation among the members"},
    [EP_PRUNED] = {"prune", "pruned"}};

ep_view ep_cohort_view(const ep_cohort *cohort, const double *values) {
    return (ep_view){cohort->matrix, cohort->row, cohort->rows, values};
}

void ep_cohort_fill_values(const ep_cohort *cohort, const double *centre, double *values) {
    for (int64_t j = 0; j < cohort->columns; j++, values += EP_CODES) {
        double step = 1 / cohort->scale[j], missing = centre ? -centre[j] : 0;
        values[EP_CODE_MISSING] = missing;
        values[EP_CODE_ZERO] = missing - cohort->mean[j] * step;
        values[EP_CODE_ONE] = missing + (1 - cohort->mean[j]) * step;
        values[EP_CODE_TWO] = missing + (2 - cohort->mean[j]) * step;
    }
}

static int none_left(const ep_cohort *cohort, ep_error *err) {
    ep_error_set(err, EP_FAILED, "%s: no varying marker is left to analyse",
                 cohort->settings.input.paths[0]);
    ep_reasons_add(err, ". Dropped: ", cohort->marker_fates, ep_marker_reasons, EP_MARKER_FATES);
    return 1;
}

/* Collective. Counts the fates, one for each of this rank's columns, and drops all but the used. */
static int apply_fates(ep_cohort *cohort, const uint8_t *fate, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_matrix *matrix = cohort->matrix;
    bool *keep = ep_alloc(&scratch, matrix->columns, sizeof *keep);
    if (ep_comm_check(&cohort->grid.all, &scratch, err))
        return 1;
    int64_t counts[EP_MARKER_FATES] = {0};
    for (int64_t j = 0; j < matrix->columns; j++) {
        keep[j] = fate[j] == EP_USED;
        counts[fate[j]]++;
    }
    ep_comm_reduce(&cohort->grid.row, counts, EP_MARKER_FATES, MPI_INT64_T, MPI_SUM);
    for (int i = EP_USED + 1; i < EP_MARKER_FATES; i++)
        cohort->marker_fates[i] += counts[i];
    if (ep_matrix_keep(matrix, keep, err))
        return 1;
    cohort->columns = matrix->columns;
    cohort->marker_count = cohort->marker_fates[EP_USED] = matrix->markers;
    return cohort->marker_count == 0 && none_left(cohort, err);
}

/* Collective. Sets *fate to what each of the input's markers' name and place decide. */
static int judge_names(const ep_cohort *cohort, const ep_comm *comm, int64_t total, ep_pool *pool,
                       uint8_t **fate, ep_error *err) {
    *fate = ep_alloc(pool, total, sizeof **fate);
    int failed = ep_pool_check(pool, err) ||
                 (comm->rank == 0 && ep_markers_judge_names(&cohort->markers, &cohort->settings,
                                                            *fate, comm->log, err));
    if (ep_comm_agree(comm, failed, err))
        return 1;
    ep_comm_bcast(comm, *fate, total);
    return 0;
}

int ep_markers_select_unread(ep_cohort *cohort, const ep_comm *comm, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_source *source = cohort->source;
    if (!source->shape.seekable)
        return ep_comm_agree(
            comm, comm->rank == 0 && ep_marker_lists_check(&cohort->settings.selection, err), err);
    int64_t total = source->shape.markers;
    uint8_t *fate;
    bool *chosen = ep_alloc(&scratch, total, sizeof *chosen);
    if (judge_names(cohort, comm, total, &scratch, &fate, err))
        return 1;
    for (int64_t j = 0; j < total; j++) {
        chosen[j] = fate[j] == EP_USED;
        cohort->marker_fates[fate[j]]++;
    }
    cohort->marker_count = cohort->marker_fates[EP_USED];
    if (cohort->marker_count == 0)
        return none_left(cohort, err);
    return ep_comm_agree(comm, ep_source_choose_markers(source, chosen, err), err);
}

int ep_markers_select_read(ep_cohort *cohort, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const ep_matrix *matrix = cohort->matrix;
    cohort->columns = matrix->columns;
    if (cohort->source->shape.seekable)
        return 0;
    uint8_t *fate;
    if (judge_names(cohort, &cohort->grid.all, matrix->markers, &scratch, &fate, err))
        return 1;
    for (int64_t j = 0; j < matrix->columns; j++)
        fate[j] = fate[matrix->marker[j]];
    return apply_fates(cohort, fate, err);
}

/* Collective. Numbers the markers whose fate is EP_USED, as the matrix will hold them once the
 * others are dropped, and sets *count to how many they are. */
static int number_used(ep_cohort *cohort, const uint8_t *fate, int64_t *count, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const int64_t *marker = cohort->matrix->marker;
    int64_t total = 0;
    for (int i = 0; i < EP_MARKER_FATES; i++)
        total += cohort->marker_fates[i];
    uint8_t *is_used = ep_alloc(&scratch, total, sizeof *is_used);
    if (ep_comm_check(&cohort->grid.all, &scratch, err))
        return 1;
    for (int64_t j = 0; j < cohort->columns; j++)
        is_used[marker[j]] = fate[j] == EP_USED;
    ep_comm_reduce(&cohort->grid.row, is_used, total, MPI_UINT8_T, MPI_MAX);
    *count = 0;
    for (int64_t input = 0, j = 0, kept = 0; input < total; *count += is_used[input++]) {
        if (j < cohort->columns && marker[j] == input && fate[j++] == EP_USED)
            cohort->used[kept++] = *count;
        if (ep_grid_is_root(&cohort->grid) && is_used[input])
            cohort->used_marker[*count] = input;
    }
    return 0;
}

/* Collective. */
static int prune(ep_cohort *cohort, const int64_t *counts, uint8_t *fate, ep_error *err) {
    int64_t total;
    ep_stage stage = ep_log_stage(cohort->grid.log, EP_STAGE_PRUNE);
    int failed = number_used(cohort, fate, &total, err) ||
                 (total > 0 && ep_prune(cohort, counts, total, fate, err));
    ep_log_stage(cohort->grid.log, stage);
    return failed;
}

static double missing_share(const int64_t *count, int64_t members) {
    return (double)count[EP_CODE_MISSING] / (double)members;
}

static ep_marker_fate judge_calls(const int64_t *count, const ep_cohort *cohort) {
    const ep_selection *asked = &cohort->settings.selection;
    int64_t zeros = count[EP_CODE_ZERO], ones = count[EP_CODE_ONE], twos = count[EP_CODE_TWO];
    int64_t alleles = 2 * (zeros + ones + twos), minor = ones + 2 * ep_min(zeros, twos);
    if (ep_limit_exceeded(asked->geno, missing_share(count, cohort->member_count)))
        return EP_FAILED_GENO;
    if (alleles > 0 && ep_limit_missed(asked->maf, (double)minor / (double)alleles))
        return EP_FAILED_MAF;
    return (zeros > 0) + (ones > 0) + (twos > 0) > 1 ? EP_USED : EP_CONSTANT;
}

static void measure(const int64_t *count, ep_scale rule, double *mean, double *scale) {
    double zeros = (double)count[EP_CODE_ZERO], ones = (double)count[EP_CODE_ONE];
    double twos = (double)count[EP_CODE_TWO], called = zeros + ones + twos;
    double m = (ones + 2 * twos) / called;
    double squares = zeros * m * m + ones * (1 - m) * (1 - m) + twos * (2 - m) * (2 - m);
    *mean = m;
    *scale = rule == EP_SCALE_BINOMIAL ? sqrt(m * (1 - m / 2))
             : rule == EP_SCALE_SD ? sqrt(squares / (called + (double)count[EP_CODE_MISSING] - 1))
                                   : 1;
}

int ep_markers_standardise(ep_cohort *cohort, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    ep_pool *pool = &cohort->pool;
    ep_view members = ep_cohort_view(cohort, NULL);
    int64_t *counts;
    uint8_t *fate = ep_alloc(&scratch, cohort->columns, sizeof *fate);
    cohort->mean = ep_alloc(pool, cohort->columns, sizeof *cohort->mean);
    cohort->scale = ep_alloc(pool, cohort->columns, sizeof *cohort->scale);
    cohort->marker_missing = ep_alloc(pool, cohort->columns, sizeof *cohort->marker_missing);
    cohort->used = ep_alloc(pool, cohort->columns, sizeof *cohort->used);
    cohort->used_marker = ep_alloc(pool, ep_grid_is_root(&cohort->grid) ? cohort->marker_count : 0,
                                   sizeof *cohort->used_marker);
    if (ep_comm_check(&cohort->grid.all, pool, err) ||
        ep_view_count_codes(&members, &scratch, &counts, err))
        return 1;
    for (int64_t j = 0; j < cohort->columns; j++)
        fate[j] = judge_calls(counts + j * EP_CODES, cohort);
    if (cohort->settings.selection.prune.set && prune(cohort, counts, fate, err))
        return 1;
    for (int64_t j = 0, kept = 0; j < cohort->columns; j++) {
        if (fate[j] != EP_USED)
            continue;
        const int64_t *count = counts + j * EP_CODES;
        measure(count, cohort->settings.scale, &cohort->mean[kept], &cohort->scale[kept]);
        cohort->marker_missing[kept++] = missing_share(count, cohort->member_count);
    }
    return number_used(cohort, fate, &cohort->marker_count, err) || apply_fates(cohort, fate, err);
}
