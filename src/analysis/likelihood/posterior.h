/* One marker's likelihoods under each sample's own prior. No MPI.
 *
 * The prior expects mean + loadings . scores copies of the allele, in Hardy-Weinberg proportions.
 * A sample's information t is the share of a genotype's variance that its reads resolve. On average
 * the posterior moves from the prior by t times the distance to the true genotype, so
 *
 *     residual = t (prior - mean) + (posterior - prior)
 *
 * is on average t times the true genotype's distance from the mean. That is just what a call is
 * worth if it is made at the rate t, and is the mean otherwise. */
#ifndef EVENPCA_ANALYSIS_LIKELIHOOD_POSTERIOR_H
#define EVENPCA_ANALYSIS_LIKELIHOOD_POSTERIOR_H

#include <stdbool.h>
#include <stdint.h>

enum { EP_PRIOR_AXES = 8 };

typedef struct {
    float mean;
    float weight; /* one over the variance that it is scaled by; 0 if the marker is not used */
    float loading[EP_PRIOR_AXES];
} ep_marker_prior;

/* Arrays have a value for each sample; `scores` and `basis` have such a run for each axis. */
typedef struct {
    int64_t samples;
    int axes;
    bool fixed; /* the markers' priors are a model's, and are not estimated */
    float *information, total_information;
    float *scores;
    float *basis; /* orthonormal under the information; new loadings are regressions on it */
} ep_sample_priors;

/* Sums over markers, each times its weight. Every sample has one of each, in runs. */
enum {
    EP_PRIOR_VARIANCE,
    EP_POSTERIOR_VARIANCE,
    EP_RESIDUAL_SQUARES,
    EP_RESIDUAL_BY_LOADING,
    EP_POSTERIOR_SUMS = EP_RESIDUAL_BY_LOADING + EP_PRIOR_AXES
};

/* `work` has two floats a sample. Adds to `sums`, and improves the marker's prior unless that is
 * fixed. */
void ep_posterior_step(const ep_sample_priors *priors, const uint8_t *record,
                       ep_marker_prior *marker, float *work, float *sums);
/* Overwrites the start of the record with mean + residual, as dosages. `number` seeds their
 * rounding. A sample without information is missing. */
void ep_posterior_dosages(const ep_sample_priors *priors, uint8_t *record,
                          const ep_marker_prior *marker, int64_t number, float *work);

#endif
