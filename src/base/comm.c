#include "evenpca/comm.h"

#include "base/sizes.h"

#include <string.h>

/* MPI counts are ints, and a reduction needs a buffer as large as its message. */
enum { PIECE_BYTES = 1 << 24 };

static void meter(const ep_comm *comm, double started, int64_t bytes) {
    ep_cost *cost = &comm->log->cost[comm->log->stage];
    cost->comm_seconds += ep_now() - started;
    cost->comm_bytes += (double)bytes;
}

ep_comm ep_comm_wrap(MPI_Comm mpi, ep_log *log) {
    ep_comm comm = {.mpi = mpi, .log = log};
    MPI_Comm_rank(mpi, &comm.rank);
    MPI_Comm_size(mpi, &comm.size);
    return comm;
}

ep_comm ep_comm_split(const ep_comm *comm, int colour) {
    MPI_Comm part;
    MPI_Comm_split(comm->mpi, colour, comm->rank, &part);
    return ep_comm_wrap(part, comm->log);
}

void ep_comm_free(ep_comm *comm) {
    if (comm->size > 0)
        MPI_Comm_free(&comm->mpi);
    comm->size = 0;
}

int ep_comm_any_failed(const ep_comm *comm, int failed, ep_error *err) {
    int first = failed ? comm->rank : comm->size;
    ep_comm_reduce(comm, &first, 1, MPI_INT, MPI_MIN);
    if (first == comm->size)
        return 0;
    MPI_Bcast(err, sizeof *err, MPI_BYTE, first, comm->mpi);
    return 1;
}

void ep_comm_reduce(const ep_comm *comm, void *values, int64_t count, MPI_Datatype type,
                    MPI_Op op) {
    if (comm->size == 1)
        return;
    double started = ep_now();
    int size;
    MPI_Type_size(type, &size);
    int64_t piece = PIECE_BYTES / size;
    for (int64_t at = 0; at < count; at += piece)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + at * size, ep_int(ep_min(piece, count - at)),
                      type, op, comm->mpi);
    meter(comm, started, count * size);
}

void ep_comm_sum(const ep_comm *comm, double *values, int64_t count) {
    ep_comm_reduce(comm, values, count, MPI_DOUBLE, MPI_SUM);
}

void ep_comm_bcast(const ep_comm *comm, void *bytes, int64_t size) {
    if (comm->size == 1)
        return;
    double started = ep_now();
    for (int64_t at = 0; at < size; at += PIECE_BYTES)
        MPI_Bcast((char *)bytes + at, ep_int(ep_min(PIECE_BYTES, size - at)), MPI_BYTE, 0,
                  comm->mpi);
    meter(comm, started, size);
}

static int64_t pieces_of(const int64_t *start, int rank) {
    return ep_ceil_div(start[rank + 1] - start[rank], PIECE_BYTES / sizeof(uint64_t));
}

int ep_comm_alltoallv(const ep_comm *comm, const uint64_t *send, const int64_t *send_start,
                      uint64_t *receive, const int64_t *receive_start, ep_error *err) {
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
                      r, 0, comm->mpi, &requests[posted++]);
        for (int64_t at = send_start[r]; at < send_start[r + 1]; at += piece)
            MPI_Isend(send + at, ep_int(ep_min(piece, send_start[r + 1] - at)), MPI_UINT64_T, r, 0,
                      comm->mpi, &requests[posted++]);
        if (r != comm->rank)
            received += receive_start[r + 1] - receive_start[r];
    }
    MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
    meter(comm, started, received * (int64_t)sizeof *send);
    return 0;
}

static void put_rows(const double *rows, const int64_t *place, int64_t count, int64_t width,
                     double *whole) {
    for (int64_t i = 0; i < count; i++)
        memcpy(whole + place[i] * width, rows + i * width, width * sizeof *rows);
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
        MPI_Send(place + at, ep_int(size), MPI_INT64_T, 0, 0, comm->mpi);
        MPI_Send(rows + at * width, ep_int(size * width), MPI_DOUBLE, 0, 0, comm->mpi);
    }
    if (root)
        put_rows(rows, place, count, width, whole);
    for (int r = 1; root && r < comm->size; r++) {
        for (int size = ep_int(piece); size == piece; moved += size) {
            MPI_Status status;
            MPI_Recv(their_place, ep_int(piece), MPI_INT64_T, r, 0, comm->mpi, &status);
            MPI_Get_count(&status, MPI_INT64_T, &size);
            MPI_Recv(their_rows, ep_int(size * width), MPI_DOUBLE, r, 0, comm->mpi, &status);
            put_rows(their_rows, their_place, size, width, whole);
        }
    }
    meter(comm, started, moved * (width + 1) * (int64_t)sizeof *rows);
    return 0;
}
