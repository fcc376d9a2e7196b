/* Each pass improves every marker's mean and loadings, and then the samples' information and
 * scores, so it is also one step of a subspace iteration. A prior's errors change the dosages only
 * to second order, and a few passes are enough. */
#include "analysis/likelihood/priors.h"

#include "base/dense.h"
#include "base/random.h"
#include "base/sizes.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { PASSES = 8, PASSES_WITHOUT_AXES = 3, FIXED_PASSES = 3, SAMPLES_AN_AXIS = 8 };
enum {
    FLOAT_MARKERS = 256 /* are summed in single precision */,
    PAIRS = EP_PRIOR_AXES * EP_PRIOR_AXES
};
/* With less information than the first, a sample has no reads. Its scores count half in its prior
 * if it has as much as the second number of calls. */
static const double LEAST_INFORMATION = 1e-4, TELLING_CALLS = 500;

/* One for each thread. `sums` has the samples' runs, the loadings' products, and the markers used.
 */
typedef struct {
    float *work, *recent;
    double *sums;
    int recent_markers;
} worker;

typedef struct {
    ep_likelihoods *likelihoods;
    ep_sample_priors samples;
    ep_marker_prior *markers;
    int threads;
    worker *workers;
    int64_t sample_sums;
    ep_pool pool;
} estimate;

static void estimate_free(estimate *self) {
    ep_pool_free(&self->pool);
}

static void flush(const estimate *self, worker *own) {
    for (int64_t k = 0; k < self->sample_sums; k++)
        own->sums[k] += own->recent[k];
    memset(own->recent, 0, self->sample_sums * sizeof *own->recent);
    own->recent_markers = 0;
}

static void add_marker(const estimate *self, worker *own, const uint8_t *record,
                       ep_marker_prior *marker) {
    int axes = self->samples.axes;
    double *products = own->sums + self->sample_sums;
    if (marker->weight == 0)
        return;
    ep_posterior_step(&self->samples, record, marker, own->work, own->recent);
    for (int a = 0; a < axes; a++)
        for (int b = 0; b < axes; b++)
            products[a * axes + b] += marker->weight * marker->loading[a] * marker->loading[b];
    products[PAIRS]++;
    if (++own->recent_markers == FLOAT_MARKERS)
        flush(self, own);
}

static int sweep(const estimate *self, bool last, ep_error *err) {
    int64_t size = ep_record_bytes(EP_LIKELIHOODS, self->samples.samples);
    for (int64_t number = 0; number < self->likelihoods->chunks; number++) {
        ep_likelihood_chunk chunk;
        if (ep_likelihoods_chunk(self->likelihoods, number, &chunk, err))
            return 1;
#pragma omp parallel for schedule(static) num_threads(self->threads)
        for (int64_t j = 0; j < chunk.count; j++) {
            worker *own = &self->workers[omp_get_thread_num()];
            ep_marker_prior *marker = &self->markers[chunk.own_first + j];
            if (last)
                ep_posterior_dosages(&self->samples, chunk.records + j * size, marker,
                                     chunk.first + j, own->work);
            else
                add_marker(self, own, chunk.records + j * size, marker);
        }
        if (last && ep_likelihoods_replace(self->likelihoods, number, chunk, err))
            return 1;
    }
    return 0;
}

/* Collective. Leaves the sums over all markers with the first worker. */
static int sum_markers(const estimate *self, ep_error *err) {
    const ep_comm *comm = self->likelihoods->comm;
    int64_t count = self->sample_sums + PAIRS + 1;
    for (int t = 0; t < self->threads; t++)
        memset(self->workers[t].sums, 0, count * sizeof(double));
    if (ep_comm_agree(comm, sweep(self, false, err), err))
        return 1;
    for (int t = 0; t < self->threads; t++) {
        flush(self, &self->workers[t]);
        for (int64_t k = 0; t > 0 && k < count; k++)
            self->workers->sums[k] += self->workers[t].sums[k];
    }
    ep_comm_sum(comm, self->workers->sums, count);
    return 0;
}

