/* What the two estimators of kinship share. Here a sample is a number among the candidates. */
#ifndef EVENPCA_ANALYSIS_CLEAN_KINSHIP_SEARCH_H
#define EVENPCA_ANALYSIS_CLEAN_KINSHIP_SEARCH_H

#include "analysis/clean/kinship.h"
#include "matrix/sample_lines.h"

/* A sample's background is measured on so many peers: samples of its own population. */
enum { EP_PEERS = 32, EP_LEAST_PEERS = 3 };
/* A pair is identical but for errors of calling if it is within this share of strangers' distance.
 */
#define EP_IDENTICAL 0.1

typedef struct {
    ep_sample_lines *lines;
    ep_sample_list everyone;              /* shuffled, so that the first peers met are typical */
    const int64_t *called, *heterozygous; /* per sample */
    /* Per sample, or NULL. If given, only pairs of a marked and an unmarked sample are wanted. */
    const uint8_t *outside;
    int64_t markers;
    double expected_heterozygosity; /* if all were one population that mates at random */
    double limit;
    double z; /* standard errors that chance gives none of this many pairs */
} ep_kinship_search;

/* The pairs found so far, in no order. */
typedef struct {
    ep_related_pair *pairs;
    int64_t count;
    uint8_t *unlisted; /* as in ep_kinship */
    ep_pool *pool;
} ep_pair_list;

/* All collective. Relatives of any degree, by their heterozygotes. */
EP_CHECKED int ep_kinship_king(const ep_kinship_search *search, ep_pair_list *found, ep_error *err);
/* Duplicates among the samples that have too few heterozygotes for that. */
EP_CHECKED int ep_kinship_inbred(const ep_kinship_search *search, ep_pair_list *found,
                                 ep_error *err);

typedef struct {
    /* The kinship of the host and guest k if they are related, and otherwise 0. */
    double (*kinship)(const void *context, const ep_meeting *meeting, int64_t k);
    const void *context;
    bool homozygous; /* as in ep_sweep */
} ep_pair_judge;

/* Collective. Adds the pairs of suspects that the judge takes for related. */
EP_CHECKED int ep_pair_list_add(ep_pair_list *found, const ep_kinship_search *search,
                                ep_sample_list suspects, ep_pair_judge judge, ep_error *err);

/* The marked samples of a list, in its order. `room` has a place for each. */
ep_sample_list ep_marked_samples(ep_sample_list list, const uint8_t *marked, int64_t *room);
/* Sorts the values, and gives the one that has `share` of the others below it. */
double ep_sorted_quantile(double *values, int64_t count, double share);
/* The variance between stretches in the share of `trials` that are `hits`, over the binomial
 * variance at that `chance`. It is near 1 for independent markers, and LD raises it. */
double ep_stretch_dispersion(const double *hits, const double *trials, double chance);

#endif
