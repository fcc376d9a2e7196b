#include "api/run.h"

#include <evenpca_mpi.h>

void evenpca_run_set_comm(evenpca_run *run, MPI_Comm comm) {
    if (run)
        run->comm = MPI_Comm_c2f(comm);
}