static double over_information(const ep_sample_priors *samples, double value, int64_t i) {
    return samples->information[i] > 0 ? value / samples->information[i] : 0;
}

/* What the loadings' squares add up to along a direction of mere noise. */
static double noise_level(const ep_sample_priors *samples, const double *sums) {
    double total = 0, counted = 0;
    for (int64_t i = 0; i < samples->samples; i++) {
        total += over_information(samples, sums[EP_RESIDUAL_SQUARES * samples->samples + i], i);
        counted += samples->information[i] > 0;
    }
    return total / fmax(1, counted);
}

/* Each sample's least-squares scores on the loadings, with every direction shrunk towards the edge
 * of the noise. Spoils `products`. */
static int find_scores(ep_sample_priors *samples, const double *sums, double *products, double edge,
                       double markers, ep_error *err) {
    int64_t n = samples->samples, axes = samples->axes;
    double values[EP_PRIOR_AXES], inverse[PAIRS] = {0};
    if (axes > 0 && ep_dense_eigen(products, axes, values, err))
        return 1;
    for (int64_t e = 0; e < axes && values[e] > fmax(edge, 1e-6 * values[0]); e++)
        for (int64_t k = 0; k < axes * axes; k++)
            inverse[k] += products[k / axes * axes + e] * products[k % axes * axes + e] *
                          (1 - edge / values[e]) / values[e];
    for (int64_t a = 0; a < axes; a++)
        for (int64_t i = 0; i < n; i++) {
            double score = 0;
            for (int64_t b = 0; b < axes; b++)
                score += inverse[a * axes + b] * sums[(EP_RESIDUAL_BY_LOADING + b) * n + i];
            samples->scores[a * n + i] =
                (float)(score / (samples->information[i] + TELLING_CALLS / markers));
        }
    return 0;
}

static void find_information(ep_sample_priors *samples, const double *sums) {
    int64_t n = samples->samples;
    double total = LEAST_INFORMATION;
    for (int64_t i = 0; i < n; i++) {
        double share = 1 - sums[EP_POSTERIOR_VARIANCE * n + i] / sums[EP_PRIOR_VARIANCE * n + i];
        samples->information[i] = share >= LEAST_INFORMATION ? (float)fmin(share, 1) : 0;
        total += samples->information[i];
    }
    samples->total_information = (float)total;
}

static double weighted_product(const ep_sample_priors *samples, const float *x, const float *y) {
    double sum = 0;
    for (int64_t i = 0; i < samples->samples; i++)
        sum += (double)samples->information[i] * x[i] * y[i];
    return sum;
}

static void orthonormalise(ep_sample_priors *samples) {
    int64_t n = samples->samples;
    for (float *x = samples->basis; x < samples->basis + samples->axes * n; x += n) {
        double before = weighted_product(samples, x, x);
        for (const float *y = samples->basis; y < x; y += n) {
            float product = (float)weighted_product(samples, x, y);
            for (int64_t i = 0; i < n; i++)
                x[i] -= product * y[i];
        }
        double square = weighted_product(samples, x, x);
        for (int64_t i = 0; i < n; i++)
            x[i] = square > 1e-8 * before ? (float)(x[i] / sqrt(square)) : 0;
    }
}

