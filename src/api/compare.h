/* Ranks that were asked for different things would wait for each other in different collectives. */
#ifndef EVENPCA_API_COMPARE_H
#define EVENPCA_API_COMPARE_H

#include "base/comm.h"

/* Collective. Refuses unless every rank has rank 0's list. Each entry is a phrase that can follow
 * "rank 1 has", such as "--maf 0.05". */
EP_CHECKED int ep_ranks_compare(const ep_comm *world, const char *const *phrases, int64_t count,
                                ep_error *err);

#endif
