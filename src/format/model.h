/* All that is needed to place samples on a fit's axes. docs/model.md specifies the file, and says
 * what it reveals of the members. No MPI. */
#ifndef EVENPCA_FORMAT_MODEL_H
#define EVENPCA_FORMAT_MODEL_H

#include "base/log.h"

#include <stdio.h>

enum { EP_MODEL_VERSION = 2, EP_MEMBERS_PER_AXIS = 10 };

/* What turns a sample's calls into a position and its errors, apart from the loadings. */
typedef struct {
    double radius;
    double spread;         /* the members' standard deviation on PC1 of the map */
    double noise;          /* their mean squared residual per call */
    double heterozygosity; /* the share of their calls that are heterozygous */
} ep_map_scale;

typedef struct {
    double eigenvalue, between_share, effective_samples;
    /* Summed over the members, these tell the fit's tables from others. */
    double score_squares, score_by_position;
    bool above_noise;
} ep_model_axis;

typedef struct {
    const char *chromosome, *id, *counted, *other;
    int64_t position;
} ep_model_marker;

/* A marker's row of numbers, which ends with a loading for each axis. */
enum { EP_MODEL_MEAN, EP_MODEL_SCALE, EP_MODEL_CENTRE, EP_MODEL_LOADINGS };

typedef struct {
    int64_t axes; /* the fit's leading ones; none, if even the first would reveal a member */
    int64_t markers, members, groups;
    bool personal;                      /* members' calls may be rebuilt from it */
    int64_t input_markers;              /* of the fit's input, the unused included */
    int scale_rule, target, noise_rule; /* an ep_scale, an ep_target and an ep_noise */
    double trace, noise_edge;
    ep_map_scale scale;

    ep_model_axis *axis;
    ep_model_marker *marker;
    float *numbers;
    ep_pool pool;
} ep_model;

static inline float *ep_model_row(const ep_model *model, int64_t marker) {
    return model->numbers + marker * (EP_MODEL_LOADINGS + model->axes);
}

/* Start from {0}, and free even after a failure. Reads the file once, so it may be a pipe. */
EP_CHECKED int ep_model_read(ep_model *model, const char *path, ep_error *err);
/* Sets only the sizes and the settings, and allocates nothing. */
EP_CHECKED int ep_model_read_header(ep_model *model, const char *path, ep_error *err);
/* Before samples are placed. Refuses a model without axes, and notes one with personal data. */
EP_CHECKED int ep_model_check_use(const ep_model *model, const char *path, ep_log *log,
                                  ep_error *err);
/* Write errors stay with the stream. */
void ep_model_write(const ep_model *model, FILE *stream);
void ep_model_free(ep_model *model);

#endif
