/* Why a sample or a marker takes no part in an analysis. */
#ifndef EVENPCA_ANALYSIS_DATASET_REASONS_H
#define EVENPCA_ANALYSIS_DATASET_REASONS_H

#include "base/error.h"

/* Whether a sample of the input is in the dataset at all. The others have no number there. */
typedef enum { EP_KEPT, EP_NOT_KEPT, EP_REMOVED, EP_SAMPLE_FATES } ep_sample_fate;

/* Whether a sample builds the axes, or why not. */
typedef enum {
    EP_MEMBER,
    EP_FAILED_MIND, /* it is not placed either */
    EP_NOT_REFERENCE,
    EP_SPARSE,
    EP_PSEUDO_HAPLOID,
    EP_RELATIVE,
    EP_OUTLIER,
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
    EP_FAILED_MAC,
    EP_IN_LOCAL_REGION,
    EP_PRUNED,
    EP_FAILED_HWE,
    EP_OUTLYING,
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

#endif
