#include "cli/world.h"

#include <evenpca_mpi.h>

ep_world ep_world_start(void) {
    ep_world world;
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    return world;
}

void ep_world_share(evenpca_run *run) {
    evenpca_run_set_comm(run, MPI_COMM_WORLD);
}

void ep_world_finish(void) {
    MPI_Finalize();
}
