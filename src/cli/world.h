/* The ranks that the program runs on: those of MPI's world, or itself alone. */
#ifndef EVENPCA_CLI_WORLD_H
#define EVENPCA_CLI_WORLD_H

#include <evenpca.h>

typedef struct {
    int rank, size;
} ep_world;

ep_world ep_world_start(void);
void ep_world_share(evenpca_run *run);
void ep_world_finish(void);

#endif
