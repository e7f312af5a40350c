#define CG_ENGINE cg_many_portable
#include "water/simulation/cpu/many.h"
