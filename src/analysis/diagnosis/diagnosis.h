/* What carries an axis, when it is not the populations: one genomic region, a handful of samples,
 * or missing calls. docs/selection.md gives the rules. */
#ifndef EVENPCA_ANALYSIS_DIAGNOSIS_DIAGNOSIS_H
#define EVENPCA_ANALYSIS_DIAGNOSIS_DIAGNOSIS_H

#include "analysis/clean/cleaning.h"
#include "analysis/fit/pca.h"

typedef enum {
    EP_FOUND_REGION,
    EP_FOUND_RELATIVES,
    EP_FOUND_OUTLIERS,
    EP_FOUND_MISSINGNESS,
    EP_FINDING_KINDS
} ep_finding_kind;

/* The least kinship of each class: 1/2, 1/4 and 1/8, over the root of 2. */
static const double EP_DUPLICATES = 0.354, EP_FIRST_DEGREE = 0.177, EP_SECOND_DEGREE = 0.0884;

typedef struct {
    int64_t sample[2]; /* numbers in the dataset */
    double kinship;    /* 0.5 for duplicates, 0.25 for parent and child */
} ep_relation;

/* One cause, with all the axes of a fit that it carries. */
typedef struct {
    ep_finding_kind kind;
    const char *fit; /* as given to ep_diagnose */
    int64_t axis_count;
    int64_t *axis; /* from 0, ascending */
    /* The most over those axes: the cause's share of the squared loadings or scores, or the size of
     * the correlation with missingness. */
    double strength;

    ep_region region;

    /* The other kinds. */
    int64_t sample_count;
    int64_t *sample; /* those to remove: of relatives, one of each set stays */
    int64_t relation_count;
    ep_relation *relation; /* the closest first */

    /* Missingness: the mean share of missing calls in those samples and in the other members, and
     * limits for --mind and --geno that would part them, or NAN. */
    double missing, missing_elsewhere, mind, geno;
} ep_finding;

/* Only rank 0 has findings. Start from {0}. */
typedef struct {
    int64_t count;
    ep_finding *finding; /* by fit, and then by first axis */
    ep_pool pool;
} ep_diagnosis;

/* Collective. Adds the findings of a fit. Where a run has several fits, `name` tells them apart in
 * a sentence, as in "the target's"; otherwise it is NULL. It is borrowed. */
EP_CHECKED int ep_diagnose(ep_diagnosis *diagnosis, const ep_cleaning *cleaning, const ep_fit *fit,
                           const char *name, ep_error *err);
void ep_diagnosis_free(ep_diagnosis *diagnosis);

#endif
