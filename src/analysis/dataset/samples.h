/* --keep and --remove, which make it as if the input held no other samples. */
#ifndef EVENPCA_ANALYSIS_DATASET_SAMPLES_H
#define EVENPCA_ANALYSIS_DATASET_SAMPLES_H

#include "analysis/dataset/dataset.h"
#include "matrix/source.h"

/* Collective, between ep_source_open and ep_source_grid. Shortens rank 0's `samples` and the
 * source's shape, and counts each fate. `keep` and `remove` name files and groups, or are NULL.
 * Fails if no sample is left. */
EP_CHECKED int ep_samples_choose(ep_source *source, const ep_input *input, ep_samples *samples,
                                 const char *keep, const char *remove, const ep_comm *comm,
                                 int64_t fates[EP_SAMPLE_FATES], ep_error *err);

#endif
