/* A gVCF lists its runs of 0/0 as blocks, which `project` turns into calls at the model's markers.
 */
#ifndef EVENPCA_ANALYSIS_MAP_BLOCKS_H
#define EVENPCA_ANALYSIS_MAP_BLOCKS_H

#include "analysis/map/project.h"
#include "format/genotypes/reader.h"

/* Rank 0, before the first read. The model must outlive the reader. */
void ep_blocks_want(ep_reader *reader, const ep_model *model);
/* Rank 0, once the markers are matched. A block names no alleles, so this fails unless the input's
 * other sites bear out that the model counts ALT, on the same genome build. */
EP_CHECKED int ep_blocks_check(const ep_reader *reader, const ep_projection *projection,
                               ep_error *err);

#endif
