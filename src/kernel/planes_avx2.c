/* AVX2. planes.mk gives this file its flags. */
#include "kernel/plane_pair_bits.h"

const ep_plane_routines ep_planes_avx2 = {split, add_distances, hidden, compare, tile, take_column};
