/* The ranks that the program runs on: those of MPI's world, or itself alone. */
#ifndef EVENPCA_CLI_WORLD_H
#define EVENPCA_CLI_WORLD_H

#include "evenpca/comm.h"

ep_comm ep_world_start(ep_log *log);
void ep_world_finish(void);

#endif
