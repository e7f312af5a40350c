#define CG_ENGINE cg_many_avx2
#include "water/simulation/cpu/many.h"
