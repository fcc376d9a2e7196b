/* A dataset is an input as it was loaded: its names, the process grid, and the calls across it.
 * What an analysis uses of it is a selection. grid.h explains the sides. */
#ifndef EVENPCA_ANALYSIS_DATASET_DATASET_H
#define EVENPCA_ANALYSIS_DATASET_DATASET_H

#include "analysis/dataset/reasons.h"
#include "base/grid.h"
#include "base/resources.h"
#include "format/input.h"

/* All borrowed. What is not needed is NULL. docs/selection.md gives the lists' order and rules. */
typedef struct {
    ep_input input;
    const char *groups, *group_column, *batches;
    const char *keep, *remove, *extract, *exclude, *exclude_regions; /* files */
    const char *chromosomes;                                         /* such as 1-4,7 */
} ep_dataset_settings;

typedef struct {
    ep_dataset_settings settings;
    ep_resources resources;
    ep_grid grid;

    /* Names, which only rank 0 has. */
    ep_samples samples; /* those kept */
    ep_markers markers; /* all of the input's */
    ep_names groups, batches;

    /* The same on every rank. */
    char format[32];
    int64_t sample_count, group_count, sample_fates[EP_SAMPLE_FATES];
    int32_t *group; /* per sample; group_count if it has no label */
    /* NULL without batches. Per sample: its batch, or batch_count if it has none; and its cell, a
     * number for each pair of a group and a batch that occurs. */
    int32_t *batch, *cell;
    int64_t batch_count, cell_count;
    /* The input's markers, and what their names and places decide. An input that is not seekable
     * has none until it is loaded. */
    int64_t marker_count;
    uint8_t *marker_fate;

    /* Per sample, once likelihoods are loaded, and otherwise NULL: the share of a genotype that its
     * reads tell. The matrix gives that as its call rate. */
    double *information;

    struct ep_source *source;
    struct ep_matrix *matrix; /* every sample, at the markers that are not ruled out */
    ep_pool pool;
} ep_dataset;

/* Collective. Makes the grid and reads the names, the lists and the groups, but no genotypes. The
 * dataset must not move, and starts zeroed. */
EP_CHECKED int ep_dataset_open(ep_dataset *dataset, const ep_dataset_settings *settings,
                               const ep_resources *resources, const ep_comm *comm, ep_error *err);
/* Collective. Genotypes beyond `budget` bytes on a rank go to a scratch file. */
EP_CHECKED int ep_dataset_load(ep_dataset *dataset, int64_t budget, ep_error *err);
/* Collective. Gives up the calls of each marker whose `fate` is not EP_USED, so that a panel of the
 * rest needs no copy. Earlier panels end here, and later selections cannot have those markers. */
EP_CHECKED int ep_dataset_compact(ep_dataset *dataset, const uint8_t *fate, ep_error *err);
/* Collective. */
void ep_dataset_free(ep_dataset *dataset);

/* Rank 0. "NA" for a sample without a label. */
const char *ep_group_name(const ep_dataset *dataset, int64_t group);

#endif
