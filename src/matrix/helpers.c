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
    const ep_comm *comm = ((ranks *)helpers)->comm;
    size_t size = offsetof(ep_order, span) + order->count * sizeof *order->span;
    ep_comm_send(comm, helper, ORDER_TAG, order, (int64_t)size);
    return order->fetch < 0 ? 0 : ep_comm_receive(comm, helper, REPLY_TAG, reply, room);
}

static void serve(ep_reader *reader, const ep_comm *comm) {
    while (true) {
        ep_order order;
        if (ep_comm_receive(comm, 0, ORDER_TAG, &order, sizeof order) == 0)
            return;
        const void *reply = NULL;
        int64_t size = ep_reader_serve(reader, &order, &reply);
        if (order.fetch >= 0)
            ep_comm_send(comm, 0, REPLY_TAG, reply, size > INT_MAX ? 0 : size);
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
        ep_comm_send(comm, rank, ORDER_TAG, NULL, 0);
    return failed;
}
