/* Building the lists of samples and markers, by entry or from the files that hold them. */
#ifndef EVENPCA_FORMAT_GENOTYPES_CATALOG_H
#define EVENPCA_FORMAT_GENOTYPES_CATALOG_H

#include "format/input.h"

/* A NULL text is unknown. */
typedef struct {
    const char *chromosome;
    int64_t position;
    const char *id, *counted, *other;
} ep_marker;

EP_CHECKED int ep_markers_add(ep_markers *markers, ep_marker marker, ep_error *err);
ep_marker ep_markers_at(const ep_markers *markers, int64_t j);
/* `fid` may be NULL. */
EP_CHECKED int ep_samples_add(ep_samples *samples, const char *fid, const char *iid, ep_error *err);
/* Fails, naming them, if samples share both FID and IID. */
EP_CHECKED int ep_samples_check_distinct(const ep_samples *samples, ep_error *err);
/* Fails, naming the first difference, unless both hold the same samples in the same order. */
EP_CHECKED int ep_samples_check_same(const ep_samples *first, const ep_samples *other,
                                     ep_error *err);

/* Reads a whole number, also one written as 1e+05. Returns false if the text is none. */
bool ep_position_parse(const char *text, int64_t *position);
/* Whether the FILTER of a VCF or .pvar names a failed test. One that lists PASS does not. */
bool ep_filter_failed(const char *filter);

/* The rows of a file that are left out of the list, in ascending order. Start from {0}. */
typedef struct {
    int64_t rows; /* all of them, those left out included */
    int64_t count, *at;
    ep_pool pool;
} ep_omitted;

void ep_omitted_free(ep_omitted *omitted);
/* Counts one more row. */
EP_CHECKED int ep_omitted_count(ep_omitted *omitted, bool omit, ep_error *err);
/* The row that holds entry `kept` of the list. */
int64_t ep_omitted_row(const ep_omitted *omitted, int64_t kept);

/* A .fam, or a .psam with or without its header. */
EP_CHECKED int ep_fam_read(const char *path, ep_samples *samples, ep_error *err);
/* An EIGENSOFT .ind. Samples labelled Ignore are left out unless `ignored` is NULL. */
EP_CHECKED int ep_ind_read(const char *path, ep_samples *samples, ep_omitted *ignored,
                           ep_error *err);

/* These append. A .bim, .map or .pvar; markers with a failed FILTER are left out unless `failed`
 * is NULL. */
EP_CHECKED int ep_bim_read(const char *path, ep_markers *markers, ep_omitted *failed,
                           ep_error *err);
/* The chromosomes and positions that vcftools --012 writes. */
EP_CHECKED int ep_positions_read(const char *path, ep_markers *markers, ep_error *err);
/* An EIGENSOFT .snp. */
EP_CHECKED int ep_snp_read(const char *path, ep_markers *markers, ep_error *err);

/* Any of those files, by its ending; or a list, or a table whose first or ID column is one. */
EP_CHECKED int ep_sample_names_read(const char *path, ep_samples *samples, ep_error *err);
EP_CHECKED int ep_marker_names_read(const char *path, ep_markers *markers, ep_error *err);

#endif
