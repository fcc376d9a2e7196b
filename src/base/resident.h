/* This process's memory in bytes, as the kernel counts it. */
#ifndef EVENPCA_BASE_RESIDENT_H
#define EVENPCA_BASE_RESIDENT_H

#include <stdint.h>

int64_t ep_resident_bytes(void);
/* The most since the program started. getrusage would also count the process that started it. */
int64_t ep_peak_resident_bytes(void);
/* What ulimit -v and ulimit -d leave to be mapped. Infinite if neither is set. */
double ep_address_space_left(void);

#endif
