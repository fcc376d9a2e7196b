#include "matrix/helpers.h"

#include "base/sizes.h"

/* An order without bytes ends a read. A helper keeps its results from one read to the next. */
enum { ORDER_TAG = 1, REPLY_TAG };

typedef struct {
    ep_helpers helpers;
    const ep_comm *comm;
} ranks;

static int64_t ask(ep_helpers *helpers, int helper, const ep_order *order, void *reply,
                   int64_t room) {
    MPI_Comm mpi = ((ranks *)helpers)->comm->mpi;
    size_t size = offsetof(ep_order, span) + order->count * sizeof *order->span;
    MPI_Send(order, ep_int((int64_t)size), MPI_BYTE, helper, ORDER_TAG, mpi);
    if (order->fetch < 0)
        return 0;
    MPI_Status status;
    int got;
    MPI_Recv(reply, ep_int(ep_min(room, INT_MAX)), MPI_BYTE, helper, REPLY_TAG, mpi, &status);
    MPI_Get_count(&status, MPI_BYTE, &got);
    return got;
}

static void serve(ep_reader *reader, const ep_comm *comm) {
    while (true) {
        ep_order order;
        MPI_Status status;
        int got;
        MPI_Recv(&order, sizeof order, MPI_BYTE, 0, ORDER_TAG, comm->mpi, &status);
        MPI_Get_count(&status, MPI_BYTE, &got);
        if (got == 0)
            return;
        const void *reply = NULL;
        int64_t size = ep_reader_serve(reader, &order, &reply);
        if (order.fetch >= 0)
            MPI_Send(reply, size > INT_MAX ? 0 : ep_int(size), MPI_BYTE, 0, REPLY_TAG, comm->mpi);
    }
}

int ep_read_with_helpers(ep_reader *reader, const ep_comm *comm, int64_t first, int64_t count,
                         uint8_t *records, int64_t *got, ep_error *err) {
    if (comm->rank != 0) {
        serve(reader, comm);
        return 0;
    }
    ranks others = {{comm->size - 1, ask}, comm};
    ep_reader_set_helpers(reader, &others.helpers);
    int failed = ep_reader_read(reader, first, count, records, got, err);
    ep_reader_set_helpers(reader, NULL);
    for (int rank = 1; rank < comm->size; rank++)
        MPI_Send(NULL, 0, MPI_BYTE, rank, ORDER_TAG, comm->mpi);
    return failed;
}
