/* Sizes up a run's inputs while keeping nothing of them. That is how a run whose memory gave out
 * in the middle of a file can still say how much would do. All figures are upper bounds. */
#ifndef EVENPCA_FORMAT_SURVEY_H
#define EVENPCA_FORMAT_SURVEY_H

#include "format/input.h"

/* Start from {.deadline = ...}. */
typedef struct {
    double deadline; /* an ep_now() after which the survey gives up */
    int64_t samples, markers, contigs;
    int64_t rows;            /* of the longest table */
    int64_t groups, columns; /* the most labels that a table could give, and its most cells a row */
    bool streamed;           /* rank 0 alone reads the calls */
    bool either_way; /* a text matrix, whose samples and markers may be the other way round */
    double kept;     /* bytes that the reader holds to the end of the run */
    double passing;  /* the most that reading one file takes beside those */
} ep_survey;

/* These add to the survey. They return false if it cannot be done, as for a pipe. */
bool ep_survey_genotypes(ep_survey *survey, const ep_input *input);
bool ep_survey_table(ep_survey *survey, const char *path);

/* What the names of so many samples and markers take, if they are of a usual length. */
double ep_catalog_bytes(int64_t samples, int64_t markers);

#endif
