/* Which axes a model may hold if it is to be shared. docs/model.md gives the rules. */
#ifndef EVENPCA_ANALYSIS_MAP_PRIVACY_H
#define EVENPCA_ANALYSIS_MAP_PRIVACY_H

#include "analysis/diagnosis/diagnosis.h"
#include "format/model.h"

typedef enum { EP_MODEL_SHAREABLE, EP_MODEL_ALL } ep_model_axes;

/* Why the first axis that a model lacks was left out. */
typedef enum {
    EP_WITHHELD_NOTHING,
    EP_WITHHELD_FEW_MEMBERS,
    EP_WITHHELD_NOISE,
    EP_WITHHELD_PERSON,
    EP_WITHHELD_FAMILY,
    EP_WITHHELD_CAUSES
} ep_withheld_cause;

typedef struct {
    ep_withheld_cause cause;
    const char *person; /* the member that the axis would reveal, or NULL; borrowed */
} ep_withheld;

/* Rank 0. Cuts the fit's whole model down to the leading axes that reveal no member's calls. */
EP_CHECKED int ep_model_withhold(ep_model *model, const ep_whole_fit *whole,
                                 const ep_diagnosis *diagnosis, ep_withheld *withheld,
                                 ep_error *err);

#endif
