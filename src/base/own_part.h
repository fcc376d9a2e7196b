/* The part of a collective that stays on the rank itself. */
#ifndef EVENPCA_BASE_OWN_PART_H
#define EVENPCA_BASE_OWN_PART_H

#include <stdint.h>
#include <string.h>

/* ep_comm_alltoallv on one rank. */
static inline void ep_comm_keep_own(const uint64_t *send, const int64_t *send_start,
                                    uint64_t *receive, const int64_t *receive_start) {
    memcpy(receive + receive_start[0], send + send_start[0],
           (send_start[1] - send_start[0]) * sizeof *send);
}

static inline void ep_comm_put_rows(const double *rows, const int64_t *place, int64_t count,
                                    int64_t width, double *whole) {
    for (int64_t i = 0; i < count; i++)
        memcpy(whole + place[i] * width, rows + i * width, width * sizeof *rows);
}

#endif
