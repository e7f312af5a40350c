#define CG_RUN_OPERATIONS cg_run_operations_avx2
#include "water/ensemble/operations.h"
