/* How the process was started. */
#ifndef EVENPCA_CLI_LAUNCH_H
#define EVENPCA_CLI_LAUNCH_H

#include "evenpca/comm.h"

/* What a launcher says that it started. */
typedef struct {
    long copies;          /* 1 without a launcher */
    const char *variable; /* of the environment, which says so */
} ep_launch;

/* Before MPI starts. Keeps it apart from any launcher's job if this process is alone. */
ep_launch ep_launch_prepare(void);
/* Refuses to be one of several copies that each think they are alone. */
EP_CHECKED int ep_launch_check(const ep_launch *launch, const ep_comm *world, ep_error *err);
/* Collective. Refuses unless every rank has rank 0's list. Each entry is a phrase that can follow
 * "rank 1 has", such as "--maf 0.05". */
EP_CHECKED int ep_launch_compare(const ep_comm *world, const char *const *phrases, int64_t count,
                                 ep_error *err);

#endif
