/* Collectives with 64-bit sizes, metered in the log. Everything here is collective. */
#ifndef EVENPCA_COMM_H
#define EVENPCA_COMM_H

#include "evenpca/log.h"

#include <mpi.h>

typedef struct {
    MPI_Comm mpi;
    int rank, size;
    ep_log *log; /* borrowed */
} ep_comm;

/* Borrows the communicator. */
ep_comm ep_comm_wrap(MPI_Comm mpi, ep_log *log);
/* The ranks of equal colour, in their present order. Release it with ep_comm_free. */
ep_comm ep_comm_split(const ep_comm *comm, int colour);
void ep_comm_free(ep_comm *comm);

EP_CHECKED int ep_comm_any_failed(const ep_comm *comm, int failed, ep_error *err);

/* Follows a step that can fail on some ranks: all get the error of the lowest that failed. */
EP_CHECKED static inline int ep_comm_agree(const ep_comm *comm, int failed, ep_error *err) {
    return ep_comm_any_failed(comm, failed, err) || failed;
}

/* Fails on all ranks if an allocation from the pool has failed on any. */
EP_CHECKED static inline int ep_comm_check(const ep_comm *comm, const ep_pool *pool,
                                           ep_error *err) {
    return ep_comm_agree(comm, ep_pool_check(pool, err), err);
}

/* MPI_Allreduce, in place. */
void ep_comm_reduce(const ep_comm *comm, void *values, int64_t count, MPI_Datatype type, MPI_Op op);
void ep_comm_sum(const ep_comm *comm, double *values, int64_t count);
/* Copies rank 0's bytes to every rank. */
void ep_comm_bcast(const ep_comm *comm, void *bytes, int64_t size);
/* MPI_Alltoallv of 64-bit words. The piece for or from rank r is [start[r], start[r + 1]). */
EP_CHECKED int ep_comm_alltoallv(const ep_comm *comm, const uint64_t *send,
                                 const int64_t *send_start, uint64_t *receive,
                                 const int64_t *receive_start, ep_error *err);
/* Brings rows of `width` doubles to rank 0, where a rank's row i becomes row place[i] of `whole`.
 * Other ranks pass NULL for `whole`. */
EP_CHECKED int ep_comm_gatherv(const ep_comm *comm, const double *rows, const int64_t *place,
                               int64_t count, int64_t width, double *whole, ep_error *err);

#endif
