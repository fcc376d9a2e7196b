#include "cli/world.h"

ep_comm ep_world_start(ep_log *log) {
    return ep_comm_alone(log);
}

void ep_world_finish(void) {
}
