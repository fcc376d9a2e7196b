/* NEON as every 64-bit ARM processor has it. */
#include "kernel/routines.h"

#ifdef __aarch64__
#include "kernel/neon.h"

const ep_routines ep_routines_neon = {ep_digits_matmul, ep_digits_matmul_t, &DIGIT_TASKS,
                                      SHARED_ROUTINES};
#endif
