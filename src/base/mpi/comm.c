#include "base/comm.h"

#include "base/own_part.h"
#include "base/sizes.h"

#include <mpi.h>

/* MPI counts are ints, and a reduction needs a buffer as large as its message. */
enum { PIECE_BYTES = 1 << 24 };

static MPI_Comm mpi_of(const ep_comm *comm) {
    return MPI_Comm_f2c(comm->handle);
}

static void meter(const ep_comm *comm, double started, int64_t bytes) {
    ep_cost *cost = &comm->log->cost[comm->log->stage];
    cost->comm_seconds += ep_now() - started;
    cost->comm_bytes += (double)bytes;
}

ep_comm ep_comm_wrap(int handle, ep_log *log) {
    ep_comm comm = {.handle = handle, .log = log};
    MPI_Comm_rank(mpi_of(&comm), &comm.rank);
    MPI_Comm_size(mpi_of(&comm), &comm.size);
    return comm;
}

ep_comm ep_comm_split(const ep_comm *comm, int colour) {
    if (comm->handle == EP_NO_HANDLE)
        return *comm;
    MPI_Comm part;
    MPI_Comm_split(mpi_of(comm), colour, comm->rank, &part);
    return ep_comm_wrap(MPI_Comm_c2f(part), comm->log);
}

ep_comm ep_comm_node(const ep_comm *comm) {
    if (comm->handle == EP_NO_HANDLE)
        return *comm;
    MPI_Comm shared;
    MPI_Comm_split_type(mpi_of(comm), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
    return ep_comm_wrap(MPI_Comm_c2f(shared), comm->log);
}

void ep_comm_free(ep_comm *comm) {
    if (comm->size > 0 && comm->handle != EP_NO_HANDLE)
        MPI_Comm_free(&(MPI_Comm){mpi_of(comm)});
    comm->size = 0;
}

void ep_comm_reduce(const ep_comm *comm, void *values, int64_t count, ep_element element,
                    ep_reduction reduction) {
    assert(element >= EP_UINT8);
    if (comm->size == 1)
        return;
    const MPI_Datatype types[] = {MPI_UINT8_T, MPI_INT32_T,  MPI_UINT32_T,
                                  MPI_INT64_T, MPI_UINT64_T, MPI_DOUBLE};
    const MPI_Op ops[] = {MPI_SUM, MPI_MIN, MPI_MAX, MPI_BOR};
    MPI_Datatype type = types[element - EP_UINT8];
    double started = ep_now();
    int size;
    MPI_Type_size(type, &size);
    int64_t piece = PIECE_BYTES / size;
    for (int64_t at = 0; at < count; at += piece)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + at * size, ep_int(ep_min(piece, count - at)),
                      type, ops[reduction], mpi_of(comm));
    meter(comm, started, count * size);
}

void ep_comm_bcast_from(const ep_comm *comm, int root, void *bytes, int64_t size) {
    if (comm->size == 1)
        return;
    double started = ep_now();
    for (int64_t at = 0; at < size; at += PIECE_BYTES)
        MPI_Bcast((char *)bytes + at, ep_int(ep_min(PIECE_BYTES, size - at)), MPI_BYTE, root,
                  mpi_of(comm));
    meter(comm, started, size);
}

static int64_t pieces_of(const int64_t *start, int rank) {
    return ep_ceil_div(start[rank + 1] - start[rank], PIECE_BYTES / sizeof(uint64_t));
}

int ep_comm_alltoallv(const ep_comm *comm, const uint64_t *send, const int64_t *send_start,
                      uint64_t *receive, const int64_t *receive_start, ep_error *err) {
    if (comm->size == 1) {
        ep_comm_keep_own(send, send_start, receive, receive_start);
        return 0;
    }
    EP_SCOPED ep_pool scratch = {0};
    int64_t most = 0, piece = PIECE_BYTES / sizeof *send;
    for (int r = 0; r < comm->size; r++)
        most += pieces_of(send_start, r) + pieces_of(receive_start, r);
    MPI_Request *requests = ep_alloc(&scratch, most, sizeof(MPI_Request));
    if (ep_comm_check(comm, &scratch, err))
        return 1;

    double started = ep_now();
    int posted = 0;
    int64_t received = 0;
    for (int r = 0; r < comm->size; r++) {
        for (int64_t at = receive_start[r]; at < receive_start[r + 1]; at += piece)
            MPI_Irecv(receive + at, ep_int(ep_min(piece, receive_start[r + 1] - at)), MPI_UINT64_T,
                      r, 0, mpi_of(comm), &requests[posted++]);
        for (int64_t at = send_start[r]; at < send_start[r + 1]; at += piece)
            MPI_Isend(send + at, ep_int(ep_min(piece, send_start[r + 1] - at)), MPI_UINT64_T, r, 0,
                      mpi_of(comm), &requests[posted++]);
        if (r != comm->rank)
            received += receive_start[r + 1] - receive_start[r];
    }
    MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
    meter(comm, started, received * (int64_t)sizeof *send);
    return 0;
}

int ep_comm_gatherv(const ep_comm *comm, const double *rows, const int64_t *place, int64_t count,
                    int64_t width, double *whole, ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    bool root = comm->rank == 0;
    int64_t piece = ep_max(1, (1 << 14) / ep_max(width, 1)), moved = root ? 0 : count;
    double *their_rows = ep_alloc(&scratch, root ? piece * width : 0, sizeof *their_rows);
    int64_t *their_place = ep_alloc(&scratch, root ? piece : 0, sizeof *their_place);
    if (ep_comm_check(comm, &scratch, err))
        return 1;

    double started = ep_now();
    /* A piece that is not full ends a rank's rows. */
    for (int64_t at = 0; !root && at <= count; at += piece) {
        int64_t size = ep_min(piece, count - at);
        MPI_Send(place + at, ep_int(size), MPI_INT64_T, 0, 0, mpi_of(comm));
        MPI_Send(rows + at * width, ep_int(size * width), MPI_DOUBLE, 0, 0, mpi_of(comm));
    }
    if (root)
        ep_comm_put_rows(rows, place, count, width, whole);
    for (int r = 1; root && r < comm->size; r++) {
        for (int size = ep_int(piece); size == piece; moved += size) {
            MPI_Status status;
            MPI_Recv(their_place, ep_int(piece), MPI_INT64_T, r, 0, mpi_of(comm), &status);
            MPI_Get_count(&status, MPI_INT64_T, &size);
            MPI_Recv(their_rows, ep_int(size * width), MPI_DOUBLE, r, 0, mpi_of(comm), &status);
            ep_comm_put_rows(their_rows, their_place, size, width, whole);
        }
    }
    meter(comm, started, moved * (width + 1) * (int64_t)sizeof *rows);
    return 0;
}

void ep_comm_send(const ep_comm *comm, int to, int tag, const void *bytes, int64_t size) {
    MPI_Send(bytes, ep_int(size), MPI_BYTE, to, tag, mpi_of(comm));
}

int64_t ep_comm_receive(const ep_comm *comm, int from, int tag, void *bytes, int64_t room) {
    MPI_Status status;
    int size;
    MPI_Recv(bytes, ep_int(ep_min(room, INT_MAX)), MPI_BYTE, from, tag, mpi_of(comm), &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    return size;
}
