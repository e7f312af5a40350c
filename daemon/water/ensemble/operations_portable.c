#define CG_RUN_OPERATIONS cg_run_operations_portable
#include "water/ensemble/operations.h"
