#include "cli/world.h"

#include <mpi.h>

ep_comm ep_world_start(ep_log *log) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return ep_comm_wrap(MPI_Comm_c2f(MPI_COMM_WORLD), log);
}

void ep_world_finish(void) {
    MPI_Finalize();
}
