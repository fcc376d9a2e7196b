/* Choosing markers by name and place. No MPI. */
#ifndef EVENPCA_ANALYSIS_DATASET_NAMED_MARKERS_H
#define EVENPCA_ANALYSIS_DATASET_NAMED_MARKERS_H

#include "analysis/dataset/dataset.h"

/* Sets an ep_marker_fate for each marker; `fate` starts as EP_USED. */
EP_CHECKED int ep_markers_judge_names(const ep_markers *markers,
                                      const ep_dataset_settings *settings, uint8_t *fate,
                                      ep_log *log, ep_error *err);
/* Finds a list that cannot be read, so that a long load does not come first. */
EP_CHECKED int ep_marker_lists_check(const ep_dataset_settings *settings, ep_error *err);

/* What lists call marker j: its ID or, without one, CHROM:POS:other:counted, or else "marker" and
 * its number from 1. The text is the markers' or the pool's. */
const char *ep_marker_label(const ep_markers *markers, int64_t j, ep_pool *pool);
EP_CHECKED int ep_marker_label_add(ep_names *labels, const ep_markers *markers, int64_t j,
                                   ep_error *err);

#endif
