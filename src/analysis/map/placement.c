#include "analysis/map/placement.h"

#include "analysis/plan/stages.h"
#include "analysis/thresholds.h"
#include "base/dense.h"
#include "base/rates.h"
#include "base/sizes.h"

#include <lapacke.h>
#include <math.h>
#include <omp.h>
#include <string.h>

/* A pivot below this share of the trace is within the rounding of single-precision sums. */
static const double LEAST_PIVOT = 1e-6;
/* The members' noise counts as this many calls in the estimate of a sample's own. */
static const double PRIOR_CALLS = 10;

/* Complete calls give the identity, since loadings are orthonormal. Within this norm of it, the
 * first-order inverse is right to more digits than a table shows. */
static const double NEAR_IDENTITY = 3e-5;
static const double USUAL_MISSING = 0.01;
/* For fewer axes, LAPACK's overhead would exceed the work. */
enum { LAPACK_FROM_AXES = 32 };

const char *const ep_role_names[EP_ROLES] = {"member", "placed", "unplaced"};

static double dot(const double *x, const double *y, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static double least_pivot(const double *packed, int64_t size) {
    double trace = 0;
    for (int64_t a = 0; a < size; a++)
        trace += packed[ep_pair_at(a, a)];
    return LEAST_PIVOT * trace / (double)size;
}

/* Replaces the packed N = L L' by L. */
static bool factorise(double *packed, int64_t size) {
    double least = least_pivot(packed, size);
    for (int64_t a = 0; a < size; a++) {
        double *row = packed + ep_pair_at(a, 0);
        for (int64_t b = 0; b < a; b++)
            row[b] = (row[b] - dot(row, packed + ep_pair_at(b, 0), b)) / packed[ep_pair_at(b, b)];
        double pivot = row[a] - dot(row, row, a);
        if (!(pivot > least))
            return false;
        row[a] = sqrt(pivot);
    }
    return true;
}

/* Replaces the packed L by its inverse. */
static void invert(double *packed, int64_t size) {
    for (int64_t a = 0; a < size; a++) {
        double *row = packed + ep_pair_at(a, 0);
        row[a] = 1 / row[a];
        for (int64_t b = 0; b < a; b++) {
            double sum = 0;
            for (int64_t c = b; c < a; c++)
                sum += row[c] * packed[ep_pair_at(c, b)];
            row[b] = -sum * row[a];
        }
    }
}

/* Both steps at once. A row of L is a column of LAPACK's upper triangle. */
static bool invert_by_lapack(double *packed, int64_t size, double *square) {
    double least = least_pivot(packed, size);
    int order = ep_int(size);
    for (int64_t a = 0; a < size; a++)
        memcpy(square + a * size, packed + ep_pair_at(a, 0), (a + 1) * sizeof *square);
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', order, square, order) != 0)
        return false;
    for (int64_t a = 0; a < size; a++)
        if (!(pow(square[a * size + a], 2) > least))
            return false;
    LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', order, square, order);
    for (int64_t a = 0; a < size; a++)
        memcpy(packed + ep_pair_at(a, 0), square + a * size, (a + 1) * sizeof *square);
    return true;
}

/* If N = I + E for a small E, the inverse of L is I less E's lower triangle, with half its
 * diagonal. That takes the square of the size, not its cube. */
static bool invert_near_identity(double *packed, int64_t size) {
    double squares = 0;
    for (int64_t a = 0; a < size; a++) {
        const double *row = packed + ep_pair_at(a, 0);
        squares += 2 * dot(row, row, a) + pow(row[a] - 1, 2);
        if (!(squares <= NEAR_IDENTITY * NEAR_IDENTITY))
            return false;
    }
    for (int64_t a = 0; a < size; a++) {
        double *row = packed + ep_pair_at(a, 0);
        for (int64_t b = 0; b < a; b++)
            row[b] = -row[b];
        row[a] = (3 - row[a]) / 2;
    }
    return true;
}

/* Replaces the packed N = L L' by the inverse of L, unless N is singular. */
static bool invert_factor(const ep_placer *placer, double *packed) {
    if (invert_near_identity(packed, placer->axes))
        return true;
    if (placer->squares.rows > 0)
        return invert_by_lapack(packed, placer->axes,
                                ep_dense_row(placer->squares, omp_get_thread_num()));
    if (!factorise(packed, placer->axes))
        return false;
    invert(packed, placer->axes);
    return true;
}

void ep_placer_prepare(ep_placer *placer, ep_pool *pool) {
    if (placer->axes >= LAPACK_FROM_AXES)
        placer->squares = ep_dense_new(pool, omp_get_max_threads(), placer->axes * placer->axes);
}

/* Sets the solution of N p = sums and the diagonal of N's inverse, given the inverse of L. Returns
 * the squared length that the solution explains. */
static double solve(const double *inverse, const double *sums, int64_t size, double *solution,
                    double *diagonal) {
    double explained = 0;
    memset(solution, 0, size * sizeof *solution);
    memset(diagonal, 0, size * sizeof *diagonal);
    for (int64_t a = 0; a < size; a++) {
        const double *row = inverse + ep_pair_at(a, 0);
        double part = dot(row, sums, a + 1);
        explained += part * part;
        for (int64_t b = 0; b <= a; b++) {
            solution[b] += row[b] * part;
            diagonal[b] += row[b] * row[b];
        }
    }
    return explained;
}

static void fill(double *values, int64_t count, double value) {
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
}

/* The errors are about the position that complete diploid calls would give. That position has the
 * variance `noise` itself, or half of a pseudo-haploid sample's, and the calls at hand share it. */
void ep_place(const ep_placer *placer, bool member, double *sums, double *result, double *also) {
    const ep_map_scale *scale = &placer->scale;
    int64_t axes = placer->axes;
    double called = result[EP_RESULT_CALLED] = sums[EP_SUM_CALLED];
    double *position = result + EP_RESULT_AXES, *error = position + axes;
    double *normal = sums + EP_SUM_AXES + axes;
    if (called < (double)axes || !invert_factor(placer, normal)) {
        fill(position, 2 * axes, NAN);
        return;
    }
    if (also) {
        solve(normal, also, axes, position, error);
        solve(normal, also, placer->leading, position, error);
        memcpy(also, position, axes * sizeof *also);
    }
    double explained = solve(normal, sums + EP_SUM_AXES, axes, position, error);
    solve(normal, sums + EP_SUM_AXES, member ? placer->leading : 0, position, error);
    double residual = fmax(0, sums[EP_SUM_SQUARES] - (member ? 0 : explained));
    double freedom = called - (member ? 0 : (double)axes);
    double noise = (residual + PRIOR_CALLS * scale->noise) / (freedom + PRIOR_CALLS);
    bool haploid = !member && sums[EP_SUM_HETEROZYGOUS] == 0 &&
                   called * scale->heterozygosity >= ep_threshold.expected_heterozygotes;
    for (int64_t a = 0; a < axes; a++) {
        double inflation = called < (double)placer->markers ? fmax(1, error[a]) : 1;
        position[a] /= scale->radius;
        error[a] = sqrt(noise * (inflation - (haploid ? 0.5 : 1))) / scale->radius;
    }
}

int64_t ep_leading_axes(const ep_model *model) {
    int64_t leading = model->axes;
    while (leading > 0 && !model->axis[leading - 1].above_noise)
        leading--;
    return leading;
}

int ep_map_start(ep_map *map, int64_t count, int64_t axes, ep_error *err) {
    map->count = count;
    map->axes = axes;
    map->entry = ep_alloc(&map->pool, count, sizeof *map->entry);
    map->position = ep_dense_new(&map->pool, count, axes);
    map->error = ep_dense_new(&map->pool, count, axes);
    return ep_pool_check(&map->pool, err);
}

int ep_map_collect(ep_map *map, const ep_grid *grid, ep_dense results, const int64_t *sample,
                   int64_t count, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    int64_t axes = (results.columns - EP_RESULT_AXES) / 2;
    ep_dense whole = ep_dense_new(&scratch, ep_grid_is_root(grid) ? count : 0, results.columns);
    int failed = ep_pool_check(&scratch, err) || ep_map_start(map, whole.rows, axes, err);
    if (ep_comm_agree(&grid->all, failed, err))
        return 1;
    failed = grid->my_column == 0 && ep_comm_gatherv(&grid->column, results.at, sample,
                                                     results.rows, results.columns, whole.at, err);
    for (int64_t i = 0; i < whole.rows; i++)
        map->entry[i].called = (int64_t)ep_dense_row(whole, i)[EP_RESULT_CALLED];
    ep_dense_copy(ep_dense_columns(whole, EP_RESULT_AXES, axes), map->position);
    ep_dense_copy(ep_dense_columns(whole, EP_RESULT_AXES + axes, axes), map->error);
    return ep_comm_agree(&grid->all, failed, err);
}

void ep_map_unplace(ep_map *map, int64_t i, const char *reason) {
    map->entry[i].role = EP_ROLE_UNPLACED;
    map->entry[i].reason = reason;
    fill(ep_dense_row(map->position, i), map->axes, NAN);
    fill(ep_dense_row(map->error, i), map->axes, NAN);
}

void ep_map_judge(ep_map *map, int64_t i) {
    if (!(ep_dense_row(map->error, i)[0] <= map->scale.spread))
        ep_map_unplace(map, i, map->entry[i].called ? "too_few_calls" : "no_calls");
}

void ep_map_free(ep_map *map) {
    ep_pool_free(&map->pool);
    *map = (ep_map){0};
}

double ep_summer_bytes(int64_t axes, int threads) {
    double width = (double)axes + 1;
    return ep_words(EP_PAIR_COLUMNS * (width + 1) + (threads + 1) * width * width) +
           EP_PAIR_COLUMNS * 2.0 * sizeof(ep_values) +
           (EP_PAIR_COLUMNS + (double)threads * EP_PAIR_ROWS) * sizeof(ep_pair_lanes);
}

double ep_map_bytes(int64_t samples, int64_t axes) {
    return (double)samples * (sizeof(ep_map_entry) + ep_words(2 * (double)axes));
}

/* Each batch forms every marker's products anew, and each sweep reads the batch's calls. */
double ep_placing_seconds(const ep_job *job, double batches) {
    double k = (double)ep_job_axes(job), width = (double)ep_sums_width(ep_job_axes(job));
    double rows = (double)job->rows, columns = (double)job->used_columns;
    double forming = ep_words(width * (batches * columns + rows * (4 + columns / EP_PAIR_COLUMNS)));
    double adding = width * rows * columns * USUAL_MISSING, inverting = rows * k * k * k / 3;
    return ep_job_pass_seconds(job, ceil(width / EP_PAIR_LANES) / 4) +
           (forming / EP_COPY_RATE + (adding + inverting) / EP_NARROW_DENSE_RATE) /
               job->resources.threads;
}
