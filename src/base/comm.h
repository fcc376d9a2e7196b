/* Collectives with 64-bit sizes, metered in the log. Everything here is collective but for sending
 * and receiving. base/mpi has them on MPI, and base/serial for a build with one process. */
#ifndef EVENPCA_BASE_COMM_H
#define EVENPCA_BASE_COMM_H

#include "base/log.h"

/* From 1, so that the precision EP_DOUBLE, which is 0, cannot pass for one of these. */
typedef enum { EP_UINT8 = 1, EP_INT32, EP_UINT32, EP_INT64, EP_UINT64, EP_FLOAT64 } ep_element;
typedef enum { EP_SUM, EP_MIN, EP_MAX, EP_OR } ep_reduction;

enum { EP_NO_HANDLE = -1 };

typedef struct {
    int handle; /* MPI's Fortran handle, which is a number in every MPI */
    int rank, size;
    ep_log *log; /* borrowed */
} ep_comm;

/* This process by itself, which calls nothing of MPI. */
ep_comm ep_comm_alone(ep_log *log);
/* Borrows the communicator. */
ep_comm ep_comm_wrap(int handle, ep_log *log);
/* The ranks of equal colour, in their present order. Release it with ep_comm_free. */
ep_comm ep_comm_split(const ep_comm *comm, int colour);
/* The ranks that share this one's memory. Release it likewise. */
ep_comm ep_comm_node(const ep_comm *comm);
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
void ep_comm_reduce(const ep_comm *comm, void *values, int64_t count, ep_element element,
                    ep_reduction reduction);
void ep_comm_sum(const ep_comm *comm, double *values, int64_t count);
/* Copies rank 0's bytes to every rank. */
void ep_comm_bcast(const ep_comm *comm, void *bytes, int64_t size);
void ep_comm_bcast_from(const ep_comm *comm, int root, void *bytes, int64_t size);
/* MPI_Alltoallv of 64-bit words. The piece for or from rank r is [start[r], start[r + 1]). */
EP_CHECKED int ep_comm_alltoallv(const ep_comm *comm, const uint64_t *send,
                                 const int64_t *send_start, uint64_t *receive,
                                 const int64_t *receive_start, ep_error *err);
/* Brings rows of `width` doubles to rank 0, where a rank's row i becomes row place[i] of `whole`.
 * Other ranks pass NULL for `whole`. */
EP_CHECKED int ep_comm_gatherv(const ep_comm *comm, const double *rows, const int64_t *place,
                               int64_t count, int64_t width, double *whole, ep_error *err);

/* One message of up to 2 GiB, not metered. Receiving returns its size. */
void ep_comm_send(const ep_comm *comm, int to, int tag, const void *bytes, int64_t size);
int64_t ep_comm_receive(const ep_comm *comm, int from, int tag, void *bytes, int64_t room);

#endif
