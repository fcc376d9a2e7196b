/* NEON with the dot-product instructions. kernel.mk gives this file its flags. */
#include "kernel/routines.h"

#ifdef __aarch64__
#include "kernel/neon.h"

const ep_routines ep_routines_neon_dot = {ep_digits_matmul, ep_digits_matmul_t, &DIGIT_TASKS,
                                          SHARED_ROUTINES};
#endif
