/* AVX-512 with its population count. planes.mk gives this file its flags. */
#include "kernel/plane_pair_bits.h"

const ep_plane_routines ep_planes_avx512 = {split,   add_distances, hidden,
                                            compare, tile,          take_column};