/* The basis is multiplied by the covariance less its noise, which parts the leading axes sooner. */
static int refit_samples(const estimate *self, int pass, ep_error *err) {
    ep_sample_priors samples = self->samples;
    int64_t n = samples.samples;
    double *sums = self->workers->sums, *products = sums + self->sample_sums;
    double markers = fmax(1, products[PAIRS]),
           noise = samples.fixed ? 0 : noise_level(&samples, sums);
    double edge = noise * pow(1 + sqrt((double)n / markers), 2);
    bool has_axes = pass >= (samples.fixed ? 1 : PASSES_WITHOUT_AXES);
    if (has_axes && find_scores(&samples, sums, products, edge, markers, err))
        return 1;
    for (int64_t k = 0; !samples.fixed && pass > 0 && k < samples.axes * n; k++)
        samples.basis[k] =
            (float)(over_information(&samples, sums[EP_RESIDUAL_BY_LOADING * n + k], k % n) -
                    noise * samples.basis[k]);
    return 0;
}

/* Collective. Rank 0 decides, so that ranks whose arithmetic differs stay together. */
static int take_pass(estimate *self, int pass, ep_error *err) {
    const ep_comm *comm = self->likelihoods->comm;
    ep_sample_priors *samples = &self->samples;
    if (sum_markers(self, err) ||
        ep_comm_agree(comm, comm->rank == 0 && refit_samples(self, pass, err), err))
        return 1;
    find_information(samples, self->workers->sums);
    orthonormalise(samples);
    ep_comm_bcast(comm, samples->information,
                  (1 + 2 * samples->axes) * samples->samples * (int64_t)sizeof(float));
    return 0;
}

/* Collective. At first every read seems to tell all, and every allele to be as common as the other.
 */
static int start(estimate *self, ep_error *err) {
    ep_pool *pool = &self->pool;
    ep_sample_priors *samples = &self->samples;
    int64_t n = samples->samples,
            held = self->likelihoods->chunks * self->likelihoods->chunk_markers;
    self->sample_sums = EP_POSTERIOR_SUMS * n;
    samples->information = ep_alloc(pool, (1 + 2 * samples->axes) * n, sizeof(float));
    if (!samples->fixed)
        self->markers = ep_alloc(pool, held, sizeof *self->markers);
    self->workers = ep_alloc(pool, self->threads, sizeof *self->workers);
    for (int t = 0; self->workers && t < self->threads; t++)
        self->workers[t] =
            (worker){.work = ep_alloc(pool, 2 * n, sizeof(float)),
                     .recent = ep_alloc(pool, self->sample_sums, sizeof(float)),
                     .sums = ep_alloc(pool, self->sample_sums + PAIRS + 1, sizeof(double))};
    if (ep_comm_check(self->likelihoods->comm, pool, err))
        return 1;
    samples->scores = samples->information + n;
    samples->basis = samples->scores + samples->axes * n;
    samples->total_information = (float)n;
    ep_random random = ep_random_stream(0, 0);
    for (int64_t i = 0; i < n; i++)
        samples->information[i] = 1;
    for (int64_t k = 0; k < samples->axes * n; k++)
        samples->basis[k] = (float)ep_random_uniform(&random) - 0.5f;
    for (int64_t j = 0; !samples->fixed && j < held; j++)
        self->markers[j] = (ep_marker_prior){.mean = 1, .weight = 2};
    return 0;
}

int ep_likelihoods_to_dosages(ep_likelihoods *likelihoods, ep_marker_prior *given, int axes,
                              double *information, ep_error *err) {
    int64_t n = likelihoods->samples;
    EP_CLEANUP(estimate_free)
    estimate self = {
        .likelihoods = likelihoods,
        .samples = {.samples = n,
                    .axes = given ? axes : ep_int(ep_min(EP_PRIOR_AXES, n / SAMPLES_AN_AXIS)),
                    .fixed = given},
        .markers = given,
        .threads = omp_get_max_threads()};
    if (start(&self, err))
        return 1;
    for (int pass = 0; pass < (given ? FIXED_PASSES : PASSES); pass++)
        if (take_pass(&self, pass, err))
            return 1;
    for (int64_t i = 0; i < n; i++)
        information[i] = self.samples.information[i] > 0 ? self.samples.information[i] : 1;
    return ep_comm_agree(likelihoods->comm, sweep(&self, true, err), err);
}
