#define CG_ENGINE cg_one_portable
#include "water/simulation/cpu/one.h"
