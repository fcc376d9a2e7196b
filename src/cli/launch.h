/* How the process was started. */
#ifndef EVENPCA_CLI_LAUNCH_H
#define EVENPCA_CLI_LAUNCH_H

#include <stdbool.h>

/* What a launcher says that it started. */
typedef struct {
    long copies;          /* 1 without a launcher */
    const char *variable; /* of the environment, which says so */
} ep_launch;

/* Before MPI starts. Keeps it apart from any launcher's job if this process is alone. */
ep_launch ep_launch_prepare(void);
/* Refuses to be one of several copies that each think they are alone, and says so. */
bool ep_launch_refuses(const ep_launch *launch, int ranks, int argc, char **argv);

#endif
