/* From options to the library's settings, for the commands that read genotypes. */
#ifndef EVENPCA_API_GENOTYPES_H
#define EVENPCA_API_GENOTYPES_H

#include "analysis/plan/plan.h"
#include "api/session.h"
#include "report/selection_lists.h"

/* What ep_session_report_selection may write. */
#define EP_SELECTION_OUTPUTS EP_KINSHIP_TABLE, EP_PRUNE_IN, EP_FLAGGED_REGIONS, EP_FLAGGED_SAMPLES

/* Collective. The input borrows from the session. Refuses if an output would replace part of it. */
EP_CHECKED int ep_session_input(ep_session *session, ep_input *input, ep_error *err);
/* The genotypes of a run of pca or sensitivity, on their way from the input to a panel. It must not
 * move, and starts zeroed. */
typedef struct {
    ep_dataset dataset;
    ep_target target;
    ep_cleaning_settings settings;
    ep_cleaning cleaning;
} ep_genotypes;

/* Collective. Opens the dataset and the target that the options describe. */
EP_CHECKED int ep_session_open_genotypes(ep_session *session, ep_genotypes *genotypes,
                                         ep_error *err);
/* Collective. */
void ep_genotypes_free(ep_genotypes *genotypes);

EP_CHECKED int ep_session_cleaning_settings(const ep_options *options,
                                            ep_cleaning_settings *settings, ep_error *err);
ep_pca_settings ep_session_pca_settings(const ep_session *session);
/* Rank 0. Adds the findings to the summary and the record, and writes the lists for a later run. */
EP_CHECKED int ep_session_report_selection(ep_session *session, const ep_cleaning *cleaning,
                                           const ep_diagnosis *diagnosis, ep_error *err);

#endif
