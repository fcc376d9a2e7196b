/* A cohort is an input made ready for analysis: its members, their weights, and the markers with
 * their means and scales, which then stay fixed for every mixture. grid.h explains the sides. */
#ifndef EVENPCA_COHORT_H
#define EVENPCA_COHORT_H

#include "evenpca/dense.h"
#include "evenpca/grid.h"
#include "evenpca/input.h"
#include "evenpca/resources.h"

typedef enum { EP_SCALE_BINOMIAL, EP_SCALE_SD, EP_SCALE_NONE } ep_scale;
typedef enum { EP_TARGET_SAMPLED, EP_TARGET_EQUAL, EP_TARGET_SHARES, EP_TARGET_WEIGHTS } ep_target;

typedef struct {
    bool set;
    double value;
} ep_limit;

/* Which samples and markers are used; {0} uses all. docs/selection.md gives the order and rules. */
typedef struct {
    const char *keep, *remove, *extract, *exclude, *exclude_regions; /* files */
    const char *chromosomes;                                         /* such as 1-4,7 */
    ep_limit mind, geno, maf;
    ep_limit prune; /* r-squared */
    int64_t window; /* for pruning, in markers or in base pairs */
    bool window_in_bases;
} ep_selection;

/* All borrowed. Paths that are not needed are NULL. */
typedef struct {
    ep_input input;
    const char *groups, *group_column;
    ep_target target;
    const char *target_file; /* of the shares or the weights */
    const char *reference;   /* GROUP,GROUP or a file; NULL for everyone */
    int64_t min_group;
    ep_scale scale;
    ep_selection selection;
} ep_cohort_settings;

/* Whether a sample of the input is in the cohort at all. The others have no number there. */
typedef enum { EP_KEPT, EP_NOT_KEPT, EP_REMOVED, EP_SAMPLE_FATES } ep_sample_fate;

/* Whether a sample builds the axes, or why not. */
typedef enum {
    EP_MEMBER,
    EP_FAILED_MIND, /* it is not placed either */
    EP_NOT_REFERENCE,
    EP_SPARSE,
    EP_PSEUDO_HAPLOID,
    EP_SMALL_GROUP,
    EP_WEIGHTLESS,
    EP_STANDINGS
} ep_standing;

/* Whether a marker is used, or the first reason why not. */
typedef enum {
    EP_USED,
    EP_OTHER_CHROMOSOME,
    EP_NOT_EXTRACTED,
    EP_EXCLUDED,
    EP_IN_EXCLUDED_REGION,
    EP_NOT_AUTOSOMAL,
    EP_FAILED_GENO,
    EP_FAILED_MAF,
    EP_CONSTANT,
    EP_PRUNED,
    EP_MARKER_FATES
} ep_marker_fate;

/* `key` is for files and `words` follow a count in a sentence. */
typedef struct {
    const char *key, *words;
} ep_reason;

extern const ep_reason ep_sample_reasons[EP_SAMPLE_FATES], ep_standing_reasons[EP_STANDINGS],
    ep_marker_reasons[EP_MARKER_FATES];

/* Adds "HEADING3 reason, 4 reason" to a message, for the reasons after the first that have any. */
void ep_reasons_add(ep_error *message, const char *heading, const int64_t *counts,
                    const ep_reason *reasons, int reason_count);

typedef struct {
    ep_cohort_settings settings;
    ep_resources resources;
    ep_grid grid;

    /* Rank 0 only. */
    ep_samples samples; /* those kept */
    ep_markers markers; /* all of the input's */
    ep_names groups;
    int64_t *used_marker; /* per used marker: its number in the input */

    /* The same on every rank. */
    char format[32];
    int64_t sample_count, group_count, member_count;
    int64_t marker_count; /* used */
    int64_t sample_fates[EP_SAMPLE_FATES], standings[EP_STANDINGS], marker_fates[EP_MARKER_FATES];
    int32_t *group;    /* per sample; group_count if it has no label */
    uint8_t *standing; /* per sample */
    double *weight;    /* per sample, under the target: 0 unless a member, and 1 in all */
    double *missing;   /* per sample: its share of missing calls, recounted after --geno */
    /* Per group, and then one entry for the samples without a label. */
    int64_t *group_members;
    double *group_share; /* under the target */

    /* This rank's members. They are the sample side of a fit. */
    int64_t rows;
    int32_t *row;    /* in the matrix */
    int64_t *sample; /* number in the cohort */
    int64_t *member; /* number among all members, in input order */

    /* This rank's used markers, the marker side. */
    int64_t columns;
    int64_t *used; /* number among all used markers, in input order */
    double *mean, *scale;
    double *marker_missing; /* the share of the members without a call */

    struct ep_source *source;
    struct ep_matrix *matrix; /* every sample, at the used markers */
    ep_pool pool;
} ep_cohort;

/* Collective. Makes the grid and reads the names and the users' tables, but no genotypes. Until the
 * load, the members are all the candidates. Where the input is seekable, the source's shape no
 * longer counts the markers that their name or place rules out. The cohort must not move, and
 * starts zeroed. */
EP_CHECKED int ep_cohort_open(ep_cohort *cohort, const ep_cohort_settings *settings,
                              const ep_resources *resources, const ep_comm *comm, ep_error *err);
/* Collective. Genotypes beyond `budget` bytes on a rank go to a scratch file. */
EP_CHECKED int ep_cohort_load(ep_cohort *cohort, int64_t budget, ep_error *err);
/* For an opened cohort: whether options may leave it far fewer markers than the source counts. */
bool ep_cohort_may_shrink(const ep_cohort *cohort);
/* Collective. */
void ep_cohort_free(ep_cohort *cohort);

/* Rank 0. "NA" for a sample without a label. */
const char *ep_cohort_group_name(const ep_cohort *cohort, int64_t group);

/* Collective. Gives rank 0 a matrix with the rows of all members, or of all used markers, in input
 * order. `mine` is contiguous. *whole is from the pool, or is `mine` itself. */
EP_CHECKED int ep_cohort_collect_members(const ep_cohort *cohort, ep_dense mine, ep_pool *pool,
                                         ep_dense *whole, ep_error *err);
EP_CHECKED int ep_cohort_collect_markers(const ep_cohort *cohort, ep_dense mine, ep_pool *pool,
                                         ep_dense *whole, ep_error *err);

#endif
