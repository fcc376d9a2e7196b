/* Any processor. On 64-bit ARM that means NEON, which all of them have. */
#include "kernel/plane_pair_bits.h"

const ep_plane_routines ep_planes_portable = {split,   add_distances, hidden,
                                              compare, tile,          take_column};
