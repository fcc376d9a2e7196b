#include "analysis/likelihood/posterior.h"

#include "base/random.h"
#include "base/sizes.h"
#include "format/genotypes/reader.h"

#include <cblas.h>
#include <math.h>

/* No prior rules an allele out, and no rare marker outweighs one of this frequency. */
static const float LEAST_COPIES = 0.002f, RARE = 0.02f;
/* A step takes the mean at most this many times closer to 0 or 2, from where it returns slowly. */
static const float LONGEST_STEP = 8;
enum { CENTRING_ROUNDS = 3 };

static inline float clamped(float x, float least, float most) {
    x = x > least ? x : least;
    return x < most ? x : most;
}

static inline float fourth_power(uint8_t byte) {
    float square = (float)byte * (float)byte;
    return square * square;
}

static void find_prior(const ep_sample_priors *priors, const ep_marker_prior *marker,
                       float *prior) {
    int64_t n = priors->samples;
    float mean = marker->mean;
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        prior[i] = mean;
    for (int a = 0; a < priors->axes; a++)
        cblas_saxpy(ep_int(n), marker->loading[a], priors->scores + a * n, 1, prior, 1);
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        prior[i] = clamped(prior[i], LEAST_COPIES, 2 - LEAST_COPIES);
}

/* The posterior's mean, and its variance. */
static inline float posterior_of(const uint8_t *at, int64_t n, float prior, float *variance) {
    float other = 2 - prior;
    float none = fourth_power(at[0]) * other * other, one = fourth_power(at[n]) * 2 * prior * other;
    float two = fourth_power(at[2 * n]) * prior * prior, inverse = 1 / (none + one + two);
    float mean = (one + 2 * two) * inverse;
    *variance = (one + 4 * two) * inverse - mean * mean;
    return mean;
}

/* Sets each sample's step from prior to posterior. Returns how many times more the reads tell at
 * this marker than the samples' information says, judged by the steps' sizes. */
static float find_steps(const ep_sample_priors *priors, const uint8_t *restrict record,
                        float weight, const float *restrict prior, float *restrict step,
                        float *restrict sums) {
    int64_t n = priors->samples;
    const float *restrict information = priors->information;
    float found = 0, expected = 0;
#pragma omp simd reduction(+ : found, expected)
    for (int64_t i = 0; i < n; i++) {
        float before = prior[i] * (1 - prior[i] / 2), after;
        step[i] = posterior_of(record + i, n, prior[i], &after) - prior[i];
        sums[EP_PRIOR_VARIANCE * n + i] += weight * before;
        sums[EP_POSTERIOR_VARIANCE * n + i] += weight * after;
        found += step[i] * step[i];
        expected += information[i] * before;
    }
    return found / expected;
}

/* Turns the steps into residuals about the mean, and returns their sum. */
static float find_residuals(const ep_sample_priors *priors, const float *restrict prior, float mean,
                            float damping, float *restrict step) {
    const float *restrict information = priors->information;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < priors->samples; i++) {
        step[i] = information[i] * (prior[i] - mean) + damping * step[i];
        sum += step[i];
    }
    return sum;
}

static void refit_marker(const ep_sample_priors *priors, float *residual, float sum,
                         ep_marker_prior *marker) {
    int64_t n = priors->samples;
    float shift = sum / priors->total_information, mean = marker->mean;
    cblas_saxpy(ep_int(n), -shift, priors->information, 1, residual, 1);
    mean = clamped(mean + shift, mean / LONGEST_STEP, 2 - (2 - mean) / LONGEST_STEP);
    marker->mean = mean = clamped(mean, LEAST_COPIES, 2 - LEAST_COPIES);
    marker->weight = 1 / fmaxf(mean * (1 - mean / 2), 2 * RARE * (1 - RARE));
    for (int a = 0; a < priors->axes; a++)
        marker->loading[a] = cblas_sdot(ep_int(n), residual, 1, priors->basis + a * n, 1);
}

void ep_posterior_step(const ep_sample_priors *priors, const uint8_t *record,
                       ep_marker_prior *marker, float *work, float *sums) {
    int64_t n = priors->samples;
    float *prior = work, *residual = work + n;
    find_prior(priors, marker, prior);
    float gain = find_steps(priors, record, marker->weight, prior, residual, sums);
    /* At a marker with many more reads than usual, whole steps would overshoot. */
    float damping = !priors->fixed && gain > 1 ? 1 / gain : 1;
    float sum = find_residuals(priors, prior, marker->mean, damping, residual);
    if (!priors->fixed)
        refit_marker(priors, residual, sum, marker);
    float weight = marker->weight, *squares = sums + EP_RESIDUAL_SQUARES * n;
#pragma omp simd
    for (int64_t i = 0; i < n; i++)
        squares[i] += weight * residual[i] * residual[i];
    for (int a = 0; a < priors->axes; a++)
        cblas_saxpy(ep_int(n), weight * marker->loading[a], residual, 1,
                    sums + (EP_RESIDUAL_BY_LOADING + a) * n, 1);
}

/* The dosages' plain mean must be the mean that samples without reads fall back on, or depth
 * becomes an axis. Keeping them within 0 and 2 moves it a little, so this takes a few rounds. */
static void centre(const ep_sample_priors *priors, float mean, float *restrict dosage) {
    const float *restrict information = priors->information;
    for (int round = 0; round < CENTRING_ROUNDS; round++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = 0; i < priors->samples; i++)
            sum += clamped(dosage[i], 0, 2) - mean;
        float shift = clamped(sum / priors->total_information, -mean, 2 - mean);
        mean += shift;
#pragma omp simd
        for (int64_t i = 0; i < priors->samples; i++)
            dosage[i] += (1 - information[i]) * shift;
    }
}

void ep_posterior_dosages(const ep_sample_priors *priors, uint8_t *record,
                          const ep_marker_prior *marker, int64_t number, float *work) {
    int64_t n = priors->samples;
    const float *information = priors->information;
    float *prior = work, *dosage = work + n, mean = marker->mean;
    find_prior(priors, marker, prior);
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        float variance;
        dosage[i] = posterior_of(record + i, n, prior[i], &variance) -
                    (1 - information[i]) * (prior[i] - mean);
    }
    if (!priors->fixed)
        centre(priors, mean, dosage);
    /* Samples without reads have nearly the same dosage, so rounding to the nearest would give
     * them all the same error. */
    ep_random random = ep_random_stream(0, (uint64_t)number);
    for (int64_t i = 0; i < n; i++) {
        float chance = (float)(int32_t)(ep_random_bits(&random) >> 56) / 256 + 1.0f / 512;
        record[i] = information[i] > 0
                        ? (uint8_t)(clamped(dosage[i], 0, 2) * EP_DOSAGE_ONE + chance)
                        : EP_DOSAGE_MISSING;
    }
}
