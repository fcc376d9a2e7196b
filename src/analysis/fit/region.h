#ifndef EVENPCA_ANALYSIS_FIT_REGION_H
#define EVENPCA_ANALYSIS_FIT_REGION_H

#include <stdint.h>

/* A stretch of the genome that carries an axis. */
typedef struct {
    int32_t chromosome;  /* index into the dataset's markers.chromosomes */
    int64_t first, last; /* positions, both included */
    int64_t markers;
    double share; /* of the axis's squared loadings */
} ep_region;

#endif
