/* Runs on several ranks. A library built with MPI=no does not have this. */
#ifndef EVENPCA_MPI_H
#define EVENPCA_MPI_H

#include <evenpca.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes evenpca_run_execute collective. MPI needs MPI_THREAD_FUNNELED, and every rank describes the
 * same run. All ranks get the same status; only rank 0 gets the log, the summary and the outputs.
 * Without this call, the library makes no call of MPI. */
void evenpca_run_set_comm(evenpca_run *run, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
