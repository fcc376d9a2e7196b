/* Without MPI there is one rank, and nothing to exchange. */
#include "base/comm.h"

#include "base/own_part.h"

#include <assert.h>

ep_comm ep_comm_wrap(int handle, ep_log *log) {
    (void)handle;
    return ep_comm_alone(log);
}

ep_comm ep_comm_split(const ep_comm *comm, int colour) {
    (void)colour;
    return *comm;
}

ep_comm ep_comm_node(const ep_comm *comm) {
    return *comm;
}

void ep_comm_free(ep_comm *comm) {
    comm->size = 0;
}

void ep_comm_reduce(const ep_comm *comm, void *values, int64_t count, ep_element element,
                    ep_reduction reduction) {
    (void)comm, (void)values, (void)count, (void)element, (void)reduction;
}

void ep_comm_bcast_from(const ep_comm *comm, int root, void *bytes, int64_t size) {
    (void)comm, (void)root, (void)bytes, (void)size;
}

int ep_comm_alltoallv(const ep_comm *comm, const uint64_t *send, const int64_t *send_start,
                      uint64_t *receive, const int64_t *receive_start, ep_error *err) {
    (void)comm, (void)err;
    ep_comm_keep_own(send, send_start, receive, receive_start);
    return 0;
}

int ep_comm_gatherv(const ep_comm *comm, const double *rows, const int64_t *place, int64_t count,
                    int64_t width, double *whole, ep_error *err) {
    (void)comm, (void)err;
    ep_comm_put_rows(rows, place, count, width, whole);
    return 0;
}

void ep_comm_send(const ep_comm *comm, int to, int tag, const void *bytes, int64_t size) {
    (void)comm, (void)to, (void)tag, (void)bytes, (void)size;
    assert(!"there is no other rank");
}

int64_t ep_comm_receive(const ep_comm *comm, int from, int tag, void *bytes, int64_t room) {
    (void)comm, (void)from, (void)tag, (void)bytes, (void)room;
    assert(!"there is no other rank");
    return 0;
}
