/* Fates, one for each marker of a dataset's input. No MPI. */
#ifndef EVENPCA_ANALYSIS_DATASET_MARKERS_H
#define EVENPCA_ANALYSIS_DATASET_MARKERS_H

#include "analysis/dataset/dataset.h"

/* Fails, with the reasons, if no marker is used. */
EP_CHECKED int ep_markers_check_left(const ep_dataset *dataset, const uint8_t *fate, ep_error *err);
/* For each column of the matrix: whether it is used. NULL if the pool fails. */
bool *ep_markers_mark_used(const struct ep_matrix *matrix, const uint8_t *fate, ep_pool *pool);

#endif
