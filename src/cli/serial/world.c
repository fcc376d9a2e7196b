#include "cli/world.h"

ep_world ep_world_start(void) {
    return (ep_world){.rank = 0, .size = 1};
}

void ep_world_share(evenpca_run *run) {
    (void)run;
}

void ep_world_finish(void) {
}
