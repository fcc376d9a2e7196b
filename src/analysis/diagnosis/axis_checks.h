/* The steps of a diagnosis. Each looks for one cause on one axis, and sets *found if it has added
 * the axis to a finding. Only ep_check_relatives is collective; the rest are for rank 0. */
#ifndef EVENPCA_ANALYSIS_DIAGNOSIS_AXIS_CHECKS_H
#define EVENPCA_ANALYSIS_DIAGNOSIS_AXIS_CHECKS_H

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/fit/regions.h"

/* A fit under examination. The arrays are rank 0's. */
typedef struct {
    ep_diagnosis *diagnosis;
    const ep_cleaning *cleaning;
    const ep_panel *panel;
    const ep_fit *fit;
    const char *name;
    int64_t first; /* this fit's first finding */
    int64_t axis;

    /* Per member. */
    int64_t *sample;
    double *score; /* on the axis, without own noise, and of any scale */
    double *share; /* of the axis's weighted variance */

    /* Per used marker. */
    ep_dense missing;
    ep_region_search regions;
} ep_axis_checks;

/* This fit's finding of a kind, or NULL. */
ep_finding *ep_axis_finding(const ep_axis_checks *self, ep_finding_kind kind);
/* Adds the axis to *finding, which is made first if it is NULL. */
EP_CHECKED int ep_axis_flag(ep_axis_checks *self, ep_finding_kind kind, double strength,
                            ep_finding **finding, ep_error *err);
/* Adds a sample to a finding, unless it is there. */
EP_CHECKED int ep_axis_flag_sample(ep_axis_checks *self, ep_finding *finding, int64_t sample,
                                   ep_error *err);

EP_CHECKED int ep_check_relatives(ep_axis_checks *self, bool *found, ep_error *err);
EP_CHECKED int ep_check_missingness(ep_axis_checks *self, bool *found, ep_error *err);
EP_CHECKED int ep_check_regions(ep_axis_checks *self, bool *found, ep_error *err);
EP_CHECKED int ep_check_outliers(ep_axis_checks *self, bool *found, ep_error *err);
/* After the last axis: drops repeated relations, and chooses whom to remove. */
EP_CHECKED int ep_settle_relatives(ep_axis_checks *self, ep_error *err);

#endif
