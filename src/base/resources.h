/* What one rank may use of its machine, and how the ranks share the genotypes. */
#ifndef EVENPCA_BASE_RESOURCES_H
#define EVENPCA_BASE_RESOURCES_H

#include "base/comm.h"

/* Of a node's or a job's limit. The launcher, the kernel and the file cache count against it too.
 */
#define EP_USABLE_MEMORY_SHARE 0.9

typedef struct {
    int threads;
    int64_t memory;      /* bytes */
    const char *scratch; /* the folder for genotypes that do not fit in memory; borrowed */
    const char *kernel;  /* an instruction set by name, or NULL for the best; borrowed */
    int grid_rows;       /* process rows; 0 for the grid with the least traffic */
    int64_t block;       /* of the block-cyclic layout, a multiple of 4; 0 for the default */

    /* Set by ep_resources_claim. */
    int64_t process; /* bytes that were resident before the run: the code, and MPI's buffers */
    double mappable; /* bytes that ulimit -v leaves for the pools; infinite without it */
} ep_resources;

/* OpenBLAS maps a buffer of this size for each thread, and one more for each caller. It touches
 * little of them, but tries for ever if it cannot map one. */
#define EP_BLAS_BUFFER_BYTES (129 << 20)

/* Collective. Replaces zero threads and memory by this rank's share of its node, and then takes the
 * least over all ranks, so that they decide alike. Sizes the thread pools of OpenMP and the BLAS,
 * and starts this thread's account of memory under ep_resources_pool_limit. */
void ep_resources_claim(ep_resources *resources, const ep_comm *comm);

/* What the pools may take: the memory, less an allowance for the process and its libraries. */
double ep_resources_pool_limit(const ep_resources *resources);
/* The reverse: the memory under which the pools may take so many bytes. */
double ep_resources_memory_for(const ep_resources *resources, double pool_bytes);
/* The memory, or what ulimit -v amounts to if that is less. */
double ep_resources_limit(const ep_resources *resources);
/* Adds the --memory, or the ulimit, with which the pools could take so many bytes. */
void ep_resources_advise(const ep_resources *resources, double pool_bytes, ep_error *err);

/* Collective. What the pools of every rank can still take, for a choice that all must make alike.
 */
int64_t ep_memory_left_on_all(const ep_comm *comm);

#endif
