#include "solver/symmetric_routines.h"

const ep_symmetric_routines *const ep_distributed_routines = NULL;
