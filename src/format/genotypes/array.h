/* Genotypes that a caller of the library holds in an array. */
#ifndef EVENPCA_FORMAT_GENOTYPES_ARRAY_H
#define EVENPCA_FORMAT_GENOTYPES_ARRAY_H

#include "format/genotypes/part.h"

#include <evenpca.h>

typedef enum {
    EP_ARRAY_FID,
    EP_ARRAY_IID,
    EP_ARRAY_ID,
    EP_ARRAY_CHROM,
    EP_ARRAY_POS,
    EP_ARRAY_A1,
    EP_ARRAY_A2,
    EP_ARRAY_NAMES
} ep_array_names;

extern const char *const ep_array_columns[EP_ARRAY_NAMES];

typedef struct {
    const char *values;
    evenpca_element element;
    int64_t samples, markers, sample_stride, marker_stride; /* strides in bytes */
    bool named[EP_ARRAY_NAMES];
    ep_names names[EP_ARRAY_NAMES];
} ep_array;

/* Lists the samples of the thread's array of that name. Fails if any of its names are too few or
 * too many. */
EP_CHECKED int ep_array_name_samples(const char *name, ep_samples *samples, ep_error *err);
/* For a part whose path is the name of an ep_array among the thread's memory inputs. */
extern const ep_genotype_format ep_array_format;

#endif
