/* Reads a fit's members and their relatives back from the tables beside its model. Rank 0 only. */
#ifndef EVENPCA_REPORT_MEMBER_TABLES_H
#define EVENPCA_REPORT_MEMBER_TABLES_H

#include "analysis/map/project.h"

/* Start from {0}, and free even after a failure. Fails if the tables are not those of this model,
 * and leaves the members without entries if there are no tables. */
EP_CHECKED int ep_members_read(ep_members *members, const char *model_path, const ep_model *model,
                               ep_error *err);

#endif
