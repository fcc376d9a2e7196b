/* What is the same with MPI and without. */
#include "base/comm.h"

ep_comm ep_comm_alone(ep_log *log) {
    return (ep_comm){.handle = EP_NO_HANDLE, .size = 1, .log = log};
}

int ep_comm_any_failed(const ep_comm *comm, int failed, ep_error *err) {
    failed = failed || ep_log_check_cancelled(comm->log, err);
    int32_t first = failed ? comm->rank : comm->size;
    ep_comm_reduce(comm, &first, 1, EP_INT32, EP_MIN);
    if (first == comm->size)
        return 0;
    ep_comm_bcast_from(comm, first, err, sizeof *err);
    return 1;
}

void ep_comm_sum(const ep_comm *comm, double *values, int64_t count) {
    ep_comm_reduce(comm, values, count, EP_FLOAT64, EP_SUM);
}

void ep_comm_bcast(const ep_comm *comm, void *bytes, int64_t size) {
    ep_comm_bcast_from(comm, 0, bytes, size);
}
